"""The verify command: its arguments, and what it prints."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Sequence
from pathlib import Path

from rl_migrate.cli.parser import Parser
from rl_migrate.cli.progress import progress_bar
from rl_migrate.cli.status import FAILED, NOTHING_LEFT, WORK_LEFT
from rl_migrate.cli.streams import Stream, Style
from rl_migrate.cli.termination import terminated_as_interrupted
from rl_migrate.cli.verify_text import difference_sides, stacks
from rl_migrate.codemods.errors import UsageError
from rl_migrate.runner.launching import Program
from rl_migrate.runner.verify.verification import Outcome, Request, verify

_EPILOG = """\
SCRIPT is a path within both trees, or -m and a module. It runs twice in the old tree, then once in the new.
What it writes to either tree is thrown away. What it writes elsewhere, or uploads, is not.

exit status:
  0  identical, or equal within the tolerance
  1  different, or the new side crashed or hung
  2  nothing was proved, or a wrong call
"""


def verify_command(arguments: Sequence[str], stdout: Stream, stderr: Stream) -> int:
    request, report = _parse(arguments)
    with terminated_as_interrupted(), progress_bar(stderr) as progress:
        outcome = verify(request, progress)
    _print(outcome, stdout)
    if report:
        from rl_migrate.cli.verify_page import page

        report.write_text(page(outcome), "utf-8")
        stdout.line(f"report: {report}")
    return NOTHING_LEFT if outcome.verdict.agrees else WORK_LEFT if outcome.verdict.blames_new else FAILED


def _print(outcome: Outcome, stream: Stream) -> None:
    verdict = outcome.verdict
    style: Style = "green" if verdict.agrees else "red" if verdict.blames_new else "yellow"
    stream.line((verdict.kind, style), f": {verdict.summary}")
    for side in difference_sides(outcome):
        stream.line(f"  {side.name}: ", (side.value, "bold"))
        if side.place:
            stream.line("    ", (side.place, "cyan"), f"  {side.code}".rstrip())
    for cause in verdict.causes:
        stream.line(("possible cause: ", "yellow"), cause)
    for note in verdict.notes:
        stream.line(f"note: {note}")
    for line in verdict.errors:
        stream.line(("  | ", "dim"), line)
    for name, description in stacks(outcome):
        stream.line(f"{name}: {description}")


def _parse(arguments: Sequence[str]) -> tuple[Request, Path | None]:
    end = 0  # All that follows the script is the script's, flags too.
    while end < len(arguments) and arguments[end].startswith("-") and arguments[end] not in ("--", "-m"):
        end += 1 if "=" in arguments[end] else 2
    parsed, words = _parser().parse_all(arguments[:end]), list(arguments[end:])
    for flag in ("old", "new"):
        if not getattr(parsed, flag):
            raise UsageError(f"give the {flag} tree as --{flag} DIR, before the script; see rl-migrate verify --help")
    words = words[words[:1] == ["--"] :]
    is_module = words[:1] == ["-m"]
    if not any(words[is_module:][:1]):
        raise UsageError("give a SCRIPT after --; see rl-migrate verify --help")
    program = Program(words[is_module], tuple(words[is_module + 1 :]), is_module)
    if program.name.endswith(".ipynb"):
        raise UsageError(f"{program.name}: `verify` takes a script; `jupyter nbconvert --to script` makes one")
    if parsed.source and parsed.old_python is not None:
        raise UsageError("--from tells the shims which release to be, and --old-python runs without them")
    limits = parsed.steps, parsed.tolerance, parsed.timeout
    request = Request(Path(parsed.old), Path(parsed.new), program, parsed.old_python, *limits, tuple(parsed.source))
    return request, None if parsed.report is None else _writable(Path(parsed.report))


def _writable(report: Path) -> Path:
    """Checked before the runs, which may be long."""
    if report.is_dir():
        raise UsageError(f"--report {report}: this is a folder")
    if not report.parent.is_dir():
        raise UsageError(f"--report {report}: there is no folder {report.parent}")
    if report.suffix == ".py":  # The report's name was forgotten, and the script's taken for it.
        raise UsageError(f"--report {report}: the report is an HTML page, and would replace this Python file")
    if not os.access(report if report.exists() else report.parent, os.W_OK):
        raise UsageError(f"--report {report}: permission denied")
    return report


def _parser() -> Parser:
    parser = Parser(
        "rl-migrate verify",
        "%(prog)s --old DIR --new DIR [options] -- SCRIPT [ARGS...]",
        "Run a script from the old tree and from the new one, and say that they agree or where they first part.",
        _EPILOG,
    )
    add = parser.add_argument
    add("--old", metavar="DIR", help="the tree before the migration")
    add("--new", metavar="DIR", help="the tree after it")
    add("--old-python", metavar="EXE", help="the old environment's Python (default: the shims, which is weaker proof)")
    meaning = "the release for the shims to be, such as gym==0.21 (default: from the old tree's pins); may repeat"
    add("--from", dest="source", action="append", default=[], metavar="RELEASE", help=meaning)
    add("--steps", type=_steps, metavar="N", help="stop each run after N env steps (default: once it has learned)")
    for flag, kind, metavar, default, meaning in (
        ("--tolerance", _tolerance, "X", Request.tolerance, "how far numbers may differ; relative above 1"),
        ("--timeout", _seconds, "SECONDS", Request.timeout, "give up on a run that takes longer"),
    ):
        add(flag, type=kind, default=default, metavar=metavar, help=f"{meaning} (default: {default:g})")
    add("--report", metavar="FILE", help="also write one self-contained HTML page")
    return parser


def _steps(value: str) -> int:
    if value.isdecimal() and int(value) >= 1:
        return int(value)
    raise argparse.ArgumentTypeError(f"expected a whole number, 1 or more, not {value!r}")


def _tolerance(value: str) -> float:
    if 0 <= _number(value) < math.inf:
        return float(value)
    raise argparse.ArgumentTypeError(f"expected a number, 0 or more, not {value!r}")


def _seconds(value: str) -> float:
    if _number(value) > 0:
        return float(value)
    raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, not {value!r}")


def _number(value: str) -> float:
    try:
        return float(value)
    except ValueError:
        return math.nan
