# mypy: disable-error-code="override, assignment, misc, type-arg"
"""The wrappers that `make` adds."""

from __future__ import annotations

import sys
import time
from typing import Any

from rl_migrate.compat.gym.vector_infos import TIMEOUT
from rl_migrate.shims.gym import _errors
from rl_migrate.shims.gym._callers import notice
from rl_migrate.shims.gym._core import Wrapper
from rl_migrate.shims.gym._steps import five


class TimeLimit(Wrapper):
    def __init__(
        self, env: Any, max_episode_steps: Any = None, new_step_api: Any = False, *, max_episode_seconds: Any = None
    ) -> None:
        super().__init__(env, new_step_api)
        if self._gym_series < 13 and new_step_api is not False:  # The seconds came first.
            max_episode_seconds, max_episode_steps = max_episode_steps, new_step_api
        spec = getattr(self.env, "spec", None)
        if spec is not None and self._gym_series >= 13:
            max_episode_steps = spec.max_episode_steps if max_episode_steps is None else max_episode_steps
            spec.max_episode_steps = max_episode_steps
        self._max_episode_steps, self._max_episode_seconds = max_episode_steps, max_episode_seconds
        self._elapsed_steps: Any = None

    def reset(self, **kwargs: Any) -> Any:
        if self._gym_series < 26 and not kwargs.get("return_info"):
            notice("gym-reset")
        self._elapsed_steps, self._episode_started_at = 0, time.monotonic()
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Any:
        if self._elapsed_steps is None:
            raise _too_early(self, "step")
        result = self.env.step(action)
        self._elapsed_steps = elapsed = self._elapsed_steps + 1
        steps, seconds, series = self._max_episode_steps, self._max_episode_seconds, self._gym_series
        is_late = (steps is not None and elapsed >= steps) or (
            seconds is not None and time.monotonic() - self._episode_started_at >= seconds
        )
        if series < 25 and len(result) == 4:
            notice("gym-step")
            if not is_late:
                return result
            observation, reward, done, info = result
            if series >= 13:
                info[TIMEOUT] = not done
            return observation, reward, True, info
        if series == 25 and len(result) == 4 and not self.new_step_api:
            notice("gym-step")
            if not is_late and result[2] is False:
                return result
        observation, reward, terminated, truncated, info = five(result)
        return self._in_own_form((observation, reward, terminated, bool(is_late) or truncated, info))


class OrderEnforcing(Wrapper):
    def __init__(self, env: Any, disable_render_order_enforcing: bool = False) -> None:
        super().__init__(env)
        self._has_reset, self._disable_render_order_enforcing = False, disable_render_order_enforcing

    @property
    def has_reset(self) -> bool:
        return self._has_reset

    def reset(self, **kwargs: Any) -> Any:
        if self._gym_series < 26 and not kwargs.get("return_info"):
            notice("gym-reset")
        self._has_reset = True
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Any:
        if not self._has_reset:
            raise _too_early(self, "step")
        result = self.env.step(action)
        if len(result) == 4 and sys._getframe(1).f_globals is not globals():
            notice("gym-step")
        return result

    def render(self, *args: Any, **kwargs: Any) -> Any:
        if self._gym_series >= 25 and not (self._has_reset or self._disable_render_order_enforcing):
            raise _too_early(self, "render")
        return super().render(*args, **kwargs)


class PassiveEnvChecker(Wrapper):
    """Holds gym's place in the chain of `.env`. Its warnings were for the env's author, and are left out."""

    def step(self, action: Any) -> Any:
        return self.env.step(action)


class AutoResetWrapper(Wrapper):
    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = five(result := self.env.step(action))
        if terminated or truncated:
            prefix = "terminal" if self._gym_series < 25 else "final"
            ending = {f"{prefix}_observation": observation, f"{prefix}_info": info}
            observation, info = self.env.reset(**({"return_info": True} if self._gym_series < 26 else {}))
            info = {**info, **ending}
        if self._gym_series < 25:
            return observation, reward, result[2], info
        return self._in_own_form((observation, reward, terminated, truncated, info))


def _too_early(wrapper: Wrapper, method: str) -> Exception:
    kind = AssertionError if wrapper._gym_series < 24 else _errors.ResetNeeded
    return kind(f"Cannot call env.{method}() before calling reset()")
