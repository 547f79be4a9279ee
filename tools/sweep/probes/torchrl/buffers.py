"""Replay buffers with their samplers, storages and writers, and post-processing."""


def steps(count=6, start=0):
    numbers = torch.arange(start, start + count)
    return TensorDict({"count": numbers.unsqueeze(-1), "position": numbers.unsqueeze(-1) + wave(1, 2)}, [count])


def episodes(lengths=(3, 3, 3)):
    ids = torch.arange(len(lengths)).repeat_interleave(torch.tensor(lengths))
    data = steps(len(ids))
    done = torch.cat([ids[1:] != ids[:-1], torch.tensor([True])]).unsqueeze(-1)
    data["next"] = TensorDict({"done": done, "terminated": done, "truncated": done & False}, [len(ids)])
    data["is_init"] = torch.zeros_like(done)
    return data.set("episode", ids)


def plain_buffer(storage):
    if RELEASE < "0.0.4":
        return ReplayBuffer(8, storage=storage)
    else:
        return ReplayBuffer(storage=storage)


def lazy_storage(size=8):
    return LazyTensorStorage(size)


def use_buffer(buffer):
    see("extend", buffer.extend(steps(3)))
    see("add", buffer.add(steps(1, 3)[0]))
    see("length", len(buffer))
    see("item", buffer[1])
    see("items", buffer[torch.tensor([0, 2])])
    see("slice", buffer[1:3])
    see("last", buffer[-1]["count"])
    see("entry", buffer["count"])
    see("extend past the end", buffer.extend(steps(6, 4)))
    see("full", [int(buffer[place]["count"]) for place in range(len(buffer))])
    see("sample", buffer.sample(3))
    see("drawn", torch.cat([buffer.sample(4)["count"] for _ in range(40)]).unique())
    see("info", buffer.sample(3, return_info=True)[1])
    see("write_count", buffer.write_count)
    see("empty", [buffer.empty(), len(buffer)])


def written_to(buffer):
    data = steps(2)
    buffer.extend(data)
    return data


@case(ReplayBuffer, TensorDictReplayBuffer, RemoteTensorDictReplayBuffer, skip=["pin_memory", "compilable"])
def buffer():
    if RELEASE < "0.0.4":
        subject = Subject(8, storage=lazy_storage())
    else:
        subject = Subject(storage=lazy_storage())
    use_buffer(subject)
    see("the given data", written_to(subject))
    see("sample is writable", subject.sample(1).set("more", wave(1, 1))["more"])


@case(ReplayBuffer, TensorDictReplayBuffer, skip=["*"])
def default_storage():
    buffer = Subject(8) if RELEASE < "0.0.4" else Subject(storage=ListStorage(8))
    use_buffer(buffer)


@case(ReplayBuffer, skip=["*"])
def other_data():
    def filled(items):
        buffer = Subject(8) if RELEASE < "0.0.4" else Subject(storage=ListStorage(8))
        for item in items:
            buffer.add(item)
        return buffer

    see("tensors", filled([wave(2)]).sample(1))
    see("numbers", filled([3]).sample(1))
    see("arrays", filled([np.ones(2)]).sample(1))
    see("tuples", filled([(wave(2), torch.tensor(1))]).sample(1))
    see("dicts", filled([{"x": wave(2)}]).sample(1))
    see("texts", filled(["text"]).sample(1))
    see("item", filled([wave(2), wave(2) + 1])[1])
    see("extend with a list", filled([]).extend([wave(2), wave(2)]))
    see("extend with an array", filled([]).extend(np.ones((3, 2))))
    see("extend with a tuple", filled([]).extend((wave(2), wave(2), wave(2)) if RELEASE < "0.3.1" else (wave(1),)))
    see("extend with a range", filled([]).extend(range(3)))
    see("extend with nothing", filled([]).extend([]))
    refuses("sample of nothing", filled([]).sample(1))


@case(TensorDictReplayBuffer, until="0.2", skip=["*"])
def listed():
    buffer = Subject(8) if RELEASE < "0.0.4" else Subject(storage=lazy_storage())
    buffer.extend([steps(1, start)[0] for start in range(3)])
    see("items", buffer[torch.arange(3)]["count"])


@case(TensorDictReplayBuffer, ReplayBuffer, since="0.1", skip=["*"])
def of_tensorclass():
    @tensorclass
    class Step:
        position: torch.Tensor

    buffer, data = Subject(storage=LazyMemmapStorage(8)), Step(position=wave(3, 2), batch_size=[3])
    buffer.extend(data)
    buffer.add(data[0])
    see("items", buffer[torch.arange(4)].position.clone())
    see("sample", buffer.sample(2).position.clone())


@case(ReplayBuffer, TensorDictReplayBuffer, since="0.1", skip=["*"])
def batch_size():
    import time

    buffer = Subject(storage=lazy_storage(), sampler=SamplerWithoutReplacement(), batch_size=4)
    buffer.extend(steps(6))
    see("epoch", [len(batch) for batch in buffer])
    see("second epoch", torch.cat([batch["count"] for batch in buffer]).flatten().sort().values)
    see("other size", len(buffer.sample(2)))
    fetching = Subject(storage=lazy_storage(), batch_size=2, prefetch=1)
    fetching.extend(steps(1))
    fetched = [fetching.sample()["count"] for _ in range(2)]
    time.sleep(0.3)  # The thread draws once more.
    see("prefetch", fetched)


@case(ReplayBuffer, TensorDictReplayBuffer, since="0.0.4", skip=["*"])
def transformed():
    norm = ObservationNorm(1.0, 2.0, in_keys=["position"], in_keys_inv=["position"], out_keys_inv=["position"])
    buffer = Subject(storage=lazy_storage(), transform=ObservationNorm(1.0, 2.0, in_keys=["position"]))
    buffer.extend(steps(1))
    see("sample", buffer.sample(1)["position"])
    see("item", buffer[0]["position"])
    see("items", buffer[:1]["position"])
    see("item again", buffer[0]["position"])
    buffer = Subject(storage=lazy_storage())
    buffer.append_transform(norm)
    see("with an inverse", [len(buffer.extend(steps(1))), buffer.sample(1)["position"]])


@case(TensorDictReplayBuffer, since="0.0.4", skip=["*"])
def trajectories():
    buffer = Subject(storage=lazy_storage())
    see("extend", buffer.extend(steps(6).reshape(2, 3).to_tensordict()))
    see("item", buffer[0])
    see("sample", buffer.sample(2))
    see("sample", buffer.sample(2, **FLAGS))


@case(TensorDictReplayBuffer, ReplayBuffer, since="0.4", skip=["*"])
def two_dimensions():
    buffer = Subject(storage=LazyTensorStorage(8, ndim=2))
    see("extend", buffer.extend(steps(6).reshape(2, 3).to_tensordict()))
    see("length", len(buffer))
    see("all", buffer[:])
    see("sample", buffer.sample(2))
    buffer[:1] = buffer[1:2].clone()
    see("assigned", buffer[:]["count"])


@case(PrioritizedReplayBuffer, skip=["pin_memory", "compilable"], values={"eps": [0.5]})
def prioritized():
    if RELEASE < "0.0.4":
        subject = Subject(8, alpha=0.5, beta=0.7)
    else:
        subject = Subject(alpha=0.5, beta=0.7, storage=ListStorage(8))
    index = subject.extend(list(wave(3, 1)))
    see("extend", index)
    subject.update_priority(index, torch.tensor([1.0, 4.0, 9.0]))
    see("add", subject.add(wave(1)))
    if RELEASE < "0.0.4":
        see("sample", subject.sample(200)[1].max())
    else:
        see("weights", torch.as_tensor(weights_in(subject.sample(200, return_info=True)[1])).unique())
        see("info", subject.sample(2, return_info=True)[1])


def weights_in(sample):
    return sample["_weight"] if RELEASE < "0.11" else sample["priority_weight"]


def weights_by_count(buffer):
    sample = buffer.sample(400, **(dict(return_weight=True) if RELEASE < "0.0.4" else {}))
    counts, weights = sample["count"].flatten(), weights_in(sample).flatten()
    return [float(weights[counts == count][0]) for count in counts.unique()]


@case(TensorDictPrioritizedReplayBuffer, skip=["pin_memory", "compilable"], values={"reduction": ["mean"]})
def priorities():
    if RELEASE < "0.0.4":
        subject = Subject(8, alpha=0.5, beta=0.7, storage=lazy_storage())
    else:
        subject = Subject(alpha=0.5, beta=0.7, storage=lazy_storage())
    subject.extend(steps(3))
    see("equal weights", weights_by_count(subject))
    data = steps(3).set("td_error", torch.tensor([[1.0], [4.0], [9.0]])).set("index", torch.arange(3))
    if RELEASE < "0.0.4":
        subject.update_priority(data)
    else:
        subject.update_tensordict_priority(data)
    see("updated", weights_by_count(subject))
    subject.extend(steps(1, 3))
    see("priority of new data", weights_by_count(subject))
    see("add", subject.add(steps(1, 4)[0]))
    see("priority of an added step", weights_by_count(subject))
    see("sample", subject.sample(2))


@case(TensorDictPrioritizedReplayBuffer, since="0.0.4", skip=["*"])
def given_priorities():
    buffer = Subject(alpha=0.5, beta=0.7, storage=lazy_storage(), priority_key="error")
    buffer.extend(steps(3).set("error", torch.tensor([[1.0], [4.0], [9.0]])))
    see("extend", weights_by_count(buffer))
    buffer.update_priority(torch.tensor([0, 0, 1]), torch.tensor([16.0, 2.0, 0.25]))
    see("index twice", weights_by_count(buffer))


@case(RayReplayBuffer)
def without_ray():
    refuses("built", Subject())


@case(LazyTensorStorage, LazyMemmapStorage, ListStorage, LazyStackStorage, since="0.0.3", skip=["compilable"])
def storage():
    subject = Subject(8)
    use_storage(subject)


@case(LazyTensorStorage, LazyMemmapStorage, ListStorage, until="0.0.3")
def first_storage():
    subject = Subject() if Subject.__name__ == "ListStorage" else Subject(8)
    use_storage(subject)


def use_storage(storage):
    buffer = plain_buffer(storage)
    buffer.extend(steps(3))
    see("length", len(storage))
    see("get", storage.get(1)["position"].clone())
    see("get some", [each["count"].clone() for each in storage.get([0, 2])])
    see("slice", len(storage[:]))
    see("iteration", [int(each["count"].clone()) for each in storage])
    see("set", storage.set(1, steps(1, 7)[0]))
    see("after set", storage[1]["count"].clone())
    see("past the filled part", storage[5]["count"].clone())
    see("other dtype", [buffer.add(steps(1, 2).apply(lambda each: each.double())[0]), storage[3]["position"].clone()])
    see("more keys", [buffer.extend(steps(1).set("more", wave(1, 1))), sorted(storage[4].keys())])
    see("fewer keys", buffer.extend(steps(1).select("count")))


@case(LazyTensorStorage, LazyMemmapStorage, since="0.0.3", skip=["*"])
def tensors():
    buffer = plain_buffer(Subject(8))
    see("extend", buffer.extend(wave(3, 2)))
    see("add", buffer.add(wave(2)))
    see("items", buffer[torch.tensor([3, 0])])
    see("gradient", [buffer.extend(wave(1, 2).requires_grad_()), buffer[torch.tensor([4])]])
    if RELEASE >= "0.3":
        tree = plain_buffer(Subject(8))
        see("tree", [tree.extend({"x": wave(3, 2), "y": (wave(3),)}), tree[1]])


@case(TensorStorage, skip=["compilable"])
def given_storage():
    subject = Subject(steps(8))
    see("length at first", len(subject))
    use_storage(subject)


@case(CompressedListStorage, skip=["*"])
def compressed():
    subject = Subject(8, compression_fn=lambda data: data.clone(), decompression_fn=lambda data, _: data)
    buffer = plain_buffer(subject)
    see("add", buffer.add(wave(3)))
    see("item", buffer[0])


@case(Storage)
def own_storage():
    class Kept(Subject):
        def __init__(self):
            super().__init__(*(() if RELEASE < "0.0.3" else (8,)))
            self.items = {}

        def set(self, cursor, data):
            self.items.update({cursor: data} if isinstance(cursor, int) else zip(map(int, cursor), data))  # noqa: B905

        def get(self, index):
            return self.items[index] if isinstance(index, int) else [self.items[int(each)] for each in index]

        def __len__(self):
            return len(self.items)

    if RELEASE < "0.0.4":
        buffer = ReplayBuffer(8, storage=Kept(), collate_fn=torch.stack)
    else:
        buffer = ReplayBuffer(storage=Kept(), collate_fn=torch.stack)
    see("add", buffer.add(wave(2)))
    see("sample", buffer.sample(1))
    see("extend", buffer.extend(wave(2, 2)))
    see("item", buffer[2])


def composed_buffer(**parts):
    if RELEASE < "0.0.4":
        from torchrl.data.replay_buffers.rb_prototype import ReplayBuffer as Composed

        return Composed(storage=lazy_storage(), collate_fn=lambda batch: batch, **parts)
    else:
        return ReplayBuffer(storage=lazy_storage(), **parts)


@case(RandomSampler, SamplerWithoutReplacement)
def sampler():
    subject, storage = Subject(), lazy_storage()
    storage.set(torch.arange(5), steps(5))
    see("sample", subject.sample(storage, 2))
    see("sizes", [len(subject.sample(storage, 2)[0]) for _ in range(4)])
    see("drawn", torch.cat([torch.as_tensor(subject.sample(storage, 2)[0]) for _ in range(40)]).unique())
    see("more than there is", len(subject.sample(storage, 7)[0]))


@case(PrioritizedSampler, values={"eps": [0.5]})
def prioritized_sampler():
    subject = Subject(8, alpha=0.5, beta=0.7)
    buffer = composed_buffer(sampler=subject)
    buffer.extend(steps(3))
    see("default_priority", subject.default_priority)
    subject.update_priority(torch.arange(3), torch.tensor([1.0, 4.0, 9.0]))
    see("highest priority", subject.default_priority)
    buffer.extend(steps(1, 3))
    storage = lazy_storage()
    storage.set(torch.arange(4), steps(4))
    see("weights", torch.as_tensor(weights_in(subject.sample(storage, 200)[1])).unique())
    see("sample", subject.sample(storage, 2))


@case(Sampler)
def own_sampler():
    class Newest(Subject):
        def sample(self, storage, batch_size):
            return torch.arange(len(storage) - batch_size, len(storage)), {}

        if RELEASE < "0.5":

            def mark_update(self, index):
                self.marked = len(index)

            def update_priority(self, index, priority):
                self.priority = priority

        if RELEASE >= "0.2":
            _empty = dumps = loads = state_dict = load_state_dict = lambda self, *given: {}

    sampler = Newest()
    buffer = composed_buffer(sampler=sampler)
    buffer.extend(steps(5))
    see("sample", buffer.sample(2))
    if RELEASE < "0.5":
        see("update_priority", [buffer.update_priority(torch.tensor([0]), torch.ones(1)), sampler.priority])
        see("marked", sampler.marked)
    see("state_dict", sampler.state_dict())


@case(SliceSampler, SliceSamplerWithoutReplacement, skip=["compile", "use_gpu"], values={"truncated_key": [None]})
def slices():
    subject = Subject(num_slices=2)
    buffer = TensorDictReplayBuffer(storage=lazy_storage(20), sampler=subject, batch_size=6)
    buffer.extend(episodes((3, 5, 4)))
    see("sample", buffer.sample())
    see("starts", torch.stack([buffer.sample()["count"][0] for _ in range(60)]).unique())
    buffer.extend(episodes((2,)))
    see("with a short episode", buffer.sample()["count"])


def slice_starts(sampler, data):
    buffer = TensorDictReplayBuffer(storage=lazy_storage(8), sampler=sampler, batch_size=3)
    for part in data.split(4):
        buffer.extend(part)
    return torch.stack([buffer.sample()["count"][0] for _ in range(50)]).unique()


@case(SliceSampler, skip=["*"])
def slice_ends():
    unmarked = episodes((7,)).exclude("episode")
    ids = torch.tensor([0, 0, 0, 1, 1, 1, 1])
    see("by done", slice_starts(Subject(slice_len=3), episodes((3, 4)).exclude("episode")))
    see("collector's ids", slice_starts(Subject(slice_len=3), unmarked.clone().set(("collector", "traj_ids"), ids)))
    see("end_key", slice_starts(Subject(slice_len=3, end_key=("next", "done")), unmarked.clone().set("episode", ids)))
    see("traj_key", slice_starts(Subject(slice_len=3, traj_key="id"), unmarked.clone().set("id", ids)))
    see("absent traj_key", slice_starts(Subject(slice_len=3, traj_key="id"), episodes((3, 4))))
    see("overwritten", slice_starts(Subject(slice_len=3), episodes((12,)).exclude("episode")))


@case(PrioritizedSliceSampler, skip=["compile"])
def prioritized_slices():
    subject = Subject(20, alpha=0.5, beta=0.7, num_slices=2)
    buffer = TensorDictReplayBuffer(storage=lazy_storage(20), sampler=subject, batch_size=6)
    index = buffer.extend(episodes((3, 5, 4)))
    buffer.update_priority(index, torch.arange(1.0, 13.0))
    see("sample", buffer.sample())
    see("starts", torch.stack([buffer.sample()["count"][0] for _ in range(80)]).unique())


@case(RoundRobinWriter, TensorDictRoundRobinWriter, skip=["compilable"])
def writer():
    subject, storage = Subject(), lazy_storage(4)
    subject.register_storage(storage)
    see("extend", subject.extend(steps(3)))
    see("add", subject.add(steps(1, 3)[0]))
    see("past the end", subject.extend(steps(2, 4)))
    see("stored", storage[torch.arange(4)])


@case(TensorDictMaxValueWriter, values={"reduction": ["max", "mean"]})
def best_writer():
    subject = Subject(rank_key="position")
    buffer = TensorDictReplayBuffer(storage=lazy_storage(3), writer=subject)
    see("extend", buffer.extend(steps(4, 2)))
    see("add a worse one", buffer.add(steps(1)[0]))
    see("add a better one", buffer.add(steps(1, 9)[0]))
    see("stored", buffer[:])


@case(ImmutableDatasetWriter)
def immutable_writer():
    subject = Subject()
    buffer = TensorDictReplayBuffer(storage=TensorStorage(steps(4)), writer=subject)
    refuses("extend", buffer.extend(steps(1)))
    see("item", buffer[1])


@case(Writer)
def own_writer():
    class Front(Subject):
        def add(self, data):
            self._storage.set(0, data)
            return 0

        def extend(self, data):
            self._storage.set(torch.arange(len(data)), data)
            return torch.arange(len(data))

        if RELEASE >= "0.2":
            dumps = loads = state_dict = load_state_dict = lambda self, *given: {}

        if RELEASE >= "0.9":

            def _empty(self, empty_write_count=True):
                pass

        elif RELEASE >= "0.2":

            def _empty(self):
                pass

    buffer = composed_buffer(writer=Front())
    see("extend", buffer.extend(steps(3)))
    see("add", buffer.add(steps(1, 5)[0]))
    see("stored", buffer[torch.arange(3)])
    see("empty", buffer.empty())


def filled_buffers():
    buffers = [TensorDictReplayBuffer(storage=lazy_storage()) for _ in range(2)]
    for start, buffer in enumerate(buffers):
        buffer.extend(steps(1, start))
    return buffers


@case(ReplayBufferEnsemble, skip=["shared"], values={"num_buffer_sampled": [4], "p": [[0.0, 1.0]]})
def ensemble():
    subject = Subject(*filled_buffers(), batch_size=4)
    see("sample", subject.sample())
    see("length", len(subject))
    see("member", subject[1][0])


@case(SamplerEnsemble, StorageEnsemble, WriterEnsemble, skip=["*"])
def ensemble_parts():
    storages = StorageEnsemble(TensorStorage(steps(1)), TensorStorage(steps(1, 1)))
    samplers = SamplerEnsemble(RandomSampler(), RandomSampler(), sample_from_all=True)
    writers = WriterEnsemble(RoundRobinWriter(), RoundRobinWriter())
    subject = next(each for each in (storages, samplers, writers) if isinstance(each, Subject))
    buffer = ReplayBufferEnsemble(storages=storages, samplers=samplers, writers=writers, batch_size=4)
    see("sample", buffer.sample())
    see("length", len(subject))


def rewarded():
    done = torch.zeros(2, 5, 1, dtype=torch.bool)
    done[0, 2] = True
    data = TensorDict({"observation": wave(2, 5, 1)}, [2, 5])
    if RELEASE < "0.0.3":
        data["next_observation"] = wave(2, 5, 1, phase=1.0)
    else:
        data["next"] = TensorDict({"observation": wave(2, 5, 1, phase=1.0)}, [2, 5])
    if RELEASE < "0.0.5":
        data["reward"], data["done"], data["mask"] = wave(2, 5, 1), done, torch.ones_like(done)
    else:
        data["next", "reward"], data["next", "done"] = wave(2, 5, 1), done
    if RELEASE >= "0.2":
        data["next", "terminated"] = done.clone()
    return data


@case(MultiStep)
def multi_step():
    subject = Subject(0.9, 2)
    see("forward", subject(rewarded()))


@case(split_trajectories, since="0.1")
def split():
    data = episodes((2, 3)).exclude("episode")
    data["collector", "traj_ids"] = torch.tensor([0, 0, 1, 1, 1])
    see("split", Subject(data, prefix="collector"))
