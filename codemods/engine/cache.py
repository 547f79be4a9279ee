"""Keeps results between runs in the user's cache folder, under a checksum of all their inputs.

A file there is a checksum and one pickle. Whatever is wrong with it, the run goes on as a cold one.
"""

from __future__ import annotations

import dataclasses
import hashlib
import importlib.util
import io
import os
import pickle
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import cache
from pathlib import Path

from rl_migrate.codemods.project import installed
from rl_migrate.codemods.project.configurations import links_in, read_configurations
from rl_migrate.compat import catalogue

FORMAT = 2
DAYS_KEPT = 30
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PARSERS = ("libcst", "packaging", "yaml")


def folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("RL_MIGRATE_CACHE_DIR") or user_cache_path("rl-migrate", False)) / f"plans-{FORMAT}"


def key_of_project(root: Path, files: Iterable[Path]) -> bytes:
    """A checksum of what `Project` reads besides its Python files, and of what is installed."""
    texts = [(file, _checksum(text.encode(errors="surrogatepass"))) for file, text in read_configurations(root)]
    return _key((texts, links_in(root, files), installed.listing(root)))


class Entry:
    def __init__(self, name: object, inputs: object) -> None:
        """A result takes the place of the last one of that name."""
        self._file = folder() / _key(name).hex()
        self._key = _key((_tool(), Path.cwd(), inputs))

    def load(self) -> object:
        with suppress(OSError, pickle.UnpicklingError):
            data = self._file.read_bytes()
            checksum, pickled = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
            if checksum == _checksum(self._key + pickled):
                with suppress(OSError):
                    os.utime(self._file)
                return _Unpickler(io.BytesIO(pickled)).load()
        return None

    def store(self, result: object) -> None:
        """A cache that cannot be written is no failure of the run."""
        pickled, home = pickle.dumps(result), self._file.parent
        staged = self._file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            home.parent.mkdir(parents=True, exist_ok=True)
            home.mkdir(mode=0o700, exist_ok=True)  # It holds the user's code.
            try:
                staged.write_bytes(_checksum(self._key + pickled) + pickled)
                staged.replace(self._file)
            finally:
                staged.unlink(missing_ok=True)
            for file in home.iterdir():
                if file.stat().st_mtime < time.time() - DAYS_KEPT * 24 * 3600:
                    file.unlink()


class _Unpickler(pickle.Unpickler):
    """It builds only plain records, so a cache that was restored from elsewhere runs no code."""

    def find_class(self, module: str, name: str) -> type:
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None
        is_record = module.startswith("rl_migrate.") and (dataclasses.is_dataclass(found) or hasattr(found, "_fields"))
        is_value = module.startswith(("pathlib", "packaging.version", "packaging._structures", "datetime"))
        if isinstance(found, type) and found.__module__ == module and (is_record or is_value):
            return found
        raise pickle.UnpicklingError(name)


def _key(value: object) -> bytes:
    return _checksum(repr(_plain(value)).encode())


def _plain(value: object) -> object:
    """The same in every process, which the order of a set is not."""
    if isinstance(value, bytes):
        return _checksum(value)
    if isinstance(value, Set):
        return sorted(repr(_plain(each)) for each in value)
    if isinstance(value, Mapping):
        return _plain(list(value.items()))
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if dataclasses.is_dataclass(value):
        return [_plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return value


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


@cache
def _tool() -> str:
    """It differs after any change to the code or data that an answer could depend on."""
    parsers = map(importlib.util.find_spec, _PARSERS)
    homes = (Path(__file__).parents[1], Path(catalogue.__file__).parents[1])
    files = [
        *(file for home in homes for file in _files_in(str(home))),
        *(each.origin for each in parsers if each and each.origin),
    ]
    return repr((sys.version, [(file, (stat := os.stat(file)).st_size, stat.st_mtime_ns) for file in sorted(files)]))  # noqa: PTH116


def _files_in(home: str) -> Iterator[str]:
    for parent, _, names in os.walk(home):
        yield from () if parent.endswith("__pycache__") else (f"{parent}/{name}" for name in names)
