"""The setting that says whether nested `TransformedEnv`s merge."""

import os

import pytest

from rl_migrate.compat import auto_unwrap_transformed_env, has_version, set_auto_unwrap_transformed_env

pytestmark = pytest.mark.stack
pytest.importorskip("torchrl")
VARIABLE = "AUTO_UNWRAP_TRANSFORMED_ENV"


def merges():
    from torchrl.envs import RewardScaling, TransformedEnv
    from torchrl.envs.libs.gym import GymEnv

    inner = TransformedEnv(GymEnv("Pendulum-v1"), RewardScaling(0, 1))
    return not isinstance(TransformedEnv(inner, RewardScaling(0, 1)).base_env, TransformedEnv)


def test_the_releases_own_behaviour_can_be_asked_for():
    mode = auto_unwrap_transformed_env()
    with set_auto_unwrap_transformed_env(mode):
        assert merges() is auto_unwrap_transformed_env() is mode
    assert VARIABLE not in os.environ


def test_the_opposite(request):
    if not has_version("torchrl", "0.8"):
        request.applymarker(pytest.mark.refusal)
        with pytest.raises(ImportError, match=r"needs torchrl>=0\.8, but torchrl 0\."):
            set_auto_unwrap_transformed_env(not merges())
        return

    @set_auto_unwrap_transformed_env(False)
    def inside():
        with set_auto_unwrap_transformed_env(True):
            assert merges()
        return merges(), auto_unwrap_transformed_env(), os.environ[VARIABLE]

    assert inside() == (False, False, "False")
    assert (auto_unwrap_transformed_env(allow_none=True), VARIABLE in os.environ) == (None, False)
