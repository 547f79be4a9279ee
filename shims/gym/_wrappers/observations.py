# mypy: disable-error-code="override, assignment, misc, type-arg"
"""Wrappers that change what an observation is made of."""

from __future__ import annotations

import copy
from collections import OrderedDict
from typing import Any

import numpy as np

from rl_migrate.shims.gym._core import ObservationWrapper
from rl_migrate.shims.gym._space_tools import flatdim, flatten, flatten_space
from rl_migrate.shims.gym._spaces import Box, Dict

STATE_KEY = "state"


class FlattenObservation(ObservationWrapper):
    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self.observation_space = flatten_space(self.env.observation_space)

    def observation(self, observation: Any) -> Any:
        return flatten(self.env.observation_space, observation)


class FlattenDictWrapper(ObservationWrapper):
    def __init__(self, env: Any, dict_keys: Any) -> None:
        super().__init__(env)
        self.dict_keys = dict_keys
        size = sum(flatdim(self.env.observation_space[key]) for key in dict_keys)
        self.observation_space = Box(-np.inf, np.inf, (size,), np.float32)

    def observation(self, observation: Any) -> Any:
        return np.concatenate([np.ravel(observation[key]) for key in self.dict_keys])


class FilterObservation(ObservationWrapper):
    def __init__(self, env: Any, filter_keys: Any = None) -> None:
        super().__init__(env)
        parts = self.env.observation_space.spaces
        self._filter_keys = tuple(parts if filter_keys is None else filter_keys)
        if unknown := [key for key in self._filter_keys if key not in parts]:
            raise ValueError(f"All the filter_keys must be included in {list(parts)}, and {unknown} are not")
        self.observation_space = Dict(copy.deepcopy(self.observation(parts)))

    def observation(self, observation: Any) -> Any:
        return type(observation)([item for item in observation.items() if item[0] in self._filter_keys])


class TimeAwareObservation(ObservationWrapper):
    def __init__(self, env: Any, new_step_api: bool = False) -> None:
        super().__init__(env, new_step_api)
        inner = self.env.observation_space
        self.observation_space = Box(np.append(inner.low, 0), np.append(inner.high, np.inf), dtype=np.float32)
        self.t = 0
        if self._gym_series >= 25:
            self.is_vector_env = getattr(env, "is_vector_env", False)

    def reset(self, **kwargs: Any) -> Any:
        self.t = 0
        return super().reset(**kwargs)

    def step(self, action: Any) -> Any:
        self.t += 1
        return super().step(action)

    def observation(self, observation: Any) -> Any:
        return np.append(observation, self.t)


class PixelObservationWrapper(ObservationWrapper):
    def __init__(
        self, env: Any, pixels_only: bool = True, render_kwargs: Any = None, pixel_keys: Any = ("pixels",)
    ) -> None:
        super().__init__(env)
        mode = {} if self._gym_series >= 25 and self.render_mode else {"mode": "rgb_array"}
        self._render_kwargs = {key: {**mode, **(render_kwargs or {}).get(key, {})} for key in pixel_keys}
        self._pixels_only, self._observation_is_dict = pixels_only, isinstance(self.env.observation_space, Dict)
        parts = self._kept(copy.deepcopy(self.env.observation_space))
        if taken := parts.keys() & self._render_kwargs.keys():
            raise ValueError(f"The pixel_keys {sorted(taken)} are keys of the observation already")
        self.render_history: list[Any] = []
        if self._gym_series >= 25:
            self.env.reset()
        for key, frame in self._frames().items():
            low, high = (0, 255) if frame.dtype.kind in "iu" else (-np.inf, np.inf)
            parts[key] = Box(low, high, frame.shape, frame.dtype)
        self.observation_space = Dict(parts)

    def observation(self, observation: Any) -> Any:
        return self._kept(observation) | self._frames()

    def render(self, *args: Any, **kwargs: Any) -> Any:
        drawn = super().render(*args, **kwargs)
        if isinstance(drawn, list):  # An env in a list mode hands each frame out once.
            drawn, self.render_history = self.render_history + drawn, []
        return drawn

    def _kept(self, whole: Any) -> OrderedDict[str, Any]:
        if self._pixels_only:
            return OrderedDict()
        return OrderedDict(whole.items() if self._observation_is_dict else [(STATE_KEY, whole)])

    def _frames(self) -> dict[str, Any]:
        drawn = {key: self.env.render(**arguments) for key, arguments in self._render_kwargs.items()}
        self.render_history += [each for frames in drawn.values() if isinstance(frames, list) for each in frames]
        return {key: frame[-1] if isinstance(frame, list) else frame for key, frame in drawn.items()}
