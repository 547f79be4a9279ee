"""Code that does not fit its own gym release. The shim goes by the release, so such a program fails under `run`."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.options import Options
from rl_migrate.codemods.project.reading import open_module
from rl_migrate.codemods.project.syntax import parse
from rl_migrate.codemods.report import Report

_FIVE_VALUES = Version("0.26")


def step_misfits(paths: Sequence[Path], files: Sequence[Path], options: Options, report: Report) -> Iterator[str]:
    """A warning, if four values are taken from the `step` of a gym that gives five."""
    gym = next((each for each in report.versions if each.package == "gym"), None)
    if gym is None or gym.source is None or Version(gym.source.partition(" to ")[0]) < _FIVE_VALUES:
        return
    unpacking = {(str(file), line) for file in files for line in _four_value_lines(file)}
    if not unpacking:
        return
    # Only the rule can tell a gym env from a vector env of another library, or from an adapter of the project's.
    for finding in engine.run(paths, replace(options, select=("gym-step",), ignore=()), write=False).findings:
        if finding.kind == "fix" and (os.path.realpath(finding.path), finding.line) in unpacking:
            line = f"cell {finding.cell}:{finding.cell_line}" if finding.cell else finding.line
            yield (
                f"{finding.path}:{line} takes four values from `step`, but gym {gym.source} "
                f"({gym.source_reason}) gives five. If the code was written for an older gym, name that release, "
                "as in `--from gym==0.25`."
            )
            return


def _four_value_lines(file: Path) -> Iterator[int]:
    try:
        code = file.read_bytes()
        if b"step" not in code:
            return
        document = open_module(file, code)
        nodes = ast.walk(parse(document))
    except (OSError, UnreadableError):
        return
    for node in nodes:
        match node:
            case ast.Assign(
                targets=[ast.Tuple(elts=targets) | ast.List(elts=targets)],
                value=ast.Call(func=ast.Attribute(attr="step") as method),
            ) if len(targets) == 4 and ast.Starred not in map(type, targets):
                yield document.locate(document.span(method)[0]).line
