"""What one run of one cell found, as it is stored."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

Outcome = Literal["passed", "refused", "absent", "skipped", "failed"]
"""`refused` is a pass of a test marked `refusal`; `absent` is a skip by `pytest.importorskip`."""

ORIGINALS = "legacy_tests/check_originals.py"
TARGETS = "legacy_tests/check_targets.py"

_FORMAT = 1


@dataclass
class Result:
    cell: str
    releases: dict[str, str]
    """As installed."""
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By pytest's node id."""
    stack_tests: list[str] = field(default_factory=list)
    """Those that use the cell's libraries."""
    problems: list[str] = field(default_factory=list)
    """What failed the cell, other than a test."""

    def under(self, path: str) -> dict[str, Outcome]:
        """The outcomes in a folder, a file, or one test with all its parameters."""
        return {
            test: outcome
            for test, outcome in self.outcomes.items()
            if module_of(test).is_relative_to(path) or test.partition("[")[0] == path
        }

    @property
    def is_green(self) -> bool:
        return not self.problems and "failed" not in self.outcomes.values()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        result_file(folder, self.cell).write_text(json.dumps({"format": _FORMAT, **asdict(self)}, indent=1), "utf-8")


def module_of(test: str) -> Path:
    return Path(test.partition("::")[0])


def result_file(folder: Path, cell: str) -> Path:
    return folder / f"{cell}.json"


def load(folder: Path, cell: str) -> Result:
    """A result that is missing or unreadable is a failed one."""
    file = result_file(folder, cell)
    if not file.exists():
        return Result(cell, {}, problems=["not built, or not run to its end"])
    try:
        stored = json.loads(file.read_text("utf-8"))
        if stored["format"] == _FORMAT:
            return Result(cell, stored["releases"], stored["outcomes"], stored["stack_tests"], stored["problems"])
    except (ValueError, KeyError, TypeError):
        pass
    return Result(cell, {}, problems=[f"{file.name} is not a result of format {_FORMAT}"])
