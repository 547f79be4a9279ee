"""`compat.gym` on single envs. The expected values are gymnasium's, and hold on every release."""

import copy

import pytest

pytestmark = [pytest.mark.stack, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
np = pytest.importorskip("numpy")

from rl_migrate.compat.gym import make, render, reset, step  # noqa: E402
from tests.compat.gym_stack import NAME, RESET_INFO, Native, Walk, Walk22, before, gym  # noqa: E402

old_api = pytest.mark.skipif(not before("0.26"), reason="this release cannot wrap an env of the old API")


def flags(env, limit=10):
    reset(env)
    seen = []
    while len(seen) < limit and not (seen and any(seen[-1])):
        *_, terminated, truncated, info = step(env, 0)
        assert (type(terminated), type(truncated), sorted(info)) == (bool, bool, ["at", "deep"])
        seen.append((terminated, truncated))
    return len(seen), *seen[-1]


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ({"end": 2}, (2, True, False)),
        ({}, (3, False, True)),
        ({"end": 3}, (3, True, True)),
        ({"max_episode_steps": 2}, (2, False, True)),
        ({"max_episode_steps": 5, "disable_env_checker": True}, (5, False, True)),
        ({"max_episode_steps": -1}, (10, False, False)),
    ],
)
def test_how_an_episode_ends(arguments, ending):
    assert flags(make("Walk-v0", **arguments)) == ending
    assert flags(make("Walk-v0")) == (3, False, True)


def test_a_limit_for_an_env_without_one():
    env = make("EndlessWalk-v0", max_episode_steps=4)
    assert (flags(env), env.spec.max_episode_steps) == ((4, False, True), 4)


@pytest.mark.parametrize(("end", "ending"), [(99, (3, False, True)), (3, (3, True, True))])
@pytest.mark.parametrize("outer", [3, 5])
def test_two_time_limits(end, ending, outer):
    env = gym.wrappers.TimeLimit(make("Walk-v0", end=end), max_episode_steps=outer)
    assert flags(env) == ending
    assert "step" not in vars(env.env)


def test_a_real_env_follows_its_releases_own_stream():
    env, native = make("CartPole-v1"), gym.make("CartPole-v1")
    if before("0.22"):
        native.seed(7)
    expected = native.reset() if before("0.22") else native.reset(seed=7)
    observation, info = reset(env, seed=np.int64(7))
    assert type(env) is type(native)
    assert (observation.tolist(), info) == ((expected if before("0.26") else expected[0]).tolist(), {})
    assert step(env, 1)[0].tolist() == native.step(1)[0].tolist()
    following = reset(env)[0].tolist()
    assert following != observation.tolist() == reset(env, 7)[0].tolist()
    assert reset(env)[0].tolist() == following
    if not before("0.22"):
        assert observation.tolist() == pytest.approx([0.01250955, 0.03972138, 0.02756857, -0.02747928])


def test_seed_zero_options_and_info():
    env = make("Walk-v0")
    assert reset(env, seed=0)[1] == RESET_INFO
    assert env.unwrapped.seeds[-1:] == [0]
    if before("0.22"):
        with pytest.raises(TypeError, match="takes no options"):
            reset(env, options={"start": 2})
    else:
        assert reset(env, options={"start": 2})[0] == [2]


def test_under_the_librarys_wrappers():
    class Doubled(gym.ObservationWrapper):
        def observation(self, observation):
            return 2 * observation + 1

    env = Doubled(make("Walk-v0"))
    assert reset(env, seed=1) == ([1], RESET_INFO)
    assert step(env, 0)[:4] == ([3], 1, False, False)


@old_api
@pytest.mark.parametrize("takes_keywords", [True, False])
def test_under_a_wrapper_that_knows_nothing_of_infos(takes_keywords):
    class Shifted(gym.Wrapper):
        def reset(self, **kwargs):
            return self.env.reset(**kwargs) + 5

    class Bare(gym.Wrapper):
        def reset(self):
            return self.env.reset() + 5

    env = (Shifted if takes_keywords else Bare)(make("Walk-v0"))
    assert reset(env, seed=4) == ([5], RESET_INFO)
    assert env.unwrapped.seeds == [4]
    assert env.reset() == [5]


@old_api
def test_an_env_of_gym_0_21_on_a_later_release():
    env = make("OldWalk-v0", disable_env_checker=True)
    assert (reset(env, seed=4), env.unwrapped.seeds, flags(env)) == (([0], {}), [4], (3, False, True))


@pytest.mark.parametrize("cls", [Walk, Native] + [Walk22] * before("0.26"))
def test_an_env_that_was_not_made(cls):
    env = cls(end=2)
    assert (reset(env, seed=3)[0], env.seeds, flags(env)) == ([0], [3], (2, True, False))


def test_an_observation_that_looks_like_a_result():
    class Pair(Walk):
        observation_space = gym.spaces.Tuple([gym.spaces.Discrete(2), gym.spaces.Dict({"a": gym.spaces.Discrete(2)})])

        def reset(self):
            return 1, {"a": 0}

    assert reset(Pair()) == ((1, {"a": 0}), {})


def test_objects_of_no_library():
    class Old:
        def __init__(self):
            self.info = {"TimeLimit.truncated": True}

        def reset(self):
            return "start"

        def step(self, action):
            return "next", 0, action, self.info

    class New:
        def reset(self, seed=None):
            return seed, {"a": 1}

        def step(self, action):
            return action

    old = Old()
    assert step(old, np.True_) == ("next", 0, False, True, {})
    assert old.info.pop("TimeLimit.truncated")
    assert step(old, [True, False])[2:4] == ([True, False], [False, False])
    assert step(old, {"a": True})[2:4] == ({"a": True}, {"a": False})
    assert reset(New(), 3) == (3, {"a": 1})
    with pytest.warns(UserWarning, match="the seed has no effect"):
        assert reset(old, 3) == ("start", {})
    with pytest.raises(TypeError, match="returned 3 values, not four or five"):
        step(New(), (1, 2, 3))


def test_render_gives_the_present_frame_each_time():
    env = make("Walk-v0", render_mode="ansi")
    reset(env)
    step(env, 0)
    assert [render(env), render(env), render(copy.deepcopy(env))] == ["at 1"] * 3


def test_human_mode_draws_by_itself_once_a_step():
    env = make("Walk-v0", render_mode="human", disable_env_checker=True)
    reset(env)
    step(env, 0)
    assert env.unwrapped.shown == [0, 1]


def test_a_list_mode_collects_the_episodes_frames():
    env = make("Walk-v0", render_mode="ansi_list", disable_env_checker=True)
    for _ in range(2):
        reset(env)
        step(env, 0)
    assert [render(env), render(env)] == [["at 0", "at 1"], []]


def test_a_mode_for_one_call():
    env = make("Walk-v0")
    reset(env)
    assert render(env, "ansi") == "at 0"
    assert getattr(env.unwrapped, "render_mode", None) is None


@pytest.mark.parametrize("maker", [make, gym.make][: 1 if before("0.25") else 2])
def test_a_real_env_renders_text(maker):
    env = maker("FrozenLake-v0" if before("0.19") else "FrozenLake-v1", render_mode="ansi")
    reset(env, seed=0)
    assert [("FFF" in render(env), type(render(env))) for _ in range(2)] == [(True, str)] * 2


@pytest.mark.skipif(before("0.22"), reason="these releases draw through OpenGL, which needs a display")
def test_a_real_env_renders_pixels(monkeypatch):
    pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    env = make("CartPole-v1", render_mode="rgb_array")
    reset(env)
    assert render(env).shape == (400, 600, 3)
    env.close()


def test_bad_arguments():
    with pytest.raises(ValueError, match="backend is 'gymnasium' or 'gym'"):
        make("Walk-v0", backend="jim")
    with pytest.raises(ValueError, match="max_episode_steps is 1 or more"):
        make("Walk-v0", max_episode_steps=0)
    with pytest.raises(TypeError, match="a seed is a whole number"):
        reset(make("Walk-v0", backend=NAME), seed=1.5)
    with pytest.raises(gym.error.Error, match="Nowhere"):
        make("Nowhere-v0", render_mode="ansi")


def test_both_libraries_in_one_process():
    libraries = [pytest.importorskip(name) for name in ("gym", "gymnasium")]
    libraries[0].envs.register(id="OnlyInGym-v0", entry_point="gym.envs.classic_control:CartPoleEnv")
    assert isinstance(make("OnlyInGym-v0"), libraries[0].Env)
    assert isinstance(make("CartPole-v1"), libraries[1].Env)
    for library in libraries:
        env = make("CartPole-v1", max_episode_steps=1, backend=library.__name__)
        assert isinstance(env, library.Env)
        assert (reset(env, seed=0)[1], step(env, 0)[1:]) == ({}, (1, False, True, {}))
