"""The base class of gym's toy text envs."""

from typing import Any

import gymnasium
import numpy as np


class DiscreteEnv(gymnasium.Env[Any, Any]):
    """gym's tabular env.

    `P[s][a]` lists `(probability, next_state, reward, done)`; `isd` weighs the starts.
    """

    def __init__(self, nS: int, nA: int, P: Any, isd: Any) -> None:
        self.nS, self.nA, self.P, self.isd = nS, nA, P, isd
        self.observation_space = gymnasium.spaces.Discrete(nS)
        self.action_space = gymnasium.spaces.Discrete(nA)
        self.s, self.lastaction = self._draw(isd), None

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        super().reset(seed=seed)
        self.s, self.lastaction = self._draw(self.isd), None
        return self.s, {}

    def step(self, action: Any) -> Any:
        outcomes = self.P[self.s][action]
        drawn = self._draw([outcome[0] for outcome in outcomes])
        probability, self.s, reward, done = outcomes[drawn]
        self.lastaction = action
        return int(self.s), reward, done, False, {"prob": probability}

    def _draw(self, probabilities: Any) -> int:
        return int(np.argmax(np.cumsum(probabilities) > self.np_random.random()))
