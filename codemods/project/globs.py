"""Patterns in gitignore syntax, and the `exclude` globs that are written in it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from rl_migrate.codemods.errors import UsageError


@dataclass(frozen=True)
class Glob:
    """One line of a .gitignore. It judges an entry by itself, as git does; the caller judges the folders above."""

    regex: re.Pattern[str]
    leaves_out: bool
    folders_only: bool

    @classmethod
    def parse(cls, line: str) -> Glob | None:
        """None for a comment or an empty line. Raises ValueError."""
        from pathspec import GitIgnoreSpec  # slow to import

        folders_only = line.rstrip().endswith("/")
        try:
            patterns = GitIgnoreSpec.from_lines([line.rstrip().rstrip("/") if folders_only else line]).patterns
        except re.error as error:
            raise ValueError(str(error)) from error
        for pattern in patterns:
            regex = getattr(pattern, "regex", None)
            if regex is not None and pattern.include is not None:
                return cls(regex, pattern.include, folders_only)
        return None


def leaves_out(globs: Sequence[Glob], relative: str, is_folder: bool) -> bool | None:
    """What the last matching glob says; None if none matches."""
    for glob in reversed(globs):
        if is_folder or not glob.folders_only:
            match = glob.regex.search(relative)
            # pathspec captures a group when it is only a folder above the entry that matches.
            if match and match.lastindex is None:
                return glob.leaves_out
    return None


def anchor(glob: str, folder: Path, *, at_any_depth: bool = True) -> str:
    """The glob, read from `folder`, as a glob over absolute paths."""
    negation, body = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    depth = "**/" if at_any_depth and "/" not in body.rstrip("/") and body.rstrip("/") not in (".", "..") else ""
    base = re.sub(r"[\\*?\[\]]", r"\\\g<0>", folder.as_posix().strip("/"))
    joined = posixpath.normpath(f"{base or '.'}/{depth}{body}")
    return f"{negation}/{joined}{'/' if body.endswith('/') else ''}"


class Exclusions:
    """Tells which paths the `exclude` globs leave out."""

    def __init__(self, globs: Iterable[str], bases: Sequence[Path]) -> None:
        self._globs: list[Glob] = []
        self._folders: dict[Path, bool] = {}
        for glob in filter(str.strip, globs):
            try:
                self._globs += filter(None, map(Glob.parse, _readings(glob, bases)))
            except ValueError as error:
                raise UsageError(f"exclude: {glob!r} is not a valid glob") from error

    def cover(self, path: Path, *, is_folder: bool = False) -> bool:
        if not self._globs or path == path.parent:
            return False
        if path.parent not in self._folders:
            self._folders[path.parent] = self.cover(path.parent, is_folder=True)
        return self._folders[path.parent] or bool(leaves_out(self._globs, path.as_posix().lstrip("/"), is_folder))


def _readings(glob: str, bases: Sequence[Path]) -> list[str]:
    """A glob may be meant from a base, from the working directory, or as an absolute path."""
    if os.sep == "\\":
        glob = re.sub(r"\\(?![\[\]])", "/", glob)
    readings = [anchor(glob, base) for base in bases]
    readings.append(anchor(glob, Path.cwd().resolve(), at_any_depth=False))
    body = glob.removeprefix("!")
    if PurePath(body).is_absolute():
        readings.append(f"{'!' if body != glob else ''}/{body.lstrip('/')}")
    return readings
