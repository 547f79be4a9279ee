"""Takes back the planned edits that are tied to one that failed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.engine.edit_groups import EVERY_TIE, Held, Links, tie_of
from rl_migrate.codemods.engine.examiner import Examiner
from rl_migrate.codemods.engine.outcome import Outcome
from rl_migrate.codemods.report import Finding


def with_ties_held(
    examiner: Examiner, project: Project, targets: Sequence[tuple[Path, str]], results: Sequence[Outcome]
) -> list[Outcome]:
    """The outcomes of the targets, without the edits that are tied to one that failed."""
    settled, links = list(results), Links(project)
    held: dict[Path, dict[str, str]] = defaultdict(dict)
    pending = [position for position, outcome in enumerate(settled) if outcome.broken]
    while pending:
        for position in pending:
            file = targets[position][0]
            for tie, place in settled[position].broken.items():
                for other in () if tie in held[file] else links.joined_to(file):
                    held[other].setdefault(tie, place)
        pending = [each for each, (file, _) in enumerate(targets) if _makes_any(settled[each], held[file])]
        for position in pending:
            file, label = targets[position]
            earlier, again = settled[position], examiner.examine(file, label, held[file])
            # The failed edit is now held back with the others, so only the first try says what went wrong.
            said = {_place(each): each for each in earlier.findings if not each.fixed}
            again.findings = [each if each.fixed else said.get(_place(each), each) for each in again.findings]
            again.failures = list(dict.fromkeys([*earlier.failures, *again.failures]))
            settled[position] = again
    return settled


def _makes_any(outcome: Outcome, ties: Held) -> bool:
    own = {tie_of(finding.rule) for finding in outcome.findings if finding.fixed} - {None} if ties else set()
    return bool(own) and (EVERY_TIE in ties or not own.isdisjoint(ties))


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.line, finding.cell_line, finding.column
