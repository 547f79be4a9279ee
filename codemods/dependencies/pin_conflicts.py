"""What is left in the way of a set after the run, in places that rl-migrate cannot or does not edit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from packaging.version import Version

from rl_migrate.codemods.dependencies.needs import needs_newer_python
from rl_migrate.codemods.dependencies.pin_set import PinSet, conflicts
from rl_migrate.codemods.dependencies.python import PYTHONS
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.stack import series_for_python
from rl_migrate.compat.pins.formats import INTERPRETER, PYTHON, Pin
from rl_migrate.compat.pins.syntax import is_below


def conflicts_in(pins: Sequence[Pin], chosen: PinSet) -> Iterator[tuple[Pin, str]]:
    """The requirements that stay and do not install beside the others."""
    floors = _with_python(chosen.floors)
    newest = catalogue.releases("torchrl")[-1]
    last = catalogue.companions("torchrl", newest)[-1]
    is_ahead = floors.get("tensordict", last).release[:2] > last.release[:2]
    if is_ahead and "torchrl" in floors and floors["torchrl"] <= newest:
        message = f"no known release of torchrl allows a tensordict after {last.major}.{last.minor}"
        yield from ((pin, message) for pin in pins if pin.package == "tensordict" and not pin.is_optional)
    for pin in (pin for pin in pins if not chosen.wanted(pin)):
        rows = [row for row in conflicts(pin) if row.beside in floors and floors[row.beside] >= row.since]
        # A lock takes in every extra. One for another kind of env still installs.
        rows = [row for row in rows if not pin.is_optional or row.beside != "gymnasium"]
        first, _ = series_for_python(pin.package, floors[PYTHON])
        for row in rows[:1]:
            yield pin, f"{pin.package}{pin.specifier} does not fit the new pins: {row.why}"
        if not pin.is_optional and pin.package in chosen.held and first and is_below(pin.specifier, first):
            needed = f"Python {floors[PYTHON]}, which the new pins need"
            yield (
                pin,
                f"{pin.package}{pin.specifier} does not install on {needed}. It stays: {chosen.held[pin.package]}",
            )


def is_ruled_out(pin: Pin, chosen: PinSet) -> bool:
    """For the pin of a lock file or a command: the set, or the migrated code, needs a later release."""
    target = chosen.targets.get(pin.package)
    lowest = _with_python(chosen.floors).get(PYTHON if pin.package == INTERPRETER else pin.package)
    return any(is_below(pin.specifier, bound) for bound in (lowest, target and target.needed) if bound)


def _with_python(floors: Mapping[str, Version]) -> dict[str, Version]:
    fitting = (python for python in PYTHONS if not any(needs_newer_python(*floor, python) for floor in floors.items()))
    python = next(fitting, PYTHONS[0])
    # The catalogue says nothing of what a release needs below that.
    return {**floors, PYTHON: python if python > PYTHONS[0] else Version("3.0")}
