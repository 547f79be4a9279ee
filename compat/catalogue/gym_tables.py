"""Look-ups in the generated tables of gym, where gymnasium's releases follow gym's and its paths are spelled as gym's.

Beside the tables that `facts.py` describes, there are two more.

    defaults   thing, parameter, then `spans value` for each default of a parameter that changed or went
    ids        spans, the ids that the library itself registered in them

The tables tell the releases of a series apart. A source stands for all of its series, and a target for the last.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from packaging.version import Version

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.rows import Lifetime, Signature
from rl_migrate.compat.catalogue.storage import curated, table, version


def as_gyms(path: str) -> str:
    return ".".join(["gym", *path.split(".")[1:]])


def series_of(release: Version) -> Version:
    return version(f"{release.major}.{release.minor}")


@cache
def releases_in(series: tuple[Version, ...] | None = None) -> tuple[Version, ...]:
    """Those that were read. A series that was not takes the nearest."""
    read = [version(each) for package in ("gym", "gymnasium") for each in curated("series")["read"][package]]
    wanted = {series_of(min(max(each, read[0]), read[-1])) for each in series or read}
    return tuple(each for each in read if series_of(each) in wanted)


@cache
def last_of(series: Version) -> Version:
    return max((each for each in releases_in() if series_of(each) <= series), default=releases_in()[0])


def lifetimes(path: str) -> tuple[Lifetime, ...]:
    """Of an object or a module. Empty for a path that no release had."""
    spelling = facts.spelling(as_gyms(path))
    return (*(spelling.spans if spelling else ()), *facts.module_spans(as_gyms(path)))


def exists(path: str, target: Version) -> bool:
    return any(last_of(target) in span for span in lifetimes(path))


def signatures(path: str, releases: Iterable[Version]) -> list[Signature]:
    """Oldest first."""
    spelling, wanted = facts.spelling(as_gyms(path)), tuple(releases)
    eras = facts.eras(spelling.thing, None) if spelling else ()
    return [era for era in eras if any(each in era.lifetime for each in wanted)]


def defaults(path: str) -> dict[str, list[tuple[Lifetime, str]]]:
    """By parameter, as the source spelled them."""
    spelling = facts.spelling(as_gyms(path))
    return _defaults(spelling.thing) if spelling else {}


def default_in(path: str, name: str, release: Version) -> str | None:
    return next((value for span, value in defaults(path).get(name, ()) if release in span), None)


@cache
def id_lifetimes() -> dict[str, tuple[Lifetime, ...]]:
    return {each: facts.spans_in(when) for when, (ids,) in table("gym-ids").items() for each in ids.split()}


@cache
def _defaults(thing: str) -> dict[str, list[tuple[Lifetime, str]]]:
    found = {}
    for name, *forms in (line.split("\t") for line in table("gym-defaults").get(thing.removeprefix("gym"), ())):
        parts = (form.partition(" ") for form in forms)
        found[name] = [(span, value) for when, _, value in parts for span in facts.spans_in(when)]
    return found
