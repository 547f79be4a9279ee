# mypy: disable-error-code="override, misc"
"""`gym.envs.toy_text.discrete`."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat import legacy_gym
from rl_migrate.shims.gym._core import Env
from rl_migrate.shims.gym._spaces import Discrete


class DiscreteEnv(legacy_gym.DiscreteEnv, Env):
    def __init__(self, nS: int, nA: int, P: Any, isd: Any) -> None:
        self.seed()
        super().__init__(nS, nA, P, isd)
        self.observation_space, self.action_space = Discrete(nS), Discrete(nA)

    def seed(self, seed: Any = None) -> Any:
        return self._reseed(seed)

    def reset(self) -> Any:
        return super().reset()[0]

    def step(self, a: Any) -> Any:
        state, reward, done, _, info = super().step(a)
        return state, reward, done, info
