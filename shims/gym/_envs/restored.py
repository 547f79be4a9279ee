# mypy: disable-error-code="misc, override"
"""What gym's envs did in another way than gymnasium's. Each class goes in front of gymnasium's of the same name."""

from __future__ import annotations

from typing import Any

import numpy as np


class _Control:
    """Observations were float64 before gym 0.20."""

    def _exact_observation(self: Any) -> Any:
        return np.array(self.state, np.float64)

    def reset(self: Any, **kwargs: Any) -> Any:
        result = super().reset(**kwargs)
        return result if self._gym_series >= 20 else (self._exact_observation(), result[1])

    def step(self: Any, action: Any) -> Any:
        result = super().step(action)
        return result if self._gym_series >= 20 else (self._exact_observation(), *result[1:])


class _CartPole(_Control):
    @property
    def steps_beyond_done(self) -> Any:
        return self.steps_beyond_terminated

    @steps_beyond_done.setter
    def steps_beyond_done(self, steps: Any) -> None:
        self.steps_beyond_terminated = steps


class _ContinuousCar(_Control):
    def step(self: Any, action: Any) -> Any:
        # numpy 1 widened float32 scalars in arithmetic with Python's numbers.
        self.state, action = np.asarray(self.state, np.float64), np.asarray(action, np.float64)
        (position, speed), result = self.state, super().step(action)
        if self._gym_series >= 20:
            return result
        # gymnasium has rounded the state to float32.
        speed += np.clip(action[0], self.min_action, self.max_action) * self.power - 0.0025 * np.cos(3 * position)
        speed = np.clip(speed, -self.max_speed, self.max_speed)
        position = np.clip(position + speed, self.min_position, self.max_position)
        self.state = np.array([position, max(speed, 0) if position == self.min_position else speed])
        return self.state, *result[1:]


class _Acrobot(_Control):
    def _exact_observation(self: Any) -> Any:
        first, second, *speeds = self.state
        return np.array([np.cos(first), np.sin(first), np.cos(second), np.sin(second), *speeds], np.float64)

    def reset(self: Any, *, seed: Any = None, options: Any = None) -> Any:
        if self._gym_series >= 20 or seed is not None:
            return super().reset(seed=seed, options=options)
        self.state = self.np_random.uniform(-0.1, 0.1, 4)
        return self._exact_observation(), {}


class _Pendulum(_Control):
    def _exact_observation(self: Any) -> Any:
        return np.array([np.cos(self.state[0]), np.sin(self.state[0]), self.state[1]])

    def step(self: Any, action: Any) -> Any:
        angle, speed = self.state
        observation, *rest = super().step(np.asarray(action, np.float64))  # As numpy 1 widened it.
        if self.spec.id == "Pendulum-v0" if self.spec and self.spec.name == "Pendulum" else self._gym_series < 21:
            # v0 moved by the speed before it was clipped.
            pull = -3 * self.g / (2 * self.l) * np.sin(angle + np.pi)
            speed += (pull + 3.0 / (self.m * self.l**2) * self.last_u) * self.dt
            self.state = np.array([angle + speed * self.dt, np.clip(speed, -self.max_speed, self.max_speed)])
            observation = self._exact_observation().astype(observation.dtype)
        return observation, *rest


class _Blackjack:
    def _get_obs(self) -> Any:
        total, shown, ace = super()._get_obs()
        return total, shown, bool(ace)

    def reset(self: Any, *, seed: Any = None, options: Any = None) -> Any:
        if self._gym_series >= 25:
            return super().reset(seed=seed, options=options)
        # The suit of the dealer's card was not yet drawn from the same stream.
        if seed is not None:
            self._reseed(seed)
        cards = [min(int(self.np_random.choice(13)) + 1, 10) for _ in range(4)]
        self.dealer, self.player = cards[:2], cards[2:]
        self.dealer_top_card_suit, self.dealer_top_card_value_str = "S", {1: "A", 10: "K"}.get(cards[0], str(cards[0]))
        return self._get_obs(), {}


class _Tabular:
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.nS, self.nA = int(self.observation_space.n), int(self.action_space.n)
        self.s, self.lastaction = int(np.argmax(self.isd)), None

    @property
    def isd(self) -> Any:
        return self.initial_state_distrib

    @isd.setter
    def isd(self, weights: Any) -> None:
        self.initial_state_distrib = weights

    def reset(self: Any, **kwargs: Any) -> Any:
        return self._without_mask(super().reset(**kwargs))

    def step(self: Any, action: Any) -> Any:
        return self._without_mask(super().step(action))

    def _without_mask(self: Any, result: Any) -> Any:
        if self._gym_series < 25:
            result[-1].pop("action_mask", None)
        return result


class _FrozenLake(_Tabular):
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reward_range = (0, 1)
        for state, moves in self.P.items():
            if self.desc.flat[state] not in (b"G", b"H"):
                for action, outcomes in moves.items():
                    # (1 - 1/3) / 2 is not quite a third.
                    thirds = all(np.isclose(each[0], 1 / 3) for each in outcomes)
                    moves[action] = [
                        (1 / 3 if thirds else p, to, float(reward), end) for p, to, reward, end in outcomes
                    ]


RESTORED: dict[str, type] = {
    "AcrobotEnv": _Acrobot,
    "BlackjackEnv": _Blackjack,
    "CartPoleEnv": _CartPole,
    "CliffWalkingEnv": _Tabular,
    "Continuous_MountainCarEnv": _ContinuousCar,
    "FrozenLakeEnv": _FrozenLake,
    "MountainCarEnv": _Control,
    "PendulumEnv": _Pendulum,
    "TaxiEnv": _Tabular,
}
