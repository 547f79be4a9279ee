"""Envs: a user's own with plain and nested keys, gym's, batches of them, and the functions that work on them."""


class Stroller(EnvBase):
    """Adds its action to its position, and is done after four steps."""

    def __init__(self, batch_size=(), **options):
        super().__init__(batch_size=torch.Size(batch_size), **options)
        self.ticks = torch.zeros(*batch_size, 1)
        self.place = torch.zeros(*batch_size, 2)
        if RELEASE < "0.0.3":
            self.observation_spec = Composite(next_observation=NdUnboundedContinuousTensorSpec((2,)))
        elif RELEASE < "0.0.4":
            self.observation_spec = Composite(observation=NdUnboundedContinuousTensorSpec((2,)))
        else:
            seen = UnboundedContinuous(shape=(*batch_size, 2))
            self.observation_spec = Composite(observation=seen, shape=batch_size)
        if RELEASE < "0.0.4":
            self.action_spec = NdBoundedTensorSpec(-torch.ones(2), torch.ones(2), (2,))
            self.reward_spec = NdUnboundedContinuousTensorSpec((1,))
        else:
            self.action_spec = Bounded(-1, 1, (*batch_size, 2))
            self.reward_spec = UnboundedContinuous(shape=(*batch_size, 1))

    def _reset(self, tensordict=None, **options):
        self.ticks, self.place = torch.zeros_like(self.ticks), torch.full_like(self.place, 0.5)
        if RELEASE < "0.0.3":
            return TensorDict({"next_observation": self.place.clone(), "done": self.ticks > 0}, self.batch_size)
        else:
            return TensorDict({"observation": self.place.clone(), "done": self.ticks > 0}, self.batch_size)

    def _step(self, tensordict):
        self.ticks, self.place = self.ticks + 1, self.place + tensordict["action"]
        reward, done = self.place.sum(-1, True), self.ticks > 3
        if RELEASE < "0.0.3":
            return TensorDict({"next_observation": self.place.clone(), "reward": reward, "done": done}, self.batch_size)
        elif "0.0.5" <= RELEASE < "0.2":
            return TensorDict(
                {"next": {"observation": self.place.clone(), "reward": reward, "done": done}}, self.batch_size
            )
        else:
            return TensorDict({"observation": self.place.clone(), "reward": reward, "done": done}, self.batch_size)

    if RELEASE < "0.0.4":

        def set_seed(self, seed, static_seed=False):
            return seed + 1

    else:

        def _set_seed(self, seed):
            pass


class Squad(EnvBase):
    """Three agents, whose entries are in a group."""

    def __init__(self, batch_size=()):
        super().__init__(batch_size=torch.Size(batch_size))
        size = self.size = (*batch_size, 3)
        seen = Composite(observation=UnboundedContinuous(shape=(*size, 2)), shape=size)
        moves = Composite(action=Bounded(-1, 1, (*size, 2)), shape=size)
        gains = Composite(reward=UnboundedContinuous(shape=(*size, 1)), shape=size)
        self.observation_spec = Composite(agents=seen, shape=batch_size)
        self.action_spec = Composite(agents=moves, shape=batch_size)
        self.reward_spec = Composite(agents=gains, shape=batch_size)

    def _reset(self, tensordict):
        return TensorDict({"agents": TensorDict({"observation": wave(*self.size, 2)}, self.size)}, self.batch_size)

    def _step(self, tensordict):
        place = tensordict["agents", "observation"] + tensordict["agents", "action"]
        agents = TensorDict({"observation": place, "reward": place.sum(-1, True)}, self.size)
        return TensorDict({"agents": agents, "done": torch.zeros(*self.batch_size, 1).bool()}, self.batch_size)

    def _set_seed(self, seed):
        pass


class Unpaid(EnvBase):
    """Declares no reward, and gives it without its last dimension."""

    def __init__(self):
        super().__init__()
        self.observation_spec = Composite(observation=UnboundedContinuous(shape=(2,)))
        self.action_spec = Bounded(-1, 1, (2,))

    def _reset(self, tensordict):
        return TensorDict({"observation": wave(2)}, [])

    def _step(self, tensordict):
        action, done = tensordict["action"], torch.tensor(False)
        if RELEASE < "0.2":
            return TensorDict({"next": {"observation": action, "reward": action.sum(), "done": done}}, [])
        else:
            return TensorDict({"observation": action, "reward": action.sum(), "done": done}, [])

    def _set_seed(self, seed):
        pass


def steer(tensordict):
    return tensordict.set("action", tensordict["observation"].cos() / 2)


def push(tensordict):
    return tensordict.set("action", tensordict["observation"][..., :1].cos())


def pendulum():
    return GymEnv("Pendulum-v1")


@case(EnvBase)
def plain():
    subject = Stroller()
    see("reset", subject.reset())
    see("step", subject.step(steer(subject.reset())))
    see("rand_step", subject.rand_step(subject.reset()))
    see("fake", subject.fake_tensordict())
    see("rollout", subject.rollout(6, steer, **FLAGS))
    see("random", subject.rollout(2))
    see("resumed", subject.rollout(2, steer, auto_reset=False, tensordict=subject.reset()))
    see("positions", subject.rollout(6, steer, None, True, False, True))
    calls = []
    subject.rollout(6, steer, callback=lambda env, data: calls.append(data["observation"]))
    see("callback", calls)
    see("seed", subject.set_seed(3, **FLAGS))
    see("to", subject.to("cpu").rollout(1, steer))
    see("state", sorted(subject.state_dict()))
    see("numel", subject.numel())
    see("rand_action", subject.rand_action())
    see("given", subject.reset(TensorDict({"note": wave(1)}, [])))
    see("both", subject.step_and_maybe_reset(steer(subject.reset())))
    see("inputs", sorted(subject.input_spec.keys()))
    see("outputs", sorted(subject.output_spec.keys()))
    see("close", subject.close())
    subject.reset()


class Keyed(nn.Module):
    in_keys, out_keys = ("observation",), ("action",)

    def forward(self, data):
        return steer(data)


class Driver:
    def __call__(self, data):
        return steer(data)


@case(EnvBase)
def policies():
    see("named", Stroller().rollout(2, lambda data: steer(data))["action"])
    see("keyed", Stroller().rollout(2, Keyed())["action"])
    see("callable", Stroller().rollout(2, policy=Driver())["action"])
    see("function", Stroller().rollout(2, lambda observation: observation.cos())["action"])
    see("module", Stroller().rollout(2, Steering())["action"])


@case(EnvBase, since="0.0.4")
def batched():
    env = Stroller((2,))
    see("rollout", env.rollout(6, steer, break_when_any_done=False))
    see("random", env.rollout(2))
    see("fake", env.fake_tensordict())
    see("specs", (env.action_spec, env.reward_spec, env.observation_spec, env.done_spec))
    refuses("other size", env.step(TensorDict({"action": wave(3, 2)}, [3])))


@case(EnvBase, since="0.2")
def nested():
    for env in (Squad(), Squad((2,)), TransformedEnv(Squad(), StepCounter()), SerialEnv(2, Squad)):
        see("leaves", (env.action_spec, env.reward_spec, env.done_spec, env.observation_spec, env.state_spec))
        see("wholes", (env.full_action_spec, env.full_reward_spec, env.full_done_spec))
        see("key", (env.action_key, env.reward_key))
        see("keys", (env.action_keys, env.reward_keys, env.done_keys, env.reset_keys, env.done_keys_groups))
        refuses("done_key", env.done_key)
        see("rollout", env.rollout(2))
        see("fake", env.fake_tensordict())
        see("unbatched", (env.action_spec_unbatched, env.reward_spec_unbatched))


@case(EnvBase, since="0.0.5")
def undeclared_reward():
    env = Unpaid()
    see("spec", env.reward_spec)
    see("rollout", env.rollout(3, steer))
    see("fake", env.fake_tensordict())


@case(EnvBase, since="0.0.5")
def given_data():
    env = Stroller()
    data = steer(env.reset())
    data["next"] = TensorDict({"memory": wave(2)}, [])
    see("with next", env.step(data))
    see("in place", data)
    given = TensorDict({"observation": wave(2), "note": wave(1)}, [])
    see("reset", env.reset(given))
    see("given", given)
    start = env.reset().set("note", wave(1))
    see("carried", env.rollout(3, steer, auto_reset=False, tensordict=start))
    see("start", start)


@case(GymEnv, values={"frame_skip": [2]}, skip=["from_pixels"])
def continuous():
    subject = Subject("Pendulum-v1")
    see("seed", subject.set_seed(3))
    see("rollout", subject.rollout(3, push))
    see("random", subject.rollout(2))
    see("fake", subject.fake_tensordict())
    see("inputs", sorted(subject.input_spec.keys()))
    see("outputs", sorted(subject.output_spec.keys()))


@case(GymEnv, skip=["from_pixels", "pixels_only"])
def discrete():
    env = Subject("CartPole-v1")
    env.set_seed(3)
    see("spec", env.action_spec)
    action = env.action_spec.encode(np.int64(1))
    see("episode", env.rollout(50, lambda tensordict: tensordict.set("action", action)))
    see("random", env.rollout(2)["action"])


@case(GymEnv, skip=["*"])
def never_reset():
    env = Subject("Pendulum-v1")
    see("step", env.rand_step()["action"].shape)


@case(GymEnv)
def time_limit():
    env = GymEnv("Pendulum-v1", max_episode_steps=3)
    env.set_seed(3)
    see("episode", env.rollout(5, push))


@case(GymEnv, skip=["from_pixels", "pixels_only"])
def discrete_observations():
    env = Subject("FrozenLake-v1", is_slippery=False)
    env.set_seed(3)
    see("spec", env.observation_spec)
    action = env.action_spec.encode(np.int64(1))
    see("episode", env.rollout(5, lambda tensordict: tensordict.set("action", action)))


@case(GymEnv, since="0.0.4", skip=["*"])
def with_info():
    env = GymEnv("FrozenLake-v1", is_slippery=False)
    env.set_info_dict_reader(default_info_dict_reader(["prob"]))
    see("spec", env.observation_spec["prob"].shape)
    see("reset", env.reset()["prob"])
    see("step", env.rand_step(env.reset())["next", "prob"])


@case(GymEnv, since="0.2")
def vector():
    env = GymEnv("CartPole-v1", num_envs=2)
    see("specs", (env.batch_size, env.action_spec))
    env.close()


@case(SerialEnv, skip=["shared_memory", "memmap", "pin_memory", "allow_step_when_done"])
def own():
    subject = Subject(2, Stroller)
    see("reset", subject.reset())
    see("rollout", subject.rollout(6, steer))
    see("onward", subject.rollout(6, steer, break_when_any_done=False))
    see("size", subject.action_spec.shape[0])
    see("attribute", list(subject.ticks))
    see("state", sorted(subject.state_dict()))
    see("inputs", sorted(subject.input_spec.keys()))
    see("outputs", sorted(subject.output_spec.keys()))


@case(SerialEnv, since="0.1.1", skip=["*"])
def partly_reset():
    env = Subject(2, Stroller)
    data = step_mdp(env.step(steer(env.reset())))
    see("kept", env.reset(data.set("_reset", torch.tensor([[True], [False]])))["observation"])
    see("alone", env.reset(TensorDict({"_reset": torch.tensor([[False], [True]])}, [2]))["observation"])


@case(SerialEnv, ParallelEnv, skip=["*"])
def of_gym():
    env = Subject(2, EnvCreator(pendulum))
    see("seed", env.set_seed(3))
    see("rollout", env.rollout(2, push))
    see("static", env.set_seed(3, static_seed=True))
    see("reset", env.reset())
    see("fake", env.fake_tensordict())
    env.close()


@case(step_mdp)
def advance():
    env = Stroller()
    data = env.step(steer(env.reset()).set("note", wave(1)))
    see("next", Subject(data))


@case(check_env_specs, values={"seed": [5]})
def after_the_check():
    env = GymEnv("Pendulum-v1")
    env.set_seed(3)
    see("check", Subject(env))
    see("episode", env.reset()["observation"])


@case(terminated_or_truncated)
def flags():
    data = TensorDict({"done": torch.tensor([[True], [False]]), "terminated": torch.tensor([[False], [False]])}, [2])
    see("any", Subject(data))
    see("data", data)


@case(make_composite_from_td)
def from_data():
    see("spec", Subject(TensorDict({"a": wave(2, 3), "b": {"c": wave(2), "n": torch.ones(2, 1).long()}}, [2])))
