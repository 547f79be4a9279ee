"""`step`: five values, with `done` told apart into `terminated` and `truncated`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from copy import deepcopy
from functools import partial
from typing import Any, cast

from rl_migrate.compat.gym.layers import is_a, is_from, is_modern, is_vector, layers_of, overheard
from rl_migrate.compat.gym.rendering import draw_if_due
from rl_migrate.compat.gym.vector_infos import TIMEOUT, Info, step_infos, timeouts

Step = tuple[Any, Any, Any, Any, Info]


def step(env: Any, action: Any) -> Step:
    """Act, and return `(observation, reward, terminated, truncated, info)`."""
    layers = layers_of(env)
    if is_vector(layers[-1]):
        return _step_vector(layers, action)
    limits = [] if is_modern(env) else [each for each in layers if is_a(each, "TimeLimit")]
    timed_out: list[bool] = []
    if len(limits) > 1:
        # An outer limit that runs out in the same step overwrites what an inner one has said.
        with ExitStack() as stack:
            for limit in limits[1:]:
                stack.enter_context(overheard(limit, "step", partial(_note_timeout, timed_out)))
            result = _checked(env, env.step(action))
    else:
        result = _checked(env, env.step(action))
    draw_if_due(layers)
    if len(result) == 5:
        return cast(Step, result)
    observation, reward, done, info = result
    if isinstance(info, Mapping) and TIMEOUT in info:
        info = dict(info)
        timed_out.append(bool(info.pop(TIMEOUT)))
    if isinstance(done, Mapping | list | tuple) or getattr(done, "ndim", 0) > 0:
        return observation, reward, *_for_each_agent(done, any(timed_out)), info
    # The flag is False for an env that ends by itself on its last allowed step. Today that step is both.
    ran_out = any((done or each is env) and (each._elapsed_steps or 0) >= each._max_episode_steps for each in limits)
    return observation, reward, bool(done) and not any(timed_out), (bool(done) and any(timed_out)) or ran_out, info


def _checked(env: Any, result: Any) -> Any:
    if not isinstance(result, tuple | list) or len(result) not in (4, 5):
        found = f"{len(result)} values" if isinstance(result, tuple | list) else f"a {type(result).__name__}"
        raise TypeError(f"the step of {env} returned {found}, not four or five values")
    return tuple(result)


def _note_timeout(timed_out: list[bool], inner_step: Callable[..., Any], action: Any) -> Any:
    result = inner_step(action)
    timed_out.append(bool(result[-1].get(TIMEOUT)))
    return result


def _for_each_agent(done: Any, timed_out: bool) -> tuple[Any, Any]:
    if isinstance(done, Mapping):
        nobody: Any = dict.fromkeys(done, False)
    else:
        nobody = [False] * len(done) if isinstance(done, list | tuple) else done != done
    return (nobody, done) if timed_out else (done, nobody)


def _step_vector(layers: list[Any], actions: Any) -> Step:
    import numpy as np

    env, base = layers[0], layers[-1]
    with ExitStack() as stack:
        for member in getattr(base, "envs", ()) if is_from(base, "gym", None, "0.22") else ():
            stack.enter_context(overheard(member, "step", _keep_last_observation))
        result = _checked(env, env.step(actions))
    if len(result) == 5:
        observations, rewards, terminated, truncated, infos = result
        if is_from(base, "gymnasium", "1.0"):
            return observations, rewards, terminated, truncated, infos
        terminated, truncated = np.asarray(terminated), np.asarray(truncated)  # A wrapper of gym 0.26 makes them lists.
    else:
        observations, rewards, dones, infos = result
        dones = np.asarray(dones, dtype=bool)
        flags = timeouts(infos, len(dones))
        timed_out = dones & np.array([bool(flag) for flag in flags])
        terminated, truncated = dones & ~timed_out, timed_out
        if is_from(base, "gym", None, "0.25"):  # Later releases set the flag at every end, not only at the limit.
            truncated = dones & np.array([flag is not None for flag in flags])
    return observations, rewards, terminated, truncated, step_infos(layers, infos, terminated | truncated)


def _keep_last_observation(inner_step: Callable[..., Any], action: Any) -> Any:
    observation, reward, done, info = inner_step(action)
    # Copied, since the reset that follows may write into the same array.
    return observation, reward, done, {**info, "terminal_observation": deepcopy(observation)} if done else info
