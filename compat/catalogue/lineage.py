"""Which paths spell the same thing, when each existed, and what a class derives from."""

from __future__ import annotations

from functools import cache, lru_cache

from packaging.version import Version

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.release_list import package_of, releases
from rl_migrate.compat.catalogue.rows import Lifetime
from rl_migrate.compat.catalogue.storage import curated, version


def lifetime(path: str) -> Lifetime | None:
    """From the first release in which `path` imports to the last, over any gap between."""
    spelling = facts.spelling(path)
    spans = spelling.spans if spelling else facts.module_spans(path)
    return Lifetime(spans[0].since, spans[-1].until) if spans else None


def first_seen(path: str) -> Version | None:
    """The first release of the path's package that had the thing under any spelling. It errs on the early side."""
    package, own = package_of(path), thing_at(path)
    if own is None:
        module = lifetime(path)
        if module is None:
            return None
        predecessors = [first_seen(old) for old, new in curated("names")["modules"].items() if new == path]
        return _allowing_for_git(path, min([module.since, *filter(None, predecessors)]))
    things = relatives(own)
    if any(package_of(each) != package for each in things):
        return releases(package)[0]
    starts = [known.spans[0].since for each in things if (known := facts.thing(each))]
    for name in {each.rpartition(".")[2] for each in (path, *things)}:
        starts += [each.spans[0].since for each in facts.namesakes(package, name).values()]
    return min(_allowing_for_git(each, min(starts)) for each in things)


@lru_cache(maxsize=8192)
def canonical(path: str) -> str | None:
    """One name for all spellings of a thing: its public path today, if it has one."""
    if own := thing_at(path):
        return descent(own)[-1]
    if facts.module_spans(path):
        successor: str = curated("names")["modules"].get(path, path)
        return successor
    return None


def is_class(path: str) -> bool | None:
    if own := thing_at(path):
        known = facts.thing(own)
        return known.is_class if known else None
    return False if facts.module_spans(path) else None


def bases(path: str) -> frozenset[str]:
    """The canonical paths of all ancestors within the two packages, as of the last release that has the class."""
    own = thing_at(path)
    return frozenset(ancestry(descent(own)[-1])[1:]) if own else frozenset()


def thing_at(path: str) -> str | None:
    if spelling := facts.spelling(path):
        return spelling.thing
    unlisted = curated("names")["unlisted"].get(path)
    return thing_at(unlisted["new"]) if unlisted and "new" in unlisted else None


@cache
def descent(thing: str) -> tuple[str, ...]:
    """The thing and what replaced it in turn. The last may be a path in a third library."""
    # Without a row, a thing is replaced by whatever took over its path, such as a function that moved to tensordict.
    successor = _successors().get(thing) or thing_at(thing) or thing
    return (thing,) if successor == thing else (thing, *descent(successor))


def relatives(thing: str) -> tuple[str, ...]:
    """All things that ended as the same one, that one first."""
    last = descent(thing)[-1]
    return (last, *_predecessors().get(last, ()))


@cache
def ancestry(last: str) -> tuple[str, ...]:
    """A canonical path and those of its ancestors, nearest first."""
    known = facts.thing(last)
    parents = [descent(base)[-1] for base in known.bases] if known else []
    return tuple(dict.fromkeys([last, *(each for parent in parents if parent != last for each in ancestry(parent))]))


@cache
def _successors() -> dict[str, str]:
    links = {thing_at(old) or old: thing_at(new) or new for old, new in curated("names")["successors"].items()}
    return {old: new for old, new in links.items() if old != new}


@cache
def _predecessors() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for old in _successors():
        found.setdefault(descent(old)[-1], []).append(old)
    return found


def _allowing_for_git(path: str, release: Version) -> Version:
    early = curated("names")["before_release"]
    if package_of(path) == early["package"] and release == version(early["release"]):
        return version(early["count_as"])
    return release
