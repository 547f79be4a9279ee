"""The programs in legacy_tests/ hold these helpers to the old releases; here are the edges that those do not reach."""

import pytest

pytestmark = pytest.mark.stack


@pytest.fixture
def legacy():
    from rl_migrate.compat import legacy_gym

    return legacy_gym


@pytest.fixture
def gymnasium():
    import gymnasium

    return gymnasium


@pytest.mark.parametrize(
    ("terminated", "truncated", "info"),
    [(False, False, {}), (True, False, {}), (False, True, {"TimeLimit.truncated": True})],
)
def test_old_and_new_step_undo_each_other(legacy, terminated, truncated, info):
    old = legacy.old_step((0, 1.0, terminated, truncated, {}))
    assert old == (0, 1.0, terminated or truncated, info) == legacy.old_step(old)
    assert legacy.new_step(old) == (0, 1.0, terminated, truncated, info)


def test_flags_per_agent_come_through(legacy):
    import numpy as np

    flags = np.array([True, False])
    assert legacy.old_step((0, 0, flags, False, {}))[2] is flags
    assert legacy.new_step((0, 0, flags, {}))[2] is flags


def test_seed_env_starts_the_stream_of_a_seeded_reset(legacy, gymnasium):
    env = gymnasium.make("CartPole-v1")
    assert legacy.seed_env(env, 4) == [4]
    assert env.reset()[0].tolist() == env.reset(seed=4)[0].tolist()


def test_render_as_leaves_the_mode_as_it_was(legacy, gymnasium):
    env = gymnasium.make("FrozenLake-v1")
    env.reset()
    assert "FHFH" in legacy.render_as(env, "ansi")
    assert env.render_mode is None
