# mypy: disable-error-code="override, assignment, misc, type-arg"
"""The wrappers with which gym 0.24 to 0.26 served their own predecessors."""

from __future__ import annotations

from typing import Any, Protocol, runtime_checkable

from rl_migrate.shims.gym._core import Env, Wrapper
from rl_migrate.shims.gym._steps import five, four


@runtime_checkable
class LegacyEnv(Protocol):
    observation_space: Any
    action_space: Any

    def reset(self) -> Any: ...
    def step(self, action: Any) -> Any: ...
    def render(self, mode: str = "human") -> Any: ...
    def close(self) -> Any: ...
    def seed(self, seed: int | None = None) -> Any: ...


class EnvCompatibility(Env):
    def __init__(self, old_env: Any, render_mode: str | None = None) -> None:
        self.env, self.render_mode = old_env, render_mode
        for name in ("action_space", "observation_space", "metadata", "reward_range", "spec"):
            setattr(self, name, getattr(old_env, name, getattr(Env, name)))

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        if seed is not None:
            self.env.seed(seed)
        return self._shown((self.env.reset(), {}))

    def step(self, action: Any) -> Any:
        return self._shown(five(self.env.step(action)))

    def render(self) -> Any:
        return self.env.render(mode=self.render_mode)

    def close(self) -> None:
        self.env.close()

    def _shown(self, result: Any) -> Any:
        if self.render_mode == "human":
            self.render()
        return result


class StepAPICompatibility(Wrapper):
    def __init__(self, env: Any, five_values: bool | None = None, **named: bool) -> None:
        five_values = named.get("new_step_api", named.get("output_truncation_bool", five_values))
        self.output_truncation_bool = self._gym_series >= 26 if five_values is None else five_values
        super().__init__(env, self.output_truncation_bool)

    def step(self, action: Any) -> Any:
        return (five if self.output_truncation_bool else four)(self.env.step(action))


class VectorListInfo(Wrapper):
    def reset(self, **kwargs: Any) -> Any:
        result = self.env.reset(**kwargs)
        return self._listed(result) if self._gym_series >= 26 or kwargs.get("return_info") else result

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        return self._in_own_form(self._listed(five(result, True) if self._gym_series == 25 else result))

    def _listed(self, result: Any) -> Any:
        *values, infos = result
        keys = [key for key in infos if not key.startswith("_")]
        listed = [{key: _row(infos[key], at) for key in keys if infos[f"_{key}"][at]} for at in range(self.num_envs)]
        return *values, listed


def _row(column: Any, at: int) -> Any:
    return {name: each[at] for name, each in column.items()} if isinstance(column, dict) else column[at]
