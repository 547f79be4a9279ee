"""The rows of `data/causes.toml`: why an old and a new run of one program may part."""

from __future__ import annotations

import re
from dataclasses import dataclass
from math import inf

from packaging.version import Version

from rl_migrate.compat.catalogue import gym, releases
from rl_migrate.compat.catalogue.storage import curated, version


@dataclass(frozen=True)
class Cause:
    field: str
    text: str
    package: str = ""
    since: str = "0"
    old: str = ".*"
    new: str = ".*"
    old_class: str = ""
    new_class: str = ""
    unless_class: str = ""
    below: float = inf
    evidence: str = ""


def causes() -> list[Cause]:
    return [Cause(**row) for row in curated("causes")["cause"]]


def env_change(env_id: str, release: Version) -> str | None:
    """How today's successor of an env differs from what that release of gym or gymnasium made."""
    newest = releases("gymnasium")[-1]
    row = gym.id_on(env_id, newest)
    later = gym.table("changed_envs").get(row.new if row and row.new else env_id)
    notes = [row.note] if row and row.new and row.note and release < row.since else []
    notes += [later["differs"]] if later and release < version(later["since"]) else []
    if release.release[:2] < newest.release[:2]:
        notes += [row["differs"] for row in curated("causes")["env"] if re.fullmatch(row["id"], env_id)]
    return " ".join(notes) or None


def changing_envs() -> list[str]:
    """The library's ids of which some release has a successor with other results."""
    return [env_id for env_id in dict.fromkeys(gym.builtin_ids(None)) if env_change(env_id, version("0"))]


def successor_keywords(env_id: str) -> list[str]:
    found: list[str] = curated("causes")["successor_keywords"].get(env_id.rpartition("-v")[0], [])
    return found


def optimizer_changes(release: Version) -> dict[str, str]:
    """By their names, how torch's optimizers have changed since that release."""
    rows = [row for row in curated("causes")["optimizer"] if release < version(row["since"])]
    return {name: row["differs"] for row in rows for name in row["names"]}
