# mypy: disable-error-code="misc"
"""The constructor of gym's `MujocoEnv`, which found the observation space by itself."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat.catalogue import mujoco
from rl_migrate.compat.runtime.simulation import finish_mujoco_env
from rl_migrate.shims.gym import _callers
from rl_migrate.shims.gym._space_tools import old_space


class OldMujocoEnv:
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        if len(args) > 2 or "observation_space" in kwargs:
            super().__init__(*args, **kwargs)
            return
        _callers.differs("gym-mujoco", f"`MujocoEnv` runs on the package mujoco. {mujoco.rows()['differs']}")
        if hasattr(self, "viewer_setup"):
            _callers.differs("gym-member", "`viewer_setup` is not called, so frames show the default camera.")
        kwargs.pop("rgb_rendering_tracking", None)
        super().__init__(*args, **{**kwargs, "observation_space": None})
        self.action_space = old_space(self.action_space)
        finish_mujoco_env(self)
