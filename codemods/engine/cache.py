"""Keeps the ledger of a project between runs, in the user's cache folder.

A file there is a checksum and one marshalled record. Whatever is wrong with it, the run goes on as a cold one.
"""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import marshal
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rl_migrate.codemods.analysis.ledger import UNWATCHED, Ground, Question
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.compat import catalogue

FORMAT = 1
DAYS_KEPT = 30
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# Grounds that no answer rests on any more pile up. Past this many, the next run starts afresh.
_MOST_GROUNDS = 50_000


class _Record(NamedTuple):
    identity: bytes = b""
    contents: Mapping[str, bytes | None] = {}
    grounds: tuple[Ground, ...] = ()
    kept: Mapping[Question, tuple[object, int]] = {}


def folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("RL_MIGRATE_CACHE_DIR") or user_cache_path("rl-migrate", False)) / f"ledgers-{FORMAT}"


class Cache:
    """Fills the ledger of a new project with the answers whose files and words are as they were."""

    def __init__(self, project: Project, contents: Mapping[Path, bytes]) -> None:
        """`contents` is what the project is given. A file that is not among them counts as changed."""
        self._project, self._ledger = project, project.ledger
        paths = [str(file) for file in project.files]
        self._file = folder() / _checksum(repr((project.root, paths[:1])).encode()).hex()
        self._identity = _checksum(repr((_tool(), project.root, paths)).encode())
        self._ledger.is_on, record = True, self._read()
        # First of all, so that each ground has the bit that it had.
        bits = {self._ledger.bit(ground): ground for ground in record.grounds}
        self._contents = {path: contents.get(file) for file, path in zip(project.files, paths, strict=True)}
        changed, recoded, words = set(), set(), set[str]()
        for file, path in zip(project.files, paths, strict=True) if record.kept else ():
            if (earlier := record.contents[path]) != self._contents[path] or earlier is None:
                before = Project(project.root, [file], {file: earlier or b""})
                changed.add(path)
                words |= project.words(file) ^ before.words(file)
                if earlier is None or not _have_same_code(project.load(file), before.load(file)):
                    recoded.add(path)
        changes = {"text": changed, "file": recoded, "word": words}
        outdated = sum(bit for bit, ground in bits.items() if not self._holds(ground, changes)) if changed else 0
        outdated |= self._ledger.bit(UNWATCHED)
        self._restored = {question: kept for question, kept in record.kept.items() if not kept[1] & outdated}
        self._ledger.kept.update(self._restored)
        self._has_changed = bool(changed)

    def _holds(self, ground: Ground, changes: Mapping[str, set[str]]) -> bool:
        kind, *about = ground
        if kind == "any":
            return changes["word"].isdisjoint(about[1:]) or self._project.has_any(*about[1:]) == about[0]
        return about[0] not in changes.get(kind, ())

    def _read(self) -> _Record:
        with suppress(OSError, ValueError, EOFError, TypeError):
            data = memoryview(self._file.read_bytes())
            if data[:_CHECKSUM_BYTES] == _checksum(data[_CHECKSUM_BYTES:]):
                record = _Record(*marshal.loads(data[_CHECKSUM_BYTES:]))
                if record.identity == self._identity and len(record.grounds) <= _MOST_GROUNDS:
                    return record
        return _Record()

    def save(self) -> None:
        """A cache that cannot be written is no failure of the run."""
        with suppress(OSError):
            if self._has_changed or self._ledger.kept != self._restored:
                self._write()
            else:
                os.utime(self._file)

    def _write(self) -> None:
        data = marshal.dumps((self._identity, self._contents, tuple(self._ledger.grounds), self._ledger.kept))
        home = self._file.parent
        home.parent.mkdir(parents=True, exist_ok=True)
        home.mkdir(mode=0o700, exist_ok=True)  # It holds the user's code.
        staged = self._file.with_suffix(f".{os.getpid()}")
        try:
            staged.write_bytes(_checksum(data) + data)
            staged.replace(self._file)
        finally:
            staged.unlink(missing_ok=True)
        for file in home.iterdir():
            if file.stat().st_mtime < time.time() - DAYS_KEPT * 24 * 3600:
                file.unlink()


def _have_same_code(one: Module | UnreadableError, other: Module | UnreadableError) -> bool:
    """They differ only in the comments and blanks around their statements."""
    if not isinstance(one, Module) or not isinstance(other, Module):
        return False
    with suppress(RecursionError):
        return _texts(one) == _texts(other) and ast.dump(one.tree) == ast.dump(other.tree)
    return False


def _texts(module: Module) -> list[str]:
    """Type comments are among these parts, as their statement's children."""
    parts = (node for node, parent in module.index.parents.items() if isinstance(parent, ast.stmt | ast.Module))
    return [module.document.passed_over, *(_text(module, node) for node in parts)]


def _text(module: Module, node: ast.AST) -> str:
    if node in module.quoted.roots:
        return f"{ast.dump(node)} in {ast.dump(module.parent(node))}"
    return module.text(node) if isinstance(node, ast.expr) else ""


def _checksum(data: bytes | memoryview) -> bytes:
    return hashlib.sha256(data).digest()


@cache
def _tool() -> str:
    """It differs after any change to the code or data that an answer could depend on."""
    libcst = importlib.util.find_spec("libcst")
    homes = (Path(__file__).parents[1], Path(catalogue.__file__).parent)
    files = [
        *(file for home in homes for file in _files_in(str(home))),
        *([libcst.origin] if libcst and libcst.origin else []),
    ]
    return repr((sys.version, [(file, (stat := os.stat(file)).st_size, stat.st_mtime_ns) for file in sorted(files)]))  # noqa: PTH116


def _files_in(home: str) -> Iterator[str]:
    for parent, _, names in os.walk(home):
        yield from () if parent.endswith("__pycache__") else (f"{parent}/{name}" for name in names)
