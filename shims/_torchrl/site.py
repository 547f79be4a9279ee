"""A place in legacy code at which a shim has been reached."""

from __future__ import annotations

import importlib
import os
import sys
from dataclasses import dataclass
from functools import cache
from types import FrameType
from typing import Any

from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import Change
from rl_migrate.compat.catalogue.layout import PREFIXED
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.source import Answer
from rl_migrate.shims._torchrl.bypass import LIBRARY

_PASS_CALLS_ON = ("torchrl.", "rl_migrate.shims.")


@dataclass(frozen=True)
class Site:
    frame: FrameType
    code: Legacy

    def crosses(self, package: str, release: Version | str) -> Answer:
        return self.code.source(package).crosses(release)

    def had(self, row: Change) -> bool:
        return self.code.had(row)

    def silently_crosses(self, package: str, release: Version | str) -> Answer:
        """For a change after which the old form still runs. Where the codemods have been, it is theirs alone."""
        return "no" if self.code.rewritten else self.crosses(package, release)

    @property
    def is_flat(self) -> bool:
        return self.silently_crosses("torchrl", PREFIXED.changed) == "yes"

    def has_own(self, key: object) -> bool:
        """Whether the key is the old code's, and not one that the codemods wrote into this statement."""
        lines = legacy.rewritten_lines.get(_real(self.code.file), {}) if self.code.rewritten else {}
        return not any(each is legacy.ANY_KEY or each == key for each in lines.get(self.frame.f_lineno, ()))

    def served(self, rule: str, message: str) -> None:
        notices.warn(self.frame, rule, message)

    def differs(self, rule: str, message: str) -> None:
        if not self.code.rewritten:  # The codemods have had their say.
            notices.warn(self.frame, rule, message, kept=False)

    def unsure(self, rule: str, package: str, message: str) -> None:
        advice = f'Say which release the code was written for, as in install({package}="{self.example(package)}").'
        self.differs(rule, f"{message} {advice}")

    def example(self, package: str) -> Version:
        return self.code.source(package).releases[0]


_real = cache(os.path.realpath)


def caller() -> Site | None:
    """Who called the function that calls this, if that is legacy code."""
    if is_compiling():  # torch.compile cannot trace a look at the stack.
        return None
    frame = sys._getframe(2)
    while frame.f_code.co_name == "passing_on" and frame.f_back:  # Another patch of the same method.
        frame = frame.f_back
    code = legacy.legacy_of(frame)
    return None if code is None else Site(frame, code)


def assigner() -> Site | None:
    """As `caller`, for a setter, which a module reaches through its `__setattr__`."""
    if is_compiling():
        return None
    frame = sys._getframe(2)
    while frame.f_back is not None and frame.f_code.co_name == "__setattr__":
        frame = frame.f_back
    code = legacy.legacy_of(frame)
    return None if code is None else Site(frame, code)


def builder(frame: FrameType) -> Site | None:
    """Who is building an object, behind the libraries' metaclasses and Hydra."""
    while frame.f_back is not None and _is_metaclass_call(frame):
        frame = frame.f_back
    if LIBRARY in frame.f_globals:
        return None
    frame, code = legacy.asker(frame)
    return None if code is None else Site(frame, code)


def driver(frame: FrameType) -> Site | None:
    """Who works an env, behind the collectors, trainers and outer envs that pass a call on to it."""
    while not (code := legacy.legacy_of(frame)):
        if frame.f_back is None or not f"{frame.f_globals.get('__name__')}.".startswith(_PASS_CALLS_ON):
            return None
        frame = frame.f_back
    return Site(frame, code)


def is_compiling() -> bool:
    return bool(sys.modules["torch"].compiler.is_compiling())


def is_library(thing: object) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] in catalogue.PACKAGES


def library_object(path: str) -> Any:
    """The installed library's own object or module at a path."""
    parent, _, name = path.rpartition(".")
    try:
        return getattr(library_object(parent), name) if parent else importlib.import_module(name)
    except AttributeError:
        return importlib.import_module(path)


def _is_metaclass_call(frame: FrameType) -> bool:
    code = frame.f_code
    if code.co_name != "__call__" or not code.co_argcount:
        return False
    is_ours = str(frame.f_globals.get("__name__")).partition(".")[0] in catalogue.PACKAGES
    return is_ours and isinstance(frame.f_locals.get(code.co_varnames[0]), type)
