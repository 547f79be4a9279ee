"""What gym's `make` gave an env and its spec."""

import dataclasses
import importlib
from typing import Any

import gymnasium


class SharedKwargs(dict[str, Any]):
    """The arguments of a registration, which `make` and the wrappers' specs do not copy."""

    def __deepcopy__(self, memo: Any) -> Any:
        return type(self)(self)


def register_many(id: str, *args: Any, **settings: Any) -> None:
    """`register` without its search of the whole registry, which takes hours for a large family of ids."""
    registration = gymnasium.envs.registration
    space, name, version = registration.parse_env_id(id)
    is_taken = id in registration.registry or registration.get_env_id(space, name, None) in registration.registry
    if is_taken or version is None or registration.current_namespace is not None:
        registration.register(id, *args, **settings)
    else:
        settings["kwargs"] = settings.get("kwargs") or {}
        registration.registry[id] = registration.EnvSpec(id, *args, **settings)


def spec_with(id: str, **kwargs: Any) -> Any:
    """The id's spec, with arguments for the env that `make` would keep for itself."""
    module, _, name = id.rpartition(":")
    if module:
        importlib.import_module(module)
    spec = gymnasium.spec(name)
    return dataclasses.replace(spec, kwargs=type(spec.kwargs)({**spec.kwargs, **kwargs}))


def time_limit_of(spec: Any) -> Any:
    """The time limit that an env was registered with. Only the specs of the wrappers around it still tell."""
    if isinstance(spec, gymnasium.envs.registration.EnvSpec) and spec.max_episode_steps is None:
        return gymnasium.registry.get(spec.id, spec).max_episode_steps
    return spec.max_episode_steps
