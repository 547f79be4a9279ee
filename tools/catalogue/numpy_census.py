"""Prints the paths of the numpy that imports here, as JSON. Runs on Python 3.7, and reads earlier paths from stdin."""

import __future__

import importlib
import json
import pkgutil
import re
import sys
import types
import warnings
from contextlib import redirect_stdout, suppress
from pathlib import Path

_UNREAD = re.compile(
    r"\.(_|tests|conftest|setup|version|core\.(generate_|code_gen|cversions))|\.(distutils|f2py|doc)\."
)


def _modules(name: str) -> "dict[str, types.ModuleType]":
    try:
        module = importlib.import_module(name)
    except Exception:
        return {}
    found = {name: module}
    for each in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}."):
        found.update({} if _UNREAD.search(each.name) else _modules(each.name))
    return found


def _offered(name: str, module: types.ModuleType) -> "list[str]":
    own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == name]
    names = dir(module) if hasattr(module, "__path__") else own
    names = list({*names, *getattr(module, "__all__", ())}.difference(__future__.all_feature_names))
    return [each for each in names if not each.startswith("_")]


def census(earlier: "list[str]") -> "dict[str, object]":
    modules = _modules("numpy")
    owners = {**modules, "numpy.ndarray": modules["numpy"].zeros((1, 1))}
    listed = {f"{name}.{each}" for name, module in modules.items() for each in _offered(name, module)}
    listed = {each for each in listed if not re.match(r"numpy\.(distutils|f2py|doc)\.", each)}
    listed |= {f"numpy.ndarray.{each}" for each in dir(owners["numpy.ndarray"]) if not each.startswith("_")}
    values = {}
    for path in sorted({*listed, *earlier}):
        owner, _, name = path.rpartition(".")
        with suppress(Exception):  # Some names stay only to raise.
            values[path] = getattr(owners[owner], name)
    folder = Path(modules["numpy"].__file__ or "").parents[1]
    unlisted = {path for path in earlier if any(folder.joinpath(*path.split(".")).glob("*.py"))}  # No __init__.py.
    offered = {}
    for path in listed.intersection(values).difference(_submodules(values)):
        value = values[path]
        is_shared = callable(value) and not path.startswith("numpy.ndarray.")
        offered[path] = str(id(value)) if is_shared else f"{id(value)} {path.rpartition('.')[2]}"
    return {"modules": sorted(modules), "offered": offered, "present": sorted({*values, *unlisted})}


def _submodules(values: "dict[str, object]") -> "list[str]":
    return [path for path, value in values.items() if isinstance(value, types.ModuleType) and value.__name__ == path]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with redirect_stdout(sys.stderr):
        found = census(json.load(sys.stdin))
    json.dump(found, sys.stdout)
