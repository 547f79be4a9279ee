"""The lowest releases on which a run's edits work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from packaging.version import Version

from rl_migrate.codemods.dependencies.choice import pinned_releases
from rl_migrate.codemods.dependencies.pin_targets import target_of
from rl_migrate.codemods.dependencies.python import lowest_python
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.project.ignores import covers
from rl_migrate.codemods.report import PINS_RULE, Finding
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import sb3
from rl_migrate.compat.catalogue.stack import series_for_python
from rl_migrate.compat.pins.reading import Pins
from rl_migrate.compat.pins.syntax import is_below

GROUPS = {
    "pettingzoo": ("pettingzoo",),
    "sb3": (sb3.PACKAGE,),
    "gym": ("gym", "gymnasium"),
    "torchrl": catalogue.PACKAGES,
    "torch": ("torch",),
    "numpy": ("numpy",),
}
"""The packages whose releases the rules of each group ask about."""


def waits_for_pin(finding: Finding) -> bool:
    """It comes from the `todo[pins]` comment of a file that an earlier run migrated."""
    return finding.from_todo and finding.rule == PINS_RULE


def needs_of(findings: Iterable[Finding], versions: Versions) -> dict[str, Version]:
    needs: dict[str, Version] = {}
    made = (each for each in findings if each.fixed or waits_for_pin(each))
    for package, release in (need for each in made for need in _needs(each, versions)):
        needs[package] = max(release, needs.get(package, release))
    return needs


def unmet_notes(needs: Mapping[str, Version], pins: Pins) -> Iterator[str]:
    """For the bounds that the run could not raise."""
    for package, release in sorted(needs.items()):
        if not any(package in group for group in GROUPS.values()):
            is_unmet = any(is_below(pin.specifier, release) for pin in pins.of(package))
        else:
            is_unmet = bool(pins.of(package)) and pinned_releases(package, pins)[0].release[:2] < release.release[:2]
        if is_unmet:
            pin = pins.of(package)[0]
            yield f"The edits need {package}>={release}, but {pin.file.name} allows {package}{pin.specifier}."


def outgrows_python(before: Pins, after: Pins) -> bool:
    """A pin that the run has raised does not install on the lowest Python that the project supports."""
    releases = {each: pinned_releases(each, after) for group in GROUPS.values() for each in group}
    lowest = {each: own[0] for each, own in releases.items() if own != pinned_releases(each, before)}
    python = lowest_python(after.python.specifier) if after.python else None
    if [pin.specifier for pin in before.interpreters] != [pin.specifier for pin in after.interpreters]:
        return True
    return python is not None and any(needs_newer_python(*each, python) for each in lowest.items())


def needs_newer_python(package: str, lowest: Version, python: Version) -> bool:
    """No release from `lowest` on installs on that Python."""
    if package in catalogue.PACKAGES:
        return catalogue.python_needed(package, lowest) > python
    _, last = series_for_python(package, python)
    return last is not None and lowest.release[:2] > last.release


def _needs(finding: Finding, versions: Versions) -> Iterator[tuple[str, Version]]:
    for requirement in finding.requires:
        package, _, release = requirement.partition(">=")
        yield package, Version(release)
    # These rules write for the target, and are not tried on the releases before it.
    leaves_gym = finding.rule == "gym-import" and "gym" in versions.used
    for package in catalogue.PACKAGES if covers("torchrl", finding.rule) else ("gymnasium",) if leaves_gym else ():
        if floor := target_of(package, versions).floor:
            yield package, floor
