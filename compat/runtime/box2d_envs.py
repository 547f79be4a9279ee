# mypy: disable-error-code="attr-defined, has-type, misc, safe-super"
"""gymnasium's Box2D envs, computing what gym's did."""

from typing import Any

import gymnasium
import numpy as np


def new_box2d_env(cls: Any, stand_in: Any, name: str) -> Any:
    """Gives a class its real base when the first env is built, so that only such a run needs Box2D."""
    from gymnasium.envs import box2d

    stand_in.__bases__ = (getattr(box2d, name),)
    return super(stand_in, cls).__new__(cls)


class OldLunarLander(gymnasium.Env[Any, Any]):
    """LunarLander-v2: one world for all episodes, narrow bounds, and a wind that follows numpy.random.seed."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 50}  # noqa: RUF012

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return new_box2d_env(cls, OldLunarLander, "LunarLander")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._set_bounds_and_wind()

    def _set_bounds_and_wind(self) -> None:
        high = np.array([1.5, 1.5, 5, 5, np.pi, 5, 1, 1], np.float32)
        self.observation_space = gymnasium.spaces.Box(np.where(high == 1, 0, high) * -1, high)
        self.wind_idx, self.torque_idx = np.random.randint(-9999, 9999), np.random.randint(-9999, 9999)

    @property
    def world(self) -> Any:
        return self._world

    @world.setter
    def world(self, world: Any) -> None:
        # The order in which Box2D solves contacts depends on the episodes before.
        if not vars(self).pop("_keeps_world", False):
            self._world = world

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        # gymnasium would draw a new wind, before the step with which its reset ends.
        self._keeps_world, self._has_wind, self.enable_wind = True, self.enable_wind, False
        return super().reset(seed=seed, options=options)

    def step(self, action: Any) -> Any:
        self.enable_wind = vars(self).pop("_has_wind", self.enable_wind)
        return super().step(np.asarray(action, np.float32) if self.continuous else action)


class ExhaustLunarLander(OldLunarLander):
    """Its exhaust is made of bodies, whether or not it is drawn."""

    def step(self, action: Any) -> Any:
        mode, self.render_mode = self.render_mode, self.render_mode or "rgb_array"
        try:
            return super().step(action)
        finally:
            self.render_mode = mode


class UnboundedLunarLander(ExhaustLunarLander):
    """It has no bounds and no wind. A subclass may set `continuous`."""

    continuous = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs if args[1:] else {"continuous": self.continuous, **kwargs})

    def _set_bounds_and_wind(self) -> None:
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (8,))


class StartedLunarLander(UnboundedLunarLander):
    """It resets as it is made."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reset()


class ContinuousLunarLander(UnboundedLunarLander):
    """gym's LunarLanderContinuous."""

    continuous = True


class OldBipedalWalker(gymnasium.Env[Any, Any]):
    """BipedalWalker with rewards of float64 for an action of float32."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 50}  # noqa: RUF012

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return new_box2d_env(cls, OldBipedalWalker, "BipedalWalker")

    def step(self, action: Any) -> Any:
        return super().step(np.asarray(action, np.float64))


class UnboundedBipedalWalker(OldBipedalWalker):
    """It has no bounds. A subclass may set `hardcore`."""

    hardcore = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs if args[1:] else {"hardcore": self.hardcore, **kwargs})
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (24,))


class StartedBipedalWalker(UnboundedBipedalWalker):
    """It resets as it is made."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reset()


class Float64BipedalWalker(StartedBipedalWalker):
    """Its observations are of float64, with the seven digits that gymnasium leaves."""

    def step(self, action: Any) -> Any:
        observation, *rest = super().step(action)
        return (observation.astype(np.float64), *rest)


class HardcoreBipedalWalker(UnboundedBipedalWalker):
    """gym's BipedalWalkerHardcore."""

    hardcore = True


class Float64HardcoreWalker(Float64BipedalWalker):
    """The same with observations of float64."""

    hardcore = True


class OldCarRacing(gymnasium.Env[Any, Any]):
    """CarRacing-v2: an action may be a list, and a finished lap counts as truncated."""

    metadata = {"render_modes": ["human", "rgb_array", "state_pixels"], "render_fps": 50}  # noqa: RUF012

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return new_box2d_env(cls, OldCarRacing, "CarRacing")

    def step(self, action: Any) -> Any:
        is_vector = self.continuous and action is not None
        observation, reward, terminated, _, info = super().step(np.asarray(action) if is_vector else action)
        is_lap = info.pop("lap_finished", False)
        return observation, reward, terminated and not is_lap, is_lap, info


class WholeLapCarRacing(OldCarRacing):
    """A lap ends only when all tiles have been visited, and counts as terminated."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lap_complete_percent = 1.0

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = super().step(action)
        return observation, reward, terminated or truncated, False, info
