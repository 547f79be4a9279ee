"""The TorchRL helpers that a rewrite has copied into the tree. They do what the old side's library did by itself."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

CHECKS = ("check_and_seed", "seed_and_check", "reset_once")
"""These stand for `check_env_specs`, or for the reset in a gym env's constructor."""
_MARK = "# Copied by rl-migrate (torchrl helper "
_by_file: dict[str, dict[int, str]] = {}


def helper_of(frame: FrameType) -> str:
    """For a frame in the tree, the helper that it runs, by its name in rl-migrate."""
    code = frame.f_code
    if code.co_filename not in _by_file:
        _by_file[code.co_filename] = _helpers(_lines(code.co_filename))
    return _by_file[code.co_filename].get(code.co_firstlineno, "")


def _lines(file: str) -> list[str]:
    held = getattr(sys.modules.get("linecache"), "cache", {}).get(file, ())  # A notebook's cell is no file.
    if len(held) > 2:
        return list(held[2])
    try:
        with open(file, encoding="latin-1") as stream:
            return stream.readlines()
    except OSError:
        return []


def _helpers(lines: list[str]) -> dict[int, str]:
    """By line. A definition ends at the first statement that is not indented."""
    found, name, has_begun = {}, "", False
    for number, line in enumerate(lines, 1):
        if line.startswith(_MARK):
            name, has_begun = line[len(_MARK) :].partition(")")[0], False
        elif name and has_begun and line[:1].strip() not in ("", "#", ")"):
            name = ""
        elif name:
            found[number], has_begun = name, has_begun or line.startswith(("def ", "class "))
    return found
