"""CleanRL's PPO logs the same episode returns after one run as on gym 0.23.1, with the same torch."""

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate, run_python

pytestmark = pytest.mark.corpus

STEPS = 8192
# Tracking would log to a web service. Without it the script only writes TensorBoard files where it runs.
ARGUMENTS = ["--total-timesteps", str(STEPS), "--track", "false", "--capture-video", "false", "--cuda", "false"]


def logged_returns(folder, cwd, path=()):
    printed = run_python(folder / "cleanrl/ppo.py", *ARGUMENTS, cwd=cwd, path=path)
    return [line for line in printed.splitlines() if "episodic_return" in line]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return logged_returns(store.release("cleanrl"), tmp_path_factory.mktemp("runs"), [store.overlay("gym-023")])


def test_the_original_learns_on_its_old_stack(original):
    returns = [float(line.rpartition("=")[2]) for line in original]
    assert sum(returns[-40:]) > sum(returns[:40])


def test_migrated(original, tmp_path, figure):
    migrated = logged_returns(migrate("cleanrl", tmp_path).folder, tmp_path)
    same = sum(old == new for old, new in zip(original, migrated, strict=False))
    figure(f"cleanrl: {same} of {len(original)} logged returns in {STEPS} steps are the same")
    assert migrated == original
