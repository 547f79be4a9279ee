"""The programs in legacy_tests/ hold these helpers to the old releases; here are the edges that those do not reach."""

import pytest

pytestmark = pytest.mark.stack
pytest.importorskip("gymnasium")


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


def test_flags_per_agent_survive_a_time_limit(legacy):
    assert legacy.new_step((0, 0, (True, True), {"TimeLimit.truncated": True}))[2:4] == ((True, True), False)


@pytest.mark.parametrize("result", [None, 7.5, "four", "fives"])
def test_other_results_pass_through(legacy, result):
    assert legacy.old_step(result) is legacy.new_step(result) is result


def test_a_single_envs_step_passes_for_a_vectors(legacy):
    assert legacy.old_vector_step((0, 1.0, True, False, {}), "list") == (0, 1.0, True, {})


def test_seed_env_starts_the_stream_of_a_seeded_reset(legacy, gymnasium):
    env = gymnasium.make("CartPole-v1")
    assert legacy.seed_env(env, 4) == [4]
    assert env.reset()[0].tolist() == env.reset(seed=4)[0].tolist()


def test_set_env_seed_does_the_same_through_wrappers(legacy, gymnasium):
    env = gymnasium.make("CartPole-v1")
    legacy.set_env_seed(env, 4)
    assert list(env.reset()[0]) == list(gymnasium.make("CartPole-v1").reset(seed=4)[0])


def test_render_frame_leaves_the_mode_as_it_was(legacy, gymnasium):
    env = gymnasium.make("FrozenLake-v1")
    env.reset()
    assert ("FHFH" in legacy.render_frame(env, "ansi"), env.render_mode) == (True, None)


def test_render_as_leaves_the_mode_as_it_was(legacy, gymnasium):
    env = gymnasium.make("FrozenLake-v1")
    env.reset()
    assert "FHFH" in legacy.render_as(env, "ansi")
    assert env.render_mode is None


def test_render_or_print_prints_only_the_boards_that_are_named(legacy, gymnasium, capsys):
    class Other(gymnasium.Env):
        def render(self):
            return self.render_mode

    assert legacy.render_or_print(gymnasium.make("FrozenLake-v1"), ["FrozenLake"]) is None
    assert "FHFH" in capsys.readouterr().out
    assert legacy.render_or_print(gymnasium.Wrapper(Other()), ["FrozenLake"]) == "human"
    assert capsys.readouterr().out == ""


def test_render_as_gives_the_mode_to_an_env_that_hands_it_on(legacy, gymnasium):
    class Proxy(gymnasium.Env):
        def render(self, *args, **kwargs):
            return args, kwargs

    assert legacy.render_as(gymnasium.Wrapper(Proxy()), "ansi") == (("ansi",), {})


def test_discrete_env_keeps_the_contract_and_the_odds(legacy):
    from gymnasium.utils.env_checker import check_env

    outcomes = [(0.25, 0, 0.0, False), (0.75, 1, 1.0, False)]
    env = legacy.DiscreteEnv(2, 1, {state: {0: outcomes} for state in range(2)}, [0, 1])
    check_env(env, skip_render_check=True)
    assert env.reset(seed=0) == (1, {})
    assert sum(env.step(0)[1] for _ in range(2000)) == pytest.approx(1500, abs=60)


def test_the_vector_infos_of_gymnasium_029(legacy):
    import numpy as np

    ended = np.array([False, True])
    infos = {"final_observation": [None, 7], "final_info": [None, {"a": 1}], "_final_info": ended}
    *_, each_info = legacy.old_vector_step((0, 0, ended, ~ended & ended, infos), "list")
    assert each_info == [{}, {"a": 1, "terminal_observation": 7}]


def test_wrapper_attr_fails_as_getattr_did(legacy, gymnasium):
    env = gymnasium.Wrapper(gymnasium.make("CartPole-v1"))
    assert (legacy.wrapper_attr(env, "tau"), legacy.has_wrapper_attr(env, "_max_episode_steps")) == (0.02, False)
    with pytest.raises(AttributeError, match="nothing"):
        legacy.wrapper_attr(env, "nothing")


def test_the_recorder_draws_the_episodes_of_gyms_schedule(legacy, gymnasium, tmp_path):
    drawn = []

    class Blank(gymnasium.Env):
        def __init__(self):
            self.metadata = {"render_modes": ["rgb_array"]}

        def render(self):
            drawn.append((env.episode_id, self.render_mode))

    env = legacy.EpisodeRecorder(Blank(), tmp_path / "videos", force=True)
    for _ in range(30):
        env.reset()
    assert drawn == [(episode, "rgb_array") for episode in (0, 1, 8, 27)]
