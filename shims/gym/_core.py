# mypy: disable-error-code="override, assignment, misc, type-arg"
"""`gym.core`. Each env keeps the release under which it was made."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import gymnasium

from rl_migrate.shims.gym import _errors, _seeding, _steps
from rl_migrate.shims.gym._release import current, series

# Until gym 0.15, a subclass could define each of these with an underscore in front.
_WRAPPER_HOOKS = ("observation", "reward", "action", "reverse_action")
_HOOKS = ("step", "reset", "render", "close", "seed", *_WRAPPER_HOOKS)


class Env(gymnasium.Env):
    metadata: Any = {"render.modes": [], "render_modes": []}  # noqa: RUF012
    reward_range: Any = (-float("inf"), float("inf"))
    spec: Any = None
    action_space: Any = None
    observation_space: Any = None
    _np_random: Any = None
    _gym_series: int

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        env = super().__new__(cls)
        object.__setattr__(env, "_gym_series", series())
        return env

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls._gym_series = series()  # For when another base's `__new__` comes first.
        if not cls.__module__.startswith("rl_migrate.shims."):
            for name in _HOOKS if series() < 15 else _missing_hooks(cls):
                if callable(vars(cls).get(f"_{name}")) and _is_the_shims(getattr(cls, name, None)):
                    setattr(cls, name, _through_hook(name))

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def step(self, action: Any) -> Any:
        raise NotImplementedError

    def reset(self, *, seed: Any = None, return_info: bool = False, options: Any = None) -> Any:
        if seed is not None:
            self._reseed(seed)

    def render(self, mode: Any = "human") -> Any:
        raise NotImplementedError

    def seed(self, seed: Any = None) -> Any:
        return self._reseed(seed) if self._gym_series >= 22 else None

    def _reseed(self, seed: Any) -> list[Any]:
        self._np_random, seed = _seeding.generator_of(self._gym_series, seed)
        return [seed]

    @property
    def np_random(self) -> Any:
        # Before gym 0.22 this was a plain attribute, which an env might have set to None.
        if self._np_random is None and (self._gym_series >= 22 or "_np_random" not in vars(self)):
            self._reseed(None)
        return self._np_random

    @np_random.setter
    def np_random(self, generator: Any) -> None:
        self._np_random = generator

    np_random_seed = None  # gymnasium's property would replace the generator.


class GoalEnv(Env):
    def reset(self, *, seed: Any = None, return_info: bool = False, options: Any = None) -> Any:
        super().reset(seed=seed)
        needed = {"observation", "achieved_goal", "desired_goal"}
        if not isinstance(self.observation_space, gymnasium.spaces.Dict) or needed - set(self.observation_space.spaces):
            raise _errors.Error(f"GoalEnv requires a Dict observation space with the keys {sorted(needed)}")

    def compute_reward(self, achieved_goal: Any, desired_goal: Any, info: Any) -> Any:
        raise NotImplementedError


class Inherited:
    """An attribute that is the wrapped env's until the wrapper is given its own."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, wrapper: Any, owner: type) -> Any:
        if wrapper is None:
            return getattr(Env, self._name)
        if self._name in (stored := vars(wrapper)):
            return stored[self._name]
        own = stored.get(f"_{self._name}") if wrapper._gym_series >= 21 else None
        return getattr(wrapper.env, self._name) if own is None else own

    def __set__(self, wrapper: Any, value: Any) -> None:
        # From gym 0.21 on, a subclass could also read and write the value under its private name.
        is_private = wrapper._gym_series >= 21 and self._name not in ("spec", "render_mode")
        vars(wrapper)[f"_{self._name}" if is_private else self._name] = value


class Wrapper(Env):
    env: Any
    action_space, observation_space = Inherited(), Inherited()
    reward_range, metadata, spec, render_mode = Inherited(), Inherited(), Inherited(), Inherited()

    def __init__(self, env: Any, new_step_api: bool = False) -> None:
        self.env = as_old(env)
        if self._gym_series < 21:
            for name in ("action_space", "observation_space", "reward_range", "metadata"):
                setattr(self, name, getattr(self.env, name, getattr(Env, name)))
        elif self._gym_series == 25:
            self.new_step_api = new_step_api

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(f"attempted to get missing private attribute '{name}'")
        return getattr(self.env, name)

    @classmethod
    def class_name(cls) -> str:
        return cls.__name__

    @property
    def unwrapped(self) -> Any:
        return self.env.unwrapped

    @property
    def np_random(self) -> Any:
        # In gym 0.22 and 0.23, each wrapper had a generator of its own.
        has_its_own = 22 <= self._gym_series < 24 or self._np_random is not None
        return super().np_random if has_its_own else self.env.np_random

    @np_random.setter
    def np_random(self, generator: Any) -> None:
        if self._gym_series < 24:
            self._np_random = generator
        else:
            self.env.np_random = generator

    def step(self, action: Any) -> Any:
        return self._in_own_form(self.env.step(action))

    def reset(self, **kwargs: Any) -> Any:
        return self.env.reset(**kwargs)

    def render(self, *args: Any, **kwargs: Any) -> Any:
        if self._gym_series < 25 and not args:
            args = (kwargs.pop("mode", "human"),)
        return self.env.render(*args, **kwargs)

    def close(self) -> Any:
        return self.env.close()

    def seed(self, seed: Any = None) -> Any:
        return self.env.seed(seed)

    def __str__(self) -> str:
        return f"<{type(self).__name__}{self.env}>"

    def __repr__(self) -> str:
        return str(self)

    def _in_own_form(self, result: Any) -> Any:
        """On gym 0.25, each wrapper chose between four and five values."""
        if self._gym_series != 25:
            return result
        convert = _steps.five if vars(self).get("new_step_api") else _steps.four
        return convert(result, getattr(self.env, "is_vector_env", False))

    def _map_reset(self, change: Callable[[Any], Any], kwargs: dict[str, Any]) -> Any:
        """Reset, and change the observation alone."""
        result = self.env.reset(**kwargs)
        if self._gym_series < 26 and not kwargs.get("return_info"):
            return change(result)
        observation, info = result
        return change(observation), info


class ObservationWrapper(Wrapper):
    def reset(self, **kwargs: Any) -> Any:
        return self._map_reset(self.observation, kwargs)

    def step(self, action: Any) -> Any:
        observation, *rest = self.env.step(action)
        return self.observation(observation), *rest

    def observation(self, observation: Any) -> Any:
        raise NotImplementedError


class RewardWrapper(Wrapper):
    def step(self, action: Any) -> Any:
        observation, reward, *rest = self.env.step(action)
        return observation, self.reward(reward), *rest

    def reward(self, reward: Any) -> Any:
        raise NotImplementedError


class ActionWrapper(Wrapper):
    def step(self, action: Any) -> Any:
        return self.env.step(self.action(action))

    def action(self, action: Any) -> Any:
        raise NotImplementedError

    def reverse_action(self, action: Any) -> Any:
        raise NotImplementedError


def as_old(env: Any) -> Any:
    from rl_migrate.shims.gym._adapters import from_gymnasium  # It builds on this module.

    return from_gymnasium(env)


def _missing_hooks(cls: type) -> list[str]:
    """Where the release is a guess: those without which the wrapper could only raise."""
    names = () if current().is_certain else _WRAPPER_HOOKS
    return [name for name in names if getattr(getattr(cls, name, None), "__module__", "") == __name__]


def _is_the_shims(method: Any) -> bool:
    return getattr(method, "__module__", "").startswith("rl_migrate.shims.")


def _through_hook(name: str) -> Callable[..., Any]:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(self, f"_{name}")(*args, **kwargs)

    method.__name__ = name
    return method
