"""Tensorclasses, with fields that hold tensors, None and other objects."""


@tensorclass
class Pair:
    obs: torch.Tensor
    reward: torch.Tensor


@tensorclass
class Labelled:
    obs: torch.Tensor
    task: str
    extra: torch.Tensor = None


@tensorclass
class Holding:
    pair: Pair
    steps: int

    def total(self):
        return self.pair.obs.sum() * self.steps


def a_pair(phase=0.0):
    return Pair(obs=wave(3, 2, phase=phase), reward=wave(3, 1), batch_size=[3])


def labelled(task="reach"):
    return Labelled(obs=wave(3, 2), task=task, batch_size=[3])


@case(tensorclass)
def of_tensors():
    pair = a_pair()
    see("fields", [pair.obs, pair.reward, pair.batch_size, len(pair), pair.device])
    see("by position", Pair(wave(3, 2), wave(3, 1), batch_size=[3]))
    see("from numbers", Pair(obs=1.5, reward=2, batch_size=[]).obs)
    see("from an array", Pair(obs=np.ones((3, 2)), reward=wave(3, 1), batch_size=[3]).obs)
    see("index", [pair[1], pair[:2], pair[torch.tensor([True, False, True])]])
    see("iteration", [each.obs for each in pair])
    see("keys", sorted(pair.keys()))
    see("items", dict(pair.items()))
    see("get", pair.get("obs"))
    see("set", a_pair().set("obs", wave(3, 1)))
    see("to_tensordict", pair.to_tensordict())
    see("to_dict", pair.to_dict())
    see("from_tensordict", Pair.from_tensordict(pair.to_tensordict()))
    see("from_dict", Pair.from_dict({"obs": wave(3, 2), "reward": wave(3, 1)}))
    see("shapes", [pair.reshape(3, 1), pair.unsqueeze(0), pair.expand(2, 3), pair.view(-1)])
    see("parts", [pair.unbind(0), pair.split(2)])
    see("stack", torch.stack([pair, a_pair(1.0)], 0).obs)
    see("cat", torch.cat([pair, a_pair(1.0)], 0))
    see("apply", pair.apply(lambda x: x + 1))
    see("arithmetic", pair + a_pair(1.0))
    see("equal", (pair == a_pair()).all())
    see("clone", pair.clone().to("cpu").contiguous().detach())
    see("zeros_like", torch.zeros_like(pair))
    see("select", pair.select("obs").reward)
    see("update", a_pair().update(a_pair(1.0)))
    see("memmap_", a_pair().memmap_().obs[0] + 0)
    see("in a tensordict", TensorDict({"pair": pair}, [3])[1]["pair"].obs)
    pair[0] = a_pair(1.0)[1]
    pair.reward = wave(3, 1, phase=1.0)
    see("assigned", pair)
    refuses("unknown field", setattr(pair, "other", wave(3)))


@case(tensorclass)
def of_other_objects():
    import copy
    import dataclasses

    data = labelled()
    see("fields", [data.task, data.extra])
    see("index", [data[0].task, data[:2].task])
    see("keys", sorted(data.keys()))
    see("leaves", sorted(data.keys(True, True)))
    see("items", sorted(key for key, _ in data.items()))
    see("values", len(list(data.values())))
    see("get", data.get("task"))
    see("to_tensordict", sorted(data.to_tensordict().keys()))
    see("to_dict", sorted(data.to_dict()))
    see("apply", data.apply(lambda x: x + 1).task)
    see("stack", torch.stack([data, labelled()], 0).task)
    see("stack of others", torch.stack([data, labelled("push")], 0)[1].task)
    see("cat", torch.cat([data, labelled()], 0).task)
    see("reshape", data.reshape(3, 1).task)
    see("copies", [data.clone().task, copy.deepcopy(data).task])
    see("equal", (data == labelled()).all())
    see("dataclass", [each.name for each in dataclasses.fields(data)])
    see("list", Labelled(obs=wave(3, 2), task=["a", "b", "c"], batch_size=[3])[0].task)
    see("dict", labelled({"level": 1}).task)
    see("number", Holding(pair=a_pair(), steps=2, batch_size=[]).steps)
    see("method", Holding(pair=a_pair(), steps=2, batch_size=[]).total())
    data.task, data.extra = "push", wave(3, 1)
    see("assigned", [data.task, data.extra])


@case(TensorClass)
def by_inheritance():
    class Step(Subject):
        obs: torch.Tensor
        task: str

    class Cast(Subject["autocast"]):
        obs: torch.Tensor
        steps: int

    step = Step(obs=wave(3, 2), task="reach", batch_size=[3])
    see("fields", [step.obs, step.task, step[0].obs])
    see("keys", sorted(step.keys()))
    see("to_tensordict", step.to_tensordict())
    see("cat", torch.cat([step, step]).obs)
    see("cast", Cast(obs=[1.0, 2.0], steps=torch.tensor(2)).steps)


@case(from_dataclass)
def from_a_dataclass():
    import dataclasses

    kind = dataclasses.make_dataclass("Step", ["obs", "task"])
    see("converted", Subject(kind(wave(3, 2), "reach")).obs)


@case(Tree, skip=["*"])
def search_tree():
    rollout = TensorDict({"observation": wave(2, 1), "next": {"observation": wave(2, 1, phase=1.0)}}, [2])
    leaves = [Subject(count=torch.tensor(1), rollout=rollout.clone(), node_id=each) for each in (1, 2)]
    tree = Subject(count=torch.tensor(2), subtree=torch.stack(leaves), node_id=0)
    see("sizes", [tree.num_children, tree.max_length(), tree.num_vertices()])
    see("paths", list(tree.valid_paths()))
    see("rollout", tree.rollout_from_path((0,)))


@case(History, skip=["*"])
def conversation():
    history = Subject.from_chats([[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]])
    see("fields", [history.role, history.content, history.batch_size])
    see("append", history[0].append(Subject(role="user", content="Bye"), **FLAGS).content)


@case(ContentBase, skip=["*"])
def content():
    part = Subject(type="text", text="Hi", url=None, data=None, mime_type=None, name=None, size=None)
    see("fields", [part.type, part.text, part.clone().url])
