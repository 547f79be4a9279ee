"""The results of `step` and `reset`, where it is not known which API an object speaks."""

from typing import Any

import gymnasium
import numpy as np


def old_step(result: Any, marks_every_end: bool = False) -> Any:
    """A step's five values as gym's four. Any other result passes through.

    With `marks_every_end`, each last step has the key of the time limit, as in gym 0.25.
    """
    if not isinstance(result, (tuple, list)) or len(result) != 5:
        return result
    observation, reward, terminated, truncated, info = result
    if truncated or (marks_every_end and terminated):
        info["TimeLimit.truncated"] = not terminated
    # In this order, a `terminated` with one flag for each agent comes through whole.
    return observation, reward, truncated or terminated, info


def new_step(result: Any) -> Any:
    """A step's four values as gymnasium's five. Any other result passes through."""
    if not isinstance(result, (tuple, list)) or len(result) != 4:
        return result
    observation, reward, done, info = result
    # A `done` of another kind, such as one flag for each agent, stays whole.
    is_flag = isinstance(done, (bool, np.bool_))
    if is_flag and done and isinstance(info, dict) and info.get("TimeLimit.truncated"):
        return observation, reward, False, done, info
    return observation, reward, done, False, info


def old_reset(env: Any, *args: Any, **kwargs: Any) -> Any:
    """The first observation of a gymnasium env, or what any other `reset` returns."""
    result = env.reset(*args, **kwargs)
    is_env = isinstance(env, (gymnasium.Env, gymnasium.vector.VectorEnv))
    # Under `rl-migrate run`, the envs of a package for gym derive from gymnasium's too.
    return result[0] if is_env and vars(env).get("_gym_series", 26) >= 26 else result
