# mypy: disable-error-code="override, assignment, misc, type-arg"
"""One env of a vector, wherever it runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import gymnasium

from rl_migrate.shims.gym import _release
from rl_migrate.shims.gym._adapters import from_gymnasium
from rl_migrate.shims.gym._steps import ended, five


def perform(env: Any, series: int, task: str, argument: Any) -> Any:
    if task == "step":
        return _step(env, series, argument)
    if task == "set":
        return setattr(env, *argument)
    name, args, kwargs = argument
    found = getattr(env, name)
    return found(*args, **kwargs) if callable(found) else found


def _step(env: Any, series: int, action: Any) -> Any:
    """An episode that ends is followed at once by the first observation of the next."""
    result = env.step(action)
    observation, *middle, info = result = five(result) if series == 25 else result
    if not ended(result):
        return result
    if series >= 26:
        first, fresh = env.reset()
        return first, *middle, {**fresh, "final_observation": observation, "final_info": info}
    if series >= 22:
        info["terminal_observation" if series < 25 else "final_observation"] = observation
    return env.reset(), *middle, info


class Member(gymnasium.Env):
    """Lets gymnasium's `AsyncVectorEnv` keep the processes, while all that is said goes through its `call`."""

    observation_space = action_space = gymnasium.spaces.Discrete(1)

    def __init__(self, make_env: Callable[[], Any], index: int, release: _release.Release) -> None:
        _release.use(release)
        self._env, self._index, self._series = from_gymnasium(make_env()), index, release.series

    def perform(self, task: str, arguments: list[Any]) -> Any:
        return perform(self._env, self._series, task, arguments[self._index])

    def close(self) -> None:
        self._env.close()
