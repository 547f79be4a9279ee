"""Keys of TorchRL's data that moved from the root into a group."""

from __future__ import annotations

from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.compat.catalogue.storage import curated, version


@dataclass(frozen=True)
class Move:
    group: str
    changed: Version
    keys: tuple[str, ...] = ()
    prefix: str = ""
    """Every key that began with it moved, and lost it."""
    package: str = "torchrl"
    since: None = None
    """Every earlier release had the keys at the root."""


def _move(name: str) -> Move:
    row = curated("layout")[name]
    return Move(row["group"], version(row["changed"]), tuple(row.get("keys", ())), row.get("prefix", ""))


PREFIXED = _move("prefixed")
OUTCOME = _move("outcome")
BOOKKEEPING = _move("bookkeeping")
ROOT_REWARD_GONE = version(curated("layout")["outcome"]["root_reward_gone"])
SPEC_ENTRIES: dict[str, dict[str, tuple[str, ...]]] = {
    table: {key: tuple(path) for key, path in entries.items()}
    for table, entries in curated("layout")["spec_entries"].items()
}
