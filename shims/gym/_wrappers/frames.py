# mypy: disable-error-code="override, assignment, misc, type-arg"
"""Wrappers for images."""

from __future__ import annotations

import importlib
from collections import deque
from typing import Any

import numpy as np

from rl_migrate.shims.gym._core import ObservationWrapper
from rl_migrate.shims.gym._spaces import Box


class LazyFrames:
    """A stack that shares its frames with the stacks before and after it."""

    def __init__(self, frames: Any, lz4_compress: bool = False) -> None:
        self.frame_shape, self.dtype, self.lz4_compress = tuple(frames[0].shape), frames[0].dtype, lz4_compress
        self.shape = (len(frames), *self.frame_shape)
        self._frames = list(map(importlib.import_module("lz4.block").compress, frames)) if lz4_compress else frames

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return np.stack([self[at] for at in range(len(self))[index]])
        if not self.lz4_compress:
            return self._frames[index]
        data = importlib.import_module("lz4.block").decompress(self._frames[index])
        return np.frombuffer(data, self.dtype).reshape(self.frame_shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self[:], dtype)

    def __eq__(self, other: object) -> Any:
        return self[:] == other


class FrameStack(ObservationWrapper):
    def __init__(self, env: Any, num_stack: int, lz4_compress: bool = False, new_step_api: bool = False) -> None:
        super().__init__(env, new_step_api)
        self.num_stack, self.lz4_compress = num_stack, lz4_compress
        self.frames: deque[Any] = deque(maxlen=num_stack)
        one = self.env.observation_space
        self.observation_space = Box(np.stack([one.low] * num_stack), np.stack([one.high] * num_stack), dtype=one.dtype)

    def reset(self, **kwargs: Any) -> Any:
        return self._map_reset(lambda frame: self._pushed([frame] * self.num_stack), kwargs)

    def step(self, action: Any) -> Any:
        frame, *rest = self._in_own_form(self.env.step(action))
        return self._pushed([frame]), *rest

    def observation(self, observation: Any = None) -> Any:
        return LazyFrames(list(self.frames), self.lz4_compress)

    def _pushed(self, frames: list[Any]) -> Any:
        self.frames.extend(frames)
        return self.observation() if self._gym_series < 24 else self.observation(None)


class GrayScaleObservation(ObservationWrapper):
    def __init__(self, env: Any, keep_dim: bool = False) -> None:
        super().__init__(env)
        shape, self.keep_dim = self.observation_space.shape, keep_dim
        assert shape[2:] == (3,), f"GrayScaleObservation needs RGB images, not the shape {shape}"
        self.observation_space = Box(0, 255, (*shape[:2], 1) if keep_dim else shape[:2], np.uint8)

    def observation(self, observation: Any) -> Any:
        cv2 = importlib.import_module("cv2")
        return cv2.cvtColor(observation, cv2.COLOR_RGB2GRAY).reshape(self.observation_space.shape)


class ResizeObservation(ObservationWrapper):
    def __init__(self, env: Any, shape: Any) -> None:
        super().__init__(env)
        self.shape = (shape, shape) if isinstance(shape, int) else tuple(shape)
        self.observation_space = Box(0, 255, (*self.shape, *self.observation_space.shape[2:]), np.uint8)

    def observation(self, observation: Any) -> Any:
        cv2 = importlib.import_module("cv2")
        return np.atleast_3d(cv2.resize(observation, self.shape[::-1], interpolation=cv2.INTER_AREA))
