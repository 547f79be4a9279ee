"""`--output-format github`: annotations for GitHub Actions."""

from __future__ import annotations

from rl_migrate.cli.outcome import Outcome, place_in_notebook
from rl_migrate.cli.streams import printable


def github_report(outcome: Outcome) -> str:
    # Failures come first, since GitHub shows only the first ten annotations of each level.
    lines = [_annotation("error", failure, title="rl-migrate") for failure in outcome.report.failures]
    lines += [
        _annotation(
            "error" if finding.kind == "manual" else "warning",
            place_in_notebook(finding) + finding.message,
            title=f"rl-migrate: {finding.kind} [{finding.rule}]",
            file=finding.path,
            line=str(finding.line),
            col=str(finding.column),
        )
        for finding in outcome.open_findings
    ]
    lines += [_annotation("notice", note, title="rl-migrate") for note in outcome.report.notes]
    return "".join(lines)


def _annotation(level: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{name}={_escape(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {listed}::{_escape(message)}\n"


def _escape(text: str) -> str:
    return "%0A".join(printable(line).replace("%", "%25") for line in text.split("\n"))
