"""Which files git ignores."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from rl_migrate.codemods.project.globs import Glob, leaves_out
from rl_migrate.codemods.project.roots import find_git_root
from rl_migrate.compat.pins.config_text import read_config_text


def _tracked_anyway(repository: Path) -> frozenset[Path]:
    """The tracked files that a pattern matches, and their folders.

    The usual Python .gitignore lists `env/`, and RL projects commit a package of that name all the same.
    """
    # A repository's configuration can name a program as its file monitor.
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]
    # Inside a git hook these variables describe the repository being committed, which may be another one.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        git = subprocess.run(command, cwd=repository, env=environment, input=b"", capture_output=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return frozenset()
    files = [repository / os.fsdecode(name) for name in git.stdout.split(b"\0") if name]
    return frozenset(files).union(*(file.parents for file in files))


@dataclass(frozen=True)
class IgnoreRules:
    """The rules in force in one folder."""

    layers: tuple[tuple[int, tuple[Glob, ...]], ...] = ()
    """Innermost first: how long the path of a .gitignore's folder is, and the file's globs."""
    tracked: Callable[[], frozenset[Path]] = frozenset
    inside_ignored: bool = False

    @classmethod
    def above(cls, folder: Path, root: Path) -> IgnoreRules:
        """The rules that a folder inherits. One that is itself ignored inherits none, since the user asked for it."""
        top = find_git_root(folder) or root
        rules = cls()
        for parent, child in reversed(list(zip(folder.parents, (folder, *folder.parents), strict=False))):
            if parent.is_relative_to(top):
                rules = rules.inside(parent)
                if rules._match(child, is_folder=True):
                    rules = cls(tracked=rules.tracked)
        return rules

    def inside(self, folder: Path) -> IgnoreRules:
        """The rules in a folder, given these for its parent."""
        if os.path.lexists(folder / ".git"):
            rules = IgnoreRules(tracked=cache(lambda: _tracked_anyway(folder)))._with(folder, ".git/info/exclude")
        else:
            rules = replace(self, inside_ignored=self._match(folder, is_folder=True))
        return rules._with(folder, ".gitignore")

    def ignore(self, path: Path, *, is_folder: bool) -> bool:
        return self._match(path, is_folder) and path not in self.tracked()

    def _match(self, path: Path, is_folder: bool) -> bool:
        if self.inside_ignored:
            return True
        for folder_length, globs in self.layers:
            verdict = leaves_out(globs, path.as_posix()[folder_length:].lstrip("/"), is_folder)
            if verdict is not None:
                return verdict
        return False

    def _with(self, folder: Path, name: str) -> IgnoreRules:
        try:
            lines = read_config_text(folder / name).split("\n")
        except OSError:
            return self
        globs = []
        for line in lines:
            with suppress(ValueError):  # Git, too, passes over a pattern that it cannot read.
                globs.append(Glob.parse(line))
        return replace(self, layers=((len(folder.as_posix()), tuple(filter(None, globs))), *self.layers))
