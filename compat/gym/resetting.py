"""`reset`: a seed and options go in, and an observation and an info come out."""

from __future__ import annotations

import importlib
import operator
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rl_migrate.compat.gym.layers import (
    LIBRARIES,
    definitions,
    home,
    is_a,
    is_from,
    is_modern,
    is_vector,
    layers_of,
    library_of,
    members_of,
    overheard,
    parameters,
    takes,
)
from rl_migrate.compat.gym.rendering import draw_if_due
from rl_migrate.compat.gym.vector_infos import Info, reset_infos

# gym's classes whose `reset` returns what the next one returned, unread.
_TRANSPARENT = {"ActionWrapper", "OrderEnforcing", "PassiveEnvChecker", "RewardWrapper", "TimeLimit", "Wrapper"}


def reset(env: Any, seed: int | Sequence[int | None] | None = None, *, options: Info | None = None) -> tuple[Any, Info]:
    """Start an episode, and return `(observation, info)`. A vector's envs get `seed`, `seed + 1`..., or a list."""
    layers = layers_of(env)
    base = layers[-1]
    # A vector env of these releases hands on whatever it is given, whether or not its envs take it.
    members = members_of(base) if is_vector(base) and is_from(base, "gym", "0.22", "0.26") else []
    chains = [layers, *map(layers_of, members)]
    arguments: dict[str, Any] = {}
    if seed is not None:
        seed = _plain(seed)
        answers = {takes(chain, "reset", "seed") for chain in chains}
        is_taken = answers == {True} or (False not in answers and _may_take_seed(base))
        if is_taken:
            arguments["seed"] = seed
        if not is_taken or (None in answers and not is_modern(base) and _has_seed_method(layers)):
            _seed(layers, seed)
    if options:
        if any(takes(chain, "reset", "options") is False for chain in chains):
            raise TypeError(f"the reset of {env} takes no options")
        arguments["options"] = options
    observation, info = _call_reset(chains, arguments)
    draw_if_due(layers, new_episode=True)
    return observation, reset_infos(base, info) if is_vector(base) else info


def _plain(seed: Any) -> Any:
    """The libraries refuse numpy's integers, or fail to count on from them."""
    if hasattr(seed, "__len__") and not isinstance(seed, str) and getattr(seed, "ndim", 1) > 0:
        return [None if each is None else _plain(each) for each in seed]
    if not hasattr(seed, "__index__"):
        raise TypeError(f"a seed is a whole number, not {seed!r}")
    return operator.index(seed)


def _may_take_seed(base: Any) -> bool:
    """For a `reset(**kwargs)`."""
    return not is_from(base, "gym", None, "0.22") and (library_of(base) is not None or not hasattr(base, "seed"))


def _has_seed_method(layers: list[Any]) -> bool:
    return any(each.__qualname__ != "Wrapper.seed" for each in definitions(layers, "seed") if callable(each))


def _seed(layers: list[Any], seed: Any) -> None:
    base = layers[-1]
    if _has_seed_method(layers):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r".*`env\.seed\(seed\)` is marked as deprecated", DeprecationWarning)
            next(each for each in layers if hasattr(type(each), "seed")).seed(seed)
    elif (library := library_of(base)) and hasattr(base, "np_random"):
        base.np_random = importlib.import_module(f"{library}.utils.seeding").np_random(seed)[0]
    else:
        warnings.warn(f"the seed has no effect: {base} has no seed parameter, seed method or np_random", stacklevel=3)


def _call_reset(chains: list[list[Any]], arguments: dict[str, Any]) -> tuple[Any, Any]:
    layers = chains[0]
    env = layers[0]
    if is_modern(env) or not all(map(_gives_info, chains[1:])) or not _gives_info(layers[-1:]):
        result = env.reset(**arguments)
        return result if _is_pair(layers, result) else (result, {})
    if _gives_info(layers):
        observation, info = env.reset(**arguments, return_info=True)
        return observation, info
    # Some wrapper would take the pair for an observation, so the info is picked up below it.
    infos: list[Any] = [{}]

    def listener(inner_reset: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        observation, info = inner_reset(*args, **{**kwargs, "return_info": True})
        infos.append(info)
        return (observation, info) if kwargs.get("return_info") else observation

    with overheard(next(layers[at] for at in range(len(layers)) if _gives_info(layers[at:])), "reset", listener):
        return env.reset(**arguments), infos[-1]


def _gives_info(layers: list[Any]) -> bool:
    """Whether `return_info=True`, of gym 0.22 to 0.25, gets through all these layers and back."""
    return bool(takes(layers[-1:], "reset", "return_info")) and all(map(_minds_return_info, layers))


def _minds_return_info(layer: Any) -> bool:
    function = type(layer).reset
    if home(function) in LIBRARIES and function.__qualname__.partition(".")[0] in _TRANSPARENT:
        return True
    named, is_open = parameters(function)
    mentioned = getattr(getattr(function, "__code__", None), "co_consts", ())
    return "return_info" in named or (is_open and ("return_info" in mentioned or len(layers_of(layer)) == 1))


def _is_pair(layers: list[Any], result: Any) -> bool:
    if not (isinstance(result, tuple) and len(result) == 2):
        return False
    if is_modern(layers[0]) and takes(layers[-1:], "reset", "seed"):
        return isinstance(result[1], Mapping | list)
    if not isinstance(result[1], Mapping):
        return False
    # An observation may itself be a pair that ends with a dict.
    space: Any = getattr(layers[0], "observation_space", None)
    if is_a(space, "Tuple") and len(space.spaces) == 2 and is_a(space.spaces[1], "Dict"):
        return set(result[1]) != set(space.spaces[1].spaces)
    return not is_from(layers[0], "gym", None, "0.26") or takes(layers[-1:], "reset", "seed") is not False
