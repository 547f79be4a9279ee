"""mujoco-py's interface on the package mujoco: the import, an env's `sim`, and the look-ups of a model and its data."""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from rl_migrate.compat.catalogue import mujoco
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches

_RULE = "gym-mujoco"
_PACKAGE = "mujoco_py"
_HELPERS = "rl_migrate.compat.runtime.simulation"


def install(patches: Patches) -> None:
    patches.add_finder(_Finder())
    patches.on_undo(_forget_modules)
    patches.when_imported("mujoco", partial(_serve_members, patches))
    patches.when_imported(_HELPERS, lambda helpers: patches.set(helpers.MjSim, "__getattr__", _lacking("sim")))
    patches.when_imported("gymnasium.envs.mujoco.mujoco_env", lambda it: patches.set(it.MujocoEnv, "sim", _Sim()))


class _Finder:
    """Comes last, so a real mujoco-py is taken first."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != _PACKAGE or not legacy.asker(sys._getframe(1))[1]:
            return None
        if name not in (_PACKAGE, f"{_PACKAGE}.cymj"):
            raise ModuleNotFoundError(_refusal(mujoco.advice_on(name.split(".")[1])), name=name)
        can_serve = all(map(importlib.util.find_spec, ("mujoco", "gymnasium")))
        return ModuleSpec(name, self, is_package=True) if can_serve else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        frame, _ = legacy.asker(sys._getframe(1))
        notices.warn(frame, _RULE, f"A shim stands for mujoco-py. {mujoco.rows()['differs']}", kept=False)
        served = {name: pkgutil.resolve_name(row["new"]) for name, row in mujoco.rows()["moved"].items()}
        vars(module).update(served, cymj=module, __getattr__=_without_successor)


def _forget_modules() -> None:
    for name in (_PACKAGE, f"{_PACKAGE}.cymj"):
        if isinstance(getattr(sys.modules.get(name), "__loader__", None), _Finder):
            del sys.modules[name]


def _refusal(message: str) -> str:
    return f"{message} rl-migrate has no shim for it."


@cache
def _without_successor(name: str) -> Any:
    """A class can be imported, and raises when it is built: many programs import a viewer that they never open."""
    if not name[0].isupper():
        raise AttributeError(_refusal(mujoco.advice_on(name)))

    def refuse(self: Any, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError(_refusal(mujoco.advice_on(name)))

    return type(name, (Exception,), {}) if name.endswith("Exception") else type(name, (), {"__init__": refuse})


class _Sim:
    """An env's own `sim` comes before this."""

    def __get__(self, env: Any, owner: type) -> Any:
        if env is None or "data" not in vars(env) or not (found := legacy.nearest_legacy(sys._getframe(1))):
            raise AttributeError(f"{owner.__name__!r} object has no attribute 'sim'")
        notices.warn(found[0], _RULE, "gymnasium's MuJoCo envs have no `sim`.")
        return importlib.import_module(_HELPERS).MjSim(env.model, env.data)


def _serve_members(patches: Patches, package: ModuleType) -> None:
    for name, part in (("MjModel", "model"), ("MjData", "data")):
        if cls := getattr(package, name, None):  # A project may have a module of that name.
            patches.set(cls, "__getattr__", _lacking(part))


def _lacking(part: str) -> Callable[[Any, str], Any]:
    def look_up(it: Any, name: str) -> Any:
        frame, message = sys._getframe(1), f"{type(it).__name__!r} object has no attribute {name!r}"
        member = next((each for each in mujoco.members(name) if each.of == part), None)
        if member is None or not legacy.legacy_of(frame):
            raise AttributeError(message)
        if not member.becomes:
            raise AttributeError(_refusal(f"{message}. {member.note}"))
        return _served(frame, it, name, member)

    return look_up


def _served(frame: FrameType, it: Any, name: str, member: mujoco.Member) -> Any:
    notices.warn(frame, _RULE, f"`{member.of}.{name}` was mujoco-py's.")
    function = _function(member.becomes, *member.arguments or ())
    return function(it) if member.arguments is None else partial(function, it)


@cache
def _function(template: str, *arguments: str) -> Callable[..., Any]:
    """What the rewrite would write, so that the two cannot disagree."""
    names = ("it", *arguments)
    function = eval(f"lambda {', '.join(names)}: {template.format(*names)}", vars(importlib.import_module(_HELPERS)))

    def with_old_error(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except (KeyError, IndexError) as error:
            raise ValueError(*error.args) from None

    return with_old_error
