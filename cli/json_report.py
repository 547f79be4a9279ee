"""`--output-format json`."""

from __future__ import annotations

import json
from dataclasses import asdict

from rl_migrate.cli.outcome import Outcome
from rl_migrate.cli.streams import INLINE_COMMAND

FORMAT_VERSION = 1
"""Rises when a field is removed or changes its meaning, not when one is added."""


def json_report(outcome: Outcome) -> str:
    report = outcome.report
    return to_json(
        {
            "format_version": FORMAT_VERSION,
            "findings": [asdict(finding) for finding in report.findings],
            "unchecked": [asdict(site) for site in report.unchecked],
            "versions": [asdict(choice) for choice in report.versions],
            "files_examined": report.files,
            "changed_files": [change.path for change in report.changes],
            "written": outcome.applied and bool(report.changes),
            "notes": report.notes,
            "failures": report.failures,
        }
    )


def to_json(document: object) -> str:
    """Plain ASCII, so it reads the same in any encoding and holds nothing for a terminal or a CI runner."""
    return INLINE_COMMAND.sub(r"\\u0023", json.dumps(document, indent=2)) + "\n"
