"""Hears of a switch of backend. pyvers makes the switch, as does the copy of it in TorchRL before 0.11.

Both call `module_set` on each of their `_setters` that names the new backend. To undo that, they call it on those of
the earlier backend, or on all that their `_implementations` held before. One entry in each is enough to follow them.
"""

from __future__ import annotations

import importlib
import sys
import weakref
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Protocol

_TORCHRL_SWITCH = "torchrl.envs.libs.gym"


class Follower(Protocol):
    def choose_again(self) -> None: ...


_followers: weakref.WeakSet[Follower] = weakref.WeakSet()
_names: set[str] = set()
_chosen: list[tuple[str, ...]] = [()]
"""Its one item lists the backends that were switched to, the latest first."""


def follow(follower: Follower, names: Collection[str]) -> None:
    """Tell the follower of each switch to one of these packages, and of its end."""
    if _TORCHRL_SWITCH not in sys.modules and _TorchRLWatcher not in sys.meta_path:
        sys.meta_path.insert(0, _TorchRLWatcher)
    _followers.add(follower)
    _names.update(names)
    _join()


def passed_over(names: Collection[str]) -> tuple[str | None, set[str]]:
    """Which of the packages was last switched to, and those that it stands in place of."""
    chosen = next((each for each in _chosen[0] if each in names), None)
    if chosen is None:
        return None, set()
    groups = importlib.import_module("pyvers").BackendManager._registered_backends
    return chosen, {each for each in names if each != chosen and groups.get(each) == groups.get(chosen)}


def _join() -> None:
    pyvers = importlib.import_module("pyvers")
    # A switch may have been made already.
    current = [*pyvers.backends._DEFAULT_BACKENDS.values(), getattr(sys.modules.get(_TORCHRL_SWITCH), "DEFAULT_GYM", 0)]
    for host in _hosts():
        heard = {each.module_name for each in host._setters if isinstance(each, _Switch)}
        host._setters.extend(_Switch(host, name) for name in sorted(_names - heard))
        _State(_chosen[0]).module_set()
        for name in [getattr(each, "__name__", "") for each in current]:
            if name in _names - heard and name not in _chosen[0]:
                _Switch(host, name).module_set()


def _hosts() -> list[Any]:
    modules = map(sys.modules.get, ("pyvers", "torchrl._utils"))
    found = dict.fromkeys(getattr(each, "implement_for", None) for each in modules)
    return [each for each in found if hasattr(each, "_setters")]


@dataclass(frozen=True)
class _State:
    """What a switch saves, and sets again when it ends."""

    chosen: tuple[str, ...]

    def module_set(self) -> None:
        has_changed, _chosen[0] = self.chosen != _chosen[0], self.chosen
        for host in _hosts():
            host._implementations[__name__] = self
        for follower in list(_followers) if has_changed else ():
            follower.choose_again()


@dataclass(eq=False)
class _Switch:
    """Stands among the setters for every release of one package."""

    host: Any
    module_name: str
    func_name = __name__
    from_version = to_version = fn = None

    def check_version(self, *versions: str | None) -> bool:
        return True

    def module_set(self) -> None:
        _State(tuple(dict.fromkeys([self.module_name, *_chosen[0]]))).module_set()

    def __call__(self, function: None) -> None:
        """TorchRL 0.1.1 calls a setter to switch. To end that, it empties the list and calls them all."""
        (self if self in self.host._setters else _State(())).module_set()


class _TorchRLWatcher:
    """Finds no module. TorchRL may be imported after the functions are defined."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == _TORCHRL_SWITCH:
            _join()
