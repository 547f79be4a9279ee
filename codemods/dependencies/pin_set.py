"""The requirements that are installed together move as one set. This decides what becomes of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

from rl_migrate.codemods.dependencies.needs import needs_of
from rl_migrate.codemods.dependencies.pin_gate import Gate
from rl_migrate.codemods.dependencies.pin_targets import Target, target_of
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import packages
from rl_migrate.compat.catalogue.stack import TIED_TO_TORCH, series_for_python
from rl_migrate.compat.pins.formats import INTERPRETER, PYTHON, Pin
from rl_migrate.compat.pins.releases import exact_release
from rl_migrate.compat.pins.syntax import floor_of, has_ceiling, is_below, starts_below, with_floor, without_ceiling

SUCCESSORS = {"gym": "gymnasium"} | {name: name for name in ("gymnasium", *catalogue.PACKAGES, "numpy", "torch")}
_EXACT_PINS_OF_A_FREEZE = 20


class Wanted(NamedTuple):
    """What a requirement becomes."""

    package: str | None
    """None if it goes."""
    versions: str | None = None
    """None if it keeps its own."""
    extras: Sequence[str] = ()


@dataclass
class PinSet:
    targets: dict[str, Target]
    """By the old package. gym is missing where it stays."""
    pins: Sequence[Pin] = ()
    """Those that the project declares and that hold on the target Python."""
    gate: Gate | None = None
    held: dict[str, str] = field(default_factory=dict)
    """The packages whose old pins stay, each with the reason."""
    adds_gymnasium: bool = False
    keeps_gym: bool = False
    """Something needs it, as against a pin that waits for the rest of the code."""
    needs: Mapping[str, Version] = field(default_factory=dict)
    """The lowest releases on which the edits work."""

    @property
    def moving(self) -> set[str]:
        """The known packages that get a new release, in a requirement that is not optional."""
        known = ((pin, self.targets[pin.package]) for pin in self._required if pin.package in self.targets)
        moving = {target.package for pin, target in known if target.replaces(pin)}
        return moving | {"gymnasium"} if self.adds_gymnasium else moving

    @cached_property
    def is_moving(self) -> bool:
        """The other packages are built on these, so their pins follow."""
        return not self.moving.issubset(catalogue.PACKAGES)

    @property
    def torch_moves(self) -> bool:
        """Its pin is raised, or leaves the resolver free to go from an old release to the target."""
        floor = self.targets["torch"].floor
        bounds = [pin.specifier for pin in self._required if pin.package == "torch" and has_ceiling(pin.specifier)]
        return "torch" in self.moving or all(
            floor and starts_below(bound, floor) and not is_below(bound, floor) for bound in bounds
        )

    @property
    def oldest_fitting(self) -> dict[str, Version]:
        """A package that no pin holds back comes in its newest release."""
        bounded = {pin.package for pin in self._required if has_ceiling(pin.specifier)} | set(self.held)
        new = self.moving | ({"numpy", "torch"} - bounded)
        floors = {name: floor for name in new if (floor := self.targets[name].floor)}
        return packages.oldest_fitting({**self.floors, **floors})

    @property
    def floors(self) -> dict[str, Version]:
        """The lowest release of each known package that the set allows after the run."""
        bounds = [("gymnasium", self.targets["gymnasium"].floor)] if self.adds_gymnasium else []
        for pin in self._required:
            if (target := self.targets.get(pin.package)) and not pin.condition:
                floor = target.needed if target.lifts(pin) else floor_of(pin.specifier)
                bounds.append((target.package, target.floor if target.replaces(pin) else floor))
        return dict(sorted((package, floor) for package, floor in bounds if floor))

    def wanted(self, pin: Pin) -> Wanted | None:
        """None if it stays as it is."""
        if pin.package == "gym" and "gym" not in self.targets:
            return self._kept_gym(pin)
        if successor := self._successor_of_back_end(pin):
            return Wanted(successor, "")
        if not (target := self.targets.get(pin.package)):
            needed = self.needs.get(pin.package)
            if needed and (is_below(pin.specifier, needed) or starts_below(pin.specifier, needed)):
                return Wanted(pin.package, with_floor(pin.specifier, needed), pin.extras)
            return self._other(pin) if self.is_moving and pin.package not in (PYTHON, INTERPRETER) else None
        if target.replaces(pin):
            return self.gymnasium_for(pin) if target.package == "gymnasium" else _raised(pin, target, pin.extras)
        if target.needed and target.lifts(pin):
            return Wanted(pin.package, with_floor(pin.specifier, target.needed), target.extras(pin.extras))
        return None

    def gymnasium_for(self, pin: Pin) -> Wanted:
        """Written in the style of that pin, with its extras if it is gym's, and with those that the code needs."""
        own = pin.extras if pin.package in ("gym", "gymnasium") else ()
        is_alone = not pin.is_optional or not any(SUCCESSORS.get(one.package) == "gymnasium" for one in self._required)
        return _raised(
            pin, self.targets["gymnasium"], (*own, *(self.extras.values() if is_alone and "all" not in own else ()))
        )

    @cached_property
    def extras(self) -> dict[str, str]:
        """By what it brings, each extra of gymnasium that the code needs and the project does not keep optional."""
        optional = [pin for pin in self.pins if pin.is_optional]
        offered = {extra for pin in optional for extra in self.targets["gymnasium"].extras(pin.extras)}
        offered |= {packages.BACK_ENDS.get(pin.package, {}).get("extra", pin.package) for pin in optional}
        needed = packages.extras_needed(self.gate.code, {pin.package for pin in self.pins}) if self.gate else {}
        return {brought: extra for brought, extra in needed.items() if extra not in offered}

    def _kept_gym(self, pin: Pin) -> Wanted | None:
        """Its extras go to gymnasium, since they pin back ends that gymnasium's rule out."""
        if not (self.adds_gymnasium and self.keeps_gym and not pin.is_optional):
            return None
        successor = _successor_of_rejected(pin)
        return Wanted("gym", successor) if successor or pin.extras else None

    def _other(self, pin: Pin) -> Wanted | None:
        name, torch_moves = pin.package, self.torch_moves
        if (back_end := packages.BACK_ENDS.get(name)) and self._is_dead(pin, back_end):
            # Poetry would take a required gymnasium for optional if an extra named it.
            is_required = pin.dialect == "name" and "gymnasium" in self.floors
            return Wanted(None) if is_required else _raised(pin, self.targets["gymnasium"], [back_end["extra"]])
        if successor := _successor_of_rejected(pin):
            return Wanted(name, successor, pin.extras)
        for row in conflicts(pin):
            is_unused = self._is_freeze(pin) and self.gate is not None and not any(map(self.gate.imports, row.modules))
            return Wanted(None) if is_unused else None
        if packages.is_listed(name, "kept"):
            return None
        has_new_torch = torch_moves and any(one.package == "torch" for one in self.pins)
        if packages.is_listed(name, "obsolete") or (packages.is_listed(name, "parts_of_torch") and has_new_torch):
            return Wanted(None)
        if name in packages.RENAMED:
            is_listed = any((one.package, one.file) == (packages.RENAMED[name], pin.file) for one in self.pins)
            return Wanted(None if is_listed else packages.RENAMED[name], "", pin.extras)
        floor = floor_of(pin.specifier)
        # pip's spelling of conda's 1.1.1c or 2025b is another release, or none.
        is_unusable = floor is not None and (floor.is_prerelease if pin.dialect == "conda" else floor.is_devrelease)
        if pin.is_local_build or (is_unusable and has_ceiling(pin.specifier)):
            return Wanted(name, "", pin.extras)
        oldest = self._oldest.get(name)
        if not (oldest and is_below(pin.specifier, oldest)):
            fits = oldest and "numpy" not in self.moving and "torch" not in self.moving
            if (
                fits
                or (name in TIED_TO_TORCH and not torch_moves)
                or (packages.is_listed(name, "independent") and not self._is_freeze(pin))
            ):
                return None
        return Wanted(name, without_ceiling(pin.specifier, oldest), pin.extras) if has_ceiling(pin.specifier) else None

    def _successor_of_back_end(self, pin: Pin) -> str | None:
        row = packages.BACK_ENDS.get(pin.package, {})
        is_left = "successor" in row and self.gate is not None and not self.gate.imports(row["module"])
        is_needed = is_left and "gymnasium" not in self.moving and row["successor"] in self.extras
        return row["successor"] if is_needed else None

    def _is_dead(self, pin: Pin, back_end: Mapping[str, str]) -> bool:
        is_imported = self.gate is not None and "module" in back_end and self.gate.imports(back_end["module"])
        # conda-forge builds box2d-py, and a conda requirement takes no extras.
        return (
            "gymnasium" in self.moving and not is_imported and not (pin.dialect == "conda" and "box2d" in pin.package)
        )

    def _is_freeze(self, pin: Pin) -> bool:
        return self._exact_pins[pin.file] >= _EXACT_PINS_OF_A_FREEZE

    @cached_property
    def _exact_pins(self) -> Counter[Path]:
        return Counter(pin.file for pin in self.pins if exact_release(pin.specifier))

    @cached_property
    def _oldest(self) -> dict[str, Version]:
        return self.oldest_fitting

    @cached_property
    def _required(self) -> list[Pin]:
        return [pin for pin in self.pins if not pin.is_optional]


def choose_set(
    gate: Gate,
    versions: Versions,
    declared: Sequence[Pin],
    locked: Sequence[Pin],
    reason_to_keep_gym: Callable[[], str | None],
    lacks_gymnasium: bool = False,
) -> PinSet:
    """`lacks_gymnasium`: no file that is installed with these pins names it, or a gym that could become it."""
    needs, pins = needs_of(gate.report.findings, versions), [*declared, *locked]
    targets = {
        old: replace(target_of(new, versions), needed=needs.get(new), moves=False) for old, new in SUCCESSORS.items()
    }
    chosen = PinSet(targets, declared, gate, needs=needs)

    def decide(package: str, moves: bool, reason: Callable[[], str | None] = lambda: None) -> None:
        target, own = replace(targets[package], moves=moves), [pin for pin in pins if pin.package == package]
        # An extra must install beside the requirement that is raised.
        follows = target.package in chosen.moving or any(target.replaces(pin) for pin in own if not pin.is_optional)
        target = replace(target, follows=follows)
        if any(map(target.replaces, own)):
            if why := _reason_to_stay(gate, versions, target) or reason():
                target, chosen.held[package] = replace(target, moves=False), why
        elif any(map(target.lifts, own)) and (why := gate.reason_to_keep_bound(package)):
            target, chosen.held[package] = replace(target, needed=None), why
        targets[package] = target

    def is_outdated(package: str, *lowest: Version | None) -> bool:
        """A release on which the code works is left alone."""
        first_to_install, _ = series_for_python(package, versions.stack_python)
        bounds = filter(None, (first_to_install, targets[package].needed, *lowest))
        is_old = any(is_below(pin.specifier, bound) for bound in bounds for pin in pins if pin.package == package)
        return is_old or package in versions.stated_targets

    def major(package: str) -> Version:
        return Version(str(targets[package].release.major or targets[package].release))

    decide("gym", True, reason_to_keep_gym)
    if "gym" in chosen.held:
        chosen.keeps_gym = not _reason_to_stay(gate, versions, targets.pop("gym"))
    decide("gymnasium", is_outdated("gymnasium", major("gymnasium")))
    is_listed = any(pin.package == "gymnasium" for pin in declared)
    is_needed = (lacks_gymnasium or ("gym" in chosen.held and not is_listed)) and gate.moves_to_gymnasium
    chosen.adds_gymnasium = is_needed and targets["gymnasium"].floor is not None
    for package in (*catalogue.PACKAGES, "numpy"):
        decide(package, package != "numpy" or is_outdated(package, major(package)))
    # torch is large and tied to a machine's drivers, so it does not move for its age alone.
    for_others = list(_torch_needed(chosen)) if chosen.moving else []
    follows_torchrl = any(targets[pin.package].replaces(pin) for pin in pins if pin.package in catalogue.PACKAGES)
    decide("torch", follows_torchrl or is_outdated("torch", *for_others))
    if "torch" in chosen.held and "numpy" in chosen.moving:
        lowest = chosen.oldest_fitting.get("torch")
        for pin in (pin for pin in declared if pin.package == "torch" and lowest and is_below(pin.specifier, lowest)):
            targets["numpy"] = replace(targets["numpy"], moves=False)
            chosen.held["numpy"] = f"torch{pin.specifier} does not run on numpy {major('numpy')}"
    return chosen


def conflicts(pin: Pin) -> Iterator[packages.Conflict]:
    """The rows that hold for every release that the pin allows."""
    return (row for row in packages.conflicts_of(pin.package) if _is_within(pin, row.requirement))


def _successor_of_rejected(pin: Pin) -> str | None:
    rows = (new for old, new in packages.REJECTED.items() if old.name == pin.package and _is_within(pin, old))
    return next(rows, None) if pin.dialect != "conda" else None


def _is_within(pin: Pin, requirement: Requirement) -> bool:
    ceilings = [Version(bound.version) for bound in requirement.specifier if bound.operator == "<"]
    floor = floor_of(pin.specifier) or Version("0")
    return floor in requirement.specifier and all(is_below(pin.specifier, ceiling) for ceiling in ceilings)


def _torch_needed(chosen: PinSet) -> Iterator[Version | None]:
    oldest = chosen.oldest_fitting
    yield oldest.get("torch")
    yield from (packages.torch_needed(pin.package, oldest[pin.package]) for pin in chosen.pins if pin.package in oldest)


def _raised(pin: Pin, target: Target, extras: Iterable[str]) -> Wanted:
    return Wanted(target.package, target.versions(pin), target.extras(extras))


def _reason_to_stay(gate: Gate, versions: Versions, target: Target) -> str | None:
    package = target.package
    if target.floor is None:
        return f"{package} {target.release} does not install on Python {versions.stack_python}"
    has_torchrl = not set(catalogue.PACKAGES).isdisjoint(versions.used)
    is_in_doubt = package in catalogue.PACKAGES or (package == "torch" and has_torchrl)
    return gate.reason_to_stay(package) or (gate.reason_to_doubt(versions) if is_in_doubt else None)
