"""`gym.envs.registration`. The registry is apart from gymnasium's, and registering takes constant time."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from typing import Any

from gymnasium.envs.registration import get_env_id, parse_env_id

from rl_migrate.shims.gym import _errors, _logger, _release
from rl_migrate.shims.gym._envs import ids
from rl_migrate.shims.gym._spec_tree import EnvSpecTree
from rl_migrate.shims.gym._specs import EnvSpec

on_register: list[Callable[[EnvSpec], None]] = []


class EnvRegistry(EnvSpecTree):
    """Both the object of gym up to 0.23 and the dict of later releases."""

    def __init__(self, *specs: Any) -> None:
        super().__init__(*specs)
        self._namespace: str | None = None
        self._versioned: set[str] = set()

    @property
    def env_specs(self) -> EnvRegistry:
        return self

    def all(self) -> Any:
        return self.values()

    def register(self, id: str, *args: Any, **kwargs: Any) -> None:
        if self._namespace is not None:
            id = get_env_id(self._namespace, *parse_env_id(id)[1:])
        if id in self:
            if _release.series() < 21 and _release.current().is_certain:
                raise _errors.Error(f"Cannot re-register id: {id}")
            _logger.warn(f"Overriding environment {id}", stacklevel=3)
        self._refuse_beside(spec := EnvSpec(id, *args, **kwargs))
        self[id] = spec
        for listener in on_register:
            listener(spec)

    def make(self, path: str | EnvSpec, **kwargs: Any) -> Any:
        spec = path if isinstance(path, EnvSpec) else self.spec(path)
        ids.warn_if_changed(spec)
        return spec.make(**kwargs)

    def spec(self, path: str) -> EnvSpec:
        if not isinstance(path, str):
            raise TypeError(f"An env's id is a string, not {path!r}")
        module, _, id = path.rpartition(":") if path not in self else ("", "", path)
        if module:
            try:
                importlib.import_module(module)
            except ModuleNotFoundError as error:
                kind = _errors.Error if _release.series() < 24 else ModuleNotFoundError
                raise kind(f"The module {module}, which should register {id}, cannot be imported: {error}") from error
        if id not in self:
            load_env_plugins()
        return self.get(id) or ids.borrowed_spec(id) or self._newest(id)

    @contextmanager
    def namespace(self, ns: str | None) -> Iterator[None]:
        before, self._namespace = self._namespace, ns
        try:
            yield
        finally:
            self._namespace = before

    def _newest(self, id: str) -> EnvSpec:
        """For an id without a version."""
        try:
            ns, name, version = parse_env_id(id)
        except _errors.Error:
            if _release.series() > 21:
                raise
            raise _errors.Error(f"{id!r} is a malformed environment ID: write it as Name-v0") from None
        if version is not None or not (specs := self.versions(ns, name)):
            raise self.error_for(id, ids.advice_on(id))
        spec = max(specs, key=lambda each: each.version or 0)
        _logger.warn(f"{id} has no version, so it stands for {spec.id}", stacklevel=4)
        return spec

    def _refuse_beside(self, spec: EnvSpec) -> None:
        """Since gym 0.22, a name has either versions or none."""
        plain = get_env_id(spec.namespace, spec.name, None)
        if spec.version is not None:
            self._versioned.add(plain)
            clashes = plain in self
        else:  # Only a name that may have versions costs a search.
            may_clash = plain in self._versioned or any(f"{plain}-v{each}" in self for each in range(6))
            clashes = may_clash and any(each.version is not None for each in self.versions(spec.namespace, spec.name))
        if clashes and _release.series() > 21:
            self.update({spec.id: spec} if _release.series() < 24 else {})  # These kept it in spite of the error.
            raise _errors.RegistrationError(f"{plain} cannot be registered both with a version and without one")


registry = EnvRegistry()
_loaded_plugins: set[str] = set()


def register(id: str, *args: Any, **kwargs: Any) -> None:
    registry.register(id, *args, **kwargs)


def make(id: str | EnvSpec, *args: Any, **kwargs: Any) -> Any:
    return registry.make(id, **dict(zip(("max_episode_steps", "autoreset"), args, strict=False)), **kwargs)


def spec(id: str) -> EnvSpec:
    return registry.spec(id)


def namespace(ns: str | None) -> Any:
    return registry.namespace(ns)


def find_highest_version(ns: str | None, name: str) -> int | None:
    return max((each.version for each in registry.versions(ns, name) if each.version is not None), default=None)


def load_env_plugins(entry_point: str = "gym.envs") -> None:
    """gym ran these as it was imported. Here they wait until an id is missing."""
    if entry_point in _loaded_plugins:
        return
    _loaded_plugins.add(entry_point)
    for plugin in metadata.entry_points(group=entry_point):
        with namespace(None if plugin.name.startswith("__") else plugin.name):
            try:
                plugin.load()()
            except Exception as error:
                _logger.warn(f"The plugin {plugin.value} could not register its envs: {error}")


def _register_builtins() -> None:
    for id in [id for id, each in registry.items() if isinstance(each, ids.BuiltinSpec)]:
        del registry[id]
    for each in ids.builtin_specs():
        registry.setdefault(each.id, each)


_register_builtins()
_release.on_change.append(_register_builtins)
