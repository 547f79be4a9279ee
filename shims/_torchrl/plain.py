"""The libraries' module trees with the old names in them, for code that imports a shim and installs nothing."""

from __future__ import annotations

import importlib
import sys
from types import FrameType, ModuleType
from typing import Any

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.layout import OUTCOME
from rl_migrate.shims._core import legacy
from rl_migrate.shims._torchrl import history, names
from rl_migrate.shims._torchrl.site import Site


class _View:
    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name == "_path":  # While it is being unpickled.
            raise AttributeError(name)
        return attribute(self._path, name, sys._getframe(1))

    def __repr__(self) -> str:
        return f"<shim of module {self._path!r}>"


def attribute(parent: str, name: str, frame: FrameType) -> Any:
    if name.startswith("__") and name != "__version__":
        raise AttributeError(f"the shim of {parent!r} has no attribute {name!r}")
    path, site = f"{parent}.{name}", Site(frame, legacy.assumed_legacy(frame))
    if facts.module_spans(path) and not facts.spelling(path):
        return _View(path)
    if (
        not legacy.legacy_of(frame)
        and parent.startswith("torchrl.envs")
        and site.crosses("torchrl", OUTCOME.changed) == "yes"
    ):
        site.differs("torchrl-step-key", "A plain import does not restore the old keys; shims.install() does.")
    is_there = any(history.installed(parent.partition(".")[0]) in each for each in facts.module_spans(parent))
    value = names.old_attribute(
        importlib.import_module(parent) if is_there else ModuleType(parent), name, site, plain=True
    )
    return _View(path) if isinstance(value, ModuleType) and value.__name__ == path else value
