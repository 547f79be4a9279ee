"""What to do after a run, with the commands to do it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.cli.outcome import Outcome


def next_steps(outcome: Outcome) -> Iterator[tuple[str, str | None]]:
    """Each step is a sentence and, where there is one, its command."""
    call, report = outcome.call, outcome.report
    kinds = {finding.kind for finding in report.remaining}
    again = replace(call, check=False, diff=False)
    if report.changes and call.previews:
        yield "Make the fixes:", again.command_line()
    elif report.failures and any(finding.kind == "fix" for finding in outcome.open_findings):
        yield "Deal with the errors, then run it again:", again.command_line()
    if "unsafe" in kinds and not call.options.unsafe_fixes:
        unsafe = replace(again, options=replace(again.options, unsafe_fixes=True))
        yield "Make the unsafe fixes too, which rest on a guess (add --diff to see them first):", unsafe.command_line()
    if "manual" in kinds:
        yield (
            "Do what the findings marked manual say, delete the todo comments of lines that you edit, and check again:",
            replace(again, check=True).command_line(),
        )
    if report.remaining:
        [(commonest, _)] = Counter(finding.rule for finding in report.remaining).most_common(1)
        yield "Read what a rule does and why:", f"rl-migrate rules {commonest}"
    if report.changes and outcome.applied:
        yield "Review the changes and run your tests.", None
