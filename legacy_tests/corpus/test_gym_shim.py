"""Real releases run unedited on the gym shim, with no gym installed, as they do on their old stacks."""

import importlib.util
import json
import re
import shutil
from pathlib import Path

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import run_python

pytestmark = pytest.mark.corpus

SCRIPTS = Path(__file__).with_name("scripts")


@pytest.fixture(autouse=True)
def _no_gym():
    assert importlib.util.find_spec("gym") is None


def shimmed(release, *arguments):
    return "-m", "rl_migrate.cli", "run", "--from", f"gym=={release}", *arguments


def test_ma_gym_passes_its_own_tests(tmp_path, figure):
    copy = shutil.copytree(store.release("ma-gym"), tmp_path / "ma-gym")
    arguments = ["-m", "pytest", "-q", "--tb=short", "--disable-warnings", "-p", "no:cacheprovider", "tests"]
    printed = run_python(*shimmed("0.20", *arguments), cwd=copy, path=[store.overlay("ma-gym-tests")])
    [passed] = re.findall(r"(\d+) passed", printed)
    figure(f"ma-gym on the shim: {passed} of 70 tests pass")
    assert passed == "70"


def test_gym_minigrid_gives_the_seeded_episodes_of_gym_021(tmp_path, figure):
    def episodes(*start, **options):
        printed = run_python(*start, "1", "2", cwd=tmp_path, path=[store.release("gym-minigrid")], **options)
        return json.loads(printed.splitlines()[-1])

    script = shutil.copy(SCRIPTS / "minigrid_episodes.py", tmp_path)
    original = episodes(script, python=store.old_python("gym-021"))
    on_the_shim = episodes(*shimmed("0.21", "--package", "gym_minigrid", script))
    same = sum(on_the_shim.get(name) == each for name, each in original.items())
    figure(f"gym-minigrid on the shim: {same} of {len(original)} envs give the same episodes for two seeds")
    assert sum(first != second for first, second in original.values()) > len(original) / 2
    assert on_the_shim == original


def test_gym_minigrid_trains_under_stable_baselines3_2(tmp_path):
    script = shutil.copy(SCRIPTS / "minigrid_baselines.py", tmp_path)
    printed = run_python(script, cwd=tmp_path, path=[store.release("gym-minigrid"), store.overlay("sb3-2")])
    version, one_env, two_envs = json.loads(printed.splitlines()[-1])
    assert version.startswith("2.")
    assert (one_env["steps"], two_envs["steps"]) == (512, 1024)
    assert all(run["episodes"] >= 5 and 0 < run["change"] < 1 for run in (one_env, two_envs))


def test_cleanrl_ppo_logs_the_returns_of_gym_023(tmp_path, figure):
    def logged_returns(*start, path):
        # Tracking would log to a web service. Without it the script only writes TensorBoard files where it runs.
        arguments = ["--total-timesteps", "8192", "--track", "false", "--capture-video", "false", "--cuda", "false"]
        printed = run_python(*start, *arguments, cwd=tmp_path, path=[*path, store.overlay("tensorboard")])
        return [float(each) for each in re.findall(r"episodic_return=([\d.]+)", printed)]

    script = shutil.copy(store.release("cleanrl") / "cleanrl/ppo.py", tmp_path)
    original = logged_returns(script, path=[store.overlay("gym-023")])
    returns = logged_returns(*shimmed("0.23.1", script), path=[])
    same = sum(old == new for old, new in zip(original, returns, strict=False))
    figure(f"cleanrl on the shim: {same} of {len(original)} logged returns are the same")
    assert sum(returns[-40:]) > sum(returns[:40])
    assert returns == original
