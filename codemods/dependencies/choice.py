"""Choosing each package's source and target release, and saying why."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.dependencies.evidence import bounds_from_code, uses_package
from rl_migrate.codemods.dependencies.python import PYTHONS, choose_python, highest_python, lowest_python
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.report import VersionChoice
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.packages import LEFT_GYM
from rl_migrate.compat.catalogue.stack import NEED_TORCHRL, python_floor, torch_range
from rl_migrate.compat.pins.reading import Pins
from rl_migrate.compat.pins.releases import beyond_catalogue, companions_of, exact_release, matching, pinned

_PACKAGES = (*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES)
_KNOWN = (*_PACKAGES, "python")
_PAIRS = (catalogue.PACKAGES, catalogue.PACKAGES[::-1])
_NEWEST = "the newest known"


@dataclass(frozen=True)
class Stated:
    """Requirements that the user gave, and where."""

    requirements: Sequence[str]
    where: str


@dataclass(frozen=True)
class _Choice:
    releases: tuple[Version, ...]
    """A target is the first of them."""
    reason: str
    rests_on_code: bool = False
    later: Version | None = None
    """The release that was named, if the catalogue has only an earlier one to stand for it."""


def choose_versions(
    sources: Sequence[Stated],
    targets: Sequence[Stated],
    pins: Pins,
    python_pins: Pins,
    names: Names,
    day: date | None,
) -> tuple[Versions, list[VersionChoice]]:
    """For one subproject, and how to announce them. Earlier statements win over later ones.

    `day` is that of the newest commit to its code.
    """
    given, wanted = _stated(sources, _PACKAGES), _stated(targets, _KNOWN)
    if "gym" in wanted:
        raise UsageError(f"{wanted['gym'].reason}: gym code moves to gymnasium; name a release such as gymnasium==0.29")
    old = _sources(given, pins, names)
    for package in (package for package in _PACKAGES if package in wanted):
        oldest, allowed = old[package].releases[0], wanted[package].releases
        if oldest in allowed:
            wanted[package] = replace(wanted[package], releases=allowed[allowed.index(oldest) :])
        elif package in given and oldest > allowed[0]:
            raise UsageError(f"the target {package}=={allowed[0]} is older than the source {oldest}; no rule goes back")
    dated = {package: earlier for package in old if package not in given and (earlier := _dated(package, old, day))}
    old |= dated
    used = tuple(package for package in _PACKAGES if package in given or uses_package(names, package))
    new = _targets(wanted, "torchrl" in used or not pins.required.isdisjoint(("torchrl", *NEED_TORCHRL)))
    # A default target of numpy or torch raises no Python, since an earlier series serves there.
    binding = {*catalogue.PACKAGES, *wanted} - {"python"}
    needed = max(python_floor(package, new[package].releases[0]) for package in binding)
    highest = highest_python(python_pins)
    if highest and highest >= (wanted["python"].releases[0] if "python" in wanted else needed):
        new |= {package: _on_python(package, new[package], highest) for package in new.keys() - binding - {"python"}}
    new |= {package: _not_back(old[package], new[package]) for package in _PACKAGES if package not in wanted}
    if not (python_pins.python or python_pins.interpreters):
        needed = max(needed, *(python_floor(package, old[package].releases[0]) for package in _PACKAGES))
    if "python" in wanted:
        python, reason = wanted["python"].releases[0], wanted["python"].reason
        supported = needed = python
    else:
        python, reason = choose_python(python_pins, needed)
        supported = lowest_python(python_pins.python.specifier) if python_pins.python else needed
    versions = Versions(
        sources={package: old[package].releases for package in _PACKAGES},
        targets={package: new[package].releases[0] for package in _PACKAGES},
        python=python,
        supported_python=supported,
        stack_python=max(supported, needed),
        used=used,
        stated_targets=tuple(sorted(wanted)),
        dated=tuple(dated),
        declared=pins.specifiers(),
    )
    choices = [_announced(package, old[package], new) for package in versions.used]
    return versions, [*choices, VersionChoice("python", None, None, str(python), reason)]


def stated_packages(layers: Sequence[Stated]) -> frozenset[str]:
    return frozenset(_stated(layers, _PACKAGES))


def stated_sources(stated: Stated) -> dict[str, tuple[Version, ...]]:
    """Raises UsageError."""
    return {package: choice.releases for package, choice in _stated([stated], _KNOWN).items()}


def pinned_releases(package: str, pins: Pins) -> tuple[Version, ...]:
    return pinned(package, pins)[0]


def as_requirement(package: str, releases: Sequence[Version]) -> str:
    """The shortest `--from` value that stands for these releases."""
    is_series = package in catalogue.SERIES_PACKAGES
    first, last = (f"{each.major}.{each.minor}" if is_series else str(each) for each in (releases[0], releases[-1]))
    if first == last:
        return f"{package}=={first}"
    ceiling = f"<={releases[-1] if releases[-1].micro else last}"
    return package + (ceiling if releases[0] == catalogue.releases(package)[0] else f">={first},{ceiling}")


def _announced(package: str, source: _Choice, targets: dict[str, _Choice]) -> VersionChoice:
    oldest, newest = source.releases[0], source.releases[-1]
    span = str(source.later or oldest) if oldest == newest else f"{oldest} to {newest}"
    repeat = f"{package}>={oldest},<={newest}" if source.rests_on_code else None
    target, name = (targets["gymnasium"], "gymnasium ") if package == "gym" else (targets[package], "")
    return VersionChoice(
        package, span, source.reason, f"{name}{target.later or target.releases[0]}", target.reason, repeat
    )


def _stated(layers: Sequence[Stated], packages: Sequence[str]) -> dict[str, _Choice]:
    said = [(_requirement(text, layer.where), layer.where) for layer in reversed(layers) for text in layer.requirements]
    latest = {canonicalize_name(requirement.name): (requirement.specifier, where) for requirement, where in said}
    chosen = {}
    for package, (specifier, where) in (item for item in latest.items() if item[0] in packages):
        known = PYTHONS if package == "python" else catalogue.releases(package)
        if not (releases := matching(known, specifier, series=True)):
            raise UsageError(f"{where}: no known release is {package}{specifier}; known: {known[0]} to {known[-1]}")
        chosen[str(package)] = _Choice(releases, where, later=_later(package, specifier, releases))
    return chosen


def _requirement(text: str, where: str) -> Requirement:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        requirement = None
    if requirement is None or not requirement.specifier:
        raise UsageError(f"{where}: {text!r} is not a package with a version, such as torchrl==0.5")
    if (package := canonicalize_name(requirement.name)) not in _KNOWN:
        hint = "".join(f" (did you mean {name}?)" for name in difflib.get_close_matches(package, _KNOWN, 1))
        raise UsageError(f"{where}: unknown package {requirement.name!r}{hint}; known: {', '.join(_KNOWN)}")
    return requirement


def _later(package: str, specifier: SpecifierSet, releases: tuple[Version, ...]) -> Version | None:
    if package == "python" or len(releases) > 1:
        return None
    if releases[0] == catalogue.releases(package)[-1] and (beyond := beyond_catalogue(package, specifier)):
        return beyond
    patch = exact_release(specifier) if package in catalogue.PACKAGES else None
    is_patch = patch and patch.release[:2] == releases[0].release[:2] and patch.micro > releases[0].micro
    return patch if is_patch else None


def _targets(stated: dict[str, _Choice], has_torchrl: bool) -> dict[str, _Choice]:
    """The newest releases that install beside those that the user gave, and beside TorchRL if the project has it."""
    chosen = {package: _Choice(catalogue.releases(package)[-1:], _NEWEST) for package in _PACKAGES} | stated
    torchrl, tensordict = (chosen[package].releases[0] for package in catalogue.PACKAGES)
    fitting = companions_of("torchrl", [torchrl])
    if "tensordict" not in stated:
        if "torchrl" in stated:
            chosen["tensordict"] = _Choice(fitting, f"goes with torchrl {torchrl}")
        elif has_torchrl and fitting[-1] < tensordict:
            chosen["tensordict"] = _Choice(fitting[-1:], f"the newest that goes with torchrl {torchrl}")
    elif "torchrl" not in stated:
        if companions := catalogue.companions("tensordict", tensordict):
            chosen["torchrl"] = _Choice(companions, f"goes with tensordict {tensordict}")
        else:
            reason = f"{_NEWEST}, but it does not install with tensordict {tensordict}"
            chosen["torchrl"] = replace(chosen["torchrl"], reason=reason)
    torchrl = chosen["torchrl"].releases[0]
    is_bound = has_torchrl or not stated.keys().isdisjoint(catalogue.PACKAGES)
    if is_bound and "torch" not in stated and (highest := torch_range(torchrl)[1]) < chosen["torch"].releases[0]:
        chosen["torch"] = _Choice((highest,), f"goes with torchrl {torchrl}")
    return chosen


def _on_python(package: str, target: _Choice, python: Version) -> _Choice:
    fitting = [release for release in catalogue.releases(package) if python_floor(package, release) <= python]
    return target if fitting[-1] >= target.releases[0] else _Choice((fitting[-1],), f"the newest for Python {python}")


def _not_back(source: _Choice, target: _Choice) -> _Choice:
    if (source.later or source.releases[0]) <= target.releases[0]:
        return target
    return _Choice(source.releases[:1], "no rule goes back", later=source.later)


def _sources(stated: dict[str, _Choice], pins: Pins, names: Names) -> dict[str, _Choice]:
    chosen = {package: stated.get(package) or _pinned(package, pins) for package in _PACKAGES}
    open_pairs = [(package, other) for package, other in _PAIRS if package not in stated]
    for package, other in open_pairs:
        if other in stated:
            chosen[package] = _beside(chosen[package], other, stated[other], overrule=True)
        if len((source := chosen[package]).releases) > 1 and uses_package(names, package):
            releases, shown = bounds_from_code(names, package, source.releases)
            if shown:
                chosen[package] = _Choice(releases, f"{source.reason}; {shown}", releases[-1] < source.releases[-1])
    for package, other in open_pairs:
        if pins.of(other) or uses_package(names, other):
            chosen[package] = _beside(chosen[package], other, chosen[other], overrule=False)
    if "torch" not in stated and ("torchrl" in stated or pins.of("torchrl")):
        chosen["torch"] = _torch_beside_torchrl(chosen["torch"])
    for package in LEFT_GYM.keys() & chosen.keys() - stated.keys():
        if uses_package(names, package):
            chosen[package] = _beside_gym(chosen[package], Version(LEFT_GYM[package]), names)
    return chosen


def _beside_gym(source: _Choice, left_gym: Version, names: Names) -> _Choice:
    """Its releases were for gym up to one of them, and for gymnasium from there on."""
    used = [package for package in ("gym", "gymnasium") if uses_package(names, package)]
    releases = tuple(each for each in source.releases if used == ["gym" if each < left_gym else "gymnasium"])
    if releases in ((), source.releases):
        return source
    return _Choice(releases, f"{source.reason}; goes with {used[0]}", rests_on_code=used == ["gym"])


def _torch_beside_torchrl(source: _Choice) -> _Choice:
    """People ran a TorchRL on other releases of torch than its own, so only the lowest bound of all is sure."""
    lowest = torch_range(catalogue.releases("torchrl")[0])[0]
    releases = tuple(each for each in source.releases if each >= lowest)
    if releases in ((), source.releases):
        return source
    return replace(source, releases=releases, reason=f"{source.reason}; goes with torchrl")


def _dated(package: str, sources: dict[str, _Choice], day: date | None) -> _Choice | None:
    """Without the releases that came out later, unless pins or code ask for one of those."""
    source, newest = sources[package], day and catalogue.newest_on(package, day)
    releases = tuple(release for release in source.releases if newest and release <= newest)
    if not releases or releases == source.releases:
        return None
    return _Choice(releases, f"{source.reason}; last commit on {day}", rests_on_code=True)


def _pinned(package: str, pins: Pins) -> _Choice:
    releases, telling = pinned(package, pins)
    reason = ", ".join(f"{package}{pin.specifier} in {pin.file.name}" for pin in telling) or "no pin"
    later = (_later(package, pin.specifier, releases) for pin in pins.of(package))
    return _Choice(releases, reason, later=next(filter(None, later), None))


def _beside(source: _Choice, other: str, known: _Choice, overrule: bool) -> _Choice:
    """Narrow a range to the releases that went with those of the other package."""
    if known.releases == catalogue.releases(other):
        return source
    companions = companions_of(other, known.releases)
    narrowed = tuple(each for each in source.releases if min(companions) <= each <= max(companions))
    if not narrowed and overrule:
        return _Choice(companions, f"goes with {other}")
    if not narrowed or narrowed == source.releases:
        return source
    return _Choice(narrowed, f"{source.reason}; goes with {other}", source.rests_on_code)
