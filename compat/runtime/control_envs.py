"""gymnasium's classic control envs, computing what gym's did."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.classic_control import (
    AcrobotEnv,
    CartPoleEnv,
    Continuous_MountainCarEnv,
    MountainCarEnv,
    PendulumEnv,
)


class OldCartPole(CartPoleEnv):
    """CartPole with finite bounds on its speeds, and a tuple as its state after a step."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        space: Any = self.observation_space
        high = np.nan_to_num(space.high)
        self.observation_space = gymnasium.spaces.Box(-high, high)

    def step(self, action: Any) -> Any:
        result = super().step(action)
        self.state: Any = tuple(self.state)
        return result


class Float64CartPole(OldCartPole):
    """CartPole with observations of float64."""

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        _, info = super().reset(seed=seed, options=options)
        return np.array(self.state), info

    def step(self, action: Any) -> Any:
        _, *rest = super().step(action)
        return (np.array(self.state), *rest)


class Float64MountainCar(MountainCarEnv):
    """MountainCar with observations of float64."""

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        _, info = super().reset(seed=seed, options=options)
        return np.array(self.state), info

    def step(self, action: Any) -> Any:
        _, *rest = super().step(action)
        return (np.array(self.state), *rest)


class OldContinuousCar(Continuous_MountainCarEnv):
    """MountainCarContinuous with its steps computed in float64, as they were on numpy 1."""

    def step(self, action: Any) -> Any:
        push = np.asarray(action, np.float64)
        self.state: Any = np.asarray(self.state, np.float64).ravel()
        _, *rest = super().step(push.ravel())
        self.state = self.state.reshape(2, *push.shape[1:])
        return (self.state, *rest)


class Float64ContinuousCar(Continuous_MountainCarEnv):
    """MountainCarContinuous with a state and observations of float64."""

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        _, info = super().reset(seed=seed, options=options)
        return np.array(self.state), info

    def step(self, action: Any) -> Any:
        push, (position, speed) = np.asarray(action, np.float64), np.ravel(self.state)
        self.state = np.array([position, speed])
        _, *rest = super().step(push.ravel())  # It rounds the state to float32.
        force = np.clip(push[0], self.min_action, self.max_action) * self.power
        speed = np.clip(speed + (force - 0.0025 * np.cos(3 * position)), -self.max_speed, self.max_speed)
        position = np.clip(position + speed, self.min_position, self.max_position)
        self.state = np.array([position, np.maximum(speed, 0) if position == self.min_position else speed])
        return (self.state, *rest)


class Float64Acrobot(AcrobotEnv):
    """Acrobot with a first state and observations of float64."""

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        super(AcrobotEnv, self).reset(seed=seed)
        self.state: Any = self.np_random.uniform(-0.1, 0.1, 4)
        return self._get_ob(), {}

    def _get_ob(self) -> Any:
        first, second, *speeds = self.state
        return np.array([np.cos(first), np.sin(first), np.cos(second), np.sin(second), *speeds])


class OldPendulum(PendulumEnv):
    """Pendulum-v1 with its steps computed in float64, as they were on numpy 1."""

    def step(self, u: Any) -> Any:
        return super().step(np.asarray(u, np.float64))


class PendulumV0(PendulumEnv):
    """Pendulum-v0, which swings by its new speed before that is clipped."""

    def step(self, u: Any) -> Any:
        angle, speed = self.state
        _, *rest = super().step(np.asarray(u, np.float64))
        pull = -3 * self.g / (2 * self.l) * np.sin(angle + np.pi)
        speed = speed + (pull + 3.0 / (self.m * self.l**2) * self.last_u) * self.dt
        self.state: Any = np.array([angle + speed * self.dt, np.clip(speed, -self.max_speed, self.max_speed)])
        return (self._get_obs(), *rest)


class Float64PendulumV0(PendulumV0):
    """Pendulum-v0 with observations of float64."""

    def _get_obs(self) -> Any:
        return np.array([np.cos(self.state[0]), np.sin(self.state[0]), self.state[1]])
