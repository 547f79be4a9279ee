"""The run command: plans, starts the program, and sums up what it needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rl_migrate.cli.parser import Parser
from rl_migrate.cli.streams import Stream, Style
from rl_migrate.cli.wording import label
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options

if TYPE_CHECKING:
    from rl_migrate.runner.notebook_kernel import Cells
    from rl_migrate.shims._core.notices import Notice

_TAKE_A_VALUE = ("--from", "--package")
_PLACES_SHOWN = 3


@dataclass(frozen=True)
class RunCall:
    words: tuple[str, ...]
    """The script or module, and its arguments."""
    is_module: bool
    options: Options
    packages: tuple[str, ...]
    runs_shell: bool


def parse_run(arguments: Sequence[str]) -> RunCall:
    end = 0  # All that follows the script is the program's, flags too.
    while (
        end < len(arguments)
        and arguments[end].startswith("-")
        and arguments[end][:2] != "-m"
        and arguments[end] != "--"
    ):
        end += 2 if arguments[end] in _TAKE_A_VALUE else 1
    parsed, words = _parser().parse_all(arguments[:end]), list(arguments[end:])
    is_module = bool(words) and words[0].startswith("-m")
    if is_module or words[:1] == ["--"]:
        words[:1] = filter(None, [words[0][2:]])
    if not words or not words[0]:
        raise UsageError("give a SCRIPT, or -m and a MODULE; see rl-migrate run --help")
    options = Options(source=tuple(parsed.source), unsafe_fixes=parsed.unsafe_fixes or None)
    return RunCall(tuple(words), is_module, options, tuple(parsed.package), parsed.shell)


def run(call: RunCall, stderr: Stream) -> int:
    from rl_migrate.cli.progress import progress_bar
    from rl_migrate.runner.launching import Program, launch
    from rl_migrate.runner.notebook_script import read_notebook
    from rl_migrate.runner.planning import make_plan

    program = Program(call.words[0], call.words[1:], call.is_module, call.runs_shell)
    with progress_bar(stderr) as progress:
        plan = make_plan(program, call.options, call.packages, progress)
    unrun = read_notebook(Path(program.name)).notes(program.name, call.runs_shell) if program.is_notebook else []
    for note in (*plan.notes, *unrun):
        stderr.line(("rl-migrate: warning: ", "yellow"), note)
    stderr.flush()
    result = launch(plan, program)
    sections: list[tuple[str, Style, Sequence[Notice]]] = [
        ("served by a shim", "bold", [each for each in result.notices if each.kept]),
        ("rewritten in memory", "bold", result.rewritten),
        ("may not mean what they did; see the warnings", "yellow", [each for each in result.notices if not each.kept]),
    ]
    for title, style, notices in sections:
        _show(title, style, notices, plan.cells, stderr)
    if result.notices or result.rewritten:
        stderr.line("rl-migrate: `rl-migrate --diff .` shows the edits that remove the need for `run`")
    else:
        stderr.line("rl-migrate: no shim was used")
    return result.status


def _show(title: str, style: Style, notices: Sequence[Notice], cells: Cells | None, stderr: Stream) -> None:
    by_rule: dict[str, list[str]] = {}
    for file, line, rule in sorted({(each.file, each.line, each.rule) for each in notices}):
        name = label(Path(file))
        is_in_cell = name.lower().endswith(".ipynb")
        by_rule.setdefault(rule, []).append(cells.place(name, line) if cells and is_in_cell else f"{name}:{line}")
    if by_rule:
        stderr.line("rl-migrate: ", (f"lines that {title}" if style == "yellow" else f"lines {title}", style))
    width = max(map(len, by_rule), default=0)
    for rule, places in sorted(by_rule.items()):
        more = f" and {len(places) - _PLACES_SHOWN} more" if len(places) > _PLACES_SHOWN else ""
        stderr.line(f"  {rule:{width}}  {', '.join(places[:_PLACES_SHOWN])}{more}")


def _parser() -> Parser:
    parser = Parser(
        "rl-migrate run",
        "%(prog)s [options] (SCRIPT | NOTEBOOK | -m MODULE) [ARGS...]",
        "Run an old program, unedited, on the installed libraries. Exits with the program's own status.",
    )
    add = parser.add_argument
    meaning = "the release the code was written for, such as gym==0.21 (default: from its pins); may repeat"
    add("--from", dest="source", action="append", default=[], metavar="RELEASE", help=meaning)
    meaning = "an installed package that is old too, by its import name; may repeat"
    add("--package", action="append", default=[], metavar="NAME", help=meaning)
    add("--unsafe-fixes", action="store_true", help="also make the in-memory fixes that rest on a guess")
    add("--shell", action="store_true", help="also run a notebook's shell lines, except those that install packages")
    return parser
