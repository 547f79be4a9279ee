"""`nest_next`, `flatten_next` and the nested-key helpers, on whichever release is installed."""

import pickle
import random

import pytest

from rl_migrate.compat.keys import KeyClashError, append_last, ends_with, flatten_next, nest_next, replace_last

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from tests.compat.torchrl_stack import INSTALLED, LazyStackedTensorDict, TensorDict, before, contents, make, pendulum  # noqa: E402

FLAT = ["observation", "action", "next_observation", "reward", "done"]
NESTED = ["observation", "action", "next.observation", "next.reward", "next.done"]


def data(keys, batch=(2, 3)):
    return make({key: torch.rand(*batch, 1) > 0.5 if "done" in key else torch.rand(*batch, 2) for key in keys}, batch)


def addresses(td):
    return {key: value.data_ptr() for key, value in contents(td).items()}


@pytest.mark.parametrize("batch", [(), (4,), (2, 3)])
def test_flat_becomes_nested_and_back_without_a_copy(batch):
    flat = data(FLAT, batch)
    original = addresses(flat)
    nested = nest_next(flat)
    assert addresses(nested) == {new: original[old] for old, new in zip(FLAT, NESTED, strict=True)}
    assert nested.batch_size == nested["next"].batch_size == batch
    assert addresses(flatten_next(nested)) == addresses(flat) == original


@pytest.mark.parametrize(
    ("era", "keys"),
    [
        ("0.0.2a0", FLAT),
        ("0.0.3", ["observation", "action", "next.observation", "reward", "done"]),
        ("0.0.4b0", ["observation", "action", "next.observation", "reward", "done"]),
        ("0.0.5", NESTED),
        ("0.15", NESTED),
    ],
)
def test_each_era(era, keys):
    nested = data(NESTED)
    old = flatten_next(nested, era)
    assert addresses(old) == {key: addresses(nested)[new] for key, new in zip(keys, NESTED, strict=True)}
    assert addresses(nest_next(old, era=era)) == addresses(nested)


def test_the_reward_of_the_step_before_goes_only_in_the_era_that_carried_it():
    td = data([*NESTED, "reward", "done"])
    assert set(contents(nest_next(td, "0.1.0"))) == {*NESTED, "done"}
    assert addresses(nest_next(td, "0.1.1")) == addresses(td)


def test_the_flags_of_the_step_replace_those_of_the_state_before():
    td = data([*NESTED, "done", "terminated", "next.terminated", "g.done", "next.g.done"])
    flat, original = addresses(flatten_next(td)), addresses(td)
    assert set(flat) == {*FLAT, "terminated", "g.done"}
    assert all(flat[key] == original[f"next.{key}"] for key in ("done", "terminated", "g.done"))


def test_a_real_rollout_has_one_layout_on_every_release():
    rollout = nest_next(pendulum().rollout(3), INSTALLED, fill=True)
    found = contents(rollout)
    assert {key for key in found if "truncated" not in key} == {*NESTED, "done", "terminated", "next.terminated"}
    assert torch.equal(found["observation"][1:], found["next.observation"][:-1])
    assert set(FLAT) <= set(contents(flatten_next(rollout)))


def test_fill_adds_todays_flags():
    done, truncated = torch.tensor([[False], [True], [True]]), torch.tensor([[False], [False], [True]])
    found = contents(nest_next(make({"done": done, "truncated": truncated, "g.done": done}, [3]), fill=True))
    assert found["next.terminated"].flatten().tolist() == [False, True, False]
    assert torch.equal(found["next.g.terminated"], done)
    assert found["next.g.terminated"].data_ptr() != done.data_ptr()
    assert not any(found[key].any() for key in ("done", "terminated", "truncated", "g.done", "g.terminated"))


def test_groups_keep_their_own_batch_size():
    def agents(*names):
        return data(names, (2, 5))

    flat = TensorDict({"agents": agents("x", "reward"), "next_agents": agents("x")}, [2])
    nested = nest_next(flat)
    assert set(contents(nested)) == {"agents.x", "next.agents.x", "next.agents.reward"}
    assert nested["next"]["agents"].batch_size == (2, 5)
    assert addresses(flatten_next(nested)) == addresses(flat)


def test_a_simulator_state_is_no_outcome():
    state = ["state.reward", "state.done"]
    nested = data([*state, *(f"next.{key}" for key in state), "next.reward"])
    flat = flatten_next(nested)
    assert set(contents(flat)) == {*state, *(f"next_{key}" for key in state), "reward"}
    assert addresses(nest_next(flat)) == addresses(nested)


def test_look_alikes_and_named_keys():
    flat = data(["next_", "steps_to_next_obs", "next_value", "next_next_x", "g.next_x", "cost", "reward"])
    nested = nest_next(flat, keep="next_value", outcome_keys=["cost"])
    stay = {"next_", "steps_to_next_obs", "next_value", "g.next_x", "reward"}
    assert set(contents(nested)) == {*stay, "next.next_x", "next.cost"}
    assert addresses(flatten_next(nested, outcome_keys="cost")) == addresses(flat)


@pytest.mark.parametrize(
    ("convert", "keys", "names"),
    [
        (nest_next, ["next_x", "next.x"], "'next_x' and ('next', 'x')"),
        (nest_next, ["next_g.x", "next.g.x"], "('next_g', 'x') and ('next', 'g', 'x')"),
        (nest_next, ["next_g.x", "next.g"], "'next_g' and ('next', 'g')"),
        (nest_next, ["reward", "next_reward"], "'reward' and 'next_reward'"),
        (nest_next, ["done", "next.done"], "'done' and ('next', 'done')"),
        (flatten_next, ["next_x", "next.x"], "'next_x' and ('next', 'x')"),
        (flatten_next, ["reward", "next.reward"], "'reward' and ('next', 'reward')"),
    ],
)
def test_a_clash_names_both_keys_and_changes_nothing(convert, keys, names):
    td = data(keys)
    original = addresses(td)
    with pytest.raises(KeyClashError) as raised:
        convert(td)
    assert names in str(raised.value) == str(pickle.loads(pickle.dumps(raised.value)))
    assert addresses(td) == original


def test_bad_arguments():
    with pytest.raises(TypeError, match="must be a tensordict, not dict"):
        nest_next({"next_x": 1})
    with pytest.raises(TypeError, match='"next" must be a tensordict, not Tensor'):
        flatten_next(data(["next"]))
    with pytest.raises(ValueError, match="TorchRL release"):
        nest_next(data(FLAT), "old")


def test_a_lazy_stack_stays_lazy_with_members_that_differ():
    members = [data(FLAT, (3,)), data([*FLAT, "next_extra"], (3,))]
    nested = nest_next(LazyStackedTensorDict(*members, stack_dim=1))
    assert (type(nested), nested.batch_size) == (LazyStackedTensorDict, (3, 2))
    assert addresses(nested.tensordicts[1])["next.extra"] == addresses(members[1])["next_extra"]
    assert list(map(addresses, flatten_next(nested).tensordicts)) == list(map(addresses, members))


def test_lazy_groups_within_a_plain_tensordict():
    def agents(*names):
        return LazyStackedTensorDict(
            *(make({name: torch.rand(2, n) for name in names}, [2]) for n in (3, 3)), stack_dim=1
        )

    flat = TensorDict({"agents": agents("x", "reward"), "next_agents": agents("x")}, [2])
    for old, new in zip(flat["agents"].tensordicts, nest_next(flat)["next"]["agents"].tensordicts, strict=True):
        assert set(contents(new)) == {"x", "reward"}
        assert addresses(new)["reward"] == addresses(old)["reward"]


def test_a_lazy_next_group():
    after = LazyStackedTensorDict(data(["x", "reward"], ()), data(["x", "reward"], ()), stack_dim=0)
    nested = TensorDict({"x": torch.rand(2, 2), "next": after}, [2])
    for era, keys in (("0.0.2", {"x", "next_x", "reward"}), ("0.0.3", {"x", "next.x", "reward"})):
        for index, member in enumerate(flatten_next(nested, era).tensordicts):
            assert set(contents(member)) == keys
            assert addresses(member)["reward"] == addresses(after.tensordicts[index])["reward"]


def test_a_locked_tensordict_stays_locked_and_the_result_is_free():
    flat = data([*FLAT, "g.x"])
    flat.lock_() if hasattr(flat, "lock_") else setattr(flat, "is_locked", True)
    nested = nest_next(flat)
    nested["g"].set("y", torch.zeros(2, 3, 1))
    assert flat.is_locked
    assert set(contents(flat)) == {*FLAT, "g.x"}


def test_memory_mapped_entries_stay_on_their_files():
    flat = data(FLAT).memmap_()
    nested = nest_next(flat, fill=True)
    assert nested["next"].get("observation") is flat.get("next_observation")
    assert torch.equal(nested["next"].get("terminated"), flat.get("done").clone())


@pytest.mark.skipif(before("0.5"), reason="dimension names and stacks of texts came later")
def test_dimension_names_devices_and_texts():
    from tensordict import NonTensorData, NonTensorStack

    flat = data(FLAT, (2,)).to("cpu")
    flat.names = ["time"]
    flat.set("next_text", NonTensorStack(NonTensorData("a"), NonTensorData("b")))
    flat["note"] = "shared"
    nested = nest_next(flat)
    assert nested.names == nested["next"].names == ["time"]
    assert nested.device == torch.device("cpu")
    assert nested["next", "text"] == flatten_next(nested)["next_text"] == ["a", "b"]
    assert nested["note"] == "shared"


@pytest.mark.parametrize("seed", range(30))
def test_any_transition_survives_a_round_trip(seed):
    rng = random.Random(seed)
    observed = rng.sample(["x", "y", "g.x", "g.h.y", "k.z"], rng.randint(1, 5))
    outcomes = rng.sample(["reward", "done", "terminated", "g.reward", "m.done"], rng.randint(0, 5))
    nested = data([*observed, *(f"next.{key}" for key in observed + outcomes)], rng.choice([(), (2,), (2, 1, 3)]))
    era = rng.choice(["0.0.2a0", "0.0.3", "0.1.0", "0.15.0"])
    assert addresses(nest_next(flatten_next(nested, era), era)) == addresses(nested)


def test_key_helpers():
    assert ends_with("done", "done") and ends_with(("a", ("b", "done")), "done")
    assert not ends_with("is_done", "done")
    assert [replace_last(key, "x") for key in ("a", ("a",), ("a", ("b", "c")))] == ["x", ("x",), ("a", "b", "x")]
    assert [append_last(key, "_x") for key in ("a", ("a",), ("a", ("b", "c")))] == ["a_x", "a_x", ("a", "b", "c_x")]
    for bad in ((), 3, ["a"], ("a", None)):
        with pytest.raises(TypeError, match="A key is a string"):
            ends_with(bad, "a")


@pytest.mark.skipif(before("0.5"), reason="TorchRL's own came later")
@pytest.mark.parametrize("key", ["a", ("a",), ("a", "b"), ("b", "c", "a")])
def test_key_helpers_agree_with_torchrl(key):
    from torchrl import _utils

    assert ends_with(key, "a") == _utils._ends_with(key, "a")
    assert replace_last(key, "x") == _utils._replace_last(key, "x")
    assert append_last(key, "x") == _utils._append_last(key, "x")
