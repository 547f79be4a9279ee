"""gym 0.25's conversions between four and five values. Unlike those of compat, they keep its marks in the info."""

from __future__ import annotations

from typing import Any

import numpy as np

from rl_migrate.compat.gym.vector_infos import TIMEOUT
from rl_migrate.shims.gym._release import series


def five(step_returns: Any, is_vector_env: bool = False) -> Any:
    if len(step_returns) == 5:
        return step_returns
    observation, reward, done, info = step_returns
    if not is_vector_env:
        late = info.pop(TIMEOUT, False)
        return observation, reward, False if late else done, bool(late and done), info
    late = [each.pop(TIMEOUT, False) for each in info] if isinstance(info, list) else info.pop(TIMEOUT, False)
    return observation, reward, np.logical_and(done, np.logical_not(late)), np.logical_and(done, late), info


def four(step_returns: Any, is_vector_env: bool = False) -> Any:
    if len(step_returns) == 4:
        return step_returns
    observation, reward, terminated, truncated, info = step_returns
    if not is_vector_env:
        if terminated or truncated:
            info[TIMEOUT] = truncated and not terminated
        return observation, reward, truncated or terminated, info
    done, late = np.logical_or(terminated, truncated), np.logical_and(truncated, np.logical_not(terminated))
    if isinstance(info, list):
        for at in np.flatnonzero(done):
            info[at][TIMEOUT] = late[at]
    elif done.any():
        info[TIMEOUT] = late
    return observation, reward, done, info


def step_api_compatibility(
    step_returns: Any, five_values: Any = None, is_vector_env: bool = False, **named: Any
) -> Any:
    five_values = named.get("new_step_api", named.get("output_truncation_bool", five_values))
    wanted = series() >= 26 if five_values is None else five_values
    return (five if wanted else four)(step_returns, is_vector_env)


def ended(result: Any) -> Any:
    """`done`, from a step of either length."""
    if len(result) == 4:
        return result[2]
    return np.logical_or(result[2], result[3]) if np.ndim(result[2]) else result[2] or result[3]
