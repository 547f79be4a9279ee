"""`init_stats`, as a function and as the method of `ObservationNorm`."""

import random

import pytest

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from torchrl import envs  # noqa: E402

from rl_migrate.compat.envs import ObservationNorm, init_stats  # noqa: E402
from rl_migrate.compat.envs.normalization import backported_init_stats  # noqa: E402
from tests.compat.torchrl_stack import before, needs, pendulum  # noqa: E402


def norm(**options):
    return ObservationNorm(**{"in_keys": ["observation"]} | options)


def seeded(env):
    env.set_seed(1)
    torch.manual_seed(1)
    return env


def env_with(*transforms):
    return seeded(envs.TransformedEnv(pendulum(), envs.Compose(*transforms)))


def assert_standardized(env):
    """The rollout that gave the statistics, once more."""
    observed = seeded(env).rollout(30)["observation"]
    assert torch.allclose(observed.mean(0), torch.zeros(3), atol=1e-3)
    assert torch.allclose(observed.std(0), torch.ones(3), atol=1e-3)


@pytest.mark.parametrize("standard_normal", [False, True])
@pytest.mark.parametrize("call", [init_stats, lambda transform, steps: transform.init_stats(steps)])
def test_observations_come_out_standardized(standard_normal, call):
    transform = norm(standard_normal=standard_normal)
    env = env_with(norm(loc=5.0, scale=3.0), transform)
    call(transform, 30)
    assert_standardized(env)
    assert {"loc", "scale"} <= set(transform.state_dict())
    with pytest.raises(RuntimeError, match="already initialized"):
        call(transform, 30)


def test_it_takes_the_librarys_own_transform():
    arguments = (0.0, 1.0, ["next_observation"]) if before("0.0.3") else (None, None, ["observation"])
    transform = envs.ObservationNorm(*arguments)
    env = seeded(envs.TransformedEnv(pendulum(), transform))
    init_stats(transform, 30)
    assert_standardized(env)


@pytest.mark.parametrize(("dims", "keep", "shape"), [((0, 1), None, ()), ((-2, -1), None, ()), ((0, 1), (-1,), (1,))])
def test_several_dimensions(dims, keep, shape):
    transform = norm(standard_normal=True)
    env = env_with(transform)
    init_stats(transform, 20, reduce_dim=dims, cat_dim=dims[0], keep_dims=keep)
    assert transform.loc.shape == transform.scale.shape == shape
    assert torch.allclose(transform.loc, seeded(env.base_env).rollout(20)["observation"].mean(), atol=1e-5)


def test_mistakes_are_explained():
    first, second, several = norm(), norm(), norm(in_keys=["observation", "other"])
    alive = env_with(first, second, several)
    with pytest.raises(RuntimeError, match="right order"):
        init_stats(second, 5)
    with pytest.raises(RuntimeError, match="multiple in_keys"):
        init_stats(several, 5)
    with pytest.raises(ValueError, match="cat_dim must be specified"):
        init_stats(first, 5, (0, 1))
    with pytest.raises(ValueError, match="keep_dim"):
        init_stats(first, 5, keep_dims=(1,))
    with pytest.raises(RuntimeError, match="Non-finite"):
        init_stats(first, 1)
    with pytest.raises(RuntimeError, match="not been initialized"):
        alive.reset()
    with pytest.raises(RuntimeError, match="parent env"):
        init_stats(norm(), 5)
    with pytest.raises(TypeError, match="takes an ObservationNorm"):
        init_stats(alive, 5)


@needs("0.0.4")
def test_later_releases_get_torchrls_own_class():
    assert ObservationNorm is envs.ObservationNorm


@pytest.mark.newest
@pytest.mark.parametrize("seed", range(12))
def test_the_backport_agrees_with_torchrl(seed):
    rng = random.Random(seed)
    standard_normal, key = rng.random() < 0.5, rng.choice([None, ("next", "observation")])
    reduce_dim, cat_dim, keep = rng.choice([(0, None, None), (-2, None, (-2,)), ((0, 1), 0, (1,)), ((0, -1), 0, None)])
    steps, found = rng.randint(5, 25), []
    for call in (backported_init_stats, envs.ObservationNorm.init_stats):
        env = env_with(envs.StepCounter(7), norm(standard_normal=standard_normal))
        call(env.transform[1], steps, reduce_dim, cat_dim, key, keep)
        found.append(env.transform[1].state_dict())
    torch.testing.assert_close(*found)
