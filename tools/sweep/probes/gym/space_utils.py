"""`gym.spaces.utils` and `gym.utils`."""


def flattened(space, value):
    flat = flatten(space, value)
    return {"size": int(flatdim(space)), "flat": flat, "back": unflatten(space, flat), "space": flatten_space(space)}


@case("flatten")
def each_space():
    see("Box", flattened(Box(-1.0, 1.0, (2, 2), np.float64), wave(2, 2)))
    see("pixels", flattened(Box(0, 255, (2, 1), np.uint8), np.array([[3], [250]], np.uint8)))
    see("Discrete", flattened(Discrete(4), 2))
    see("MultiBinary", flattened(MultiBinary(3), np.array([1, 0, 1], np.int8)))
    see("MultiDiscrete", flattened(MultiDiscrete([2, 3]), np.array([1, 2])))
    see("Tuple", flattened(Tuple((Discrete(2), Box(0.0, 1.0, (2,)))), (1, np.array([0.5, 0.25], np.float32))))
    see("Dict", flattened(Dict(z=Discrete(2), a=MultiDiscrete([2, 2])), {"z": 1, "a": np.array([0, 1])}))


@case("flatten")
def loose_values():
    pair = Tuple((Discrete(3), Discrete(2)))
    see("truths", [flatten(pair, (1, True)), flatten(pair, (1, False))])
    see("list", flatten(Box(0.0, 1.0, (2,)), [0.1, 0.2]))
    see("back from a list", unflatten(pair, [0, 1, 0, 1, 0]))


@case("flatten", since="0.22")
def with_a_start():
    see("Discrete", flattened(Discrete(4, start=-2), -1))


@case("seeding")
def generator():
    rng, seed = gym.utils.seeding.np_random(7)
    see("seed", seed)
    see("draws", [rng.uniform(size=2), rng.normal(), rng.choice(5, 2), rng.permutation(4)])
    see("large seed", gym.utils.seeding.np_random(2**70)[0].uniform())
    refuses("negative", gym.utils.seeding.np_random(-1))
    refuses("float", gym.utils.seeding.np_random(1.0))
    if RELEASE < "0.26":
        see("old names", [int(rng.randint(9)), rng.rand(2), rng.randn(2), rng.random_sample(2)])
        rng.seed(3)
        see("seeded again", rng.uniform())


@case("seeding", until="0.26")
def hashes():
    from gym.utils import seeding

    see("hash", [str(seeding.hash_seed(5)), seeding.hash_seed(5, max_bytes=4)])
    see("create", [str(seeding.create_seed(each)) for each in (5, 2**65 + 1, "run")])
    see("digits", seeding._int_list_from_bigint(2**40 + 3))


@case("utils")
def small_things():
    import copy

    class Made(gym.utils.EzPickle):
        def __init__(self, size, name="a"):
            gym.utils.EzPickle.__init__(self, size, name=name)
            self.size, self.name = size, name

    made = Made(2, name="b")
    made.size = 3
    see("EzPickle", [copy.deepcopy(made).size, copy.deepcopy(made).name])
    see("colorize", [gym.utils.colorize("a", "red"), gym.utils.colorize("a", "blue", bold=True, highlight=True)])


class Unseeded(gym.Env):
    """It draws from numpy's own generator."""

    def __init__(self):
        self.observation_space, self.action_space = Box(0.0, 1.0, (2,)), Discrete(2)

    def reset(self):
        return np.random.uniform(size=2).astype(np.float32)

    def step(self, action):
        return np.random.uniform(size=2).astype(np.float32), 1.0, False, {}


@case("check_env", since="0.19", until="0.22")
def an_env_without_a_seed():
    from gym.utils.env_checker import check_env

    try:
        result = check_env(Unseeded())
    finally:
        np.random.seed(0)  # How often a checker steps is its own affair.
    see("result", result)


@case("logger")
def warning():
    import warnings

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        gym.logger.warn("%d lives", 3)
    see("text", [str(each.message) for each in caught])
    see("errors", issubclass(gym.error.InvalidAction, gym.error.Error))
