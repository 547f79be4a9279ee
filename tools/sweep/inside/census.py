"""Prints, as JSON, the public classes and functions of some modules."""

from __future__ import annotations

import importlib
import inspect
import json
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

_SUITE = json.loads(sys.argv[1])
_PACKAGES = {each.partition(".")[0] for each in _SUITE["modules"].split()}


def _group(cls: type, exporter: str) -> str | None:
    ancestors = {each.__name__ for each in cls.__mro__}
    for group, names in _SUITE["ancestors"].items():
        if ancestors.intersection(names.split()):
            return str(group)
    if "Module" not in ancestors:
        return None
    if exporter.startswith("torchrl.objectives"):
        return "value estimator" if ".value" in cls.__module__ else "loss"
    if exporter.startswith(("torchrl.modules", "tensordict.nn")):
        return "exploration" if cls.__module__.endswith(".exploration") else "module"
    return None


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [each for each in listed if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def _flags(function: Any) -> Iterator[tuple[str, bool]]:
    """Each switch with each value that is not its default."""
    for each in _parameters(function):
        if isinstance(each.default, bool):
            yield each.name, not each.default
        elif each.default is None and "bool" in str(each.annotation) and "Callable" not in str(each.annotation):
            yield from ((each.name, True), (each.name, False))


def _signature(function: Any) -> dict[str, Any]:
    parameters = _parameters(function)
    return {
        "names": [each.name for each in parameters],
        "required": [each.name for each in parameters if each.default is each.empty],
        "flags": [each for each in _flags(function) if not each[0].startswith("_")],
    }


def _package(value: object) -> str:
    return str(getattr(value, "__module__", "")).partition(".")[0]


def _entry(value: Any, module: str, name: str) -> dict[str, Any]:
    if not isinstance(value, type):
        return {"path": f"{module}.{name}", "group": None, "abstract": [], "signatures": {"": _signature(value)}}
    members = {each: inspect.getattr_static(value, each, None) for each in dir(value) if not each.startswith("_")}
    methods = {each: getattr(member, "__func__", member) for each, member in members.items()}
    methods = {
        each: method for each, method in methods.items() if inspect.isfunction(method) and _package(method) in _PACKAGES
    }
    methods[""] = inspect.getattr_static(value, "__init__")
    return {
        "path": f"{module}.{name}",
        "group": _group(value, module) if name == value.__name__ else None,
        "abstract": sorted(getattr(value, "__abstractmethods__", ())),
        "signatures": {each: _signature(method) for each, method in methods.items()},
    }


def _modules() -> Iterator[ModuleType]:
    for name in _SUITE["modules"].split():
        try:
            yield importlib.import_module(name)
        except Exception as error:
            if not isinstance(error, ImportError) and type(error).__name__ != "DependencyNotInstalled":  # gym's own
                raise


def main() -> None:
    names: dict[str, Any] = {}
    for module in _modules():
        for name in dir(module):
            if name not in names and not name.startswith("_"):
                value = getattr(module, name, None)
                if callable(value) and _package(value) == module.__name__.partition(".")[0]:
                    names[name] = _entry(value, module.__name__, name)
    json.dump({"search_path": sys.path, "names": names}, sys.stdout)


if __name__ == "__main__":
    main()
