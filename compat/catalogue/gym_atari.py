"""Which Atari emulator a program ran on."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from rl_migrate.compat.catalogue.storage import curated

Engine = dict[str, Any]
"""A row of `[[atari_engine]]`."""


def engines(gym: Collection[Version], declared: Mapping[str, str], shows: Callable[[str], bool]) -> list[Engine]:
    """Those that fit these releases of gym and the declared packages with their specifiers, the likeliest first.

    `shows` says whether a regular expression is found in the program.
    """
    rows = [row for row in curated("gym")["atari_engine"] if any(SpecifierSet(row["gym"]).filter(gym))]
    named = (row for row in rows if row["package"] in declared)
    rows = [row for row in named if "releases" not in row or _admits(declared[row["package"]], row["releases"])] or rows
    signs = curated("gym")["atari"]["signs"]
    shown = {package for package in signs if len({row["package"] for row in rows}) > 1 and shows(signs[package])}
    return [row for row in rows if row["package"] in shown] or rows


def newest_engine() -> Engine:
    row: Engine = curated("gym")["atari_engine"][-1]
    return row


def _admits(specifier: str, releases: Collection[str]) -> bool:
    return any(each in SpecifierSet(specifier) for each in releases)


def is_old_pin(specifier: str) -> bool:
    """It holds ale-py to the releases that have a row."""
    releases = [each for row in curated("gym")["atari_engine"] for each in row.get("releases", ())]
    return _admits(specifier, releases) and not _admits(specifier, [curated("gym")["atari"]["todays_release"]])


def game_of(env_id: str) -> str | None:
    """Such as `SpaceInvaders`, for an id of any family."""
    match = re.fullmatch(r"ALE/(\w+)(?:-ram)?-v5|([A-Za-z]+?)(?:-ram)?(?:NoFrameskip|Deterministic)?-v[04]", env_id)
    return match and (match[1] or (match[2] if match[2] in curated("gym")["atari"]["games"].split() else None))


def difference(engine: Engine, games: Collection[str | None]) -> str:
    """What today's emulator does otherwise in these games, where None stands for any. Empty if nothing."""
    changed = [each for each in engine.get("changed_games", ()) if each in games or None in games]
    return engine["differs"].format(games=", ".join(changed)) if changed else ""
