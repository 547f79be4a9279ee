"""Whose code a frame runs."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

TREE = os.environ.get("RL_MIGRATE_VERIFY_TREE", "")
_OTHER_TREE = os.environ.get("RL_MIGRATE_VERIFY_OTHER_TREE", "")
_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__))
# Also where the tree holds a copy of them.
_NEVER_OWN = ("gym", "gymnasium", "rl_migrate", "tensordict", "torchrl", __name__.partition(".")[0])
_known: dict[str, tuple[str, str]] = {}


def origin(file: str) -> tuple[str, str]:
    """One of "own", "other tree", "standard" and "library", and for the first two the path within the tree."""
    if file not in _known:
        _known[file] = _origin(file)
    return _known[file]


def _origin(file: str) -> tuple[str, str]:
    if file.startswith("<"):
        return "standard", ""
    path = os.path.realpath(file)
    if {"site-packages", "dist-packages"}.intersection(path.split(os.sep)):
        return "library", ""
    roots = [(_STANDARD_LIBRARY, "standard"), (TREE, "own"), (_OTHER_TREE, "other tree")]
    for root, kind in sorted(roots, key=lambda pair: -len(pair[0])):  # One may lie inside another.
        if root and path.startswith(os.path.join(root, "")):
            return kind, os.path.relpath(path, root)
    return "library", ""


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def package_of(frame: FrameType) -> str:
    return module_of(frame).partition(".")[0]


def is_in_tree(file: str, module: str) -> bool:
    return origin(file)[0] == "own" and module.partition(".")[0] not in _NEVER_OWN


def is_own(frame: FrameType) -> bool:
    return is_in_tree(frame.f_code.co_filename, module_of(frame))


def is_own_object(value: object) -> bool:
    return is_own_class(type(value))


def is_own_class(cls: type) -> bool:
    name = str(cls.__module__)
    return is_in_tree(getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or "<>", name)


def own_line(frame: FrameType | None) -> tuple[str, int] | None:
    """The innermost line of the stack that lies in the tree."""
    while frame is not None and not is_own(frame):
        frame = frame.f_back
    return None if frame is None else (origin(frame.f_code.co_filename)[1], frame.f_lineno or 0)


def library_frames(frame: FrameType | None) -> list[FrameType]:
    """Those between a frame and the innermost line in the tree."""
    frames = []
    while frame is not None and not is_own(frame):
        frames.append(frame)
        frame = frame.f_back
    return frames


def arguments(frame: FrameType) -> list[object]:
    """The positional arguments of a call that is beginning, `self` included."""
    code, names = frame.f_code, frame.f_locals
    given = [names.get(name) for name in code.co_varnames[: code.co_argcount]]
    if code.co_flags & 4:  # It takes *args.
        rest = names.get(code.co_varnames[code.co_argcount + code.co_kwonlyargcount])
        given += rest if isinstance(rest, tuple) else ()
    return given
