"""The verify command: its arguments, and the choice of reports."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.cli.parser import Parser
from rl_migrate.cli.progress import progress_bar
from rl_migrate.cli.streams import Stream
from rl_migrate.cli.termination import terminated_as_interrupted
from rl_migrate.cli.verify_json import json_report
from rl_migrate.cli.verify_result import Result
from rl_migrate.cli.verify_text import print_result
from rl_migrate.codemods.errors import UsageError
from rl_migrate.runner.launching import Program
from rl_migrate.runner.verify.preparation import OldCode, prepare
from rl_migrate.runner.verify.verification import Request, verify

_EPILOG = """\
SCRIPT is a script or a notebook within both trees, or -m and a module. It runs in the old tree, then in the new.
What it writes to either tree is thrown away. What it writes elsewhere, or uploads, is not.

exit status:
  0  identical, or equal within the tolerance
  1  different, or the new side crashed or hung
  2  nothing was proved, or a wrong call
"""
_SWITCHES = ("-h", "--help", "--shell")
# No script is likely to have these, so after the script's name they have only slipped.
_OWN_FLAGS = ("--old", "--old-python", "--old-pythonpath", "--rewrites")


@dataclass(frozen=True)
class _Call:
    request: Request
    old_code: OldCode
    report: Path | None
    output_format: str


def verify_command(arguments: Sequence[str], stdout: Stream, stderr: Stream) -> int:
    call = _parse(arguments)
    with terminated_as_interrupted(), prepare(call.request, call.old_code) as prepared:
        with progress_bar(stderr, "steps recorded") as progress:
            try:
                result = Result(verify(prepared.request, progress), prepared)
            except UsageError as error:
                raise UsageError(prepared.names.text(str(error))) from None
        if call.output_format == "json":
            stdout.write(json_report(result))
        else:
            print_result(result, stdout)
        if call.report:
            from rl_migrate.cli.verify_page import page

            call.report.write_text(page(result), "utf-8")
            (stdout if call.output_format == "text" else stderr).line(f"report: {call.report}")
    return result.status


def _parse(arguments: Sequence[str]) -> _Call:
    end = 0  # All that follows the script is the script's, flags too.
    while end < len(arguments) and arguments[end].startswith("-") and arguments[end] not in ("--", "-m"):
        end += 1 if "=" in arguments[end] or arguments[end] in _SWITCHES else 2
    parsed, words = _parser().parse_all(arguments[:end]), list(arguments[end:])
    for flag in ("old", "new"):
        if getattr(parsed, flag) == "":
            raise UsageError(f"--{flag} is empty; see rl-migrate verify --help")
    if words[:1] == ["--"]:
        del words[0]
    elif slipped := [word for word in words if word.partition("=")[0] in _OWN_FLAGS]:
        raise UsageError(
            f"{slipped[0]} must come before the script; if it is the script's own, put -- before the script"
        )
    is_module = words[:1] == ["-m"]
    if not any(words[is_module:][:1]):
        raise UsageError("give a SCRIPT after --; see rl-migrate verify --help")
    program = Program(words[is_module], tuple(words[is_module + 1 :]), is_module, parsed.shell)
    if parsed.rewrites and parsed.old is not None:
        raise UsageError("--rewrites takes the old tree from the journal, so it does not go with --old")
    if parsed.source and parsed.old_python is not None:
        raise UsageError("--from tells the shims which release to be, and --old-python runs without them")
    limits = parsed.steps, parsed.tolerance, parsed.timeout
    request = Request(Path(), Path(parsed.new), program, parsed.old_python, *limits, tuple(parsed.source))
    old_code = OldCode(parsed.old, parsed.rewrites, tuple(filter(None, parsed.old_pythonpath.split(os.pathsep))))
    report = None if parsed.report is None else _writable(Path(parsed.report))
    return _Call(request, old_code, report, parsed.output_format)


def _writable(report: Path) -> Path:
    """Checked before the runs, which may be long."""
    if report.is_dir():
        raise UsageError(f"--report {report}: this is a folder")
    if not report.parent.is_dir():
        raise UsageError(f"--report {report}: there is no folder {report.parent}")
    if report.suffix in (".py", ".ipynb"):  # The report's name was forgotten, and the script's taken for it.
        raise UsageError(f"--report {report}: the report is an HTML page, and would replace this Python file")
    if not os.access(report if report.exists() else report.parent, os.W_OK):
        raise UsageError(f"--report {report}: permission denied")
    return report


def _parser() -> Parser:
    parser = Parser(
        "rl-migrate verify",
        "%(prog)s [--old DIR|REVISION] [--new DIR] [options] -- (SCRIPT | NOTEBOOK | -m MODULE) [ARGS...]",
        "Run a script from the old tree and from the new one, and say that they agree or where they first part.",
        _EPILOG,
    )
    add = parser.add_argument
    meaning = "the code before the migration: a folder or a git revision (default: as it was before the last rewrite)"
    add("--old", metavar="DIR|REVISION", help=meaning)
    add("--new", metavar="DIR", default=".", help="the tree after it (default: the current folder)")
    meaning = "without --old, go back this many rewrites (default: those with no edit between them)"
    add("--rewrites", type=_count, metavar="N", help=meaning)
    add("--old-python", metavar="EXE", help="the old environment's Python (default: the shims, which is weaker proof)")
    add("--old-pythonpath", default="", metavar="PATH", help="more folders for the old side's PYTHONPATH alone")
    meaning = "the release for the shims to be, such as gym==0.21 (default: from the old tree's pins); may repeat"
    add("--from", dest="source", action="append", default=[], metavar="RELEASE", help=meaning)
    add("--steps", type=_count, metavar="N", help="stop each run after N env steps (default: once it has learned)")
    for flag, kind, metavar, default, meaning in (
        ("--tolerance", _tolerance, "X", Request.tolerance, "how far numbers may differ; relative above 1"),
        ("--timeout", _seconds, "SECONDS", Request.timeout, "give up on a run that takes longer"),
    ):
        add(flag, type=kind, default=default, metavar=metavar, help=f"{meaning} (default: {default:g})")
    add("--shell", action="store_true", help="also run a notebook's shell lines, except those that install packages")
    add("--output-format", choices=("text", "json"), default="text", metavar="FORMAT", help="text (default) or json")
    add("--report", metavar="FILE", help="also write one self-contained HTML page")
    return parser


def _count(value: str) -> int:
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
