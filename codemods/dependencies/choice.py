"""Choosing each package's source and target release, and saying why."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.dependencies.evidence import bounds_from_code, uses_package
from rl_migrate.codemods.dependencies.python import PYTHONS, PythonChoice, choose_python
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.report import VersionChoice
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.stack import torch_range
from rl_migrate.compat.pins.reading import Pins
from rl_migrate.compat.pins.releases import companions_of, matching, pinned

_PACKAGES = (*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES)
_NEWEST = "the newest known"


@dataclass(frozen=True)
class Stated:
    """Requirements that the user gave, and where."""

    requirements: Sequence[str]
    where: str


@dataclass(frozen=True)
class _Source:
    releases: tuple[Version, ...]
    reason: str
    rests_on_code: bool = False


def choose_versions(
    sources: Sequence[Stated], targets: Sequence[Stated], pins: Pins, python_pins: Pins, names: Names
) -> tuple[Versions, list[VersionChoice]]:
    """For one subproject, and how to announce them. Earlier statements win over later ones."""
    given, stated_targets = _parsed(sources), _parsed(targets)
    if "gym" in stated_targets:
        raise UsageError(
            f"{stated_targets['gym'][1]}: gym code moves to gymnasium; name a release such as gymnasium==0.29"
        )
    chosen_targets = _targets(stated_targets)
    chosen_sources = _sources(given, pins, names)
    if "torch" not in stated_targets:
        chosen_targets["torch"] = _torch_beside(chosen_targets["torchrl"][0], chosen_sources["torch"].releases[0])
    used = [package for package in _PACKAGES if uses_package(names, package) or package in given]
    choices = []
    for package in _PACKAGES:
        source, target = chosen_sources[package], chosen_targets[package][0]
        oldest = source.releases[0]
        if package in given and package in stated_targets and oldest > target:
            raise UsageError(f"the target {package}=={target} is older than the source {oldest}; no rule goes back")
        if package in used:
            choices.append(_announced(package, source, chosen_targets))
    needed = max(catalogue.python_needed(package, chosen_targets[package][0]) for package in catalogue.PACKAGES)
    python = choose_python(python_pins, needed)
    if "python" in stated_targets:
        stated = _stated_releases("python", *stated_targets["python"])[0]
        python = PythonChoice(stated, stated_targets["python"][1], stated, stated)
    choices.append(VersionChoice("python", None, None, str(python.lowest), python.reason))
    versions = Versions(
        {package: source.releases for package, source in chosen_sources.items()},
        {package: target for package, (target, _) in chosen_targets.items()},
        python.lowest,
        python.supported,
        python.for_stack,
        tuple(used),
        tuple(sorted(stated_targets)),
    )
    return versions, choices


def stated_packages(layers: Sequence[Stated]) -> frozenset[str]:
    return frozenset(_parsed(layers))


def stated_sources(stated: Stated) -> dict[str, tuple[Version, ...]]:
    """Raises UsageError."""
    return {package: _stated_releases(package, *said) for package, said in _parsed([stated]).items()}


def pinned_releases(package: str, pins: Pins) -> tuple[Version, ...]:
    return _pinned(package, pins).releases


def as_requirement(package: str, releases: Sequence[Version]) -> str:
    """The shortest `--from` value that stands for these releases."""
    is_series = package in catalogue.SERIES_PACKAGES
    first, last = (f"{each.major}.{each.minor}" if is_series else str(each) for each in (releases[0], releases[-1]))
    if first == last:
        return f"{package}=={first}"
    ceiling = f"<={releases[-1] if releases[-1].micro else last}"
    return package + (ceiling if releases[0] == catalogue.releases(package)[0] else f">={first},{ceiling}")


def _announced(package: str, source: _Source, targets: dict[str, tuple[Version, str]]) -> VersionChoice:
    oldest, newest = source.releases[0], source.releases[-1]
    span = str(oldest) if oldest == newest else f"{oldest} to {newest}"
    repeat = f"{package}>={oldest},<={newest}" if source.rests_on_code else None
    target, why = targets["gymnasium" if package == "gym" else package]
    return VersionChoice(
        package, span, source.reason, f"gymnasium {target}" if package == "gym" else str(target), why, repeat
    )


def _parsed(layers: Sequence[Stated]) -> dict[str, tuple[SpecifierSet, str]]:
    known = (*_PACKAGES, "python")
    found: dict[str, tuple[SpecifierSet, str]] = {}
    for layer in reversed(layers):
        for text in layer.requirements:
            try:
                requirement = Requirement(text)
            except InvalidRequirement:
                requirement = None
            if requirement is None or not requirement.specifier:
                raise UsageError(f"{layer.where}: {text!r} is not a package with a version, such as torchrl==0.5")
            package = canonicalize_name(requirement.name)
            if package not in known:
                hint = "".join(f" (did you mean {each}?)" for each in difflib.get_close_matches(package, known, 1))
                raise UsageError(
                    f"{layer.where}: unknown package {requirement.name!r}{hint}; known: {', '.join(known)}"
                )
            found[package] = requirement.specifier, layer.where
    return found


def _stated_releases(package: str, specifier: SpecifierSet, where: str) -> tuple[Version, ...]:
    releases = PYTHONS if package == "python" else catalogue.releases(package)
    found = matching(releases, specifier, series=True)
    if not found:
        raise UsageError(f"{where}: no known release is {package}{specifier}; known: {releases[0]} to {releases[-1]}")
    return found


def _targets(stated: dict[str, tuple[SpecifierSet, str]]) -> dict[str, tuple[Version, str]]:
    chosen = {package: (catalogue.releases(package)[-1], _NEWEST) for package in _PACKAGES}
    chosen.update(
        {each: (_stated_releases(each, *stated[each])[0], stated[each][1]) for each in _PACKAGES if each in stated}
    )
    for package, other in (catalogue.PACKAGES, catalogue.PACKAGES[::-1]):
        if other in stated and package not in stated:
            companions = catalogue.companions(other, chosen[other][0]) or catalogue.releases(package)
            chosen[package] = companions[0], f"goes with {other} {chosen[other][0]}"
    return chosen


def _torch_beside(torchrl: Version, source: Version) -> tuple[Version, str]:
    highest = torch_range(torchrl)[1]
    if highest < source:
        return source, "no rule goes back"
    return highest, _NEWEST if highest == catalogue.releases("torch")[-1] else f"goes with torchrl {torchrl}"


def _sources(stated: dict[str, tuple[SpecifierSet, str]], pins: Pins, names: Names) -> dict[str, _Source]:
    chosen = {}
    for package in _PACKAGES:
        if package in stated:
            chosen[package] = _Source(_stated_releases(package, *stated[package]), stated[package][1])
        else:
            chosen[package] = _pinned(package, pins)
    for package, other in (catalogue.PACKAGES, catalogue.PACKAGES[::-1]):
        if other in stated and package not in stated:
            chosen[package] = _beside(package, chosen[package], other, chosen[other], overrule=True)
    for package, source in chosen.items():
        if (
            len(source.releases) > 1
            and package not in stated
            and package in catalogue.PACKAGES
            and uses_package(names, package)
        ):
            releases, shown = bounds_from_code(names, package, source.releases)
            if shown:
                chosen[package] = _Source(releases, f"{source.reason}; {shown}", releases[-1] < source.releases[-1])
    for package, other in (catalogue.PACKAGES, catalogue.PACKAGES[::-1]):
        if package not in stated and (uses_package(names, other) or pins.of(other)):
            chosen[package] = _beside(package, chosen[package], other, chosen[other], overrule=False)
    return chosen


def _pinned(package: str, pins: Pins) -> _Source:
    releases, telling = pinned(package, pins)
    return _Source(releases, ", ".join(f"{package}{pin.specifier} in {pin.file.name}" for pin in telling) or "no pin")


def _beside(package: str, source: _Source, other: str, known: _Source, overrule: bool) -> _Source:
    """Narrow a range to the releases that went with those of the other package."""
    if known.releases == catalogue.releases(other):
        return source
    companions = companions_of(other, known.releases)
    narrowed = tuple(each for each in source.releases if min(companions) <= each <= max(companions))
    if not narrowed and overrule:
        return _Source(companions, f"goes with {other}")
    if not narrowed or narrowed == source.releases:
        return source
    return _Source(narrowed, f"{source.reason}; goes with {other}", source.rests_on_code)
