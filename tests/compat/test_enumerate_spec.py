"""`enumerate_spec` and `cardinality`."""

import copy
import itertools
import math
import pickle
import random

import pytest

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from rl_migrate.compat.specs import (  # noqa: E402
    Binary,
    Bounded,
    Categorical,
    Choice,
    Composite,
    MultiCategorical,
    MultiOneHot,
    NonTensor,
    NotEnumerableError,
    OneHot,
    Stacked,
    StackedComposite,
    Unbounded,
    cardinality,
    enumerate_spec,
)
from tests.compat.torchrl_stack import before, contents, needs  # noqa: E402


def mask(*rows):
    return torch.tensor([[digit == "1" for digit in row] for row in rows]).squeeze(0)


def grid(*axes):
    return [list(each) for each in itertools.product(*axes)]


def integers(low, high, shape=None, dtype=torch.int64):
    return Bounded(torch.tensor(low), torch.tensor(high), shape, dtype=dtype)


CASES = [
    ("0.0.2", lambda: Binary(3), grid(*[(0, 1)] * 3)),
    ("0.0.2", lambda: OneHot(2), [[1, 0], [0, 1]]),
    ("0.0.2", lambda: MultiOneHot([2, 1]), [[1, 0, 1], [0, 1, 1]]),
    ("0.0.2", lambda: integers([-1, 5], [1, 6]), grid((-1, 0, 1), (5, 6))),
    ("0.0.2", lambda: integers(254, 255, (1,), torch.uint8), [[254], [255]]),
    ("0.0.2", lambda: integers(2**63 - 2, 2**63 - 1, (1,)), [[2**63 - 2], [2**63 - 1]]),
    ("0.0.2", lambda: integers([[0], [0]], [[1], [2]]), grid([[0], [1]], [[0], [1], [2]])),
    ("0.0.3", lambda: Categorical(3), [0, 1, 2]),
    ("0.0.3", lambda: Categorical(2, (2,)), [[0, 0], [1, 1]]),
    ("0.0.3", lambda: Categorical(2, dtype=torch.bool), [False, True]),
    ("0.0.5", lambda: integers(3, 5, ()), [3, 4, 5]),
    ("0.0.4", lambda: MultiCategorical([2, 3]), grid((0, 1), (0, 1, 2))),
    ("0.0.4", lambda: Binary(1, (2, 1)), [[[0], [0]], [[1], [1]]]),
    ("0.1.1", lambda: Stacked(Categorical(2), Categorical(3), dim=0), grid((0, 1), (0, 1, 2))),
    ("0.2.0", lambda: Categorical(3, mask=mask("101")), [0, 2]),
    ("0.2.0", lambda: Categorical(3, mask=mask("000")), []),
    ("0.2.0", lambda: Categorical(3, (2,), mask=mask("110", "011")), [[0, 1], [1, 2]]),
    ("0.2.0", lambda: Categorical(3, (2,), mask=mask("110", "001")), [[0, 2], [1, 2]]),
    ("0.2.0", lambda: OneHot(3, mask=mask("011")), [[0, 1, 0], [0, 0, 1]]),
    ("0.2.0", lambda: MultiCategorical([2, 3], mask=mask("01101")), [[1, 0], [1, 2]]),
    ("0.2.0", lambda: MultiOneHot([2, 2], mask=mask("1101")), [[1, 0, 0, 1], [0, 1, 0, 1]]),
]


@pytest.mark.parametrize(("build", "expected"), [pytest.param(*case, marks=needs(since)) for since, *case in CASES])
def test_the_values_of_a_spec_and_of_its_copies(build, expected):
    for spec in (build(), copy.deepcopy(build()), pickle.loads(pickle.dumps(build()))):
        values = enumerate_spec(spec)
        assert values.tolist() == expected
        assert values.shape == (len(expected), *spec.shape)
        assert values.dtype == (spec[0] if isinstance(spec, Stacked) else spec).dtype
        assert cardinality(spec) == len(expected) and type(cardinality(spec)) is int
        # `is_in` of a stack, or of masked components, is itself broken in early releases.
        assert before("0.8") or all(spec.is_in(value) for value in values)


@needs("0.2")
def test_a_mask_can_be_ignored():
    spec = Composite(a=Categorical(3, mask=mask("010")))
    assert (cardinality(spec), cardinality(spec, use_mask=False)) == (1, 3)
    assert enumerate_spec(spec, use_mask=False)["a"].tolist() == [0, 1, 2]


def test_a_composite_is_the_product_of_its_entries():
    spec = Composite({"a": Binary(1), ("g", "b"): integers(4, 6, (1,))}, nothing=None)
    values = enumerate_spec(spec)
    assert values.batch_size == (cardinality(spec),) == (6,)
    assert torch.cat([values["a"], values["g"]["b"]], -1).tolist() == grid((0, 1), (4, 5, 6))


@needs("0.2")
def test_an_empty_group_has_one_value():
    values = enumerate_spec(Composite(a=Binary(1), empty=Composite()))
    assert values.batch_size == values["empty"].batch_size == (2,)
    assert cardinality(Composite()) == len(enumerate_spec(Composite())) == 1


@needs("0.1")
def test_the_batch_of_a_composite_holds_no_components():
    values = enumerate_spec(Composite(a=integers(0, 1, (3,)), b=Binary(2, (3, 2)), shape=(3,)))
    assert values.batch_size == (8, 3)
    assert values["a"].tolist() == [[0] * 3] * 4 + [[1] * 3] * 4


@needs("0.1.1")
def test_stacks_of_different_shapes():
    spec = StackedComposite(Composite(a=OneHot(2)), Composite(a=OneHot(3)), dim=0)
    first, second = enumerate_spec(spec).tensordicts
    assert torch.stack([first["a"].int().argmax(-1), second["a"].int().argmax(-1)], 1).tolist() == grid(
        (0, 1), (0, 1, 2)
    )
    with pytest.raises(NotEnumerableError, match="different shapes"):
        enumerate_spec(Stacked(OneHot(2), OneHot(3), dim=0))


@needs("0.7")
def test_choices():
    from tensordict import NonTensorData

    numbers = Choice([integers(0, 1, ()), integers(7, 7, ())])
    words = Choice([NonTensorData("a"), NonTensorData("b")])
    groups = Choice([Composite(x=Categorical(1)), Composite(x=Categorical(2))])
    assert [int(each) for each in enumerate_spec(numbers)] == [0, 1, 7]
    assert [each.data for each in enumerate_spec(words)] == ["a", "b"]
    values = enumerate_spec(Composite(word=words, number=numbers))
    assert [list(pair) for pair in zip(values["word"], values["number"].tolist(), strict=True)] == grid("ab", (0, 1, 7))
    assert enumerate_spec(Composite(g=groups))["g", "x"].tolist() == [0, 0, 1]


def test_values_share_no_memory():
    values = enumerate_spec(integers(0, 1, (2, 1)))
    values[0, 0] = 9
    assert values.tolist() == [[[9], [0]], [[1], [1]]]


@pytest.mark.parametrize(
    "build",
    [
        lambda: Bounded(0, 1, (1,)),
        lambda: Unbounded(1, dtype=torch.int64),
        pytest.param(lambda: NonTensor(()), marks=needs("0.4")),
        pytest.param(lambda: Categorical(3, (-1,)), marks=needs("0.5")),
    ],
)
def test_an_infinite_entry_is_named(build):
    spec = Composite({"a": Binary(2), ("g", "x"): build()})
    assert cardinality(spec) == math.inf
    with pytest.raises(NotEnumerableError, match=r"the entry \('g', 'x'\)"):
        enumerate_spec(spec)


@pytest.mark.parametrize(
    ("build", "count"),
    [
        (lambda: Binary(20_000), 2**20_000),
        (lambda: OneHot(10**6), 10**6),
        (lambda: integers(-(2**63), 2**63 - 1, (1,)), 2**64),
        (lambda: Composite({name: Binary(16) for name in "abcde"}), 2**80),
    ],
    ids=["binary", "one-hot", "bounded", "composite"],
)
def test_a_huge_spec_is_counted_but_refused(build, count):
    is_exact = cardinality(build()) == count
    assert is_exact
    with pytest.raises(NotEnumerableError, match="more than max_elements"):
        enumerate_spec(build())


def test_the_limit_and_bad_arguments():
    assert len(enumerate_spec(Binary(3), max_elements=24)) == 8
    with pytest.raises(NotEnumerableError, match="8 values of 3 elements"):
        enumerate_spec(Binary(3), max_elements=23)
    with pytest.raises(TypeError, match="Expected a TorchRL spec, not int"):
        cardinality(3)


@pytest.mark.parametrize("seed", range(10))
def test_it_finds_just_what_is_in_the_spec(seed):
    rng = random.Random(seed)
    low = [rng.randint(-2, 0) for _ in range(rng.randint(1, 3))]
    spec = integers(low, [each + rng.randint(0, 2) for each in low])
    inside = [each for each in grid(*[range(-3, 4)] * len(low)) if spec.is_in(torch.tensor(each))]
    assert enumerate_spec(spec).tolist() == inside


def random_spec(rng, batch, depth=2):
    n, nvec = rng.randint(1, 3), [rng.randint(2, 3) for _ in range(2)]
    kind = rng.randrange(7 if depth else 5)
    if kind > 4:
        return Composite({name: random_spec(rng, batch, depth - 1) for name in rng.sample("abc", 2)}, shape=batch)
    return [
        lambda: Categorical(n, batch, dtype=rng.choice([torch.int64, torch.int32])),
        lambda: OneHot(n, (*batch, n)),
        lambda: MultiCategorical(nvec, (*batch, 2)),
        lambda: MultiOneHot(nvec, (*batch, sum(nvec))),
        lambda: Binary(1, (*batch, 1)),
    ][kind]()


def plain(values):
    found = {"": values} if isinstance(values, torch.Tensor) else contents(values)
    return values.shape, {key: (leaf.dtype, leaf.tolist()) for key, leaf in found.items()}


@pytest.mark.newest
@pytest.mark.parametrize("seed", range(120))
def test_it_agrees_with_torchrl(seed):
    rng = random.Random(seed)
    spec = random_spec(rng, rng.choice([(), (2,), (2, 3)]))
    assert plain(enumerate_spec(spec)) == plain(spec.enumerate())
    assert cardinality(spec) == len(spec.enumerate())


@pytest.mark.newest
def test_stacks_masks_and_choices_agree_with_torchrl():
    stack = Stacked(Categorical(3, (2,)), Categorical(3, (2,)), dim=1)
    assert plain(enumerate_spec(stack)) == plain(stack.enumerate())
    agents = StackedComposite(Composite(a=OneHot(2)), Composite(b=Categorical(2)), dim=0)
    assert list(map(plain, enumerate_spec(agents).unbind(1))) == list(map(plain, agents.enumerate().unbind(1)))
    masked = Categorical(4, mask=mask("1010"))
    assert plain(enumerate_spec(masked)) == plain(masked.enumerate(use_mask=True))
    choice = Choice([Categorical(2), Categorical(3)])
    assert enumerate_spec(choice) == choice.enumerate()
