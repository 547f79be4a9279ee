"""The wrappers for images, as they were before gymnasium 1.0."""

from collections import OrderedDict, deque
from typing import Any

import gymnasium
import numpy as np

from rl_migrate.compat.runtime.drawing import render_as


class GrayScaleObservation(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Grey by OpenCV's weights. gymnasium's `GrayscaleObservation` has others."""

    def __init__(self, env: Any, keep_dim: bool = False) -> None:
        super().__init__(env)
        shape, self.keep_dim = env.observation_space.shape, keep_dim
        assert shape[2:] == (3,), f"GrayScaleObservation needs RGB images, not the shape {shape}"
        self.observation_space = gymnasium.spaces.Box(0, 255, (*shape[:2], 1) if keep_dim else shape[:2], np.uint8)

    def observation(self, observation: Any) -> Any:
        import cv2

        grey = cv2.cvtColor(observation, cv2.COLOR_RGB2GRAY)
        return grey[..., None] if self.keep_dim else grey


class ResizeObservation(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Takes one number for a square, and images of any dtype. A grey image gets a last axis of length 1."""

    def __init__(self, env: Any, shape: Any) -> None:
        super().__init__(env)
        self.shape = (shape, shape) if isinstance(shape, int) else tuple(shape)
        assert min(self.shape) > 0, f"ResizeObservation needs a positive shape, not {shape}"
        self.observation_space = gymnasium.spaces.Box(0, 255, (*self.shape, *env.observation_space.shape[2:]), np.uint8)

    def observation(self, observation: Any) -> Any:
        import cv2

        return np.atleast_3d(cv2.resize(observation, self.shape[::-1], interpolation=cv2.INTER_AREA))


class ResizeToSpace(ResizeObservation):
    """gymnasium 0.29's `ResizeObservation`, which left a grey image its two axes."""

    def observation(self, observation: Any) -> Any:
        return super().observation(observation).reshape(self.observation_space.shape)


class LazyFrames:
    """A stack that shares its frames with the stacks before and after it."""

    def __init__(self, frames: Any, lz4_compress: bool = False) -> None:
        self.frame_shape, self.dtype, self.lz4_compress = tuple(frames[0].shape), frames[0].dtype, lz4_compress
        self.shape, self._frames = (len(frames), *self.frame_shape), frames
        if lz4_compress:
            import lz4.block

            self._frames = [lz4.block.compress(frame) for frame in frames]

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return np.stack([self[at] for at in range(len(self))[index]])
        if not self.lz4_compress:
            return self._frames[index]
        import lz4.block

        return np.frombuffer(lz4.block.decompress(self._frames[index]), self.dtype).reshape(self.frame_shape)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.asarray(self[:], dtype)

    def __eq__(self, other: object) -> Any:
        return self[:] == other


class FrameStack(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Keeps the frames as they are. gymnasium's `FrameStackObservation` copies them into its space's dtype."""

    def __init__(self, env: Any, num_stack: int, lz4_compress: bool = False) -> None:
        super().__init__(env)
        self.num_stack, self.lz4_compress, one = num_stack, lz4_compress, env.observation_space
        self.frames: Any = deque(maxlen=num_stack)
        low, high = np.stack([one.low] * num_stack), np.stack([one.high] * num_stack)
        self.observation_space = gymnasium.spaces.Box(low, high, dtype=one.dtype)

    def reset(self, **kwargs: Any) -> Any:
        frame, info = self.env.reset(**kwargs)
        self.frames.extend([frame] * self.num_stack)
        return self._get_observation(), info

    def step(self, action: Any) -> Any:
        frame, *rest = self.env.step(action)
        self.frames.append(frame)
        return (self._get_observation(), *rest)

    def observation(self, observation: Any = None) -> Any:
        return LazyFrames(list(self.frames), self.lz4_compress)

    def _get_observation(self) -> Any:
        # A subclass may have been written for either signature.
        return self.observation(None) if self.observation.__code__.co_argcount > 1 else self.observation()


class PixelObservationWrapper(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Gives a dict of images. gymnasium's `AddRenderObservation` gives a bare one, and resets the env at once."""

    def __init__(
        self, env: Any, pixels_only: bool = True, render_kwargs: Any = None, pixel_keys: Any = ("pixels",)
    ) -> None:
        super().__init__(env)
        self._render_kwargs = {key: (render_kwargs or {}).get(key, {}) for key in pixel_keys}
        self._pixels_only, self._is_dict = pixels_only, isinstance(env.observation_space, gymnasium.spaces.Dict)
        parts = self._kept(env.observation_space)
        for key, arguments in self._render_kwargs.items():
            if key in parts:
                raise ValueError(f"The observation has the key {key!r} already")
            frame = self._frame(arguments)
            low, high = (0, 255) if frame.dtype.kind in "iu" else (-np.inf, np.inf)
            parts[key] = gymnasium.spaces.Box(low, high, frame.shape, frame.dtype)
        self.observation_space = gymnasium.spaces.Dict(parts)

    def observation(self, observation: Any) -> Any:
        parts = self._kept(observation)
        parts.update((key, self._frame(arguments)) for key, arguments in self._render_kwargs.items())
        return parts

    def _kept(self, whole: Any) -> Any:
        return OrderedDict(() if self._pixels_only else whole.items() if self._is_dict else [("state", whole)])

    def _frame(self, arguments: Any) -> Any:
        return render_as(self.env, **{"mode": "rgb_array", **arguments})


class ResettingPixelObservation(PixelObservationWrapper):
    """`PixelObservationWrapper` from gym 0.24 on: it resets the env, and draws in the env's own mode."""

    def __init__(self, env: Any, *args: Any, **kwargs: Any) -> None:
        env.reset()
        super().__init__(env, *args, **kwargs)

    def _frame(self, arguments: Any) -> Any:
        frame = self.env.render(**arguments) if self.render_mode else super()._frame(arguments)
        return frame[-1] if isinstance(frame, list) else frame
