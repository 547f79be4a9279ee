"""Whether a release has a name, as far as the catalogue knows."""

from __future__ import annotations

from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import gym as gym_rows
from rl_migrate.compat.catalogue import gym_tables
from rl_migrate.compat.catalogue.numeric import ARRAY_CLASSES, dropped_modules, dropped_names

_FAMILIES = {"gymnasium": "gym", "tensordict": "torchrl", "typing": "collections", "typing_extensions": "collections"}


def family_of(path: str) -> str:
    """Names move between the packages of one family."""
    package = path.partition(".")[0]
    return _FAMILIES.get(package, package)


def is_present(path: str, release: Version) -> bool | None:
    """None for a name that tells no releases apart, or of which there is no row."""
    package, _, inner = path.partition(".")
    if package in catalogue.PACKAGES:
        lifetime = catalogue.lifetime(path)
        is_telling = lifetime and (lifetime.until or lifetime.since > catalogue.releases(package)[0])
        return release in lifetime if lifetime and is_telling else None
    if package in ("gym", "gymnasium"):
        if gym_rows.path_on(path, release).new != f"gymnasium.{inner}".rstrip("."):
            return False
        spans = gym_tables.lifetimes(path)
        is_new = spans and min(span.since for span in spans) > gym_tables.last_of(gym_rows.release_of("gymnasium"))
        return gym_tables.exists(path, release) if is_new else None
    if package not in ARRAY_CLASSES:
        return None
    rows = {**dropped_modules(package), **dropped_names(package)}
    if row := rows.get(path) or rows.get(path.rpartition(".")[0]):
        return release < row.dropped or (row.restored is not None and release >= row.restored)
    return next((release >= each.since if each.since else True for each in rows.values() if each.new == path), None)
