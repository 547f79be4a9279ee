"""What the rules made of one file, and how that is kept in the ledger."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rl_migrate.codemods.analysis.kept import Facts
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.engine.edit_groups import EVERY_TIE, tie_of
from rl_migrate.codemods.project.reading import is_yaml
from rl_migrate.codemods.report import Change, Finding, Unchecked


@dataclass(frozen=True)
class Terms:
    """All but the code that an outcome depends on."""

    versions: Mapping[Path, Versions]
    """By the folder of each subproject, the root's first."""
    turned_off: frozenset[str]
    """The names of rules."""
    unsafe_fixes: bool

    @cached_property
    def checksum(self) -> bytes:
        return hashlib.sha256(repr((self.versions, sorted(self.turned_off), self.unsafe_fixes)).encode()).digest()


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    change: Change | None = None
    failures: list[str] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)
    """The ties of the edits that failed here, each with the first place."""
    is_covered: bool = False
    """The file went through the rules as Python."""
    has_todos: bool = False
    unchecked: list[Unchecked] = field(default_factory=list)

    def break_tie(self, rule: str, place: str) -> None:
        if tie := tie_of(rule):
            self.broken.setdefault(tie, place)

    @staticmethod
    def lost(label: str, cause: str) -> Outcome:
        """Nothing is known of the edits that the file needed."""
        return Outcome(failures=[f"{label}: not migrated: {cause}"], broken={EVERY_TIE: label})


def keep(project: Project, terms: Terms, file: Path, label: str, outcome: Outcome, rests_on: int) -> None:
    """A failure may be the machine's, and the cache does not see what a todo comment's finding rests on."""
    is_sound = (outcome.is_covered or is_yaml(file)) and not outcome.failures and not outcome.broken
    if is_sound and not outcome.has_todos and (key := _key(project, terms, file, label)):
        findings = [tuple(vars(each).values()) for each in outcome.findings]
        unchecked = [tuple(vars(each).values()) for each in outcome.unchecked]
        change = outcome.change and (outcome.change.after, outcome.change.encoding)
        project.ledger.keep(("outcome", str(file)), (key, findings, unchecked, change, outcome.is_covered), rests_on)


def recalled(names: Names, terms: Terms, file: Path, label: str) -> Outcome | None:
    question = "outcome", str(file)
    kept, _ = names.project.ledger.kept.get(question, ((), 0))
    if kept[:1] != (_key(names.project, terms, file, label),) or not names.shared(Facts).still_holds(question):
        return None
    findings, unchecked, change, is_covered = kept[1:]
    change = change and Change(label, file, names.project.read(file), *change)
    sites = [Unchecked(*each) for each in unchecked]
    return Outcome([Finding(*each) for each in findings], change, is_covered=is_covered, unchecked=sites)


def _key(project: Project, terms: Terms, file: Path, label: str) -> tuple[bytes, str, bytes] | None:
    """The cache watches the Python files. A configuration is no ground of anything, so its own outcome watches it."""
    data = project.given.get(file)
    if data is None:
        return None
    return terms.checksum, label, hashlib.sha256(data).digest() if is_yaml(file) else b""
