"""Which edits stand or fall together, so that a failed one never leaves one end of a call migrated."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.ignores import covers
from rl_migrate.codemods.project.reading import open_document

EVERY_TIE = "*"
Held = Mapping[str, str]
"""Ties whose edits are not to be made, each with the place where one of them failed."""

# Each fix of these rules is complete in itself.
_UNTIED = (
    "typing",
    "gym-integer",
    "numpy",
    "python-idioms",
    "torch-division",
    "torch-item",
    "torch-keywords",
    "torch-linalg",
    "torch-load",
    "torch-methods",
    "torch-names",
    "torchrl-action-space",
    "torchrl-default",
    "torchrl-global-seed",
    "torchrl-keyword",
    "torchrl-positional",
    "torchrl-required-argument",
    "torchrl-update-interval",
)
# The edits of any other rule are tied to each other, and those of these rules to the whole family's.
_FAMILIES = {
    "gym": ("gym",),
    "torchrl-keys": ("torchrl-step-key", "torchrl-next-key", "torchrl-env-step", "torchrl-transform"),
    "torchrl-exploration": ("torchrl-exploration",),
}

# Loose on purpose: a link too many holds back a good fix, and one too few lets a wrong one through.
_IMPORT = re.compile(r"(?:from[ \t]+([\w.]+)[ \t]+import|import)[ \t]*(\([^()]*\)|(?:\\\r?\n|[^\r\n#;])*)")
_DOTTED_STRING = re.compile(r"""["'](\w+(?:[.:]\w+)+)["']""")


def tie_of(rule: str) -> str | None:
    """What the rules whose edits need each other have in common."""
    if any(covers(selector, rule) for selector in _UNTIED):
        return None
    return family_of(rule) or rule


def family_of(rule: str) -> str | None:
    """The tie of a rule that changes what passes from one file to another."""
    return next((name for name, family in _FAMILIES.items() if any(covers(each, rule) for each in family)), None)


class Links:
    """The files between which a value can pass: those that imports join, in either direction.

    It reads text and parses nothing, since parsing may be what failed.
    """

    def __init__(self, project: Project) -> None:
        self._project = project

    def joined_to(self, file: Path) -> set[Path]:
        return _reached([file], self._neighbours)

    def in_line_with(self, file: Path) -> set[Path]:
        """What it imports and what imports it, in any number of steps. Two users of one module are not in line."""
        return _reached([file], self._nearest) | _reached([file], self._nearest_reversed)

    def run_with(self, file: Path) -> set[Path]:
        """The files of every program that it is part of."""
        return _reached(_reached([file], self._nearest_reversed), self._nearest)

    @cached_property
    def _neighbours(self) -> dict[Path, set[Path]]:
        imported = {file: set[Path]().union(*groups) for file, groups in self._candidates.items()}
        importers = _reversed(imported)
        return {file: others | importers.get(file, set()) for file, others in imported.items()}

    @cached_property
    def _nearest(self) -> dict[Path, set[Path]]:
        return {
            file: {other for group in groups for other in _nearest_to(file, group)}
            for file, groups in self._candidates.items()
        }

    @cached_property
    def _nearest_reversed(self) -> dict[Path, set[Path]]:
        return _reversed(self._nearest)

    @cached_property
    def _candidates(self) -> dict[Path, list[list[Path]]]:
        """For each name that a file imports, the files that it may stand for."""
        files = self._project.files
        by_name = defaultdict(list)
        for file in files:
            by_name[file.parent.name if file.stem == "__init__" else file.stem].append(file)
        return {
            file: [
                *(by_name[name] for name in by_name.keys() & self._imported_by(file)),
                *([other] for other in by_name.get("conftest", ()) if file.is_relative_to(other.parent)),
            ]
            for file in files
        }

    def _imported_by(self, file: Path) -> Iterator[str]:
        try:
            text = open_document(file, self._project.read(file)).code.decode()
        except UnreadableError:
            return
        for source, names in _IMPORT.findall(text):
            yield from re.findall(r"\w+", f"{source} {names}")
            if source and not source.strip(".") and len(source) <= len(file.parents):
                yield file.parents[len(source) - 1].name
        yield from re.findall(r"\w+", " ".join(_DOTTED_STRING.findall(text)))


def _nearest_to(file: Path, namesakes: list[Path]) -> list[Path]:
    """Those that share the most folders with it."""
    if len(namesakes) == 1:
        return namesakes
    shared = [len(os.path.commonpath([file, each])) for each in namesakes]
    most = max(shared)
    return [each for each, length in zip(namesakes, shared, strict=True) if length == most]


def _reached(starts: Iterable[Path], edges: Mapping[Path, set[Path]]) -> set[Path]:
    reached = set(starts)
    pending = list(reached)
    while pending:
        new = edges.get(pending.pop(), set()) - reached
        reached |= new
        pending += new
    return reached


def _reversed(edges: Mapping[Path, set[Path]]) -> dict[Path, set[Path]]:
    back = defaultdict(set)
    for file, others in edges.items():
        for other in others:
            back[other].add(file)
    return back
