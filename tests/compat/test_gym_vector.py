"""`compat.gym` on vector envs. The expected values are those of gymnasium's same-step autoreset."""

import functools
import multiprocessing

import pytest

pytestmark = [pytest.mark.stack, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
np = pytest.importorskip("numpy")

from rl_migrate.compat.gym import make, render, reset, step  # noqa: E402
from tests.compat.gym_stack import RESET_INFO, before, gym  # noqa: E402

if not hasattr(gym, "vector"):
    pytest.skip("this release has no vector envs", allow_module_level=True)


@pytest.fixture(params=["sync", "async"])
def vector(request):
    if request.param == "async" and "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("the workers must inherit the registered envs")
    made = []

    def vector(*ends, id="Walk-v0", **arguments):
        makers = [functools.partial(make, id, **arguments, **({"end": end} if end else {})) for end in ends]
        options = {} if before("1.1") else {"autoreset_mode": "SameStep"}
        if request.param == "sync":
            made.append(gym.vector.SyncVectorEnv(makers, **options))
        else:
            made.append(gym.vector.AsyncVectorEnv(makers, context="fork", **options))
        return made[-1]

    vector.is_async = request.param == "async"
    yield vector
    for each in made:
        each.close()


def plain(value):
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if np.ndim(value) else np.asarray(value).item()


def test_infos_are_a_nested_dict_of_arrays_with_masks(vector):
    envs = vector(9, 9)
    observations, infos = reset(envs, seed=0)
    assert plain(observations) == [[0], [0]]
    assert plain(infos) == ({"fresh": [True, True], "_fresh": [True, True]} if RESET_INFO else {})
    *_, infos = step(envs, np.array([0, 0]))
    both = [True, True]
    assert plain(infos) == {"at": [1, 1], "_at": both, "deep": {"half": [0.5, 0.5], "_half": both}, "_deep": both}
    assert (infos["at"].dtype, infos["_at"].dtype) == (int, bool)


@pytest.mark.skipif(before("1.1") and not before("1.0"), reason="gymnasium 1.0 has no same-step autoreset")
def test_the_step_that_ends_an_episode(vector):
    envs = vector(2, 9, 3)
    reset(envs)
    results = [step(envs, np.zeros(3, int)) for _ in range(3)]
    assert plain(results[1][2]) + plain(results[1][3]) == [True, False, False, False, False, False]
    observations, _, terminated, truncated, infos = results[2]
    assert (plain(observations), plain(terminated)) == ([[1], [0], [0]], [False, False, True])
    # gym 0.25 gives no sign that an env which ended by itself also reached its limit.
    assert plain(truncated) == [False, True, before("0.25") or not before("0.26")]
    ended = [False, True, True]
    assert (plain(infos["at"]), plain(infos["_at"])) == ([1, 0, 0], [True, False, False])
    assert plain(infos["_final_info"]) == ended
    assert plain(infos["final_info"]) == {
        "at": [0, 3, 3],
        "_at": ended,
        "deep": {"half": [0, 1.5, 1.5], "_half": ended},
        "_deep": ended,
    }
    expected = {"at", "deep", "final_info", "final_obs", *(() if before("0.26") else RESET_INFO)}
    if vector.is_async and before("0.22"):
        expected.remove("final_obs")
    else:
        assert [plain(each) for each in infos["final_obs"]] == [None, [3], [3]]
    assert set(infos) == {start + key for key in expected for start in ("", "_")}


def test_each_env_gets_its_own_seed(vector):
    envs = vector(None, None, id="CartPole-v1")
    singles = [plain(reset(make("CartPole-v1"), seed)[0]) for seed in (5, 6)]
    assert plain(reset(envs, np.int64(5))[0]) == singles
    assert plain(reset(envs, np.array([6, 5]))[0]) == singles[::-1]


@pytest.mark.skipif(not before("0.26"), reason="this release cannot hold envs of the old API")
def test_envs_of_gym_0_21_on_a_later_release(vector):
    envs = vector(9, 9, id="OldWalk-v0", disable_env_checker=True)
    observations, infos = reset(envs, seed=3)
    assert (plain(observations), infos) == ([[0], [0]], {})
    if not vector.is_async:
        assert [each.unwrapped.seeds for each in envs.envs] == [[3], [4]]


def test_episode_statistics_around_the_vector(vector):
    if before("0.22" if vector.is_async else "0.21"):
        pytest.skip("this release's statistics wrapper fails on such a vector")
    wrappers = gym.wrappers if before("1.0") else gym.wrappers.vector
    envs = wrappers.RecordEpisodeStatistics(vector(2, 9))
    reset(envs, seed=0)
    infos = [step(envs, np.zeros(2, int))[4] for _ in range(2)][-1]
    assert (plain(infos["_episode"]), infos["episode"]["r"][0], infos["episode"]["l"][0]) == ([True, False], 2, 2)


def test_render_gives_a_frame_for_each_env(vector):
    envs = vector(9, 9, render_mode="ansi")
    reset(envs)
    if vector.is_async and before("0.22"):
        with pytest.raises(ImportError, match=r"needs gym>=0\.22, but gym 0\.2"):
            render(envs)
    else:
        assert render(envs) == ("at 0", "at 0")
