"""Runs the codemods for `run`. The gym shim keeps more than a rewrite can, so gym code is left to it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.options import Options
from rl_migrate.codemods.project.reading import is_notebook, open_document
from rl_migrate.codemods.report import Finding, Report
from rl_migrate.codemods.rules import rules_matching
from rl_migrate.compat import catalogue

_IMPORTS_GYM = re.compile(rb"(^|[;:]|\xef\xbb\xbf)[ \t\f]*(from\s+|import\s+([\w., ]+,\s*)?)gym\b", re.MULTILINE)
# The gym rules that code for gymnasium before 1.0 needs.
_FOR_GYMNASIUM = frozenset({"gym-attribute", "gym-id", "gym-import", "gym-step", "gym-vector", "gym-wrapper"})


def examine(paths: Sequence[Path], files: Sequence[Path], options: Options, progress: engine.Progress | None) -> Report:
    if any(map(_seems_to_import_gym, files)):
        report = engine.run(paths, replace(options, ignore=(*options.ignore, "gym")), write=False, progress=progress)
        used = source_specifiers(report)
        if "gym" in used and not used.get("gymnasium", "").lstrip(">=").startswith("0."):
            return report
        if "gym" in used:
            report = _for_gymnasium_alone(paths, options, report, progress)
            # With unsafe fixes, a guess has changed gym code. Then the rules must have all of it.
            if not any(each.fixed for each in filter(_is_guessed_step, report.findings)):
                return replace(report, findings=tuple(filterfalse(_is_guessed_step, report.findings)))
    return engine.run(paths, options, write=False, progress=progress)


def source_specifiers(report: Report) -> dict[str, str]:
    """The old releases that the codemods chose. The root's come first, and win over a subproject's."""
    spans = {choice.package: choice.source.partition(" to ") for choice in reversed(report.versions) if choice.source}
    return {
        name: f">={oldest},<={newest}" if newest else f"=={known_release(name, Version(oldest))}"
        for name, (oldest, _, newest) in spans.items()
    }


def known_release(package: str, release: Version) -> Version:
    """As `--from` takes it, which refuses a release beyond the catalogue."""
    return catalogue.releases(package)[-1] if catalogue.is_beyond(package, release) else release


def _seems_to_import_gym(file: Path) -> bool:
    try:
        data = file.read_bytes()
        return _IMPORTS_GYM.search(open_document(file, data).code if is_notebook(file) else data) is not None
    except (OSError, UnreadableError):
        return False


def _is_guessed_step(finding: Finding) -> bool:
    return (finding.rule, finding.kind) == ("gym-step", "unsafe")


def _for_gymnasium_alone(
    paths: Sequence[Path], options: Options, first: Report, progress: engine.Progress | None
) -> Report:
    """The same rules serve gym and gymnasium. The releases stay those of the first report, which saw both."""
    options = replace(
        options,
        source=tuple(name + specifier for name, specifier in source_specifiers(first).items()),
        ignore=(*options.ignore, *sorted(rules_matching(["gym"], "run") - _FOR_GYMNASIUM)),
        keeps_gym=True,
    )
    return replace(engine.run(paths, options, write=False, progress=progress), versions=first.versions)
