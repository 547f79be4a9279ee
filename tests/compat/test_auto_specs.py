"""`auto_specs_` on envs that declare no specs."""

import random

import pytest

from rl_migrate.compat import UnsupportedVersionError

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from torchrl.envs import EnvBase  # noqa: E402

from rl_migrate.compat.envs import auto_specs_, check_env_specs  # noqa: E402
from rl_migrate.compat.specs import NonTensor  # noqa: E402
from tests.compat.torchrl_stack import before, make, needs, pendulum  # noqa: E402

works = needs("0.1")


class Bare(EnvBase):
    """Observes `entries(t, batch)` after `t` steps."""

    def __init__(self, entries, batch=(), is_locked=True):
        super().__init__(device="cpu", batch_size=torch.Size(batch))
        self.entries, self.time, self._batch_locked = entries, 0, is_locked

    def _observed(self, tensordict):
        batch = self.batch_size if tensordict is None else tensordict.batch_size
        return make(self.entries(self.time, batch) | {"done": torch.zeros(*batch, 1, dtype=torch.bool)}, batch).to(
            "cpu"
        )

    def _reset(self, tensordict):
        self.time = 0
        return self._observed(tensordict)

    def _step(self, tensordict):
        self.time += 1
        out = self._observed(tensordict).set("reward", torch.ones(*tensordict.batch_size, 1))
        return make({"next": out}, out.batch_size) if before("0.2") else out

    def _set_seed(self, seed):
        pass


def policy(td):
    return td.set("action", torch.ones(*td.batch_size, 2))


def fixed(time, batch):
    return {"observation": torch.ones(*batch, 3), "g.count": torch.full((*batch, 1), time)}


def forms(composite):
    return {key: (tuple(spec.shape), spec.dtype) for key, spec in composite.items(True, True)}


@pytest.mark.refusal
@pytest.mark.skipif(not before("0.1"), reason="works here")
def test_earlier_releases_are_refused():
    with pytest.raises(UnsupportedVersionError, match=r"auto_specs_ needs torchrl>=0\.1"):
        auto_specs_(pendulum(), policy)
    with pytest.raises(UnsupportedVersionError, match=r"check_env_specs needs torchrl>=0\.1"):
        check_env_specs(pendulum())


@works
@pytest.mark.parametrize("batch", [(), (2,)])
def test_the_specs_fit_the_data(batch):
    env = Bare(fixed, batch)
    assert auto_specs_(env, policy) is env
    expected = {"observation": ((*batch, 3), torch.float), ("g", "count"): ((*batch, 1), torch.int64)}
    assert forms(env.observation_spec) == expected
    assert (env.action_spec.shape, env.reward_spec.shape) == ((*batch, 2), (*batch, 1))
    check_env_specs(env)
    assert env.rollout(4)["next", "g", "count"].flatten().tolist()[:4] == [1, 2, 3, 4]


@needs("0.4")
@pytest.mark.parametrize("batch", [(), (2,)])
def test_texts(batch):
    from tensordict import NonTensorData

    def entries(time, batch):
        return fixed(time, batch) | {key: NonTensorData(f"t{time}", batch_size=batch) for key in ("text", "g.note")}

    env = auto_specs_(Bare(entries, batch), policy)
    for key in ("text", ("g", "note")):
        assert isinstance(env.observation_spec[key], NonTensor) and env.observation_spec[key].shape == batch
    check_env_specs(env)


@works
def test_a_growing_entry():
    env = Bare(lambda time, batch: {"observation": torch.ones(2, time + 1)})
    if before("0.5"):
        with pytest.raises(UnsupportedVersionError, match=r"-1 needs torchrl>=0\.5"):
            auto_specs_(env, policy)
    else:
        assert auto_specs_(env, policy).observation_spec["observation"].shape == (2, -1)
        check_env_specs(env)


@needs("0.2")
def test_a_batch_given_to_an_unlocked_env_is_not_part_of_its_specs():
    env = Bare(fixed, is_locked=False)
    start = env.reset(make({}, [4]).to("cpu"))
    auto_specs_(env, policy, tensordict=start)
    assert (env.action_spec.shape, env.observation_spec["observation"].shape) == ((2,), (3,))
    assert "action" not in set(start.keys())
    check_env_specs(env, tensordict=start)


@needs("0.2")
def test_named_keys():
    def moving(td):
        return td.set(("arm", "move"), torch.ones(4))

    env = auto_specs_(Bare(fixed), moving, action_key=("arm", "move"), observation_key=["observation", "g"])
    assert env.action_keys == [("arm", "move")]
    check_env_specs(env)


@works
def test_mistakes_are_explained():
    with pytest.raises(RuntimeError, match=r"\[\('g', 'count'\)\] are unaccounted for"):
        auto_specs_(Bare(fixed), policy, observation_key="observation")
    with pytest.raises(RuntimeError, match="The policy wrote no 'move'"):
        auto_specs_(Bare(fixed), policy, action_key="move")
    with pytest.raises(RuntimeError, match="No spec fits 'x'"):
        auto_specs_(Bare(lambda time, batch: {"x": torch.ones([1] * (time + 1))}), policy)


@pytest.mark.newest
@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_torchrl(seed):
    from tensordict import NonTensorData

    rng = random.Random(seed)
    keys = rng.sample("abcd", rng.randint(1, 4))  # TorchRL's own refuses nested observations.
    kinds = {key: (rng.choice([torch.float, torch.int32, torch.bool, str]), rng.randint(0, 1)) for key in keys}

    def entries(time, batch):
        return {
            key: NonTensorData("x", batch_size=batch)
            if kind is str
            else torch.ones(*batch, 2 + grows * time, dtype=kind)
            for key, (kind, grows) in kinds.items()
        }

    batch = rng.choice([(), (2,), (2, 3)])
    ours = auto_specs_(Bare(entries, batch), policy)
    theirs = Bare(entries, batch).auto_specs_(policy, observation_key=keys)
    for name in ("action", "observation", "reward", "done"):
        assert forms(getattr(ours, f"full_{name}_spec")) == forms(getattr(theirs, f"full_{name}_spec"))
    assert forms(ours.state_spec) | forms(ours.full_done_spec) == forms(theirs.state_spec)
