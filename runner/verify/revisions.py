"""How a git revision differs from the work tree. Nothing is checked out, fetched, or written to the repository."""

from __future__ import annotations

import io
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.runner.verify.earlier_tree import Content, Earlier
from rl_migrate.runner.verify.last_rewrite import rewritten_since

_ABSENT, _EXECUTABLE, _LINK, _SUBMODULE = "000000", "100755", "120000", "160000"
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")
# A hook's environment names the hook's repository and index.
_NOT_INHERITED = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}


class _GitError(Exception):
    pass


def at_revision(revision: str, tree: Path, scratch: Path) -> Earlier:
    start = f"--old {revision}: no such folder"
    if shutil.which("git") is None:
        raise UsageError(f"{start}, and git, which could read it as a revision, is not installed")
    try:
        root = Path(_text(tree, "rev-parse", "--show-toplevel")).resolve()
    except _GitError as error:
        cause = "is not in a git repository" if "not a git repository" in str(error) else f"git cannot read: {error}"
        raise UsageError(f"{start}, and {tree} {cause}") from None
    try:
        if revision.startswith("-"):
            raise _GitError
        commit = _text(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    except _GitError:
        raise UsageError(f"{start}, and no such revision in the repository {root}") from None
    folder = "" if tree == root else tree.relative_to(root).as_posix() + "/"
    try:
        if not _git(tree, "ls-tree", commit):
            raise UsageError(f"--old {revision}: that revision has no file in {tree}")
        files = dict(_differing(root, commit, scratch / "index"))
        if rewritten := rewritten_since(tree, files):  # git knows nothing of a helper that a rewrite has copied in.
            tracked = {root / name for name in _text(root, "ls-files", "-z", "--recurse-submodules").split("\0")}
            files = {file: content for file, content in rewritten.items() if file not in tracked} | files
        untracked = _text(tree, "ls-files", "-z", "--others", "--exclude-standard", "--", "*.py", "*.ipynb")
    except _GitError as error:
        raise UsageError(f"--old {revision}: git could not read it in {root}: {error}") from None
    shared = [name for name in untracked.split("\0") if name and tree / name not in files]
    more = f" and {len(shared) - 1} more" if len(shared) > 1 else ""
    notes = [f"Code that git does not track is the same on both sides: {name}{more}." for name in shared[:1]]
    title = f"revision {revision}" + ("" if commit.startswith(revision) else f" ({commit[:7]})")
    return Earlier(files, title, f"{revision}:{folder}", notes)


def _differing(root: Path, commit: str, index: Path) -> Iterator[tuple[Path, Content | None]]:
    index.unlink(missing_ok=True)
    with suppress(FileNotFoundError):  # `git diff` refreshes the index that it reads.
        shutil.copy2(root / _text(root, "rev-parse", "--git-path", "index"), index)
    settings = ("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=true")
    flags = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=untracked")
    listing = _git(root, *settings, "diff", *flags, commit, "--", variables={"GIT_INDEX_FILE": str(index)}).split(b"\0")
    blobs: list[tuple[Path, str, str]] = []
    for header, name in zip(listing[::2], listing[1::2], strict=False):
        file, (old_mode, new_mode, old_id, *_) = root / os.fsdecode(name), header[1:].decode().split()
        if old_mode == _SUBMODULE and (file / ".git").exists():
            yield from _differing(file, old_id, index)
        elif old_mode == _SUBMODULE:
            raise _GitError(f"its submodule {os.fsdecode(name)} is not checked out")
        elif old_mode != _ABSENT:
            blobs.append((file, old_mode, old_id))
        elif new_mode != _SUBMODULE:
            yield file, None
    for (file, mode, _), data in zip(blobs, _contents(root, [blob_id for *_, blob_id in blobs]), strict=True):
        yield file, Content(_from_lfs(root, file, data), mode == _EXECUTABLE, mode == _LINK)


def _contents(root: Path, ids: Sequence[str]) -> Iterator[bytes]:
    stream = io.BytesIO(_git(root, "cat-file", "--batch", given="".join(f"{blob_id}\n" for blob_id in ids).encode()))
    for blob_id in ids:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise _GitError(f"the object {blob_id} is missing")
        yield stream.read(int(size))
        stream.readline()


def _from_lfs(root: Path, file: Path, data: bytes) -> bytes:
    if (pointer := _LFS_POINTER.match(data)) is None:
        return data
    name = pointer[1].decode()
    stored = root / _text(root, "rev-parse", "--git-common-dir") / "lfs/objects" / name[:2] / name[2:4] / name
    if not stored.is_file():
        raise _GitError(f"Git LFS has not fetched that version of {file.relative_to(root)}")
    return stored.read_bytes()


def _text(folder: Path, *words: str) -> str:
    return os.fsdecode(_git(folder, *words)).removesuffix("\n")


def _git(folder: Path, *words: str, given: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes:
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    environment = {**inherited, **_VARIABLES, **(variables or {})}
    done = subprocess.run(["git", *words], cwd=folder, input=given, capture_output=True, env=environment)
    if done.returncode:
        raise _GitError(done.stderr.decode("utf-8", "replace").strip().partition("\n")[0].removeprefix("fatal: "))
    return done.stdout
