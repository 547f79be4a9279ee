"""The form in which values are recorded, and how two are compared."""

import random
from dataclasses import make_dataclass
from decimal import Decimal
from fractions import Fraction

import pytest

from rl_migrate.compat.catalogue.causes import changing_envs
from rl_migrate.runner.verify import wording
from rl_migrate.runner.verify.causes import changed_envs, known_causes
from rl_migrate.runner.verify.comparison import Difference
from rl_migrate.runner.verify.curves import Curve
from rl_migrate.runner.verify.recorder import eras
from rl_migrate.runner.verify.recorder.gaps import Scales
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
    for other in (numpy.float32([numbers]), torch.tensor(numbers, requires_grad=True)):
        assert mismatch(numbers, other) is mismatch([numbers] * 2, [other] * 2) is None
        assert mismatch([*numbers[:-1], 0.5], other).old.endswith(("0.5", "0.5]"))
    waves = [complex(each, 1) for each in numbers]
    assert encode(waves) == encode(numpy.array(waves)) == encode(torch.tensor(waves))


@pytest.mark.stack
@pytest.mark.newest
def test_sparse_and_lazy_tensors():
    torch = pytest.importorskip("torch")
    assert encode(torch.eye(2).to_sparse()) == encode(torch.eye(2))
    assert encode([torch.nn.UninitializedParameter(), 1]) == {"[0]": "<UninitializedParameter>", **encode({1: 1})}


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


def facts(*marks, **versions):
    return Facts(versions, set(marks), [])


@pytest.mark.parametrize(
    ("field", "gap", "old", "new", "cause"),
    [
        ("observation", 1e-4, facts(numpy="1.23.5"), facts(numpy="2.4.6"), "numpy 2"),
        ("observation", 1e-4, facts(numpy="2.0.0"), facts(numpy="2.4.6"), ""),
        ("observation", 0.5, facts(numpy="1.23.5"), facts(numpy="2.4.6"), ""),
        ("the loss", 1e-4, facts(numpy="1.23.5", torch="1.12.1"), facts(numpy="2.4.6", torch="2.13.0+cpu"), ""),
        ("action", 1, facts(torchrl="0.1.1", torch="2.0.0"), facts(torchrl="0.15.0", torch="2.13.0"), ""),
        ("reward", 1, facts("NormalizeReward", gym="0.23.1"), facts("NormalizeReward", gymnasium="1.4"), "gymnasi"),
        ("action", 1, facts("NormalizeReward", gym="0.23.1"), facts("NormalizeReward", gymnasium="1.4"), ""),
        ("reward", 1, facts("id Pendulum-v0", gym="0.19.0"), facts("id Pendulum-v1", gymnasium="1.4"), ""),
    ],
)
def test_a_cause_is_named_only_if_the_evidence_fits(field, gap, old, new, cause):
    difference = Difference(Strand("main", ""), 5, field, "", "", None, None, gap=gap, evidence="has grown")
    assert [text[:7] for text in known_causes(difference, old, new)] == [cause] * bool(cause)


def test_numpy_is_not_blamed_for_a_small_gap_that_came_at_once():
    difference = Difference(Strand("main", ""), 5, "observation", "", "", None, None, gap=1e-4)
    assert not list(known_causes(difference, facts(numpy="1.23.5"), facts(numpy="2.4.6")))


@pytest.mark.parametrize(
    ("env_id", "gym", "has_changed"),
    [
        ("Pendulum-v0", "0.19.0", True),
        ("Pendulum-v1", "0.21.0", False),
        ("Blackjack-v0", "0.17.3", True),
        ("Blackjack-v1", "0.23.1", True),
        ("Blackjack-v1", "0.25.2", False),
        ("Taxi-v2", "0.10.11", True),
        ("Taxi-v3", "0.26.2", False),
        ("LunarLander-v2", "0.21.0", True),
        ("Hopper-v2", "0.21.0", True),
        ("Ant-v4", "0.26.2", True),
        ("CartPole-v1", "0.10.11", False),
    ],
)
def test_the_catalogue_gives_the_envs_that_changed(env_id, gym, has_changed):
    assert list(changed_envs(facts(f"id {env_id}", gym=gym))) == [env_id] * has_changed
    assert env_id in changing_envs() or not has_changed


def test_a_curve_stays_small_and_keeps_its_shape():
    curve = Curve()
    for step in range(1, 50_001):
        curve.add(step, step)
    assert 200 <= len(curve.points) < 400
    assert all(value == pytest.approx(step - (curve.width - 1) / 2) for step, value in curve.points)
