"""The spaces: their constructors' forms, their methods, and classes that derive from them."""

MATRIX = np.array([[2, 3], [4, 5]])


def plane():
    return Box(-1.0, 1.0, (2,))


@case(Box)
def scalars():
    subject = Subject(-1.0, 2.0, (2, 3))
    see("space", subject)
    if RELEASE >= "0.22":
        see("bounds as text", [subject.low_repr, subject.high_repr])
    see("text", repr(subject))
    see("by keyword", Subject(low=0, high=255, shape=[2, 2, 3], dtype=np.uint8))
    see("no shape", Subject(0.0, 1.0))
    see("no axes", Subject(0.0, 1.0, ()))
    see("numpy shape", Subject(0, 1, np.array([2, 2])))
    see("named dtype", Subject(0, 1, (2,), "float64"))
    see("bounded", [subject.is_bounded(), Subject(0, np.inf, (1,)).is_bounded("above")])


@case(Box)
def arrays():
    see("float64", Subject(-np.abs(wave(3)), np.ones(3)))
    see("one array", Subject(0, np.array([1, 2, 3]), dtype=np.int32))
    see("with shape", Subject(np.zeros(2), np.array([1.0, np.inf]), (2,)))
    see("fractions", Subject(-1.5, 2.5, (2,), np.int64))
    see("largest float32", Subject(-np.finfo(np.float32).max, np.finfo(np.float32).max, (2,)))
    see("truths", Subject(False, True, (2,), bool))


@case(Box)
def beyond_the_dtype():
    see("negative", Subject(-1, 1, (2,), np.uint8))
    see("too high", Subject(low=0, high=256, shape=(2,), dtype="uint8"))
    see("in an array", Subject(np.zeros(2), np.array([100, 200]), dtype=np.int8))
    largest = np.array([1.0, np.finfo(np.float64).max])
    see("largest float64", Subject(-largest, largest))
    see("huge", Subject(0.0, 1e40, (2,)))


@case(Box)
def without_an_order():
    see("turned", Subject(1.0, -1.0, (2,)))
    see("one turned", Subject(np.array([0.0, 5.0]), np.array([1.0, 4.0])))
    see("not a number", Subject(np.nan, 1.0, (2,)))


@case(Box)
def endless_integers():
    see("signed", Subject(-np.inf, np.inf, (2,), np.int32))
    see("unsigned", Subject(0, float("inf"), (2,), np.uint32))
    high = np.array([5, np.inf])
    see("in an array", Subject(np.zeros(2), high, dtype=np.int32))
    see("the array", high)


@case(Box, since="0.23")
def samples_of_endless_integers():
    subject = Subject(np.array([-np.inf, 0, -np.inf]), np.array([5, np.inf, np.inf]), dtype=np.int64)
    subject.seed(1)
    see("samples", [subject.sample(), subject.sample()])


@case(Box)
def samples():
    subject = Subject(np.array([-1, 0, -np.inf, -np.inf]), np.array([1, np.inf, 0, np.inf]))
    see("seed", subject.seed(3))
    see("floats", [subject.sample(), subject.sample()])
    pixels, steps = Subject(0, 255, (5,), np.uint8), Subject(-3, 3, (9,), np.int64)
    pixels.seed(4)
    steps.seed(seed=5)
    see("integers", [pixels.sample(), steps.sample()])
    refuses("negative seed", subject.seed(-1))
    refuses("numpy seed", subject.seed(np.int64(1)))


@case(Box)
def samples_of_truths():
    subject = Subject(0, 1, (12,), bool)
    subject.seed(1)
    see("sample", subject.sample())


@case(Box)
def contains():
    subject = Subject(0.0, 0.7, (2,))
    see("float32", bool(subject.contains(np.array([0.5, 0.5], np.float32))))
    see("float64", bool(subject.contains(np.array([0.5, 0.5]))))
    see("int64", bool(subject.contains(np.array([0, 0]))))
    see("list", bool(subject.contains([0.5, 0.5])))
    see("list at the bound", bool(subject.contains([0.7, 0.7])))
    see("outside", bool(subject.contains(np.array([0.5, 0.8], np.float32))))
    see("shape", bool(subject.contains(np.zeros(3, np.float32))))
    see("in", np.array([0.5, 0.5]) in subject)
    see("not in", np.array([0.5, 0.5]) not in subject)
    see("fractions", [0.5, 3.5] in Subject(0, 3, (2,), np.int64))
    see("result", subject.contains(np.zeros(2, np.float32)))


@case(Box)
def equality():
    see("same", bool(Subject(0, 1, (2,)) == Subject(0, 1, (2,))))
    see("bounds", bool(Subject(0, 1, (2,)) != Subject(0, 2, (2,))))
    see("dtype", bool(Subject(0, 1, (2,)) == Subject(0, 1, (2,), np.float64)))
    see("class", bool(Subject(0, 1, (2,)) == Discrete(2)))


@case(Box)
def changed():
    subject = Subject(0.0, 1.0, (2,))
    subject.low[0], subject.high = -1.0, np.array([2, 3], np.float32)
    see("bounds", subject)
    if RELEASE < "0.20":
        subject.shape = (1, 2)
        see("shape", subject.shape)


@case(Discrete)
def forms():
    subject = Subject(5)
    see("text", repr(subject))
    see("numpy", Subject(np.int32(3)))
    see("float", Subject(10 / 2))
    see("rounded up", Subject(n=np.ceil(2.5)))
    see("array", Subject(np.array(3)))
    see("equal", [bool(subject == Subject(5)), bool(subject == Subject(4))])
    see("as a power", 2 ** Subject(70).n == 2**70)
    if RELEASE >= "0.22":
        see("start", Subject(3, start=-1).start)


@case(Discrete, until="0.22")
def empty():
    see("space", Subject(0))


@case(Discrete)
def samples_and_members():
    import json

    subject = Subject(7)
    see("seed", subject.seed(3))
    see("samples", [int(subject.sample()) for _ in range(8)])
    see("sample", subject.sample())
    see("is int", isinstance(subject.sample(), int))
    see("json", json.dumps({"n": subject.n, "action": subject.sample()}))
    members = [3, True, 7, -1, 2.0, np.int8(1), np.uint64(1), np.array(2), np.array([2]), "a", None]
    see("contains", [bool(subject.contains(each)) for each in members])
    if RELEASE >= "0.25":
        see("mask", [int(subject.sample(np.array([0, 1, 0, 1, 1, 0, 0], np.int8))) for _ in range(4)])


@case(MultiBinary)
def binary():
    subject = Subject(6)
    see("text", repr(subject))
    see("seed", subject.seed(3))
    see("samples", [subject.sample(), subject.sample()])
    see("shaped", [Subject([2, 3]), Subject((2, 3))])
    see("numpy", Subject(np.prod([2, 3])))
    see("of a size", Subject(Discrete(3).n))
    see("float", Subject(6 / 2).shape == (3,))
    see("contains", [bool(subject.contains(each)) for each in ([0, 1] * 3, np.ones(6), np.full(6, 2), np.ones(5))])
    see("equal", [bool(subject == Subject(6)), bool(subject == Subject(5))])


@case(MultiDiscrete)
def counts():
    subject = Subject([3, 4, 5])
    see("text", repr(subject))
    see("seed", subject.seed(3))
    see("samples", [subject.sample(), subject.sample()])
    see("forms", [Subject(MATRIX), Subject(np.array([2.0, 3.0])), Subject((2, 2))])
    members = [[0, 1, 2], np.array([0.0, 1.0, 2.0]), np.array([0.5, 1, 4.5]), np.array([3, 0, 0]), np.zeros(2, int)]
    see("contains", [bool(subject.contains(each)) for each in members])
    see("equal", [bool(subject == Subject([3, 4, 5])), bool(subject == Subject([3, 4, 6]))])


@case(MultiDiscrete, since="0.20")
def counts_with_a_dtype():
    subject = Subject([3, 4, 5], np.int32)
    see("contains", np.array([0, 1, 2]) in subject)
    see("equal", bool(subject == Subject([3, 4, 5])))
    subject.seed(2)
    see("parts", [len(subject), subject[1:], subject[0]])
    see("floats", Subject([3, 4], dtype=np.float32))


@case(MultiDiscrete, since="0.20")
def samples_of_a_part():
    subject = Subject([30, 40, 50])
    subject.seed(2)
    see("sample", subject[1:].sample())


@case(Tuple)
def parts():
    subject = Subject([Discrete(9), plane(), Subject((MultiBinary(4), MultiDiscrete([3, 3])))])
    see("text", repr(subject))
    see("items", [len(subject), subject[0], list(subject)])
    subject.seed(3)
    see("samples", [subject.sample(), subject.sample()])
    see("float64", bool(subject.contains((1, np.zeros(2), ([0] * 4, np.zeros(2))))))
    pair = Subject((Discrete(2), Discrete(2)))
    see("contains", [bool(pair.contains(each)) for each in ((0, 1), [0, 1], (0, 2), (0,))])
    see("array", np.array([0, 1]) in pair)
    see("equal", bool(pair == Subject((Discrete(2), Discrete(2)))))


@case(Tuple, until="0.22")
def list_of_parts():
    subject = Subject([Discrete(2)])
    subject.spaces.append(plane())
    see("space", subject)


@case(Tuple, since="0.20")
def seeds_of_parts():
    subject = Subject((Discrete(90), Discrete(90)))
    subject.seed([1, 2])
    see("sample", [int(each) for each in subject.sample()])
    see("seeds", subject.seed(5))


@case(Dict)
def order():
    from collections import OrderedDict

    subject = Subject({"z": plane(), "a": Discrete(3)})
    see("text", repr(subject))
    see("keywords", Subject(z=plane(), a=Discrete(3)))
    given = {"z": plane(), "a": Discrete(3)}
    see("spread", Subject(**given))
    see("pairs", Subject([("z", plane()), ("a", Discrete(3))]))
    ordered = Subject(OrderedDict(z=plane(), a=Discrete(3)))
    see("ordered", ordered)
    see("of another", Subject(ordered.spaces))
    more = ordered.spaces.copy()
    more["m"] = Discrete(2)
    see("of a copy", Subject(more))
    see("keys", [list(subject), subject["a"]])
    see("equal", bool(subject == Subject({"a": Discrete(3), "z": plane()})))


@case(Dict)
def filled_later():
    from collections import OrderedDict

    given = OrderedDict(a=plane())
    space = Subject(given)
    given["b"] = plane()
    see("keys", list(space.spaces))


@case(Dict)
def equality_in_another_order():
    first, second = Subject([("z", plane()), ("a", plane())]), Subject([("a", plane()), ("z", plane())])
    see("equal", bool(first == second))


@case(Dict)
def entries():
    from collections import OrderedDict

    subject = Subject({"z": plane(), "a": Subject({"b": MultiBinary(3)})})
    subject.seed(3)
    see("samples", [subject.sample(), subject.sample()])
    see("is ordered", [isinstance(subject.sample(), OrderedDict), isinstance(subject.spaces, OrderedDict)])
    see("float64", {"z": np.zeros(2), "a": {"b": np.ones(3)}} in subject)
    see("missing", bool(subject.contains({"z": np.zeros(2, np.float32)})))
    subject.spaces["n"] = Discrete(2)
    see("added", subject)
    subject.spaces.move_to_end("a")
    see("moved", subject)


@case(Box, Discrete, MultiBinary, MultiDiscrete, Tuple, Dict)
def copies():
    import copy
    import pickle

    space = one_of_each()[Subject.__name__]
    see("copy", copy.deepcopy(space))
    see("pickle", pickle.loads(pickle.dumps(space)))
    see("class", [isinstance(space, Subject), isinstance(space, gym.Space), type(space) is Subject])
    see("holds its sample", bool(space.contains(space.sample())))


def one_of_each():
    return {
        "Box": plane(),
        "Discrete": Discrete(3),
        "MultiBinary": MultiBinary(3),
        "MultiDiscrete": MultiDiscrete([2, 3]),
        "Tuple": Tuple((plane(), Discrete(3))),
        "Dict": Dict({"a": plane()}),
    }


@case(Box)
def seeded_copy():
    import copy

    subject = Subject(0.0, 1.0, (3,))
    subject.seed(8)
    see("sample", copy.deepcopy(subject).sample())
    see("generator", subject.np_random.uniform(size=2))


@case("seed", since="0.20")
def keyword():
    see("Box", Box(0.0, 1.0, (3,), seed=4).sample())
    see("Discrete", int(Discrete(90, 4).sample()))
    see("Tuple", Tuple((plane(), plane()), seed=4).sample())
    see("Dict", Dict(z=plane(), a=plane(), seed=4).sample())


@case("jsonable")
def there_and_back():
    see("Box", plane().to_jsonable([np.zeros(2, np.float32)]))
    see("Box of lists", plane().to_jsonable([[0.0, 1.0]]))
    see("Discrete", Discrete(3).to_jsonable([1, 2]))
    see("Dict", Dict({"a": MultiBinary(2)}).to_jsonable([{"a": np.ones(2, np.int8)}]))
    see("Tuple", Tuple([MultiDiscrete([2, 2])]).to_jsonable([(np.ones(2, int),)]))
    see("back Box", plane().from_jsonable([[0.1, 0.2]]))
    see("back Discrete", Discrete(3).from_jsonable([1, 2]))
    see("back MultiBinary", MultiBinary(2).from_jsonable([[0, 1]]))
    see("back MultiDiscrete", MultiDiscrete([2, 2]).from_jsonable([[0, 1]]))
    see("back Dict", Dict({"a": plane()}).from_jsonable({"a": [[0.1, 0.2]]}))


@case(Space)
def own_space():
    class Letters(Subject):
        def __init__(self):
            super().__init__((), np.int64)

        def sample(self):
            return "abcdefgh"[int(self.np_random.uniform(0, 8))]

        def contains(self, x):
            return x in "abcdefgh"

    subject = Letters()
    subject.seed(1)
    see("samples", [subject.sample() for _ in range(5)])
    both = Tuple((Letters(), Dict({"a": Letters()})))
    both.seed(2)
    see("as a part", both.sample())
    see("contains", [("a", {"a": "b"}) in both, "z" in subject])
    see("jsonable", subject.from_jsonable(subject.to_jsonable(["a"])))


@case(Space, until="0.20")
def own_shape():
    class Grid(Subject):
        def __init__(self, side):
            self.shape, self.dtype = (side, side), np.dtype(int)

    see("shape", Grid(3).shape)


@case(Box)
def own_box():
    class Unit(Subject):
        def __init__(self, size):
            super().__init__(low=0, high=1, shape=(size,))

        def contains(self, x):
            return bool(super().contains(x)) and x.sum() <= 1

    see("space", Unit(2))
    see("contains", [bool(Unit(2).contains(np.array(each))) for each in ([0.5, 0.25], [0.75, 0.75])])


@case(Dict)
def own_dict():
    class Goal(Subject):
        def __init__(self):
            super().__init__(position=plane(), goal=plane())

    see("space", Goal())


@case(Discrete, until="0.22")
def own_discrete():
    class Moves(Subject):
        def __init__(self, names):
            self.n = len(names)

    see("contains", bool(Moves("lr").contains(1)))


@case(Text)
def text():
    subject = Subject(6, min_length=2, charset="abcde")
    see("text", repr(subject))
    see("contains", [subject.contains(each) for each in ("abc", "a", "xyz", 3)])
    see("flat", [flatdim(subject), flatten(subject, "bad"), flatten_space(subject)])
    subject.seed(3)
    see("samples", [subject.sample(), subject.sample((4, np.array([1, 0, 1, 1, 0], np.int8)))])


@case(Sequence)
def sequence():
    subject = Subject(plane())
    see("text", repr(subject))
    subject.seed(3)
    see("samples", [subject.sample(), subject.sample((2, None))])
    see("list", subject.contains([np.zeros(2, np.float32)]))
    see("flat", flatten(subject, (np.zeros(2, np.float32),)))


@case(Graph)
def graph():
    subject = Subject(plane(), Discrete(3))
    see("text", repr(subject))
    subject.seed(3)
    see("sample", tuple(subject.sample(num_nodes=3, num_edges=2)))
    see("contains", subject.contains(subject.sample()))
