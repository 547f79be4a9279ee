"""Vector envs, their wrappers and their utilities."""


class Lane(gym.Env):
    """Its info has a number of changing type, an array of changing length, and a dict."""

    observation_space = Box(-9, 9, (2,), np.float32)
    action_space = Discrete(3)
    gain, given = 1, None

    def __init__(self, length=2):
        self.length, self.steps = length, 0

    def look(self):
        return np.float32([self.steps * self.gain, self.given or 0])

    def about(self, action):
        return {"got": action, "bonus": self.length % 2 and 0.5, "path": np.ones(self.length), "more": {"a": 1.5}}

    def scaled(self, by=1):
        return self.length * by

    if RELEASE < "0.22":

        def seed(self, seed=None):
            self.given = seed

        def reset(self):
            self.steps = 0
            return self.look()

    elif RELEASE < "0.26":

        def reset(self, *, seed=None, return_info=False, options=None):
            self.steps, self.given = 0, self.given if seed is None else seed
            return (self.look(), {"length": self.length}) if return_info else self.look()

    else:

        def reset(self, *, seed=None, options=None):
            self.steps, self.given = 0, self.given if seed is None else seed
            return self.look(), {"length": self.length}

    if RELEASE < "0.26":

        def step(self, action):
            self.steps += 1
            return self.look(), self.steps * 0.3, self.steps == self.length, self.about(action)

    else:

        def step(self, action):
            self.steps += 1
            return self.look(), self.steps * 0.3, self.steps == self.length, False, self.about(action)


class Steered(Lane):
    action_space = Box(-1, 1, (2,), np.float32)


class Levers(Lane):
    action_space = Tuple([Discrete(5), Discrete(5)])
    observation_space = Dict({"b": Discrete(5), "a": MultiBinary(2)})

    def look(self):
        return {"a": np.int8([1, 0]), "b": self.steps}


def lanes(kind=Lane):
    return [lambda: kind(2), lambda: TimeLimit(kind(5), 3)]


def batches_of(envs, actions=(1, 2)):
    seen = {"reset": envs.reset()}
    for at in range(4):
        if RELEASE < "0.26":
            observations, rewards, dones, infos = envs.step(actions)
            ends, infos = [dones], list(infos) if RELEASE < "0.24" else infos
        else:
            observations, rewards, terminated, truncated, infos = envs.step(actions)
            ends = [terminated, truncated]
        for info in [infos] if isinstance(infos, dict) else infos:
            info.get("episode", {}).pop("t", None)
        seen[at] = {"observations": observations, "rewards": rewards, "ends": ends, "infos": infos}
    return seen


@case(SyncVectorEnv, AsyncVectorEnv, skip=["daemon", "copy"])
def episodes():
    subject = Subject(lanes())
    see("batches", batches_of(subject))


@case(SyncVectorEnv, AsyncVectorEnv, skip=["*"])
def parts():
    envs = Subject(lanes(Levers))
    see("spaces", [envs.action_space, envs.observation_space])
    see("batches", batches_of(envs, [(0, 1), (2, 3)]))
    see("sample", type(envs.action_space.sample()).__name__)
    envs.close()


@case(SyncVectorEnv, AsyncVectorEnv, skip=["*"])
def seeds():
    envs = Subject(lanes())
    if RELEASE < "0.22":
        envs.seed(3)
        see("one", envs.reset())
        envs.seed([7, 5])
        see("each", envs.reset())
    else:
        see("one", envs.reset(seed=3))
        see("each", envs.reset(seed=[7, 5]))
    if "0.22" <= RELEASE < "0.26":
        see("with infos", envs.reset(seed=1, return_info=True))
    envs.close()
    see("closed", envs.closed)


@case(SyncVectorEnv, AsyncVectorEnv, since="0.22", skip=["*"])
def calls():
    envs = Subject(lanes())
    see("call", [envs.call("scaled", by=2), envs.get_attr("length")])
    envs.set_attr("gain", [2, 3])
    see("set", [envs.get_attr("gain"), batches_of(envs)[0]["observations"]])
    envs.close()


@case(SyncVectorEnv, AsyncVectorEnv, skip=["*"])
def reward_types():
    whole = Subject([lambda: TransformReward(Lane(), round)])
    narrow = Subject([lambda: TransformReward(Lane(), np.float32)])
    whole.reset()
    narrow.reset()
    see("integers", whole.step([0])[1])
    see("float32", narrow.step([0])[1])
    whole.close()
    narrow.close()


@case(SyncVectorEnv, skip=["*"])
def inner_statistics():
    envs = Subject([lambda: RecordEpisodeStatistics(Lane(3))] * 2)
    envs.reset()
    envs.step([0, 0])
    envs.step([0, 0])
    if RELEASE < "0.24":
        _, _, _, infos = envs.step([0, 0])
    elif RELEASE < "0.26":
        _, _, _, batch = envs.step([0, 0])
        infos = [{"episode": each} for each in batch["episode"]]
    else:
        _, _, _, _, batch = envs.step([0, 0])
        infos = batch["final_info"]
    see("records", [[info["episode"]["r"], info["episode"]["l"]] for info in infos])


@case(SyncVectorEnv, skip=["*"])
def samples():
    envs = Subject(lanes(Steered))
    envs.action_space.seed(1)
    see("batch", np.array(envs.action_space.sample()))
    envs.single_action_space.seed(1)
    see("single", envs.single_action_space.sample())


@case(AsyncVectorEnv, skip=["*"])
def halves():
    envs = Subject(lanes())
    envs.reset()
    envs.step_async([0, 1])
    refuses("twice", envs.step_async([0, 1]))
    see("rewards", envs.step_wait()[1])
    refuses("not asked", envs.step_wait())
    envs.close()
    refuses("closed", envs.reset())


@case(SyncVectorEnv)
def halves_in_turn():
    envs = Subject(lanes())
    envs.reset()
    envs.step_async([0, 1])
    see("rewards", envs.step_wait()[1])


@case(SyncVectorEnv, skip=["*"])
def arguments():
    envs = Subject(lanes(), copy=False)
    envs.reset()
    see("shared", envs.step([0, 0])[0] is envs.step([0, 0])[0])
    refuses("other spaces", Subject([Lane, Levers]))
    see("spaces", Subject(lanes(), Lane.observation_space, Lane.action_space).num_envs)


@case("make")
def made():
    envs = gym.vector.make("CartPole-v1", 2, False, wrappers=lambda env: TimeLimit(env, 2))
    envs.reset()
    see("spaces", [envs.action_space, envs.single_action_space, envs.observation_space.shape])
    see("steps", [envs.step([0, 1])[1:3] for _ in range(3)])


@case(NormalizeObservation, NormalizeReward, RecordEpisodeStatistics, VectorListInfo, since="0.19")
def around_a_vector():
    envs = Subject(SyncVectorEnv(lanes()))
    see("batches", batches_of(envs))
    see("spaces", [envs.observation_space, envs.single_action_space, envs.num_envs, len(envs.envs)])


@case("stack", since="0.22")
def around_each_other():
    envs = RecordEpisodeStatistics(ClipAction(SyncVectorEnv(lanes(Steered))))
    envs = TransformObservation(NormalizeObservation(envs), lambda batch: np.clip(batch, -1, 1))
    envs = TransformReward(NormalizeReward(envs, gamma=0.9), np.tanh)
    see("batches", batches_of(envs, np.float32([[0, 3], [-3, 0]])))
    see("inner", [envs.obs_rms.mean, envs.return_queue, envs.action_space])
    envs.close()


@case("own")
def own_wrapper_of_single_envs():
    class Halved(gym.ObservationWrapper):
        def observation(self, observation):
            return observation / self.num_envs

    see("batches", batches_of(Halved(SyncVectorEnv(lanes()))))


@case(VectorEnvWrapper)
def own_wrapper():
    class Doubled(Subject):
        def step_wait(self):
            result = self.env.step_wait()
            return (result[0], result[1] * 2, *result[2:])

    envs = Doubled(SyncVectorEnv(lanes()))
    envs.reset()
    see("rewards", envs.step([0, 1])[1])


@case(VectorEnv)
def own_vector():
    class Own(Subject):
        def __init__(self):
            super().__init__(2, Lane.observation_space, Lane.action_space)

        def close_extras(self, **kwargs):
            pass

    see("spaces", [Own().observation_space, Own().single_action_space])


@case("utils")
def batching():
    spaces = [Lane.observation_space, Discrete(3), MultiDiscrete([2, 3]), MultiBinary(2), Levers.action_space]
    see("spaces", [batch_space(space, 2) for space in [*spaces, Levers.observation_space]])
    see("empty", [create_empty_array(space, 2) for space in [*spaces, Levers.observation_space]])
    space, items = Levers.observation_space, [Levers().look()] * 2
    memory = create_shared_memory(space, n=2)
    if RELEASE < "0.22":
        see("joined", concatenate(items, create_empty_array(space, 2), space))
        write_to_shared_memory(1, items[0], memory, space)
        see("shared", read_from_shared_memory(memory, space, n=2))
    else:
        see("joined", concatenate(space, items, create_empty_array(space, 2)))
        write_to_shared_memory(space, 1, items[0], memory)
        see("shared", read_from_shared_memory(space, memory, n=2))
        see("parts", list(iterate(batch_space(space, 2), create_empty_array(space, 2))))
