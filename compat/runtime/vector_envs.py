"""What a vector env took and gave before gymnasium 1.0."""

import functools
from typing import Any

import gymnasium
import numpy as np


def for_vectors(wrapper: Any) -> Any:
    """Lets a wrapper of single envs take a vector env too, as it did before gymnasium 1.0."""

    def wrap(env: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(env, gymnasium.vector.VectorEnv):
            return wrapper(env, *args, **kwargs)
        # The wrapper's constructor insists on an Env.
        passed_on = {"__getattr__": lambda _, name: getattr(env, name), "metadata": env.metadata}
        stand_in = type("StandIn", (gymnasium.Env,), {**passed_on, "is_vector_env": True, "unwrapped": env.unwrapped})
        own = {"num_envs": env.num_envs, "is_vector_env": True}
        both: Any = object.__new__(type(wrapper.__name__, (wrapper, gymnasium.vector.VectorWrapper), own))
        gymnasium.vector.VectorWrapper.__init__(both, env)
        wrapper.__init__(both, stand_in(), *args, **kwargs)
        both.env = env
        return both

    return wrap


def with_old_infos(envs: Any, layout: str) -> Any:
    """Has a vector env put its infos together as before gymnasium 1.0, which casts and stacks what the envs say.

    The layouts are those of `old_vector_step`. With `list`, every value is kept as it is.
    """
    envs._add_info = functools.partial(add_info, count=envs.num_envs, as_objects=layout == "list")
    return envs


def add_info(batch: Any, info: Any, at: int, count: int, as_objects: bool = False) -> Any:
    """Adds one env's info to a dict of arrays: numbers in arrays of their type, and all else, dicts too, as objects."""
    for key, value in info.items():
        key = "final_observation" if key == "final_obs" else key
        if key not in batch:
            is_number = not as_objects and (type(value) in (int, float, bool) or isinstance(value, np.number))
            batch[key] = np.zeros(count, type(value)) if is_number else np.full(count, None)
            batch[f"_{key}"] = np.zeros(count, bool)
        batch[key][at], batch[f"_{key}"][at] = value, True
    return batch


class ActionTuple(gymnasium.spaces.Tuple):  # type: ignore[type-arg]
    """An action for each env of a vector."""


def with_action_tuple(envs: Any) -> Any:
    """Has a vector env take one action for each env, as before gym 0.22, and no batch of each part of an action."""
    iterate: Any = gymnasium.vector.utils.iterate
    iterate.register(ActionTuple, lambda _, actions: iter(actions))
    envs.action_space = ActionTuple([envs.single_action_space] * envs.num_envs)
    return envs


def with_box_batches(envs: Any) -> Any:
    """Has a vector env batch a Discrete that does not start at 0 into a Box, as before gymnasium 0.29."""
    spaces = gymnasium.spaces

    def boxed(single: Any, batch: Any) -> Any:
        if isinstance(single, spaces.Discrete) and single.start:
            return spaces.Box(single.start, single.start + single.n - 1, batch.shape, batch.dtype, batch.np_random)
        if isinstance(single, spaces.Tuple):
            batch.spaces = tuple(map(boxed, single.spaces, batch.spaces))
        elif isinstance(single, spaces.Dict):
            batch.spaces.update({key: boxed(part, batch[key]) for key, part in single.items()})
        return batch

    envs.observation_space = boxed(envs.single_observation_space, envs.observation_space)
    envs.action_space = boxed(envs.single_action_space, envs.action_space)
    return envs


def init_vector_env(envs: Any, num_envs: int, observation_space: Any, action_space: Any) -> Any:
    """The constructor that `VectorEnv` had before gymnasium 1.0."""
    envs.num_envs, envs.is_vector_env, envs.closed, envs.viewer = num_envs, True, False, None
    envs.single_observation_space, envs.single_action_space = observation_space, action_space
    envs.observation_space = gymnasium.vector.utils.batch_space(observation_space, num_envs)
    envs.action_space = gymnasium.vector.utils.batch_space(action_space, num_envs)
    return envs


def with_step_halves(envs: Any) -> Any:
    """Gives a vector env in one process the `step_async` and `step_wait` that it had before gymnasium 1.0."""
    if not hasattr(envs, "step_async"):
        envs.step_async = functools.partial(setattr, envs, "_actions")
        envs.step_wait = lambda: envs.step(envs._actions)
    return envs
