"""The last step of a run: the project's dependency files follow its code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.dependencies.needs import needs_of
from rl_migrate.codemods.dependencies.pin_changes import PinChanges
from rl_migrate.codemods.dependencies.pin_file import DependencyFile
from rl_migrate.codemods.dependencies.pin_gate import TORCH_STACK, Gate
from rl_migrate.codemods.dependencies.pin_targets import Target, target_of
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.dependencies.subprojects import entry_for, folder_of
from rl_migrate.codemods.project.globs import Exclusions
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.report import PINS_RULE, Change, Report
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.stack import series_for_python
from rl_migrate.compat.pins.reading import Pin, Pins, Reading, read_folders
from rl_migrate.compat.pins.syntax import is_below

_SUCCESSORS = {"gym": "gymnasium"} | {package: package for package in ("gymnasium", "numpy", *TORCH_STACK)}


def with_pins_raised(
    gate: Gate, subprojects: Mapping[Path, Pins], versions: Mapping[Path, Versions], exclude: Sequence[str]
) -> Report:
    """The gate's report, with the findings, changes and notes of the rule `pins`."""
    if PINS_RULE in gate.turned_off:
        return gate.report
    root = gate.names.project.root
    reading = read_folders(root, {file.parent for file in gate.examined})
    exclusions = Exclusions(exclude, [root])
    files = list(_editable(reading, exclusions, versions))
    notes = [f"{label_of(file)} was not read for pins: {cause}" for file, cause in reading.problems]
    owners = {file: folder_of(subprojects, file) for file in (*gate.served, *gate.examined)}
    gate_for = cache(lambda folders: gate.for_files({file for file, owner in owners.items() if owner in folders}))
    raising = PinChanges(root, reading, gate.report.changes)
    staying: dict[tuple[str, str], dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        users = {folder for folder, pins in subprojects.items() if file.file in pins.files}
        own_gate = gate_for(frozenset(users or {folder_of(subprojects, file.file)}))
        own_versions = entry_for(versions, file.file)
        targets = _targets(own_gate, own_versions, reading.installed_with(file.file))
        gymnasium = targets["gym"]
        for package in sorted(file.old_packages(targets)):
            reason = _reason_to_stay(own_gate, own_versions, targets[package])
            if package == "gym" and (reason := reason or gate.reason_to_keep_gym(file.file, reading)):
                del targets[package]
            elif reason:
                targets[package] = replace(targets[package], moves=False)
            if reason:
                staying["torch" if package in TORCH_STACK else package, reason][package].append(file.file)
        for package in sorted(file.packages_to_change(targets) - file.old_packages(targets)):
            if reason := own_gate.reason_to_keep_bound(package):
                targets[package] = replace(targets[package], needed=None)
                staying[package, reason][package].append(file.file)
        is_added = "gym" not in targets and own_gate.moves_to_gymnasium and _can_add(gymnasium, file, targets, reading)
        if is_added or file.packages_to_change(targets):
            raising.add(file, targets, gymnasium if is_added else None, own_versions.stack_python)
    for (_, reason), places in sorted(staying.items(), key=lambda item: "gym" in item[1]):
        need = " Migrated code needs gymnasium." if any(map(raising.lacks_gymnasium, places.get("gym", ()))) else ""
        notes.append(_staying_note(places, reason) + need)
    listed = {pin.package for pin in reading.pins}
    if listed and listed.isdisjoint(("gym", "gymnasium")) and gate.moves_to_gymnasium:
        notes.append("Migrated code needs gymnasium, which no dependency file lists.")
    for folder, each in versions.items() if raising.changes else ():
        raising.raise_python(subprojects[folder].python, each.supported_python, exclusions)
    return replace(
        gate.report,
        findings=(*gate.report.findings, *raising.findings),
        changes=tuple(raising.changes.values()),
        files=gate.report.files + len(raising.reported.difference(gate.examined)),
        notes=tuple(dict.fromkeys((*gate.report.notes, *notes, *raising.notes))),
    )


def _targets(gate: Gate, versions: Versions, pins: Sequence[Pin]) -> dict[str, Target]:
    needs = needs_of(gate.report.findings, versions)
    targets = {
        package: replace(target_of(successor, versions), needed=needs.get(successor))
        for package, successor in _SUCCESSORS.items()
    }
    for package in ("gymnasium", "numpy", "torch"):
        moves = package in versions.stated_targets or any(_must_move(pin, package, targets, versions) for pin in pins)
        targets[package] = replace(targets[package], moves=moves)
    # An extra must install beside the requirement that is raised.
    required = [pin for pin in pins if pin.package in targets and not pin.is_optional]
    raised = {targets[pin.package].package for pin in required if targets[pin.package].replaces(pin)}
    return {package: replace(target, follows=target.package in raised) for package, target in targets.items()}


def _must_move(pin: Pin, package: str, targets: Mapping[str, Target], versions: Versions) -> bool:
    """Whether this requirement takes the package to its target. A release on which the code works is left alone."""
    target = targets[package]
    if pin.package != package:
        return package == "torch" and pin.package in catalogue.PACKAGES and targets[pin.package].replaces(pin)
    first_to_install, _ = series_for_python(package, versions.stack_python)
    if any(is_below(pin.specifier, lowest) for lowest in (first_to_install, target.needed) if lowest):
        return True
    # torch is large and tied to a machine's drivers, so it does not move for its age alone.
    return package != "torch" and is_below(pin.specifier, Version(str(target.release.major or target.release)))


def _reason_to_stay(gate: Gate, versions: Versions, target: Target) -> str | None:
    package = target.package
    if target.floor is None:
        return f"{package} {target.release} does not install on Python {versions.stack_python}"
    has_torchrl = not set(catalogue.PACKAGES).isdisjoint(versions.used)
    is_in_doubt = package in catalogue.PACKAGES or (package == "torch" and has_torchrl)
    return gate.reason_to_stay(package) or (gate.reason_to_doubt(versions) if is_in_doubt else None)


def _can_add(gymnasium: Target, file: DependencyFile, targets: Mapping[str, Target], reading: Reading) -> bool:
    if not gymnasium.floor or file.is_lock or any(pin.package == "gymnasium" for pin in file.read(file.text)):
        return False
    others = (pin for pin in reading.installed_with(file.file) if pin.package == "gymnasium")
    return targets["gymnasium"].moves or not any(map(gymnasium.is_ahead_of, others))


def _staying_note(places: Mapping[str, Sequence[Path]], reason: str) -> str:
    *others, last = sorted(places)
    what = f"{', '.join(others)} and {last} stay as they are" if others else f"{last} stays as it is"
    files = dict.fromkeys(file for each in places.values() for file in each)
    return f"{what} in {', '.join(map(label_of, files))}: {reason}."


def helper_notes(changes: Sequence[Change]) -> list[str]:
    """The readers of old stored data are too large to copy, so they give the project a dependency."""
    paths = [each.path for each in changes if each.after.count(b"rl_migrate") > each.before.count(b"rl_migrate")]
    if not paths:
        return []
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return [
        f"The project now needs rl-migrate at run time: rl_migrate.compat is imported in {paths[0]}{others}. It is not "
        "on PyPI, so install it from a copy of its repository, with `pip install path/to/rl-migrate`."
    ]


def _editable(reading: Reading, exclusions: Exclusions, versions: Mapping[Path, Versions]) -> Iterator[DependencyFile]:
    unreadable = {file for file, _ in reading.problems}
    for file in dict.fromkeys(pin.file for pin in reading.pins if pin.package in _SUCCESSORS):
        if file not in unreadable and not exclusions.cover(file):
            try:
                python, is_optional = entry_for(versions, file).stack_python, file in reading.optional_files
                yield DependencyFile(file, file.read_bytes(), reading.readers[file], python, is_optional)
            except (OSError, ValueError) as error:
                reading.problems.append((file, str(error)))
