"""Look-ups in the tables that `tools.catalogue` generates from wheels.

A *thing* is one object through all its moves, named by its last and most public path. Columns are separated by tabs,
and a path that starts with a dot lies in the table's own package. Spans read `since-until`, joined by commas.

    modules      module, spans
    names        name, thing (without the name where that is the same), then `spans module...`; `!` marks an export
    things       thing, kind (class, function, value), spans, direct bases
    signatures   `thing:method`, then `spans parameter...` for each form, or `=base`; `!` marks what is required
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rl_migrate.compat.catalogue.release_list import PACKAGES, package_of
from rl_migrate.compat.catalogue.rows import Lifetime, Signature
from rl_migrate.compat.catalogue.storage import table, version

_TABLED = (*PACKAGES, "gym", "stable_baselines3", "sb3_contrib")


class Spelling(NamedTuple):
    path: str
    thing: str
    spans: tuple[Lifetime, ...]
    is_exported: bool
    """False where a module only imports the name for its own use."""

    @property
    def is_current(self) -> bool:
        return self.spans[-1].until is None


class Thing(NamedTuple):
    is_class: bool
    spans: tuple[Lifetime, ...]
    bases: tuple[str, ...]


@lru_cache(maxsize=8192)
def spelling(path: str) -> Spelling | None:
    package = package_of(path)
    return namesakes(package, path.rpartition(".")[2]).get(path) if package in _TABLED else None


@cache
def namesakes(package: str, name: str) -> dict[str, Spelling]:
    """Every path of a package that ends in `name`."""
    found = {}
    for line in table(f"{package}-names").get(name, ()):
        spelled, *groups = line.split("\t")
        named = _full(package, spelled + name if spelled.endswith(".") else spelled)
        for group in groups:
            spans, *modules = group.split(" ")
            for module in modules:
                path = f"{_full(package, module.rstrip('!'))}.{name}"
                found[path] = Spelling(path, named, spans_in(spans), module.endswith("!"))
    return found


def all_spellings(packages: Sequence[str] = PACKAGES) -> Iterator[Spelling]:
    for package in packages:
        for name in table(f"{package}-names"):
            yield from namesakes(package, name).values()


def names_with_a_gone_path(packages: Sequence[str] = PACKAGES) -> Iterator[str]:
    for package in packages:
        for name, lines in table(f"{package}-names").items():
            if any(not group.partition(" ")[0].endswith("-") for line in lines for group in line.split("\t")[1:]):
                yield name


def module_spans(path: str) -> tuple[Lifetime, ...]:
    line = _line("modules", path)
    return spans_in(line) if line else ()


def all_modules(packages: Sequence[str] = PACKAGES) -> list[str]:
    return [_full(package, module) for package in packages for module in table(f"{package}-modules")]


@cache
def thing(name: str) -> Thing | None:
    line = _line("things", name)
    if line is None:
        return None
    kind, spans, *bases = line.split("\t")
    return Thing(kind == "c", spans_in(spans), tuple(_full(package_of(name), base) for base in bases))


@cache
def eras(name: str, method: str | None) -> tuple[Signature, ...]:
    """A thing's signatures, oldest first."""
    line, known = _line("signatures", f"{name}:{method or ''}"), thing(name)
    if line is None or known is None:
        return ()
    if line.startswith("="):
        return within(eras(_full(package_of(name), line[1:]), method), known.spans)
    found = []
    for form in line.split("\t"):
        spans, *parameters = form.split(" ")
        found += [_signature(span, parameters) for span in spans_in(spans)]
    return tuple(sorted(found, key=lambda era: era.lifetime.since))


def all_callables(packages: Sequence[str] = PACKAGES) -> Iterator[tuple[str, str | None]]:
    """The thing and method of everything that has signatures."""
    for package in packages:
        for key in table(f"{package}-signatures"):
            name, _, method = key.partition(":")
            yield _full(package, name), method or None


def within(signatures: tuple[Signature, ...], spans: tuple[Lifetime, ...]) -> tuple[Signature, ...]:
    return tuple(era.during(shared) for era in signatures for span in spans if (shared := era.lifetime.overlap(span)))


def _line(kind: str, path: str) -> str | None:
    package = package_of(path)
    if package not in _TABLED:
        return None
    lines = table(f"{package}-{kind}").get(path.removeprefix(package) or ".")
    return lines[0] if lines else None


def _full(package: str, short: str) -> str:
    return (package + short).removesuffix(".") if short.startswith(".") else short


@cache
def spans_in(text: str) -> tuple[Lifetime, ...]:
    edges = (span.split("-") for span in text.split(","))
    return tuple(Lifetime(version(since), version(until) if until else None) for since, until in edges)


def _signature(lifetime: Lifetime, parameters: list[str]) -> Signature:
    names = [each.rstrip("!") for each in parameters if each != "**"]
    star = next((position for position, name in enumerate(names) if name.startswith("*")), len(names))
    required = frozenset(each[:-1] for each in parameters if each.endswith("!"))
    return Signature(
        lifetime, tuple(names[:star]), tuple(names[star + 1 :]), required, "*+" in names, "**" in parameters
    )
