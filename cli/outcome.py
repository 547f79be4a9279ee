"""A report, seen together with the call that asked for it."""

from __future__ import annotations

from dataclasses import dataclass

from rl_migrate.cli.arguments import Call
from rl_migrate.cli.status import FAILED, NOTHING_LEFT, WORK_LEFT
from rl_migrate.codemods.report import Finding, Report


@dataclass(frozen=True)
class Outcome:
    call: Call
    report: Report

    @property
    def applied(self) -> bool:
        """The changes reached the files, or standard output."""
        return not self.call.previews and (self.report.written or self.call.reads_stdin)

    @property
    def open_findings(self) -> tuple[Finding, ...]:
        """What is still in the code after this run."""
        return self.report.remaining if self.applied else self.report.findings

    @property
    def status(self) -> int:
        if self.report.failures:
            return FAILED
        return WORK_LEFT if self.open_findings or (self.report.changes and not self.applied) else NOTHING_LEFT


def place_in_notebook(finding: Finding) -> str:
    """Such as `cell 3, line 2: `, to stand before the message; empty outside a notebook."""
    if finding.cell is None:
        return ""
    return f"cell {finding.cell}: " if finding.cell_line is None else f"cell {finding.cell}, line {finding.cell_line}: "
