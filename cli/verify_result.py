"""The outcome of `verify` in the user's terms, for all of its reports."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from rl_migrate.cli.status import FAILED, NOTHING_LEFT, WORK_LEFT
from rl_migrate.cli.wording import counted
from rl_migrate.runner.verify.advice import advice
from rl_migrate.runner.verify.edit_coverage import Edit
from rl_migrate.runner.verify.naming import Place
from rl_migrate.runner.verify.preparation import Prepared
from rl_migrate.runner.verify.verification import Outcome

Label = Literal["not run", "perhaps run", "not traced"]
_LONGEST_CODE = 200
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_RECORDER_FOLDER = re.compile(r'(?<=File ")[^"]*_rl_migrate_recorder')


class Shown(NamedTuple):
    """One side of a difference."""

    name: str
    value: str
    place: Place | None


class Unproved(NamedTuple):
    label: Label
    place: Place


class Stack(NamedTuple):
    """What a side ran on."""

    name: str
    tree: str
    python: str | None
    """None under the shims."""
    versions: dict[str, str]
    description: str


class Result:
    """It reads the trees, so it serves only while they are prepared."""

    def __init__(self, outcome: Outcome, prepared: Prepared) -> None:
        self.outcome, self.prepared, self._names = outcome, prepared, prepared.names
        self.coverage = prepared.edits.coverage(outcome.executed)
        verdict, program = prepared.weighed(outcome.verdict, self.coverage), outcome.request.program

        def named(text: str) -> str:
            return self._names.sentence(text, program.name if program.is_notebook else None)

        self.verdict = replace(
            verdict,
            summary=named(verdict.summary),
            causes=list(map(named, verdict.causes)),
            notes=[*map(named, verdict.notes), *advice(outcome), *prepared.notes],
            errors=[self._names.error(_tidied(line), is_old=not verdict.blames_new) for line in verdict.errors],
        )

    @property
    def status(self) -> int:
        return NOTHING_LEFT if self.verdict.agrees else WORK_LEFT if self.verdict.blames_new else FAILED

    def difference_sides(self) -> Iterator[Shown]:
        if (difference := self.verdict.difference) is None:
            return
        is_repeat = self.verdict.kind == "unrepeatable"
        for name, value, line, is_old in (
            ("first run" if is_repeat else "old", difference.old, difference.old_line, True),
            ("second run" if is_repeat else "new", difference.new, difference.new_line, is_repeat),
        ):
            place = _shortened(self._names.place(*line, is_old=is_old)) if line else None
            yield Shown(name, self._names.text(value), place)

    def stacks(self) -> tuple[Stack, Stack]:
        request, old, new = self.outcome.request, self.outcome.old.versions, self.outcome.new
        if request.old_python is None:
            where = f"under the shims{_listed(old)}, which is weaker proof than --old-python"
        else:
            where = f"in the real old environment {request.old_python}{_listed(old)}"
        tree, versions = request.new.resolve() if request.new == Path() else request.new, new.versions if new else {}
        here = f"in this environment{_listed(versions)}" if new else "not run"
        return (
            Stack("old", self.prepared.old_title, request.old_python, old, where),
            Stack("new", str(tree), sys.executable, versions, here),
        )

    def edits_summary(self) -> str:
        """Empty if the new side was not run, or the code is the same."""
        ran, total = len(self.coverage.ran), self.coverage.total
        if self.outcome.new is None or not self.prepared.files:
            return ""
        if not total:
            return "no Python statement was changed"
        if ran == total:
            return "the only changed statement ran" if total == 1 else f"all {total} changed statements ran"
        return f"{ran} of {counted(total, 'changed statement')} ran ({100 * ran // total}%)"

    def unproved_edits(self, *, by_file: bool) -> Iterator[Unproved]:
        """Those in files that ran come first. With `by_file`, a file of which no edit ran is one entry."""
        coverage = self.coverage
        reached = {edit.path for edit in (*coverage.ran, *coverage.unsure)}
        unreached: dict[str, list[Edit]] = {}
        for edit in coverage.missed:
            if edit.path in reached:
                yield self._entry("not run", edit)
            else:
                unreached.setdefault(edit.path, []).append(edit)
        yield from (self._entry("perhaps run", edit) for edit in coverage.unsure)
        for path, edits in unreached.items():
            if by_file and len(edits) > 1:
                yield Unproved("not run", self._names.place(path)._replace(code=f"all {len(edits)} changed statements"))
            else:
                yield from (self._entry("not run", edit) for edit in edits)
        yield from (Unproved("not traced", self._names.place(path)) for path in coverage.untraced)

    def _entry(self, label: Label, edit: Edit) -> Unproved:
        place = self._names.place(edit.path, edit.line)
        if edit.is_deletion or len(edit.watched) > 1:  # Its first line may say little.
            place = place._replace(code="deleted: " * edit.is_deletion + edit.code)
        return Unproved(label, _shortened(place))


def _tidied(error_line: str) -> str:
    return _RECORDER_FOLDER.sub("<the recorder of rl-migrate>", _COLOUR.sub("", error_line))


def _shortened(place: Place) -> Place:
    return place if len(place.code) <= _LONGEST_CODE else place._replace(code=place.code[:_LONGEST_CODE] + "...")


def _listed(versions: dict[str, str]) -> str:
    listed = ", ".join(f"{name} {version}" for name, version in sorted(versions.items()))
    return f" ({listed})" if listed else ""
