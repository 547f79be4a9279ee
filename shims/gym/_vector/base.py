# mypy: disable-error-code="override, assignment, misc, type-arg"
"""The base classes of gym's vector envs, which were envs themselves."""

from __future__ import annotations

from typing import Any

import numpy as np

from rl_migrate.shims.gym._core import Env
from rl_migrate.shims.gym._spaces import Tuple
from rl_migrate.shims.gym._vector.batching import batch_space


class VectorEnv(Env):
    def __init__(self, num_envs: int, observation_space: Any, action_space: Any, new_step_api: bool = False) -> None:
        self.num_envs, self.is_vector_env, self.closed, self.viewer = num_envs, True, False, None
        self.single_observation_space, self.single_action_space = observation_space, action_space
        self.observation_space, self.new_step_api = batch_space(observation_space, num_envs), new_step_api
        is_batched = self._gym_series >= 22
        self.action_space = batch_space(action_space, num_envs) if is_batched else Tuple((action_space,) * num_envs)

    def reset(self, **kwargs: Any) -> Any:
        defaults = {"seed": None, "options": None, **({"return_info": False} if self._gym_series < 26 else {})}
        kwargs = {**defaults, **kwargs} if self._gym_series >= 22 else kwargs
        self.reset_async(**kwargs)
        return self.reset_wait(**kwargs)

    def step(self, actions: Any) -> Any:
        self.step_async(actions)
        return self.step_wait()

    def call(self, name: str, *args: Any, **kwargs: Any) -> Any:
        self.call_async(name, *args, **kwargs)
        return self.call_wait()

    def get_attr(self, name: str) -> Any:
        return self.call(name)

    def close(self, **kwargs: Any) -> None:
        if not self.closed:
            if self.viewer is not None:
                self.viewer.close()
            self.close_extras(**kwargs)
            self.closed = True

    def _optional(self, *args: Any, **kwargs: Any) -> Any:
        return None

    def _required(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    reset_async = step_async = call_async = close_extras = seed = _optional
    reset_wait = step_wait = call_wait = set_attr = _required

    def _add_info(self, infos: dict[str, Any], info: dict[str, Any], env_num: int) -> dict[str, Any]:
        for key, value in info.items():
            if key not in infos:
                is_number = type(value) in (int, float, bool) or isinstance(value, np.number)
                infos[key] = np.zeros(self.num_envs, type(value)) if is_number else np.full(self.num_envs, None)
                infos[f"_{key}"] = np.zeros(self.num_envs, bool)
            infos[key][env_num], infos[f"_{key}"][env_num] = value, True
        return infos

    def __repr__(self) -> str:
        return f"{type(self).__name__}({f'{self.spec.id}, ' if self.spec else ''}{self.num_envs})"


class VectorEnvWrapper(VectorEnv):
    def __init__(self, env: Any) -> None:
        self.env, self.action_space, self.observation_space = env, env.action_space, env.observation_space

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(f"attempted to get missing private attribute '{name}'")
        return getattr(self.env, name)

    @property
    def unwrapped(self) -> Any:
        return self.env.unwrapped

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, {self.env}>"


def _passed_on(name: str) -> Any:
    return lambda self, *args, **kwargs: getattr(self.env, name)(*args, **kwargs)


for _name in "reset_async reset_wait step_async step_wait call set_attr seed close close_extras".split():  # noqa: SIM905
    setattr(VectorEnvWrapper, _name, _passed_on(_name))
