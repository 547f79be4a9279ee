"""Run by `doctor` in the interpreter under examination: imports the libraries and writes down what happened.

It uses the standard library alone, since rl-migrate need not be installed there. Each line of the file is a JSON
list `[package, facts]`, written at once, so that a crash loses nothing and shows who caused it.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.metadata
import importlib.util
import json
import platform
import re
import sys
from typing import Any


def main(file: str, *packages: str) -> None:
    with open(file, "a", encoding="utf-8", buffering=1) as out:  # noqa: PTH123

        def note(package: str, **facts: Any) -> None:
            out.write(json.dumps([package, facts]) + "\n")

        note("python", version=platform.python_version(), location=sys.executable)
        for package in packages:
            spec = importlib.util.find_spec(package)
            if spec is not None and spec.origin is not None:
                note(package, location=spec.origin, **_recorded(package))
                note(package, **_on_import(package))
            note(package, finished=True)


def _recorded(package: str) -> dict[str, Any]:
    for name in (package, package + "-nightly"):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            found = importlib.metadata.distribution(name)
            return {"version": found.version, "requires": found.requires or []}
    return {}


def _on_import(package: str) -> dict[str, Any]:
    try:
        module = importlib.import_module(package)
    except BaseException as error:
        return {"import_error": _describe(error)}
    facts: dict[str, Any] = {}
    if getattr(module, "__version__", None):
        facts["version"] = str(module.__version__)
    try:
        if package == "torch" and "numpy" in sys.modules:
            module.zeros(1).numpy()
        elif package == "torchrl":
            facts["built_for"] = getattr(sys.modules.get("torchrl.version"), "pytorch_version", None)
            importlib.import_module("torchrl._torchrl")
    except Exception as error:
        facts["native_error"] = _describe(error)
    return facts


def _describe(error: BaseException) -> str:
    line = re.sub(r"(undefined symbol: \w{30})\w+", r"\1...", str(error).strip().partition("\n")[0])
    return f"{type(error).__name__}: {line}"


if __name__ == "__main__":
    main(*sys.argv[1:])
