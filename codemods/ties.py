"""Which edits stand or fall together, so that a failed one never leaves one end of a call migrated."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.files.reading import open_document
from rl_migrate.codemods.ignores import covers

EVERY_TIE = "*"
Held = Mapping[str, str]
"""Ties whose edits are not to be made, each with the place where one of them failed."""

# Each fix of these rules is complete in itself.
_UNTIED = (
    "typing",
    "numpy",
    "python-idioms",
    "torch-division",
    "torch-item",
    "torch-keywords",
    "torch-linalg",
    "torch-load",
    "torch-methods",
    "torch-names",
    "torchrl-default",
    "torchrl-keyword",
    "torchrl-positional",
    "torchrl-required-argument",
)
# The edits of any other rule are tied to each other, and those of these rules to the whole family's.
_FAMILIES = {
    "gym": ("gym",),
    "torchrl-keys": ("torchrl-step-key", "torchrl-next-key", "torchrl-env-step", "torchrl-transform"),
    "torchrl-exploration": ("torchrl-exploration",),
}

# Loose on purpose: a link too many holds back a good fix, and one too few lets a wrong one through.
_IMPORT = re.compile(r"\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]*(\([^()]*\)|(?:\\\r?\n|[^\r\n#;])*)")
_DOTTED_STRING = re.compile(r"""["'](\w+(?:[.:]\w+)+)["']""")


def tie_of(rule: str) -> str | None:
    """What the rules whose edits need each other have in common."""
    if any(covers(selector, rule) for selector in _UNTIED):
        return None
    return next((name for name, family in _FAMILIES.items() if any(covers(each, rule) for each in family)), rule)


class Links:
    """The files between which a value can pass: those that imports join, in either direction.

    It reads text and parses nothing, since parsing may be what failed.
    """

    def __init__(self, project: Project) -> None:
        self._project = project

    def joined_to(self, file: Path) -> set[Path]:
        reached, pending = {file}, [file]
        while pending:
            new = self._neighbours[pending.pop()] - reached
            reached |= new
            pending += new
        return reached

    @cached_property
    def _neighbours(self) -> dict[Path, set[Path]]:
        files = self._project.files
        by_name = defaultdict(list)
        for file in files:
            by_name[file.parent.name if file.stem == "__init__" else file.stem].append(file)
        neighbours: dict[Path, set[Path]] = defaultdict(set)
        for file in files:
            others = {other for name in set(self._imported_by(file)) for other in by_name.get(name, ())}
            others.update(other for other in by_name.get("conftest", ()) if file.is_relative_to(other.parent))
            neighbours[file] |= others
            for other in others:
                neighbours[other].add(file)
        return neighbours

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
