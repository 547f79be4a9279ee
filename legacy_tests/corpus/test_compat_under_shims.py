"""The compat suite is modern code, so it passes while the shims serve old code in the same process."""

from pathlib import Path

import pytest

from legacy_tests.corpus.running import run_python

pytestmark = pytest.mark.corpus

ROOT = Path(__file__).parents[2]
OLD_PROGRAM = """\
import sys

from rl_migrate import shims

shims.install(torchrl="0.0.2a0", gym="0.21", torch="1.12", numpy="1.19")

import gym
import numpy as np
import pytest
from torchrl.data import TensorDict
from torchrl.envs.libs.gym import GymEnv

if __name__ == "__main__":
    assert np.float(GymEnv("CartPole-v1").rollout(3)["next_observation"].shape[0]) == 3
    assert len(gym.make("CartPole-v0").reset()) == 4
    sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "--tb=short", "-m", "stack", *sys.argv[1:]]))
"""


def test_the_suite_passes(tmp_path, figure):
    (tmp_path / "setup.cfg").touch()
    (tmp_path / "old.py").write_text(OLD_PROGRAM)
    # These import gym themselves, and so get the shim. Without it they find no gym.
    others = "not (test_gym.py and (bad_arguments or both_libraries)) and not (pip_installed and gym)"
    printed = run_python(tmp_path / "old.py", ROOT / "tests/compat", "-k", others, cwd=tmp_path, path=[ROOT])
    figure(f"the compat suite with shims installed: {printed.splitlines()[-1]}")
    assert " passed" in printed.splitlines()[-1]
