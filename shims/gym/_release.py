"""The release of gym that the shim stands for. A program had one gym installed, so a process has one release."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.source import Source


class Release(NamedTuple):
    series: int
    """21 for gym 0.21."""
    version: str
    is_certain: bool


USUAL = Release(21, "0.21.0", False)
_LAST_PATCH = {9: 7, 10: 11, 12: 6, 13: 1, 15: 7, 17: 3, 18: 3, 23: 1, 24: 1, 25: 2, 26: 2}
_MOST_FILES = 300
_TARGET = r"[\w.\[\]]+"

on_change: list[Callable[[], None]] = []
_current = USUAL
_settled = False


def current() -> Release:
    return _current


def series() -> int:
    return _current.series


def use(release: Release) -> None:
    global _current, _settled
    before, _current, _settled = _current, release, True
    if release != before:
        for action in on_change:
            action()


def settle(frame: FrameType) -> None:
    """The first code that uses the shim without `install` decides."""
    if not _settled:
        use(chosen_for(frame.f_globals.get("__name__"), frame.f_globals.get("__file__")))


def possible_for(module: str | None, file: str | None) -> Source:
    """What was stated or pinned, by the installed scopes, their packages and the module that asks."""
    module = str(module)
    source = legacy.declared_source("gym", legacy.scopes, module)
    if any("gym" in scope.releases for scope in legacy.scopes):
        return source
    others = [
        legacy.declared_source("gym", [scope], package) for scope in legacy.scopes for package in scope.packages
    ] + [legacy.declared_source("gym", [legacy.scope_of(module, file, (), {})], module)]
    for other in others:
        source = source.narrowed(other.releases.__contains__) if source.is_known else other
    return source


def chosen_for(module: str | None, file: str | None) -> Release:
    source = possible_for(module, file)
    possible = [each.minor for each in source.releases]
    if len(possible) == 1:
        chosen = possible[0]
    else:
        shown = _shown_by(texts_around(str(module), file)) or (USUAL.series if USUAL.series in possible else 26)
        chosen = min(possible, key=lambda each: abs(each - shown))
    exact = source.exact if source.exact and source.exact.minor == chosen and len(source.exact.release) > 2 else None
    return Release(chosen, str(exact or f"0.{chosen}.{_LAST_PATCH.get(chosen, 0)}"), len(possible) == 1)


def _shown_by(texts: Iterator[str]) -> int | None:
    code = "\n".join(text for text in texts if "gymnasium" not in text)

    def steps_give(count: int) -> bool:
        unpacked = rf"^[ \t]*\(?(?:{_TARGET}, ?){{{count - 1}}}{_TARGET}\)? ?=.*\.step\("
        returned = rf"^[ \t]*def step\(.*\n(?:(?![ \t]*def ).*\n)*?[ \t]*return (?:[^,\n(]+, ){{{count - 1}}}[^,\n]+$"
        return re.search(f"{unpacked}|{returned}", code, re.MULTILINE) is not None

    if "new_step_api" in code:
        return 25
    resets_give_two = "return_info" not in code and re.search(r", ?(_|info) ?= ?[\w.]+\.reset\(", code)
    if (steps_give(5) or resets_give_two) and not steps_give(4):
        return 26
    if re.search(r"\breset\([^)]*\b(seed|return_info)\b", code):
        return 23
    return 10 if "def _step(" in code and "def step(" not in code else None


def texts_around(module: str, file: str | None) -> Iterator[str]:
    """The source of the project or the installed package that a module is in."""
    if not file or not Path(file).is_file():
        return
    root = legacy.scope_of(module, file, (), {}).root
    root = root or next(map(Path, getattr(sys.modules.get(module.partition(".")[0]), "__path__", ())), None)
    for path in [Path(file), *islice(_python_files(root) if root else (), _MOST_FILES)]:
        try:
            yield path.read_text("utf-8", "replace")
        except OSError:
            continue


def _python_files(root: Path) -> Iterator[Path]:
    for folder, children, names in islice(os.walk(root), _MOST_FILES):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in children
        children[:] = [] if is_environment else sorted(each for each in children if each.isidentifier())
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))
