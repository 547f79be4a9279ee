"""`verify --output-format json`."""

from __future__ import annotations

from rl_migrate.cli.json_report import to_json
from rl_migrate.cli.verify_result import Result

FORMAT_VERSION = 1
"""Rises when a field is removed or changes its meaning, not when one is added."""


def json_report(result: Result) -> str:
    verdict = result.verdict
    return to_json(
        {
            "format_version": FORMAT_VERSION,
            "verdict": verdict.kind,
            "summary": verdict.summary,
            "exit_status": result.status,
            "difference": _difference(result),
            "causes": verdict.causes,
            "notes": verdict.notes,
            "errors": verdict.errors,
            "edits": _edits(result),
            **{
                side.name: {"tree": side.tree, "python": side.python, "versions": side.versions}
                for side in result.stacks()
            },
        }
    )


def _difference(result: Result) -> dict[str, object] | None:
    if (difference := result.verdict.difference) is None:
        return None
    old, new = (
        {"value": side.value, "place": side.place and side.place._asdict()} for side in result.difference_sides()
    )
    return {
        "field": difference.field,
        "moment": difference.moment,
        "step": difference.step,
        "optimizer_step": difference.update or None,
        "worker": difference.strand.label or None,
        "old": old,
        "new": new,
    }


def _edits(result: Result) -> dict[str, object] | None:
    if result.outcome.new is None:
        return None
    unproved = [{"status": edit.label, "place": edit.place._asdict()} for edit in result.unproved_edits(by_file=False)]
    return {"total": result.coverage.total, "ran": len(result.coverage.ran), "unproved": unproved}
