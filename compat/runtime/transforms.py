"""The wrappers that change an action, or what an observation is made of, as they were before gymnasium 1.0."""

import copy
from typing import Any

import gymnasium
import numpy as np

from rl_migrate.compat.runtime.spaces import old_flatten, old_flatten_space


class ClipAction(gymnasium.ActionWrapper[Any, Any, Any]):
    """Keeps the bounds of the action space. gymnasium's makes them infinite."""

    def action(self, action: Any) -> Any:
        space: Any = self.action_space
        return np.clip(action, space.low, space.high)


class RescaleAction(gymnasium.ActionWrapper[Any, Any, Any]):
    """Stays within the env's bounds, and takes lists. gymnasium's rounds in another way, and may pass them."""

    def __init__(self, env: Any, min_action: Any, max_action: Any) -> None:
        super().__init__(env)
        zeros = np.zeros(env.action_space.shape, env.action_space.dtype)
        # As in numpy 1, a lone float64 leaves float32 as it is.
        low, high = (each.item() if isinstance(each, np.generic) else each for each in (min_action, max_action))
        self.min_action, self.max_action = zeros + low, zeros + high
        self.action_space = gymnasium.spaces.Box(self.min_action, self.max_action, dtype=env.action_space.dtype)

    def action(self, action: Any) -> Any:
        assert np.all((self.min_action <= action) & (action <= self.max_action)), f"{action} is out of bounds"
        inner: Any = self.env.action_space
        share = (action - self.min_action) / (self.max_action - self.min_action)
        return np.clip(inner.low + (inner.high - inner.low) * share, inner.low, inner.high)


class FilterObservation(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Keeps the order of the env's keys. gymnasium's takes that of `filter_keys`, and sorts those of the space."""

    def __init__(self, env: Any, filter_keys: Any = None) -> None:
        super().__init__(env)
        parts = env.observation_space.spaces
        self._filter_keys = tuple(parts if filter_keys is None else filter_keys)
        if not set(self._filter_keys) <= set(parts):
            raise ValueError(f"The filter_keys {filter_keys} are not all among the observation's, {list(parts)}")
        kept = [(key, copy.deepcopy(part)) for key, part in parts.items() if key in self._filter_keys]
        self.observation_space = gymnasium.spaces.Dict(kept)

    def observation(self, observation: Any) -> Any:
        return type(observation)([item for item in observation.items() if item[0] in self._filter_keys])


class FlattenObservation(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Flattens as gym 0.20 and 0.21 did, where True in a Discrete marked all places and False none."""

    one_hot, float32 = True, False

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        space = env.observation_space
        self.observation_space = (
            gymnasium.spaces.flatten_space(space) if self.one_hot else old_flatten_space(space, self.float32)
        )

    def observation(self, observation: Any) -> Any:
        return old_flatten(self.env.observation_space, observation, self.one_hot, self.float32)


class FlattenToCounts(FlattenObservation):
    """gym 0.18's `FlattenObservation`, which kept the numbers of a MultiDiscrete."""

    one_hot = False


class FlattenToFloats(FlattenObservation):
    """gym 0.17's `FlattenObservation`, which kept the numbers of a MultiDiscrete, and gave float32."""

    one_hot, float32 = False, True


class TimeAwareObservation(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Appends the number of steps. gymnasium's needs a time limit, and has a space of float64."""

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        low, high = np.append(env.observation_space.low, 0), np.append(env.observation_space.high, np.inf)
        self.observation_space, self.t = gymnasium.spaces.Box(low.astype(np.float32), high.astype(np.float32)), 0

    def reset(self, **kwargs: Any) -> Any:
        self.t = 0
        return super().reset(**kwargs)

    def step(self, action: Any) -> Any:
        self.t += 1
        return super().step(action)

    def observation(self, observation: Any) -> Any:
        return np.append(observation, self.t)
