"""Reads the arguments of a call, and writes them out again for the next one."""

from __future__ import annotations

import argparse
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from rl_migrate.cli.parser import Parser
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options

STDIN = "-"

_EPILOG = """\
other commands:
  rl-migrate rules [RULE]  list the rules, or explain one
  rl-migrate undo          put back what the last rewrite in this project changed
  rl-migrate run SCRIPT    run an old program, unedited, on the installed libraries
  rl-migrate verify ...    run a script before and after its migration, and compare
  rl-migrate convert ...   copy saved tensordicts, buffers and specs into today's format
  rl-migrate doctor        show the installed libraries, and what is known to be wrong with them

Settings are read from [tool.rl-migrate] in pyproject.toml.
`# rl-migrate: ignore[RULE]` silences a line, `# rl-migrate: skip-file` a file.

exit status:
  0  nothing is left to do
  1  findings remain, or --check or --diff would change something
  2  a wrong call, or a failure of the tool
"""


@dataclass(frozen=True)
class Call:
    """A call of the rewrite command."""

    paths: tuple[str, ...]
    options: Options
    check: bool = False
    diff: bool = False
    output_format: str = "text"
    version: bool = False
    uses_cache: bool = True
    shows_unchecked: bool = False

    @property
    def reads_stdin(self) -> bool:
        return self.paths == (STDIN,)

    @property
    def previews(self) -> bool:
        return self.check or self.diff

    def command_line(self) -> str:
        """The call as it would be typed, without the flags that only choose the form of the report."""
        options = self.options
        words = ["rl-migrate"]
        words += ["--diff"] if self.diff else ["--check"] if self.check else []
        words += ["--unsafe-fixes"] if options.unsafe_fixes else []
        for flag, values in (
            ("--from", options.source),
            ("--to", options.target),
            ("--select", [",".join(options.select)] if options.select else []),
            ("--ignore", [",".join(options.ignore)] if options.ignore else []),
            ("--exclude", options.exclude),
            ("--jobs", [str(options.jobs)] if options.jobs else []),
        ):
            for value in values:
                words += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
        words += [f"./{path}" if path != STDIN and _needs_prefix(path) else path for path in self.paths]
        return " ".join(map(_quote, words))


def parse_rewrite(arguments: Sequence[str]) -> Call:
    # What follows `--` is set aside, since parse_intermixed_args mistakes it for flags before Python 3.12.
    end = arguments.index("--") if "--" in arguments else len(arguments)
    parsed = _rewrite_parser().parse_all(arguments[:end])
    paths = (*parsed.paths, *arguments[end + 1 :])
    if not parsed.version:
        _check_paths(paths)
    options = Options(
        source=tuple(parsed.source),
        target=tuple(parsed.target),
        select=tuple(parsed.select) or None,
        ignore=tuple(parsed.ignore),
        exclude=tuple(parsed.exclude),
        unsafe_fixes=parsed.unsafe_fixes or None,
        jobs=parsed.jobs,
    )
    return Call(
        paths,
        options,
        parsed.check,
        parsed.diff,
        parsed.output_format,
        parsed.version,
        not parsed.no_cache,
        parsed.show_unchecked,
    )


def parse_rules(arguments: Sequence[str]) -> str | None:
    """The rule to explain, if one is named."""
    parser = Parser("rl-migrate rules", "%(prog)s [RULE]", "List the rules, or explain one.")
    parser.add_argument("rule", nargs="?", metavar="RULE", help="the name of a rule")
    rule: str | None = parser.parse_all(arguments).rule
    return rule


def parse_doctor(arguments: Sequence[str]) -> str | None:
    """The interpreter to examine, if one is named."""
    description = "Show the installed libraries, and what is known to be wrong with them. Exits with 1 if anything is."
    parser = Parser("rl-migrate doctor", "%(prog)s [--python EXE]", description)
    parser.add_argument("--python", metavar="EXE", help="examine this interpreter (default: rl-migrate's own)")
    python: str | None = parser.parse_all(arguments).python
    return python


def parse_undo(arguments: Sequence[str]) -> tuple[str, bool]:
    """A path in the project, and whether files edited since are passed over."""
    description = "Put back what the last rewrite in a project changed, byte for byte. Each call goes one further back."
    parser = Parser("rl-migrate undo", "%(prog)s [--keep-edited] [PATH]", description)
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="a path in the project (default: .)")
    parser.add_argument("--keep-edited", action="store_true", help="leave files edited since, and put back the others")
    parsed = parser.parse_all(arguments)
    _check_paths([parsed.path])
    return parsed.path, parsed.keep_edited


def _rewrite_parser() -> Parser:
    parser = Parser(
        "rl-migrate",
        "%(prog)s [options] PATH...\n       %(prog)s rules [RULE]\n       %(prog)s doctor",
        "Rewrite old reinforcement-learning code, in place, for today's libraries.",
        _EPILOG,
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a file or folder; - reads standard input and writes standard output")
    add("--version", action="store_true", help="show the version and exit")
    add("--check", action="store_true", help="write nothing; list what would change")
    add("--diff", action="store_true", help="write nothing; print the changes as a unified diff")
    for flag, name, meaning in (
        ("--from", "source", "the release the code was written for, such as torchrl==0.5 (default: from its pins)"),
        ("--to", "target", "the release to move to, such as torchrl==0.11 or python==3.12 (default: the newest)"),
    ):
        add(flag, dest=name, action="append", default=[], metavar="RELEASE", help=f"{meaning}; may repeat")
    for flag, meaning in (("--select", "run only these"), ("--ignore", "leave out these")):
        help_text = f"{meaning} rules or groups, separated by commas; may repeat"
        add(flag, action="extend", default=[], type=_rule_names, metavar="RULES", help=help_text)
    add("--exclude", action="append", default=[], metavar="GLOB", help="leave these files as they are; may repeat")
    add("--unsafe-fixes", action="store_true", help="also make the fixes that rest on a guess")
    add("--show-unchecked", action="store_true", help="list the sites whose values could not be traced")
    add("--jobs", type=_process_count, metavar="N", help="how many processes to use (default: one per core)")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add(
        "--output-format",
        choices=("text", "json", "sarif", "github"),
        default="text",
        metavar="FORMAT",
        help="text (the default), json, sarif or github",
    )
    return parser


def _rule_names(value: str) -> list[str]:
    if names := value.replace(",", " ").split():
        return names
    raise argparse.ArgumentTypeError("expected the name of a rule or group")


def _process_count(value: str) -> int:
    if value.isdecimal() and int(value) >= 1:
        return int(value)
    raise argparse.ArgumentTypeError(f"expected a whole number, 1 or more, not {value!r}")


def _check_paths(paths: Sequence[str]) -> None:
    if not paths:
        raise UsageError("no PATH given; `rl-migrate --diff .` shows what would change here, and --help lists the rest")
    if "" in paths:  # An unset shell variable must not come to mean the working directory.
        raise UsageError("a PATH is empty; write . for the working directory")
    if STDIN in paths and len(paths) > 1:
        raise UsageError("- reads standard input and cannot be combined with other paths")


def _needs_prefix(path: str) -> bool:
    return path.startswith("-") or path in ("rules", "undo", "doctor", "run", "verify", "convert")


def _quote(word: str) -> str:
    if sys.platform == "win32":  # Double quotes work in both cmd and PowerShell.
        return word if re.fullmatch(r"[\w.:/\\=-]+", word) else '"' + re.sub(r"(\\+)$", r"\1\1", word) + '"'
    return shlex.quote(word)
