"""`gym.envs.registration`. The registry is apart from gymnasium's, and registering takes constant time."""

from __future__ import annotations

import difflib
import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from typing import Any

from gymnasium.envs.registration import get_env_id, parse_env_id

from rl_migrate.shims.gym import _errors, _logger, _release
from rl_migrate.shims.gym._envs import ids
from rl_migrate.shims.gym._specs import EnvSpec

on_register: list[Callable[[EnvSpec], None]] = []


class EnvRegistry(dict[str, EnvSpec]):
    """Both the object of gym up to 0.23 and the dict of later releases."""

    _namespace: str | None = None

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
        self[id] = spec = EnvSpec(id, *args, **kwargs)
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
        return self.get(id) or ids.borrowed_spec(id) or self._nearest(id)

    @contextmanager
    def namespace(self, ns: str | None) -> Iterator[None]:
        before, self._namespace = self._namespace, ns
        try:
            yield
        finally:
            self._namespace = before

    def versions(self, ns: str | None, name: str) -> list[int]:
        same = (each.version for each in self.values() if each.name == name and each.namespace == ns)
        return sorted(each for each in same if each is not None)

    def _nearest(self, id: str) -> EnvSpec:
        ns, name, version = parse_env_id(id)
        versions = self.versions(ns, name)
        if versions and version is None:
            return self[get_env_id(ns, name, versions[-1])]
        if versions and version is not None:
            kind = (
                _errors.VersionNotFound if version > versions[-1] and _release.series() > 21 else _errors.DeprecatedEnv
            )
            raise kind(f"Env {id} not found (valid versions include {[get_env_id(ns, name, v) for v in versions]})")
        close = difflib.get_close_matches(id, self, 1) if len(self) < 5000 else []
        hint = ids.advice_on(id) or "".join(f"Did you mean {each}?" for each in close)
        is_known = ns is None or any(each.namespace == ns for each in self.values())
        kind = _errors.NameNotFound if is_known else _errors.NamespaceNotFound
        raise kind(f"No registered env with id: {id}. {hint}".strip())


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
    return max(registry.versions(ns, name), default=None)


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
