"""Today's spec names and keywords on the installed release."""

import copy
import pickle

import pytest

from rl_migrate.compat import UnsupportedVersionError

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from rl_migrate.compat import specs  # noqa: E402
from rl_migrate.compat.specs import Binary, Bounded, Composite, OneHot, Unbounded  # noqa: E402
from tests.compat.torchrl_stack import before, contents, needs  # noqa: E402

CALLS = [
    ("0.0.2", "Bounded", (-1, 1, (2, 3)), {}, (2, 3), torch.float),
    ("0.0.2", "Bounded", (), {"low": torch.zeros(2), "high": 1, "dtype": torch.double}, (2,), torch.double),
    ("0.0.2", "BoundedContinuous", (0, 1), {"shape": 4, "device": "cpu"}, (4,), torch.float),
    ("0.0.2", "BoundedDiscrete", (0, 5, [2]), {"dtype": torch.int64}, (2,), torch.int64),
    ("0.0.2", "Unbounded", (), {}, (1,), torch.float),
    ("0.0.2", "Unbounded", ((2, 3), "cpu", torch.int64), {}, (2, 3), torch.int64),
    ("0.0.2", "UnboundedContinuous", (3,), {}, (3,), torch.float),
    ("0.0.2", "UnboundedDiscrete", (), {"shape": (2,)}, (2,), torch.int64),
    ("0.0.2", "OneHot", (3, (3,), "cpu", torch.int64), {"mask": None}, (3,), torch.int64),
    ("0.0.2", "MultiOneHot", ([2, 3],), {"dtype": torch.int64}, (5,), torch.int64),
    ("0.0.2", "Binary", (3,), {}, (3,), torch.int8),
    ("0.0.2", "Binary", (), {"shape": (3,), "dtype": torch.bool}, (3,), torch.bool),
    ("0.0.3", "Categorical", (3,), {}, (), torch.int64),
    ("0.0.3", "Categorical", (3, (2,)), {}, (2,), torch.int64),
    ("0.0.4", "MultiCategorical", ([2, 3],), {"remove_singleton": True}, (2,), torch.int64),
    ("0.0.4", "OneHot", (3, (2, 3)), {"dtype": torch.int64}, (2, 3), torch.int64),
    ("0.0.5", "Bounded", (0, 1, ()), {}, (), torch.float),
    ("0.2.0", "OneHot", (2,), {"mask": torch.tensor([False, True])}, (2,), torch.bool),
]


@pytest.mark.parametrize(("since", "name", "args", "kwargs", "shape", "dtype"), CALLS)
def test_todays_calls_build_the_librarys_own_specs(since, name, args, kwargs, shape, dtype):
    cls = getattr(specs, name)
    if before(since):
        with pytest.raises(UnsupportedVersionError, match=rf"{name}.* needs torchrl>={since}, but torchrl 0\."):
            cls(*args, **kwargs)
        return
    spec = cls(*args, **kwargs)
    assert type(spec).__module__ == "torchrl.data.tensor_specs"
    assert isinstance(spec, cls) and isinstance(spec, specs.TensorSpec) and not isinstance(spec, Composite)
    value = pickle.loads(pickle.dumps(spec)).rand()
    assert (spec.shape, spec.dtype) == (value.shape, value.dtype) == (shape, dtype)
    assert spec.is_in(value)


def test_bounds_hold():
    spec = Bounded(low=-1, high=2, shape=(1,))
    assert [bool(spec.is_in(torch.tensor([x]))) for x in (-1.5, -1.0, 2.0, 2.5)] == [False, True, True, False]


@pytest.mark.parametrize(
    "build",
    [
        lambda a, b, c: Composite(a=a, g=Composite(b=b, h=Composite(c=c)), device="cpu", shape=()),
        lambda a, b, c: Composite({"a": a, ("g", "b"): b, ("g", "h", "c"): c}),
        lambda a, b, c: Composite({"g": {"b": b, "h": {"c": c}}}, a=a, batch_size=[]),
        lambda a, b, c: Composite({"a": a, "g": Composite(b=b), ("g", "h", "c"): c}),
    ],
)
def test_nested_composites(build):
    spec = build(Unbounded(2), OneHot(3), Binary(4))
    assert isinstance(spec["g"]["h"], Composite)
    value = spec.rand([5])
    assert {key: leaf.shape for key, leaf in contents(value).items()} == {"a": (5, 2), "g.b": (5, 3), "g.h.c": (5, 4)}
    assert spec.is_in(value)


@needs("0.0.4")
def test_groups_take_the_shape_of_their_composite():
    assert Composite({("g", "x"): Unbounded((2, 3))}, batch_size=(2,))["g"].shape == (2,)


def test_isinstance_knows_specs_that_the_library_built():
    from tests.compat.torchrl_stack import pendulum

    env = pendulum()
    assert isinstance(env.action_spec, Bounded) and not isinstance(env.action_spec, Unbounded | specs.Choice)
    assert isinstance(env.reward_spec, Unbounded) and isinstance(env.observation_spec, Composite)


class Switches(Binary):
    def __init__(self, n):
        super().__init__(shape=(n,))
        self.label = "switches"


def test_a_subclass_takes_todays_keywords():
    spec = copy.deepcopy(Switches(3))
    assert (type(spec), spec.shape, spec.label) == (Switches, (3,), "switches")
    assert isinstance(spec, Binary) and not isinstance(Binary(3), Switches)


@pytest.mark.parametrize(
    ("name", "since"),
    [("Stacked", "0.1.1"), ("StackedComposite", "0.1.1"), ("NonTensor", "0.4.0"), ("Choice", "0.7.0")],
)
def test_later_classes_are_the_librarys_or_name_their_release(name, since):
    if before(since):
        with pytest.raises(UnsupportedVersionError, match=f"{name} needs torchrl>={since}"):
            getattr(specs, name)()
    else:
        assert any(each.__module__.startswith("torchrl.") for each in getattr(specs, name).__mro__)


@pytest.mark.parametrize(
    "call", [lambda: OneHot(3, colour=1), lambda: OneHot(3, n=3), lambda: OneHot(*range(9)), Binary]
)
def test_a_wrong_call_is_a_type_error(call):
    with pytest.raises(TypeError):
        call()


@needs("0.7")
def test_later_releases_get_torchrls_own_classes():
    from torchrl.data import tensor_specs

    names = set(specs.__all__) - {"NotEnumerableError", "cardinality", "enumerate_spec"}
    assert [name for name in names if getattr(specs, name) is not getattr(tensor_specs, name)] == []
