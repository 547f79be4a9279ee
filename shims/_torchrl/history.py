"""Asks the catalogue how a thing took its arguments in the code's release, and how it takes them now."""

from __future__ import annotations

from functools import cache

from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import KeywordChange, Signature, lineage
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.source import is_installed


@cache
def installed(package: str) -> Version:
    """The catalogue's release that stands for the installed one."""
    known = catalogue.releases(package)
    return next((each for each in reversed(known) if is_installed(package, str(each))), known[0])


@cache
def path_of(cls: type) -> str | None:
    parts = cls.__module__.split(".")
    homes = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next(filter(None, (catalogue.canonical(f"{home}.{cls.__name__}") for home in homes)), None)


@cache
def spelling_at(path: str, package: str, release: Version) -> str | None:
    """The name under which a release had the thing. An old spelling means itself, today's the nearest that existed."""
    own, last = lineage.thing_at(path), catalogue.canonical(path)
    if own is None or last is None:
        return None
    things = [own] if own != last else sorted(lineage.relatives(last), key=lambda each: len(lineage.descent(each)))
    things = [each for each in things if each.startswith(f"{package}.")]
    return next((each for each in things if any(release in era.lifetime for era in catalogue.signatures(each))), None)


def spellings(path: str, code: Legacy) -> list[tuple[str, Version]]:
    """For each release that the code may have been written for, oldest first."""
    own = path.partition(".")[0]
    for package in sorted(catalogue.PACKAGES, key=lambda each: each != own):
        releases = [each for each in code.source(package).releases if each <= installed(package)]
        if found := [(thing, each) for each in releases if (thing := spelling_at(path, package, each))]:
            return found
    return []


def old_signatures(path: str, method: str | None, code: Legacy) -> list[Signature]:
    return list(dict.fromkeys(filter(None, (_at(thing, method, each) for thing, each in spellings(path, code)))))


@cache
def signature_now(path: str, method: str | None) -> Signature | None:
    last = catalogue.canonical(path) or path
    for package in sorted(catalogue.PACKAGES, key=lambda each: not last.startswith(f"{each}.")):
        if is_installed(package, "0") and (thing := spelling_at(last, package, installed(package))):
            return _at(thing, method, installed(package))
    return None


@cache
def keyword_rows(path: str, method: str | None) -> dict[str, KeywordChange]:
    rows = catalogue.keyword_changes(path, method)
    return {row.old: row for row in rows if is_installed(row.package, str(row.dropped))}


@cache
def needs_own_class(path: str) -> bool:
    """Whether a release had this class beside a nearer relative of its successor, with other arguments."""
    own, last = lineage.thing_at(path), catalogue.canonical(path)
    package = path.partition(".")[0]
    if own is None or last is None or own == last or not own.startswith(f"{package}."):
        return False
    for release in catalogue.releases(package):
        other = spelling_at(last, package, release)
        if other and other != own and (mine := _at(own, None, release)) and (theirs := _at(other, None, release)):
            defaults = [
                {row for row in catalogue.default_changes(each) if release < row.changed} for each in (own, other)
            ]
            if mine.positional != theirs.positional[: len(mine.positional)] or _values(defaults[0]) != _values(
                defaults[1]
            ):
                return True
    return False


def _values(rows: set[catalogue.DefaultChange]) -> set[tuple[str, str]]:
    return {(row.keyword, row.old_value) for row in rows}


def _at(thing: str, method: str | None, release: Version) -> Signature | None:
    return next((era for era in catalogue.signatures(thing, method) if release in era.lifetime), None)
