"""Where a run takes place in copies: keeps its imports, and the writes that Python sees, from the user's own trees."""

from __future__ import annotations

import os
import sys

from rl_migrate.runner.verify.recorder.imports import found_by_others

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PAIRS = os.environ.get("RL_MIGRATE_VERIFY_COPIES", "").split("\n")
_COPIES = {os.path.join(_PAIRS[at], ""): os.path.join(_PAIRS[at + 1], "") for at in range(0, len(_PAIRS) - 1, 2)}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# With the number of paths that they take. The first group acts on a link itself, and the second on what it leads to.
_ON_NAMES = {"os.mkdir": 1, "os.remove": 1, "os.rename": 2, "os.rmdir": 1, "shutil.rmtree": 1}
_ON_FILES = {"open": 1, "os.chmod": 1, "os.link": 2, "os.truncate": 1, "os.utime": 1, "sqlite3.connect": 1}
_EVENTS = {**_ON_NAMES, **_ON_FILES}


def guard() -> None:
    if _COPIES:
        sys.meta_path.insert(0, _Finder())
        if hasattr(sys, "addaudithook"):  # From Python 3.8.
            sys.addaudithook(_refuse_writes)


def _copy_of(real: str) -> str | None:
    """An environment in a tree is not copied."""
    for original, copy in _COPIES.items():
        if os.path.join(real, "").startswith(original):
            place = os.path.normpath(copy + real[len(original) :])
            is_shared = os.path.realpath(os.path.dirname(place)) == os.path.dirname(real)
            return None if is_shared else place
    return None


class _Finder:
    """An editable install leads to the original, and so would each path that is built from `__file__`."""

    def __init__(self) -> None:
        self._searching: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name in self._searching:
            return None
        spec = found_by_others(self._searching, name, path, target)
        copy = _copy_of(os.path.realpath(spec.origin)) if spec and spec.has_location and spec.origin else None
        return sys.modules["_frozen_importlib_external"].spec_from_file_location(name, copy) if copy else spec


def _refuse_writes(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (event == "open" and not arguments[2] & _WRITING):
        return
    for given in arguments[: _EVENTS[event]]:
        if isinstance(given, (str, bytes, os.PathLike)):
            folder, name = os.path.split(os.fsdecode(given))
            real = os.path.join(os.path.realpath(folder), name)
            if _copy_of(os.path.realpath(real) if event in _ON_FILES else os.path.normpath(real)):
                raise PermissionError(13, "rl-migrate verify runs in a copy, and this is the original", real)
