"""How old a project's code is, by its git history."""

from __future__ import annotations

import hashlib
import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timezone
from pathlib import Path

from rl_migrate.codemods.project.roots import find_git_root

_CODE = ["*.py", "*.ipynb"]


@dataclass(frozen=True)
class History:
    days: Mapping[Path, date] = field(default_factory=dict)
    """For each subproject, that of the newest commit to its Python code."""
    uncommitted: frozenset[Path] = frozenset()
    """The files that are new or changed, and so may be of any age."""


def read_history(subprojects: Sequence[Path], files: Sequence[Path], given: Mapping[Path, bytes]) -> History:
    """Empty where git cannot tell. `given` stands in for what is on disk."""
    root = subprojects[0]
    listing = _git(root, "ls-tree", "-r", "-z", "HEAD") if find_git_root(root) else ""
    entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry)
    blobs = {root / path: facts.split()[-1] for facts, path in entries}
    days = {}
    for folder in subprojects if blobs else ():
        where, paths = (folder.parent, [f":(literal){folder.name}"]) if folder in blobs else (folder, _CODE)
        if times := _git(where, "log", "-1", "--no-show-signature", "--format=%at %ct", "--", *paths).split():
            days[folder] = datetime.fromtimestamp(max(map(int, times)), timezone.utc).date()
    return History(days, frozenset(file for file in files if days and not _is_blob(file, given, blobs.get(file))))


def _is_blob(file: Path, given: Mapping[Path, bytes], blob: str | None) -> bool:
    """`git status` would tell too, but it runs the filters that a downloaded repository's settings name."""
    with suppress(OSError):
        data = b"" if blob is None else given[file] if file in given else file.read_bytes()
        algorithm = "sha1" if len(blob or "") == 40 else "sha256"
        texts = (data, data.replace(b"\r\n", b"\n"))
        return any(hashlib.new(algorithm, b"blob %d\0%s" % (len(text), text)).hexdigest() == blob for text in texts)
    return False


def _git(folder: Path, *arguments: str) -> str:
    # A hook's GIT_DIR names the repository for its own folder, and a partial clone must not go to the network.
    variables = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    command = ["git", "-c", "protocol.allow=never", "-C", str(folder), *arguments]
    with suppress(OSError, subprocess.CalledProcessError):
        return os.fsdecode(subprocess.run(command, env=variables, capture_output=True, check=True).stdout)
    return ""
