"""Which Python a project's rewritten code must run on, and which its new dependencies need."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from rl_migrate.compat.pins.reading import Pin, Pins
from rl_migrate.compat.pins.syntax import is_below

PYTHONS = tuple(Version(f"3.{minor}") for minor in range(7, 16))


def choose_python(pins: Pins, needed: Version) -> tuple[Version, str]:
    """With the reason. An environment's interpreter can lower the choice, never raise it."""
    declared = _lowest_of(pins.python) if pins.python else (needed, "what the target stack needs")
    return min([declared, *map(_lowest_of, pins.interpreters)], key=lambda candidate: candidate[0])


def with_stack_python(pins: Pins, python: Version) -> Pins:
    """As they will be once the supported Pythons start there."""
    raised = SpecifierSet(f">={python}")
    interpreters = [
        replace(pin, specifier=raised) if is_below(pin.specifier, python) else pin for pin in pins.interpreters
    ]
    return replace(
        pins, python=pins.python and replace(pins.python, specifier=raised), interpreters=tuple(interpreters)
    )


def lowest_python(specifier: SpecifierSet) -> Version:
    return next(iter(_allowed(specifier)), PYTHONS[0] if is_below(specifier, PYTHONS[-1]) else PYTHONS[-1])


def highest_python(pins: Pins) -> Version | None:
    """The last Python that the project can run on. None if it sets no upper bound."""
    ranges = [_allowed(pin.specifier) or PYTHONS[:1] for pin in (pins.python, *pins.interpreters) if pin]
    highest = max((allowed[-1] for allowed in ranges), default=PYTHONS[-1])
    return highest if highest < PYTHONS[-1] else None


@cache
def _allowed(specifier: SpecifierSet) -> tuple[Version, ...]:
    return tuple(each for each in PYTHONS if any(specifier.contains(f"{each}.{patch}") for patch in range(30)))


def _lowest_of(pin: Pin) -> tuple[Version, str]:
    return lowest_python(pin.specifier), f"{pin.specifier} in {pin.file.name}"
