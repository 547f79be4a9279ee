"""Reports the other ends of a run's edits that lie in files which the run does not rewrite."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.engine.edit_groups import Links, family_of
from rl_migrate.codemods.engine.outcome import Outcome
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.report import Finding

_MOST_NAMED = 3


def ends_left_out(
    project: Project, outcomes: Mapping[Path, Outcome], examine: Callable[[Path], Outcome]
) -> Iterator[Finding]:
    """One finding for each family of edits, at the first that has such an end. `outcomes` are the targets'."""
    left_out, links = set(project.files).difference(outcomes), Links(project)
    needed_by = cache(lambda file: _first_fixes(examine(file)))
    places: dict[str, Finding] = {}
    others: dict[str, set[Path]] = {}
    for file, outcome in outcomes.items() if left_out else ():
        for family, finding in _first_fixes(outcome).items():
            if ends := {each for each in links.in_line_with(file) & left_out if family in needed_by(each)}:
                places.setdefault(family, finding)
                others.setdefault(family, set()).update(ends)
    for family, finding in places.items():
        labels = sorted(map(label_of, others[family]))
        more = f" and {len(labels) - _MOST_NAMED} more" if len(labels) > _MOST_NAMED else ""
        message = (
            f"The other end of these edits may be in {', '.join(labels[:_MOST_NAMED])}{more}, which this run leaves "
            "out. Run rl-migrate on the whole project: one end alone does not work."
        )
        yield replace(finding, kind="manual", message=message, fixed=False, differs=False)


def _first_fixes(outcome: Outcome) -> dict[str, Finding]:
    fixes = sorted((each for each in outcome.findings if each.fixed), key=lambda each: (each.line, each.column))
    return {family: each for each in reversed(fixes) if (family := family_of(each.rule))}
