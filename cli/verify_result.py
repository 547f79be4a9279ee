"""The outcome of `verify` in the user's terms: files by the names they know, and the edits left unproved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rl_migrate.cli.verify_text import Shown, difference_sides
from rl_migrate.cli.wording import counted
from rl_migrate.runner.verify.edit_coverage import Edit
from rl_migrate.runner.verify.preparation import Prepared
from rl_migrate.runner.verify.verification import Outcome

_LONGEST_CODE = 100


class Unproved(NamedTuple):
    label: str
    place: str
    code: str


class Result:
    """It reads the trees, so it serves only while they are prepared."""

    def __init__(self, outcome: Outcome, prepared: Prepared) -> None:
        self.outcome, self.prepared, self._names = outcome, prepared, prepared.names
        self.coverage = prepared.edits.coverage(outcome.executed)
        verdict, named = outcome.verdict, prepared.names.text
        self.verdict = replace(
            verdict,
            summary=named(verdict.summary),
            causes=list(map(named, verdict.causes)),
            notes=[*map(named, verdict.notes), *prepared.notes],
            errors=list(map(named, verdict.errors)),
        )

    def difference_sides(self) -> Iterator[Shown]:
        for side in difference_sides(self.outcome):
            place, code = self._names.place(side.place), self._names.code(side.place) or side.code
            yield side._replace(value=self._names.text(side.value), place=place, code=code)

    def edits_summary(self) -> str:
        """Empty if the new side was not run, or there is nothing to say."""
        ran, total = len(self.coverage.ran), self.coverage.total
        if self.outcome.new is None or not (total or self.coverage.untraced):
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
                yield Unproved("not run", self._names.in_new(path), f"all {len(edits)} changed statements")
            else:
                yield from (self._entry("not run", edit) for edit in edits)
        yield from (Unproved("not traced", self._names.in_new(path), "") for path in coverage.untraced)

    def _entry(self, label: str, edit: Edit) -> Unproved:
        code = edit.code if len(edit.code) <= _LONGEST_CODE else edit.code[:_LONGEST_CODE] + "..."
        return Unproved(label, self._names.in_new(edit.path, edit.line), "deleted: " * edit.is_deletion + code)
