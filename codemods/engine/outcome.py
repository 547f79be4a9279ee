"""What the rules made of one file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.engine.edit_groups import EVERY_TIE, tie_of
from rl_migrate.codemods.report import Change, Finding, Unchecked


@dataclass(frozen=True)
class Terms:
    """All but the code that an outcome depends on."""

    versions: Mapping[Path, Versions]
    """By the folder of each subproject, the root's first."""
    turned_off: frozenset[str]
    """The names of rules."""
    unsafe_fixes: bool
    keeps_gym: bool = False


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    change: Change | None = None
    failures: list[str] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)
    """The ties of the edits that failed here, each with the first place."""
    is_covered: bool = False
    """The file went through the rules as Python."""
    unchecked: list[Unchecked] = field(default_factory=list)

    def break_tie(self, rule: str, place: str) -> None:
        if tie := tie_of(rule):
            self.broken.setdefault(tie, place)

    @staticmethod
    def lost(label: str, cause: str) -> Outcome:
        """Nothing is known of the edits that the file needed."""
        return Outcome(failures=[f"{label}: not migrated: {cause}"], broken={EVERY_TIE: label})
