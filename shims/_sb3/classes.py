# mypy: disable-error-code="override, misc"
"""The wrappers and envs of Stable-Baselines3 with gym's API. Today's class does the work in each."""

from __future__ import annotations

import importlib
import importlib.util
from functools import cache
from typing import Any

import gymnasium

from rl_migrate.compat.catalogue import sb3
from rl_migrate.compat.legacy_gym import old_step
from rl_migrate.shims.gym import _callers
from rl_migrate.shims.gym._adapters import FromGymnasium, ToGymnasium
from rl_migrate.shims.gym._core import Env, Wrapper, as_old
from rl_migrate.shims.gym._space_tools import old_space

_HOOKS = ("observation", "reward")


class ForBaselines(ToGymnasium):
    """One of the shim's envs, as the library's first release used it."""

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self.render_mode = self.render_mode or "rgb_array"  # Frames could be asked of any env.

    def __getattr__(self, name: str) -> Any:
        """As `get_attr` and `env_method` found it, also where a wrapper has it from its own `__getattr__`."""
        return super().__getattr__(name) if name.startswith("_") or name == "env" else getattr(self.env, name)

    @property
    def np_random(self) -> Any:
        return self.env.unwrapped.np_random

    @np_random.setter
    def np_random(self, generator: Any) -> None:
        self.env.unwrapped.np_random = generator


def for_baselines(env: Any) -> Any:
    if not isinstance(env, Env):
        return env
    return env.env if type(env) is FromGymnasium else ForBaselines(env)


class _StandingIn(type):
    def __instancecheck__(cls, value: object) -> bool:
        return super().__instancecheck__(value) or isinstance(value, vars(cls).get("today", ()))


class OldWrapper(Wrapper, metaclass=_StandingIn):
    today: Any

    def __init__(self, env: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(as_old(env))
        inner = ForBaselines(self.env)
        vars(self)["worker"] = worker = self.today(inner, *args, **kwargs)
        if worker.observation_space is not inner.observation_space:
            self.observation_space = old_space(worker.observation_space)
        for name in (each for each in _HOOKS if hasattr(type(self), each)):  # A subclass's own.
            setattr(worker, name, getattr(self, name))

    def __getattr__(self, name: str) -> Any:
        worker = vars(self).get("worker")
        return getattr(worker, name) if worker and hasattr(worker, name) else super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        is_workers = name in vars(vars(self).get("worker", object)) and not hasattr(Wrapper, name) and name != "env"
        object.__setattr__(self.worker if is_workers else self, name, value)

    def reset(self, **kwargs: Any) -> Any:
        _callers.notice("gym-reset")
        return self.worker.reset(**kwargs)[0]

    def step(self, action: Any) -> Any:
        _callers.notice("gym-step")
        return old_step(self.worker.step(action))

    def close(self) -> None:
        self.worker.close()


class OldEnv(FromGymnasium, metaclass=_StandingIn):
    today: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(self.today(*args, **kwargs))


@cache
def old_class(today: type) -> type:
    base = OldWrapper if issubclass(today, gymnasium.Wrapper) else OldEnv
    constants = {name: value for name, value in vars(today).items() if name.isupper()}
    return _StandingIn(today.__name__, (base,), {"today": today, "__module__": __name__, **constants})


def __getattr__(name: str) -> type:
    """For pickle, which sends these classes to the workers of a vector env by their names."""
    row = sb3.change("gym_api")
    for module in (*row["wrappers"], *row["envs"]) if name[:1].isupper() else ():
        if importlib.util.find_spec(module.partition(".")[0]) and (
            today := vars(importlib.import_module(module)).get(name)
        ):
            return old_class(today)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
