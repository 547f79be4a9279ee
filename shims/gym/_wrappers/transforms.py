# mypy: disable-error-code="override, assignment, misc, type-arg"
"""Wrappers that change one value of each step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rl_migrate.shims.gym._core import ActionWrapper, ObservationWrapper, RewardWrapper
from rl_migrate.shims.gym._spaces import Box


class TransformObservation(ObservationWrapper):
    def __init__(self, env: Any, f: Callable[[Any], Any]) -> None:
        super().__init__(env)
        self.f = f

    def observation(self, observation: Any) -> Any:
        return self.f(observation)


class TransformReward(RewardWrapper):
    def __init__(self, env: Any, f: Callable[[Any], Any]) -> None:
        super().__init__(env)
        self.f = f

    def reward(self, reward: Any) -> Any:
        return self.f(reward)


class ClipAction(ActionWrapper):
    def __init__(self, env: Any) -> None:
        super().__init__(env)
        assert isinstance(self.action_space, Box), f"ClipAction needs a Box, not {self.action_space}"

    def action(self, action: Any) -> Any:
        space = self.action_space
        return np.clip(action, space.low, space.high)


class RescaleAction(ActionWrapper):
    def __init__(
        self, env: Any, min_action: Any = None, max_action: Any = None, *, a: Any = None, b: Any = None
    ) -> None:
        super().__init__(env)
        inner = self.env.action_space
        assert isinstance(inner, Box), f"RescaleAction needs a Box, not {inner}"
        low, high = (a, b) if min_action is None else (min_action, max_action)  # Their names up to gym 0.19.
        self.action_space = Box(low, high, inner.shape, inner.dtype)
        self.min_action, self.max_action = self.a, self.b = self.action_space.low, self.action_space.high

    def action(self, action: Any) -> Any:
        assert np.all((self.min_action <= action) & (action <= self.max_action)), f"{action} is out of bounds"
        inner, share = self.env.action_space, (action - self.min_action) / (self.max_action - self.min_action)
        return np.clip(inner.low + (inner.high - inner.low) * share, inner.low, inner.high)
