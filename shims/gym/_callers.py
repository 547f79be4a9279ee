"""Who is calling the shim, and the warnings that they get."""

from __future__ import annotations

import sys
from types import CodeType, FrameType

from rl_migrate.shims._core import notices
from rl_migrate.shims._gym.modern import is_modern

_MESSAGES = {
    "gym-step": "`step` gives gym's four values.",
    "gym-reset": "`reset` gives gym's bare observation.",
    "gym-seed": "`seed` is gone from gymnasium's envs.",
    "gym-render": "`render` takes no mode in gymnasium.",
    "gym-vector": "This vector env resets and reports as gym's did.",
}
_FOLDER = __file__.removesuffix("_callers.py")
_seen: set[tuple[int, int, str]] = set()
_kept_alive: list[CodeType] = []  # `_seen` holds their ids: to hash a code object is slow.


def notice(rule: str) -> None:
    """Warn at the line that called into the shim. Cheap enough for every step."""
    frame = sys._getframe(2)
    if frame.f_code.co_filename.startswith(_FOLDER):
        frame = _outside(frame)
    place = id(frame.f_code), frame.f_lasti, rule
    if place not in _seen:
        if not is_modern(frame):
            notices.warn(frame, rule, _MESSAGES[rule])
        _seen.add(place)
        _kept_alive.append(frame.f_code)


def differs(rule: str, message: str) -> None:
    notices.warn(_outside(sys._getframe(1)), rule, message, kept=False)


def _outside(frame: FrameType) -> FrameType:
    while frame.f_code.co_filename.startswith(_FOLDER) and frame.f_back is not None:
        frame = frame.f_back
    return frame


def forget() -> None:
    _seen.clear()
    _kept_alive.clear()
