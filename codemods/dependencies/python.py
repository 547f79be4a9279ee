"""Which Python a project's rewritten code must run on, and which its new dependencies need."""

from __future__ import annotations

from dataclasses import dataclass, replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from rl_migrate.compat.pins.reading import Pin, Pins

PYTHONS = tuple(Version(f"3.{minor}") for minor in range(7, 15))


@dataclass(frozen=True)
class PythonChoice:
    lowest: Version
    """Rewrites use nothing newer."""
    reason: str
    supported: Version
    for_stack: Version
    """Raised pins install on it."""


def choose_python(pins: Pins, needed: Version) -> PythonChoice:
    """`needed` is what the target stack asks for. An environment's interpreter can lower the choice, never raise it."""
    supported = lowest_python(pins.python.specifier) if pins.python else needed
    reason = _shown(pins.python) if pins.python else "what the target stack needs"
    candidates = [(supported, reason), *((lowest_python(each.specifier), _shown(each)) for each in pins.interpreters)]
    return PythonChoice(*min(candidates, key=lambda each: each[0]), supported, max(supported, needed))


def with_stack_python(pins: Pins, python: Version) -> Pins:
    """As they will be once the supported Pythons start there."""
    return replace(pins, python=pins.python and replace(pins.python, specifier=SpecifierSet(f">={python}")))


def lowest_python(specifier: SpecifierSet) -> Version:
    allowed = (each for each in PYTHONS if any(specifier.contains(f"{each}.{patch}") for patch in range(30)))
    return next(allowed, PYTHONS[0])


def _shown(pin: Pin) -> str:
    return f"{pin.specifier} in {pin.file.name}"
