"""Look-ups in the generated tables of a library whose sources and targets are series.

Beside the tables that `facts.py` describes, such a library has one more.

    defaults   thing, parameter, then `spans value` for each default of a parameter that changed or went

The tables tell the releases of a series apart. A source stands for all of its series, and a target for the last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache

from packaging.version import Version

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.release_list import package_of
from rl_migrate.compat.catalogue.rows import Lifetime, Signature
from rl_migrate.compat.catalogue.storage import curated, table, version


def series_of(release: Version) -> Version:
    return version(f"{release.major}.{release.minor}")


class ReadReleases:
    def __init__(self, packages: tuple[str, ...], as_tabled: Callable[[str], str] = str) -> None:
        """The releases of `packages` under `[read]` form one line. `as_tabled` spells a path as the tables do."""
        self._packages, self._as_tabled = packages, as_tabled
        self.releases_in, self.last_of = cache(self._releases_in), cache(self._last_of)

    def _releases_in(self, series: tuple[Version, ...] | None = None) -> tuple[Version, ...]:
        """Those that were read. A series that was not takes the nearest."""
        read = [version(each) for package in self._packages for each in curated("series")["read"][package]]
        wanted = {series_of(min(max(each, read[0]), read[-1])) for each in series or read}
        return tuple(each for each in read if series_of(each) in wanted)

    def _last_of(self, series: Version) -> Version:
        read = self.releases_in()
        return max((each for each in read if series_of(each) <= series), default=read[0])

    def lifetimes(self, path: str) -> tuple[Lifetime, ...]:
        """Of an object or a module. Empty for a path that no release had."""
        spelling = facts.spelling(self._as_tabled(path))
        return (*(spelling.spans if spelling else ()), *facts.module_spans(self._as_tabled(path)))

    def exists(self, path: str, target: Version) -> bool:
        return any(self.last_of(target) in span for span in self.lifetimes(path))

    def dropped(self, path: str, target: Version) -> Version | None:
        """The series that took away a path which the target lacks."""
        ends = [span.until for span in self.lifetimes(path) if span.until and span.until <= self.last_of(target)]
        return series_of(max(ends)) if ends and not self.exists(path, target) else None

    def moved(self, old: facts.Spelling, target: Version) -> str | None:
        """The most public path of the same object."""
        names = dict.fromkeys(each.rpartition(".")[2] for each in (old.thing, old.path))
        spellings = (each for name in names for each in facts.namesakes(package_of(old.thing), name).values())
        found = [each for each in spellings if each.thing == old.thing and self.exists(each.path, target)]
        found.sort(key=lambda each: (each.path != old.thing, not each.is_exported, each.path.count(".")))
        return found[0].path if found else None

    def signatures(self, path: str, releases: Iterable[Version], method: str | None = None) -> list[Signature]:
        """Oldest first."""
        spelling, wanted = facts.spelling(self._as_tabled(path)), tuple(releases)
        eras = facts.eras(spelling.thing, method) if spelling else ()
        return [era for era in eras if any(each in era.lifetime for each in wanted)]

    def defaults(self, path: str) -> dict[str, list[tuple[Lifetime, str]]]:
        """By parameter, as the source spelled them."""
        spelling = facts.spelling(self._as_tabled(path))
        return _defaults(spelling.thing) if spelling else {}

    def default_in(self, path: str, name: str, release: Version) -> str | None:
        return next((value for span, value in self.defaults(path).get(name, ()) if release in span), None)


@cache
def _defaults(thing: str) -> dict[str, list[tuple[Lifetime, str]]]:
    found, package = {}, package_of(thing)
    for name, *forms in (each.split("\t") for each in table(f"{package}-defaults").get(thing[len(package) :], ())):
        parts = (form.partition(" ") for form in forms)
        found[name] = [(span, value) for when, _, value in parts for span in facts.spans_in(when)]
    return found
