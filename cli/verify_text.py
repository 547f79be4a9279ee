"""What the terminal and the page both say about a verification."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from rl_migrate.runner.verify.trace import Line
from rl_migrate.runner.verify.verification import Outcome, Run

_LONGEST_CODE = 200


class Shown(NamedTuple):
    """One side of a difference."""

    name: str
    value: str
    place: str
    code: str


def difference_sides(outcome: Outcome) -> list[Shown]:
    difference, request = outcome.verdict.difference, outcome.request
    if difference is None:
        return []
    is_repeat = outcome.verdict.kind == "unrepeatable"
    first, second = ("first run", "second run") if is_repeat else ("old", "new")
    return [
        Shown(first, difference.old, *_source(request.old, difference.old_line)),
        Shown(second, difference.new, *_source(request.old if is_repeat else request.new, difference.new_line)),
    ]


def _source(tree: Path, line: Line) -> tuple[str, str]:
    if line is None:
        return "", ""
    file, number = tree / line[0], line[1]
    try:
        code = file.read_bytes().splitlines()[number - 1].decode("utf-8", "replace").strip()
    except (OSError, IndexError):
        code = ""
    return f"{file}:{number}", code[:_LONGEST_CODE]


def stacks(outcome: Outcome) -> list[tuple[str, str]]:
    python = outcome.request.old_python
    if python is None:
        old = f"under the shims{_versions(outcome.old)}, which is weaker proof than --old-python"
    else:
        old = f"in the real old environment {python}{_versions(outcome.old)}"
    new = f"in this environment{_versions(outcome.new)}" if outcome.new else "not run"
    return [("old side", old), ("new side", new)]


def _versions(run: Run) -> str:
    listed = ", ".join(f"{name} {version}" for name, version in sorted(run.versions.items()))
    return f" ({listed})" if listed else ""
