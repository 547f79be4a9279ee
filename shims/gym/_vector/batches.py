# mypy: disable-error-code="override, assignment, misc, type-arg"
"""gym's two vector envs. They differ only in how a task reaches each env."""

from __future__ import annotations

import copy as copying
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from rl_migrate.shims.gym import _errors, _registration, _release
from rl_migrate.shims.gym._adapters import from_gymnasium
from rl_migrate.shims.gym._callers import notice
from rl_migrate.shims.gym._steps import four
from rl_migrate.shims.gym._vector import batching
from rl_migrate.shims.gym._vector.base import VectorEnv
from rl_migrate.shims.gym._vector.member import Member, perform

_NO_PIPES = "The gym shim does not use gym's pipes. `rl-migrate PATH` moves the code to gymnasium, which has them."


class _Batch(VectorEnv):
    _pending: str | None = None

    def __init__(self, env_fns: Any, observation_space: Any, action_space: Any, copy: bool, new_step_api: bool) -> None:
        self.env_fns, self.copy, self.num_envs, self.closed = env_fns, copy, len(env_fns), False
        self.metadata = self.get_attr("metadata")[0]
        observed, acted = self.get_attr("observation_space"), self.get_attr("action_space")
        super().__init__(len(env_fns), observation_space or observed[0], action_space or acted[0], new_step_api)
        same_actions = self._gym_series < 22 or all(each == self.single_action_space for each in acted)
        if not (same_actions and all(each == self.single_observation_space for each in observed)):
            self.close()
            raise RuntimeError(f"The envs of a vector must have the same spaces, not {observed} and {acted}")
        self.observations = batching.create_empty_array(self.single_observation_space, self.num_envs)

    def _send(self, task: str, arguments: list[Any]) -> None:
        raise NotImplementedError

    def _receive(self, timeout: float | None) -> Any:
        raise NotImplementedError

    def seed(self, seed: Any = None, *, seeds: Any = None) -> None:
        self._begin("seed", "call", [("seed", (each,), {}) for each in self._seeds(seeds if seed is None else seed)])
        self._end("seed")

    def reset_async(self, seed: Any = None, return_info: bool = False, options: Any = None) -> None:
        asked = [{"seed": each, "return_info": return_info or None, "options": options} for each in self._seeds(seed)]
        given = [{name: value for name, value in each.items() if value is not None} for each in asked]
        self._begin("reset", "call", [("reset", (), each) for each in given])

    def reset_wait(self, timeout: Any = None, seed: Any = None, return_info: bool = False, options: Any = None) -> Any:
        results = self._end("reset", timeout)
        if self._gym_series < 26 and not return_info:
            return self._joined(results)
        observations, infos = zip(*results, strict=True)
        return self._joined(observations), self._infos(list(infos))

    def step_async(self, actions: Any) -> None:
        self._begin("step", "step", list(self._each_action(actions)))

    def step_wait(self, timeout: float | None = None) -> Any:
        notice("gym-vector")
        observations, rewards, *ends, infos = zip(*self._end("step", timeout), strict=True)
        flags = [np.array(each, bool).reshape(-1) for each in ends]
        result = self._joined(observations), *self._outcome(rewards, flags), self._infos(infos)
        return four(result, True) if self._gym_series == 25 and not self.new_step_api else result

    def call_async(self, name: str, *args: Any, **kwargs: Any) -> None:
        self._begin("call", "call", [(name, args, kwargs)] * self.num_envs)

    def call_wait(self, timeout: float | None = None) -> Any:
        return tuple(self._end("call", timeout))

    def set_attr(self, name: str, values: Any) -> None:
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        self._begin("set_attr", "set", [(name, each) for each in values])
        self._end("set_attr")

    def _begin(self, what: str, task: str, arguments: list[Any]) -> None:
        if len(arguments) != self.num_envs:
            raise ValueError(f"`{what}` needs a value for each of the {self.num_envs} envs, not {len(arguments)}")
        self._send(task, arguments)
        self._pending = what

    def _end(self, what: str, timeout: float | None = None) -> Any:
        if self._pending != what:
            raise _errors.NoAsyncCallError(f"Calling `{what}_wait` without any prior call to `{what}_async`.", what)
        self._pending = None
        return self._receive(timeout)

    def _each_action(self, actions: Any) -> Any:
        return actions if self._gym_series < 22 else batching.iterate(self.action_space, actions)

    def _seeds(self, seed: Any) -> Any:
        if seed is None or isinstance(seed, int):
            return [None if seed is None else seed + at for at in range(self.num_envs)]
        return seed

    def _joined(self, observations: Any) -> Any:
        self.observations = batching.concatenate(self.single_observation_space, observations, self.observations)
        return copying.deepcopy(self.observations) if self.copy else self.observations

    def _outcome(self, rewards: Any, flags: list[Any]) -> list[Any]:
        return [np.array(rewards), *flags]

    def _infos(self, infos: Any) -> Any:
        if self._gym_series < 24:
            return infos
        batch: dict[str, Any] = {}
        for at, info in enumerate(infos):
            self._add_info(batch, info, at)
        return batch


class SyncVectorEnv(_Batch):
    """It keeps gym's private `_actions`, `_rewards` and flags, since a subclass's own `step_wait` works on those."""

    def __init__(
        self,
        env_fns: Any,
        observation_space: Any = None,
        action_space: Any = None,
        copy: bool = True,
        new_step_api: bool = False,
    ) -> None:
        env_fns = list(env_fns)
        self.envs = [from_gymnasium(make_env()) for make_env in env_fns]
        super().__init__(env_fns, observation_space, action_space, copy, new_step_api)
        self._actions: Any = None
        self._rewards = np.zeros(self.num_envs)
        self._flag_names = ("_dones",) if self._gym_series < 25 else ("_terminateds", "_truncateds")
        vars(self).update({name: np.zeros(self.num_envs, bool) for name in self._flag_names})

    def step_async(self, actions: Any) -> None:
        self._actions = self._each_action(actions)

    def step_wait(self) -> Any:
        if self._actions is not None:
            self._begin("step", "step", list(self._actions))
        return super().step_wait()

    def reset_wait(self, seed: Any = None, return_info: bool = False, options: Any = None) -> Any:
        for name in self._flag_names:
            getattr(self, name)[:] = False
        self.reset_async(seed, return_info, options)  # Here gym went by the arguments of the second half.
        return super().reset_wait(return_info=return_info)

    def _send(self, task: str, arguments: list[Any]) -> None:
        self._task = task, arguments

    def _receive(self, timeout: float | None) -> Any:
        task, arguments = vars(self).pop("_task")
        return [perform(env, self._gym_series, task, each) for env, each in zip(self.envs, arguments, strict=True)]

    def _outcome(self, rewards: Any, flags: list[Any]) -> list[Any]:
        self._rewards[:] = [np.asarray(each).item() for each in rewards]
        vars(self).update(zip(self._flag_names, map(np.copy, flags), strict=False))
        return [self._rewards.copy(), *flags]

    def _infos(self, infos: Any) -> Any:
        return super()._infos(list(infos))

    def close_extras(self, **kwargs: Any) -> None:
        for env in self.envs:
            env.close()


class AsyncVectorEnv(_Batch):
    def __init__(
        self,
        env_fns: Any,
        observation_space: Any = None,
        action_space: Any = None,
        shared_memory: bool = True,
        copy: bool = True,
        context: str | None = None,
        daemon: bool = True,
        worker: Any = None,
        new_step_api: bool = False,
    ) -> None:
        if worker is not None:
            raise NotImplementedError(f"AsyncVectorEnv cannot run a `worker` of your own. {_NO_PIPES}")
        env_fns, self.shared_memory = list(env_fns), shared_memory
        members = [partial(Member, each, at, _release.current()) for at, each in enumerate(env_fns)]
        self._pool = gymnasium.vector.AsyncVectorEnv(members, shared_memory=False, context=context, daemon=daemon)
        self.processes = self._pool.processes
        super().__init__(env_fns, observation_space, action_space, copy, new_step_api)
        if shared_memory and batching.has_custom_part(self.single_observation_space):
            self.close()
            raise ValueError("A space of your own does not fit into shared memory: pass shared_memory=False.")

    def __getattr__(self, name: str) -> Any:
        advice = f". {_NO_PIPES}" if name in ("parent_pipes", "error_queue") else ""
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}{advice}")

    def _send(self, task: str, arguments: list[Any]) -> None:
        if self._pending and not self.closed:
            raise _errors.AlreadyPendingCallError(f"The call to `{self._pending}` is still pending.", self._pending)
        self._pool.call_async("perform", task, arguments)

    def _receive(self, timeout: float | None) -> Any:
        return self._pool.call_wait(timeout)

    def close_extras(self, timeout: float | None = None, terminate: bool = False) -> None:
        self._pool.close(timeout=timeout, terminate=terminate)


def make(id: str, num_envs: int = 1, asynchronous: bool = True, wrappers: Any = None, **kwargs: Any) -> VectorEnv:
    spec, wrappers = _registration.spec(id), [wrappers] if callable(wrappers) else list(wrappers or ())

    def make_env() -> Any:
        env = _registration.make(spec, **kwargs)
        for wrap in wrappers:
            env = wrap(env)
        return env

    kind: Any = AsyncVectorEnv if asynchronous else SyncVectorEnv
    return kind([make_env] * num_envs, new_step_api=kwargs.get("new_step_api", False))  # type: ignore[no-any-return]
