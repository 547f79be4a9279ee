"""`step_mdp` means the same on every release."""

import itertools
import random

import pytest

from rl_migrate.compat.keys import nest_next, step_mdp
from rl_migrate.compat.keys.stepping import backported_step_mdp

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from tests.compat.torchrl_stack import INSTALLED, LazyStackedTensorDict, contents, make, pendulum  # noqa: E402

SWITCHES = ("keep_other", "exclude_reward", "exclude_done", "exclude_action")
KEYS = ["x", "other", "action", "done", "g.old", "next.x", "next.reward", "next.done", "next.g.new"]


def labelled(keys):
    """Each entry holds its own index, so a result says where it came from."""
    return make({key: torch.full((2, 1), index) for index, key in enumerate(keys)}, [2])


def origins(td, keys=KEYS):
    return {key: keys[int(value[0])] for key, value in contents(td).items()}


@pytest.mark.parametrize(
    ("options", "added", "removed"),
    [
        ({}, {}, []),
        ({"keep_other": False}, {}, ["other", "g.old"]),
        ({"exclude_reward": False}, {"reward": "next.reward"}, []),
        ({"exclude_done": True}, {}, ["done"]),
        ({"exclude_action": False, "keep_other": False}, {"action": "action"}, ["other", "g.old"]),
        ({"action_keys": [("g", "old"), "other"]}, {"action": "action"}, ["other", "g.old"]),
        ({"reward_keys": ("g", "new")}, {"reward": "next.reward"}, ["g.new"]),
    ],
)
def test_what_is_carried(options, added, removed):
    td = labelled(KEYS)
    usual = {"x": "next.x", "other": "other", "done": "next.done", "g.old": "g.old", "g.new": "next.g.new"}
    assert origins(step_mdp(td, **options)) == {k: v for k, v in (usual | added).items() if k not in removed}
    assert origins(td) == {key: key for key in KEYS}


def test_a_destination_is_updated_and_returned():
    destination = make({"g.mine": torch.zeros(2, 1), "x": torch.zeros(2, 1)}, [2])
    assert step_mdp(labelled(KEYS), destination) is destination
    assert origins(destination)["x"] == "next.x"
    assert {"g.mine", "g.new"} <= set(contents(destination))


def test_a_lazy_stack():
    stepped = step_mdp(LazyStackedTensorDict(labelled(KEYS), labelled([*KEYS, "next.extra"]), stack_dim=0))
    assert ["extra" in contents(member) for member in stepped.tensordicts] == [False, True]


@pytest.mark.parametrize("keep_other", [True, False])
def test_it_drives_an_env_of_the_installed_release(keep_other):
    env = pendulum()
    td = env.reset()
    for _ in range(3):
        td = env.step(td.set("action", torch.ones(1)))
        reached = nest_next(td, INSTALLED)["next"]["observation"].clone()
        td = step_mdp(td, keep_other=keep_other)
        assert set(contents(td)) - {"terminated", "truncated"} == {"observation", "done"}
        assert torch.equal(td["observation"], reached)


def test_bad_arguments():
    with pytest.raises(KeyError, match='needs the "next" entry'):
        step_mdp(labelled(["x"]))
    with pytest.raises(TypeError, match="must be a tensordict"):
        step_mdp({"next": {}})


@pytest.mark.newest
@pytest.mark.parametrize("seed", range(25))
def test_the_backport_agrees_with_torchrl(seed):
    from torchrl.envs.utils import step_mdp as theirs

    rng = random.Random(seed)
    pool = ["x", "reward", "done", "terminated", "action", "g.x", "g.reward", "g.done", "g.action", "g.h.y"]
    keys = [*rng.sample(pool, rng.randint(0, 8)), "action", "g.action"]
    keys = list(dict.fromkeys(keys + [f"next.{key}" for key in rng.sample(pool, rng.randint(1, 8))]))
    named = {
        f"{name}_keys": rng.choice([name, ("g", name), [name, ("g", name)]]) for name in ("reward", "done", "action")
    }
    for switches in itertools.product([False, True], repeat=4):
        options = dict(zip(SWITCHES, switches, strict=True)) | named
        ours = backported_step_mdp(labelled(keys), None, **options)
        assert origins(ours, keys) == origins(theirs(labelled(keys), **options), keys)
