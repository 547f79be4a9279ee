"""`make`, `register`, specs, the registry and `Env` itself."""


class Corridor(gym.Env):
    observation_space = Box(0.0, 9.0, (1,), np.float32)
    action_space = Discrete(2)

    def __init__(self, length=4, marks=None):
        self.length, self.marks, self.place = length, marks, 0

    if RELEASE < "0.26":

        def reset(self):
            self.place = 0
            return np.zeros(1, np.float32)

        def step(self, action):
            self.place += action
            return np.full(1, self.place, np.float32), 1.0, self.place >= self.length, {}

    else:

        def reset(self, seed=None, options=None):
            super().reset(seed=seed)
            self.place = 0
            return np.zeros(1, np.float32), {}

        def step(self, action):
            self.place += action
            return np.full(1, self.place, np.float32), 1.0, self.place >= self.length, False, {}


def walked(env, steps):
    next_observation(env)
    return [stepped(env, 1) for _ in range(steps)]


@case("register")
def fields():
    gym.register(id="Hall-v2", entry_point=Corridor, max_episode_steps=2, reward_threshold=3, kwargs={"length": 6})
    spec = gym.spec("Hall-v2")
    see("spec", (spec.id, spec.max_episode_steps, spec.reward_threshold, spec.nondeterministic))
    see("entry point", spec.entry_point is Corridor)
    see("kwargs", spec._kwargs if RELEASE < "0.22" else spec.kwargs)
    see("name", spec._env_name if RELEASE < "0.22" else (spec.namespace, spec.name, spec.version))
    see("text", str(spec))
    see("limited", walked(gym.make("Hall-v2"), 3))
    see("by the spec", walked(spec.make(length=1), 1))
    env = gym.make("Hall-v2", length=3)
    see("made with", env.spec._kwargs if RELEASE < "0.22" else env.spec.kwargs)
    see("limits", (env.spec.max_episode_steps, env._max_episode_steps))
    see("inner limit", env.unwrapped.spec.max_episode_steps)


@case("register")
def shared_arguments():
    marks = []
    gym.register(id="Hall-v0", entry_point=Corridor, kwargs={"marks": marks})
    see("registered", gym.make("Hall-v0").unwrapped.marks is marks)
    see("given", gym.make("Hall-v0", marks=marks).unwrapped.marks is marks)


@case("register")
def arguments_without_a_copy():
    import threading

    gym.register(id="Hall-v0", entry_point=Corridor, max_episode_steps=5)
    env = gym.make("Hall-v0", marks=threading.Lock())
    see("id", env.spec.id)
    see("steps", walked(env, 1))


@case("register")
def function_as_entry_point():
    gym.register(id="Hall-v0", entry_point=lambda: Corridor(2), max_episode_steps=9)
    see("steps", walked(gym.make("Hall-v0"), 2))


@case("register")
def names():
    for name in ("own/Hall-v0", "Hall.big-v1", "Hall-3x3-v10", "hall_two-v0"):
        gym.register(id=name, entry_point=Corridor)
    see("ids", [gym.make(name).spec.id for name in ("own/Hall-v0", "Hall.big-v1", "Hall-3x3-v10", "hall_two-v0")])
    see("with a module", gym.make("json:hall_two-v0").spec.id)
    if RELEASE >= "0.22":
        see("without a version", gym.make("Hall-3x3").spec.id)


@case("register")
def twice():
    gym.register(id="Hall-v0", entry_point=Corridor, max_episode_steps=2)
    try:
        gym.register(id="Hall-v0", entry_point=Corridor, max_episode_steps=3)
    except gym.error.Error:
        print("registered already")
    see("limit", gym.spec("Hall-v0").max_episode_steps)


@case("register")
def keywords_of_the_env():
    class Timed(Corridor):
        def __init__(self, max_episode_steps=7):
            super().__init__()
            self.most = max_episode_steps

    gym.register(id="Timed-v0", entry_point=Timed)
    env = gym.make("Timed-v0", max_episode_steps=2)
    see("taken", env.unwrapped.most)
    see("steps", walked(env, 2))


@case("register")
def own_render_mode():
    class Drawn(Corridor):
        def __init__(self, render_mode="none"):
            super().__init__()
            self.style = render_mode

    if RELEASE < "0.25":
        gym.register(id="Drawn-v0", entry_point=Drawn)
        see("taken", gym.make("Drawn-v0", render_mode="3d").unwrapped.style)


@case("make")
def layers():
    gym.register(id="Hall-v0", entry_point=Corridor)
    gym.register(id="Hall-v1", entry_point=Corridor, max_episode_steps=3)
    see("text", (str(gym.make("Hall-v0")), str(gym.make("Hall-v1"))))
    see("inner text", str(gym.make("Hall-v1").unwrapped))
    see("limit", isinstance(gym.make("Hall-v1"), TimeLimit))
    see("inner length", gym.make("Hall-v1").env.length)


@case("make", until="0.21")
def bare():
    gym.register(id="Hall-v0", entry_point=Corridor)
    env = gym.make("Hall-v0")
    see("class", isinstance(env, Corridor))
    see("step before a reset", env.step(1))


@case("make")
def longer_episodes():
    env = gym.make("MountainCar-v0")
    env._max_episode_steps = 3
    see("on the wrapper", [each[2:] for each in walked(env, 3)])
    gym.spec("CartPole-v1").max_episode_steps = 2
    see("in the registry", [each[2:] for each in walked(gym.make("CartPole-v1"), 2)])


@case("make")
def changed_spec():
    env = gym.make("CartPole-v1")
    env.spec.reward_threshold = 7.0
    see("own", (env.spec.reward_threshold, gym.spec("CartPole-v1").reward_threshold))
    see("inner", env.unwrapped.spec.reward_threshold)


@case("make", since="0.24")
def options():
    see("limit", [each[2] for each in walked(gym.make("CartPole-v1", max_episode_steps=2), 2)])
    gym.register(id="Hall-v0", entry_point=Corridor)
    see("positional limit", [each[2] for each in walked(gym.make("Hall-v0", 2), 2)])
    see("autoreset", walked(gym.make("Hall-v0", autoreset=True), 5))
    see("spec", walked(gym.make(gym.spec("Hall-v0"), disable_env_checker=True), 1))


@case("make")
def mistakes():
    refuses("name", gym.make("Nowhere-v0"))
    refuses("version", gym.make("CartPole-v9"))
    refuses("malformed", gym.make("no such id"))
    refuses("module", gym.make("no_such_module:Hall-v0"))
    refuses("keyword", gym.make("CartPole-v1", height=3))
    refuses("step before a reset", gym.make("CartPole-v1").step(0))


@case("make")
def copies():
    import copy
    import pickle

    env = gym.make("CartPole-v1")
    first_observation(env, 2)
    see("deep copy", stepped(copy.deepcopy(env), 1))
    see("pickled spec", pickle.loads(pickle.dumps(gym.spec("CartPole-v1"))).id)


@case("registry")
def listing():
    gym.register(id="Hall-v0", entry_point=Corridor)
    if RELEASE < "0.24":
        see("all", "Hall-v0" in [spec.id for spec in gym.envs.registry.all()])
        see("lookup", gym.envs.registry.env_specs["Hall-v0"].id)
        del gym.envs.registry.env_specs["Hall-v0"]
        see("deleted", "Hall-v0" in gym.envs.registry.env_specs)
        see("spec", gym.envs.registry.spec("CartPole-v1").id)
        see("make", gym.envs.registry.make("CartPole-v1").spec.id)
    else:
        see("all", "Hall-v0" in [spec.id for spec in gym.envs.registry.values()])
        del gym.envs.registry["Hall-v0"]
        see("deleted", "Hall-v0" in gym.envs.registry)
    see("entry point", gym.spec("MountainCar-v0").entry_point.rpartition(":")[2])


@case("Env")
def defaults():
    class Empty(gym.Env):
        pass

    env = Empty()
    see("range", env.reward_range)
    see("spec", env.spec)
    see("test for a space", env.action_space is None)
    see("modes", env.metadata["render.modes" if RELEASE < "0.22" else "render_modes"])
    see("text", str(env))
    see("unwrapped", env.unwrapped is env)
    see("close", env.close())
    refuses("step", env.step(0))
    if RELEASE < "0.26":
        see("seed", env.seed(3))


@case("Env")
def as_context():
    class Closing(Corridor):
        closed = 0

        def close(self):
            self.closed += 1

    with Closing() as env:
        see("steps", walked(env, 1))
    see("closed", env.closed)


@case("Env")
def own_metadata():
    class Shown(Corridor):
        if RELEASE < "0.22":
            metadata = {"render.modes": ["ansi"], "video.frames_per_second": 5}
        else:
            metadata = {"render_modes": ["ansi"], "render_fps": 5}

    gym.register(id="Shown-v0", entry_point=Shown)
    env = gym.make("Shown-v0")
    see("speed", env.metadata["video.frames_per_second" if RELEASE < "0.22" else "render_fps"])
    pole = gym.make("CartPole-v1")
    see("inner speed", pole.metadata["video.frames_per_second" if RELEASE < "0.22" else "render_fps"])
