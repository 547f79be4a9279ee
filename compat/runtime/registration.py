"""What gym's `make` gave an env and its spec."""

import dataclasses
import importlib
from typing import Any

import gymnasium


class SharedKwargs(dict[str, Any]):
    """The arguments of a registration, which `make` and the wrappers' specs do not copy."""

    def __deepcopy__(self, memo: Any) -> Any:
        return type(self)(self)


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
