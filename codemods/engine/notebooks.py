"""What a notebook holds besides its own namespace: written modules, and cells that do not parse."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.engine.fixing import finding_at
from rl_migrate.codemods.engine.outcome import Outcome
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document, Position
from rl_migrate.codemods.project.ignores import silences, skips_unparsed
from rl_migrate.codemods.project.notebook import Notebook
from rl_migrate.codemods.project.reading import is_notebook, script_path
from rl_migrate.codemods.report import Finding
from rl_migrate.codemods.rules import UNREADABLE

_MAY_HOLD_SCRIPT = re.compile(rb"%%(?:writefile|file|python|script)")


class Scripts:
    """The modules inside notebooks. Each is examined as a file of its own."""

    def __init__(self, project: Project) -> None:
        self.notebooks: dict[Path, Path] = {}
        self.contents: dict[Path, bytes] = {}
        for number, file in enumerate(filter(is_notebook, project.files)):
            with suppress(UnreadableError):
                data = project.read(file)
                for cell, written in Notebook(data).scripts.items() if _MAY_HOLD_SCRIPT.search(data) else ():
                    script = script_path(file, number, cell, written)
                    self.notebooks[script], self.contents[script] = file, data

    def with_targets(self, targets: Sequence[tuple[Path, str]]) -> list[tuple[Path, str]]:
        labels = dict(targets)
        return [*targets, *((script, labels[file]) for script, file in self.notebooks.items() if file in labels)]

    def merged(self, outcomes: Mapping[Path, Outcome]) -> dict[Path, Outcome]:
        parts = defaultdict(list)
        for file, outcome in outcomes.items():
            parts[self.notebooks.get(file, file)].append(outcome)
        return {file: _joined(file, each) if each[1:] else each[0] for file, each in parts.items()}


def _joined(file: Path, parts: Sequence[Outcome]) -> Outcome:
    change = None
    if changes := [each.change for each in parts if each.change]:
        change = replace(changes[0], file=file, after=Notebook(changes[0].before).merged([c.after for c in changes]))
    return replace(
        parts[0],
        change=change,
        findings=[finding for each in parts for finding in each.findings],
        unchecked=[site for each in parts for site in each.unchecked],
        failures=[failure for each in parts for failure in each.failures],
    )


def is_skipped(document: Document) -> bool:
    """By a comment in any cell, also one that is not part of the document's code."""
    return isinstance(document, Notebook) and any(map(skips_unparsed, document.sources))


def findings_in_hidden_text(label: str, document: Document) -> Iterator[Finding]:
    for _, text, error in document.hidden:
        if error and not silences(text, UNREADABLE.name):
            at = Position(error.line, error.column, error.cell)
            yield finding_at(label, at, UNREADABLE.name, "manual", f"this cell is not migrated: {error.cause}")
