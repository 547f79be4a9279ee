"""The argument parser of every command: it raises where argparse would exit, and suggests a flag for a typo."""

from __future__ import annotations

import argparse
import difflib
import re
from collections.abc import Sequence
from typing import NoReturn

from rl_migrate.codemods.errors import UsageError


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, usage: str, description: str, epilog: str | None = None) -> None:
        super().__init__(
            prog, usage, description, epilog, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
        )

    def parse_all(self, arguments: Sequence[str]) -> argparse.Namespace:
        parsed, unknown = self.parse_known_intermixed_args(arguments)
        if unknown and unknown[0].startswith("-"):
            flag = unknown[0].partition("=")[0]
            close = difflib.get_close_matches(flag, re.findall(r"--[\w-]+", self.format_help()), n=1, cutoff=0.7)
            hint = f"did you mean {close[0]}?" if close else f"see {self.prog} --help"
            raise UsageError(f"unknown flag {flag}; {hint}")
        if unknown:
            self.error(f"unexpected argument {unknown[0]!r}")
        return parsed

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")
