"""The functions in which Stable-Baselines3 makes and looks into envs. Each is given the library's own first."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from rl_migrate.shims._sb3.classes import OldWrapper, for_baselines
from rl_migrate.shims.gym._adapters import FromGymnasium, ToGymnasium, from_gymnasium, layers_of


def _make(env_id: str, **kwargs: Any) -> Any:
    return importlib.import_module("gym").make(env_id, **kwargs)


def _wrapped(wrapper: Callable[..., Any], env: Any, **kwargs: Any) -> Any:
    is_todays = str(getattr(wrapper, "__module__", "")).startswith(("stable_baselines3.", "sb3_contrib."))
    return wrapper(env if is_todays else from_gymnasium(env), **kwargs)


def make_vec_env(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    given = inspect.signature(original).bind(*args, **kwargs).arguments
    if isinstance(given["env_id"], str):
        importlib.import_module("gym")  # Here, for the release of the code that asks.
        given["env_id"] = partial(_make, given["env_id"])
    if given.get("wrapper_class"):
        given["wrapper_class"] = partial(_wrapped, given["wrapper_class"])
    return original(**given)


def maybe_make_env(original: Callable[..., Any], env: Any, verbose: int) -> Any:
    if isinstance(env, str) and verbose >= 1:
        print(f"Creating environment from the given name '{env}'")
    return for_baselines(_make(env)) if isinstance(env, str) else original(env, verbose)


def unwrap_wrapper(original: Callable[..., Any], env: Any, wrapper_class: Any) -> Any:
    """It looks through the adapters too, or a second Monitor would be put around the first."""
    for layer in layers_of(env):
        if isinstance(layer, wrapper_class):
            return layer
        if isinstance(layer, OldWrapper) and (found := original(layer.worker, wrapper_class)):
            return layer if found is layer.worker else found
    base = layers_of(env)[-1]
    return unwrap_wrapper(original, base.env, wrapper_class) if isinstance(base, ToGymnasium | FromGymnasium) else None
