"""What a run is told. `Settings` in recording.py describes the entries."""

from __future__ import annotations

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = os.environ.get("RL_MIGRATE_VERIFY_FOLDER", "")


def _read() -> dict[str, Any]:
    try:
        with open(os.path.join(FOLDER, "settings"), "rb") as stream:
            return dict(marshal.load(stream))
    except FileNotFoundError:  # rl-migrate itself imports parts of the recorder.
        return {}


_given = _read()
STEPS: int = _given.get("steps", 0)
MOST_EVENTS: int = _given.get("most_events", 0)
TOLERANCE: float = _given.get("tolerance", 0.0)
DEADLINE: float = _given.get("deadline", 0.0)
MOST_BYTES: int = _given.get("most_bytes", 0)
LEADER: str = _given.get("leader", "")
CHECKS_SEEDS: bool = _given.get("checks_seeds", True)
WATCHED: dict[str, list[int]] = _given.get("watched", {})
INFO_KEYS: dict[str, bool] = _given.get("info_keys", {})
CHANGED_ENVS: dict[str, list[str]] = _given.get("changed_envs", {})
CHANGED_OPTIMIZERS: list[str] = _given.get("changed_optimizers", [])
