"""Under `run`, gymnasium's envs and spaces become gym's where they enter a package that speaks gym."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Iterable
from functools import partial, wraps
from types import FunctionType, ModuleType
from typing import Any

from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._gym import importing
from rl_migrate.shims._gym.modern import SHIM

# These take no env, and run at every step.
_LEFT_ALONE = frozenset({"step", "reset", "render", "forward", "observation", "action", "reward"})
_SPECIAL = ("__init__", "__call__")


def bridge(packages: Iterable[str]) -> None:
    """For the rest of the process."""
    patches = Patches()
    for package in packages:
        importing.is_bridging = True
        patches.when_imported(package.partition(".")[0], partial(_convert_in, package), submodules=True)
    if importing.is_bridging:
        patches.when_imported("gymnasium.envs.registration", _convert_made)


def _convert_in(package: str, module: ModuleType) -> None:
    if not f"{module.__name__}.".startswith(f"{package}."):
        return
    own = [each for each in vars(module).values() if type(each) is FunctionType or isinstance(each, type)]
    classes = [each for each in own if isinstance(each, type) and each.__module__ == module.__name__]
    for owner in (module, *dict.fromkeys(classes)):
        for name, member in list(vars(owner).items()):
            function = member.__func__ if type(member) in (staticmethod, classmethod) else member
            is_own = type(function) is FunctionType and function.__module__ == module.__name__
            if is_own and name not in _LEFT_ALONE and (name in _SPECIAL or not name.startswith("_")):
                converting = _converting(function)
                setattr(owner, name, converting if function is member else type(member)(converting))


def _converting(function: FunctionType) -> Callable[..., Any]:
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    package = function.__module__.partition(".")[0]

    @wraps(function)
    def converting(*args: Any, **kwargs: Any) -> Any:
        is_own_call = str(sys._getframe(1).f_globals.get("__name__")).partition(".")[0] == package
        if not is_own_call and "gymnasium" in sys.modules:
            args = tuple(_old(each, names[at] if at < len(names) else "") for at, each in enumerate(args))
            kwargs = {name: _old(each, name) for name, each in kwargs.items()}
        return function(*args, **kwargs)

    return converting


def _old(value: Any, parameter: str) -> Any:
    """Whatever holds nothing of gymnasium's stays the same object."""
    gymnasium = sys.modules["gymnasium"]
    if parameter == "self":
        return value
    if isinstance(value, gymnasium.Env):
        return _shim("_adapters").from_gymnasium(value)
    if isinstance(value, gymnasium.Space):
        return _shim("_space_tools").old_space(value)
    if type(value) is dict:
        entries = {key: _old(each, str(key)) for key, each in value.items() if type(each) is not dict}
        return {**value, **entries} if any(each is not value[key] for key, each in entries.items()) else value
    if type(value) in (list, tuple):
        # The first item stands for all, so that a long list of data costs nothing.
        is_flat = value and type(value[0]) not in (list, tuple, dict)
        is_changed = is_flat and _old(value[0], parameter) is not value[0]
        return type(value)(_old(each, parameter) for each in value) if is_changed else value
    # Only the parameter's name tells a function that makes an env from any other before it is called.
    is_maker = type(value) in (FunctionType, partial) and any(each in parameter.lower() for each in ("env", "thunk"))
    return partial(_made_old, value) if is_maker else value


def _made_old(make: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return _old(make(*args, **kwargs), "")


def _convert_made(registration: Any) -> None:
    """The project may register a package's class, or its own subclass of one, with gymnasium."""
    original = registration.load_env_creator

    def load_env_creator(name: str) -> Any:
        creator = original(name)
        is_old = SHIM in sys.modules and isinstance(creator, type) and issubclass(creator, _shim("_core").Env)
        return partial(_made_modern, creator) if is_old else creator

    registration.load_env_creator = load_env_creator


def _made_modern(creator: type, render_mode: str | None = None, **kwargs: Any) -> Any:
    return _shim("_adapters").to_gymnasium(creator(**kwargs), render_mode)


def _shim(part: str) -> Any:
    if SHIM not in sys.modules:  # The package steps envs without importing gym.
        importlib.import_module(SHIM)
        importing.refresh()
    return sys.modules[f"{SHIM}.{part}"]
