"""The form in which values are recorded, and how two are compared."""

import random
from dataclasses import make_dataclass
from decimal import Decimal
from fractions import Fraction

import pytest

from rl_migrate.runner.verify import wording
from rl_migrate.runner.verify.causes import known_causes
from rl_migrate.runner.verify.comparison import Difference
from rl_migrate.runner.verify.curves import Curve
from rl_migrate.runner.verify.numbers import Scales
from rl_migrate.runner.verify.recorder import eras
from rl_migrate.runner.verify.recorder.values import encode
from rl_migrate.runner.verify.trace import Facts, Strand

NAN, INF = float("nan"), float("inf")


def mismatch(old, new):
    return Scales(1e-5).values(encode(old), encode(new))


@pytest.mark.parametrize(
    ("old", "new"), [(1, 1.0), ([2.0], 2), (NAN, NAN), (1e9, 1e9 + 1), ({"a": (1, 2)}, {"a": [1, 2]})]
)
def test_agree(old, new):
    assert mismatch(old, new) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [(NAN, 0.0), (INF, 1e308), (INF, -INF), (10**9, 10**9 + 1), ([1, 2], [1, 2, 3]), ({"a": 1}, {"b": 1}), (None, 0)],
)
def test_differ(old, new):
    assert mismatch(old, new)
    assert mismatch(new, old)


@pytest.mark.parametrize(
    "make",
    [lambda n: complex(0, n), Decimal, Fraction, range, lambda n: bytearray([n]), make_dataclass("S", "x", slots=True)],
)
def test_values_without_a_dict_are_told_apart(make):
    assert mismatch(make(1), make(2))
    assert mismatch(make(1), make(1)) is None


@pytest.mark.parametrize("seed", range(20))
def test_one_changed_element_is_found_in_an_array_of_any_size(seed):
    draw = random.Random(seed)
    old = [draw.choice([draw.random(), 1]) if seed % 2 else draw.randrange(256) for _ in range(draw.randint(1, 9000))]
    new = list(old)
    new[draw.randrange(len(old))] += 1
    assert mismatch(old, new)
    assert mismatch(old, list(old)) is None


@pytest.mark.stack
@pytest.mark.parametrize("size", [3, 2000])
def test_a_list_an_array_and_a_tensor_are_one(size):
    numpy, torch = pytest.importorskip("numpy"), pytest.importorskip("torch")
    numbers = [float(each % 7) for each in range(size)]
    assert encode(numbers) == encode(numpy.float32([numbers])) == encode(torch.tensor(numbers, requires_grad=True))
    assert encode([numbers] * 2) == encode([numpy.float32(numbers)] * 2) == encode([torch.tensor(numbers)] * 2)
    waves = [complex(each, 1) for each in numbers]
    assert encode(waves) == encode(numpy.array(waves)) == encode(torch.tensor(waves))


@pytest.mark.stack
@pytest.mark.newest
def test_sparse_and_lazy_tensors():
    torch = pytest.importorskip("torch")
    assert encode(torch.eye(2).to_sparse()) == encode(torch.eye(2))
    assert encode([torch.nn.UninitializedParameter(), 1]) == {"[0]": "<UninitializedParameter>", **encode({1: 1})}


def test_parameters_may_come_in_another_order():
    old = encode({0: [1.0, 2.0], 1: 3.0})
    assert Scales(0).parameters(old, encode({0: 3.0, 1: [1.0, 2.0]})) is None
    assert Scales(0).parameters(old, encode({0: 4.0, 1: [1.0, 2.0]}))[1:3] == ("3.0", "4.0")
    assert Scales(0).parameters(old, encode({0: [1.0, 2.0], 1: 3.0, 2: 3.0}))


def test_steps_of_both_eras_have_one_form():
    assert eras.gym_step((0, 1, True, {"TimeLimit.truncated": True})) == eras.gym_step((0, 1, False, True, {}))
    assert eras.gym_step((0, 1, [True, False], {}))["done"] == eras.gym_step((0, 1, [True, False], False, {}))["done"]
    assert eras.gym_reset([1, 2]) == eras.gym_reset(([1, 2], {"prob": 1}))
    flat = eras.torchrl_step({"x": 0, "next_x": 1, "reward": 2, "done": True})
    assert flat == eras.torchrl_step({"x": 0, "next": {"x": 1}, "reward": 2, "done": True})
    assert flat == eras.torchrl_step({"done": False, "next": {"x": 1, "reward": 2, "done": True}})


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("[1.0, True]", "[np.float64(1.0), np.True_]", "same"),
        ("reward 1.0 [ 1.  20.]", "reward 1 [1. 20.]", "same"),
        ("<A object at 0x7f01>", "<A object at 0x55ab>", "same"),
        ("2024-01-02 10:11:12,001 took 1.5s, 30 it/s", "2024-01-02 10:11:15,320 took 2.0s, 21 it/s", "clock"),
        ("| time_elapsed | 0 |", "| time_elapsed | 1 |", "clock"),
        ("fps=3 return=10", "fps=4 return=11", "different"),
        ("time 3 lifetime 5", "time 3 lifetime 6", "different"),
        ("timesteps 100", "timesteps 101", "different"),
        ("state s 1", "state s 2", "different"),
        ("step 1000000", "step 1000001", "different"),
        ("loss 0.123", "loss 0.124", "different"),
    ],
)
def test_printed_lines(old, new, outcome):
    assert wording.compare(old, old, new, Scales(1e-5)) == outcome


def test_rounding_to_a_neighbour_is_allowed_once_numbers_have_drifted():
    assert wording.compare("0.123", "0.123", "0.124", Scales(1e-5, 1e-7, is_exact=False)) == "same"
    assert wording.compare("0.123", "0.123", "0.125", Scales(1e-5, 1e-7, is_exact=False)) == "different"


@pytest.mark.parametrize(
    ("field", "gap", "library", "releases", "cause"),
    [
        ("observation", 1e-4, "numpy", ("1.23.5", "2.4.6"), "Pendulum on numpy 2"),
        ("observation", 1e-4, "numpy", ("2.0.0", "2.4.6"), ""),
        ("observation", 0.5, "numpy", ("1.23.5", "2.4.6"), ""),
        ("parameters[0]", 1e-4, "torch", ("1.12.1", "2.13.0"), "Another torch (1.12.1, then 2.13.0)"),
        ("parameters[0]", 1e-4, "torch", ("2.13.0", "2.13.0"), ""),
    ],
)
def test_known_causes(field, gap, library, releases, cause):
    difference = Difference(Strand("main", ""), 5, field, "", "", None, None, gap=gap)
    old, new = (Facts({library: release}, {"PendulumEnv"}, []) for release in releases)
    assert [each.partition(":")[0] for each in known_causes(difference, old, new)] == [cause] * bool(cause)


@pytest.mark.parametrize(
    ("env", "gym", "causes"),
    [
        ("PendulumEnv", "0.19.0", ["Pendulum-v0 became Pendulum-v1"]),
        ("PendulumEnv", "0.21.0", []),
        ("BlackjackEnv", "0.17.3", ["Blackjack-v0 became Blackjack-v1", "Blackjack-v0 changed in gym 0.25"]),
        ("BlackjackEnv", "0.23.1", ["Blackjack-v1 changed in gym 0.25"]),
        ("BlackjackEnv", "0.25.2", []),
        ("TaxiEnv", "0.10.11", ["Taxi-v2 became Taxi-v4"]),
        ("TaxiEnv", "0.26.2", []),
        ("AntEnv", "0.26.2", []),
    ],
)
def test_the_catalogue_gives_the_envs_that_changed(env, gym, causes):
    difference = Difference(Strand("main", ""), 5, "reward", "", "", None, None, gap=1.0)
    old, new = Facts({"gym": gym}, {env}, []), Facts({"gymnasium": "1.4.0"}, {env}, [])
    assert [each.partition(":")[0] for each in known_causes(difference, old, new)] == causes


@pytest.mark.parametrize(("release", "causes"), [("0.10.5", ["The spaces of gym up to 0.10"]), ("0.23.1", [])])
def test_another_action_on_a_gym_whose_spaces_were_always_seeded(release, causes):
    difference = Difference(Strand("main", ""), 5, "action", "", "", None, None, gap=1.0)
    old, new = Facts({"gym": release}, set(), []), Facts({}, set(), [])
    assert [each.partition(":")[0] for each in known_causes(difference, old, new)] == causes


def test_a_curve_stays_small_and_keeps_its_shape():
    curve = Curve()
    for step in range(1, 50_001):
        curve.add(step, step)
    assert 200 <= len(curve.points) < 400
    assert all(value == pytest.approx(step - (curve.width - 1) / 2) for step, value in curve.points)
