"""The last step of a run: the project's dependency files follow its code."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.files.globs import Exclusions
from rl_migrate.codemods.files.labels import label_of
from rl_migrate.codemods.report import Change, Finding, Report
from rl_migrate.codemods.versions import pin_formats as formats
from rl_migrate.codemods.versions.pin_edits import Raise, is_old
from rl_migrate.codemods.versions.pin_file import RULE_NAME, DependencyFile
from rl_migrate.codemods.versions.pin_gate import TORCH_STACK, Gate
from rl_migrate.codemods.versions.pin_syntax import has_ceiling, is_below, parse_conda
from rl_migrate.codemods.versions.pin_targets import (
    NEEDS_GYM,
    NEEDS_GYMNASIUM_0,
    NEEDS_NUMPY_1,
    TIED_TO_TORCH,
    Target,
    listed_in,
    target_of,
)
from rl_migrate.codemods.versions.pins import Pin, Reading, read_folders
from rl_migrate.codemods.versions.releases import Versions

_SUCCESSORS = {"gym": "gymnasium", "gymnasium": "gymnasium", "numpy": "numpy", **{each: each for each in TORCH_STACK}}


def with_pins_raised(gate: Gate, versions: Versions, exclude: Sequence[str]) -> Report:
    """The gate's report, with the findings, changes and notes of the rule `pins`."""
    if RULE_NAME in gate.turned_off:
        return gate.report
    root = gate.names.project.root
    reading = read_folders(root, {file.parent for file in gate.examined})
    files = list(_editable(reading, Exclusions(exclude, [root]), versions.python))
    targets = {package: target_of(successor, versions) for package, successor in _SUCCESSORS.items()}
    if not any(file.old_packages(targets) & {"torchrl", "tensordict"} for file in files):
        del targets["torch"]  # It moves only where TorchRL needs it to.
    old = {file.file: file.old_packages(targets) for file in files}
    notes = [f"{label_of(file)} was not read for pins: {cause}" for file, cause in reading.problems]
    gymnasium: Target | None = None
    keeping_gym: dict[Path, str] = {}
    for package in sorted(set().union(*old.values())):
        target, places = targets[package], [file for file, packages in old.items() if package in packages]
        reason = gate.reason_to_stay(package)
        if package in TORCH_STACK:
            reason = reason or gate.reason_to_doubt(versions)
        if target.floor is None:
            reason = f"{target.package} {target.release} does not install on Python {versions.python}"
        if package == "gym":
            gymnasium = None if reason or not gate.moves_to_gymnasium else target
            keeping_gym = {file: why for file in places if (why := reason or gate.reason_to_keep_gym(file, reading))}
        elif reason:
            del targets[package]
            if package not in TORCH_STACK or not any(each.startswith(TORCH_STACK) for each in notes):
                notes.append(f"{_with_its_stack(package, old)} in {', '.join(map(label_of, places))}: {reason}.")
    raising = _Raising(gate, versions.python, reading)
    for file in files:
        is_kept = file.file in keeping_gym
        own = {package: target for package, target in targets.items() if not (is_kept and package == "gym")}
        added = gymnasium if is_kept and gymnasium and _can_add(gymnasium, file, own, reading) else None
        if added or old[file.file] & own.keys():
            raising.add(file, own, added)
    notes += _gym_notes(gate, keeping_gym, reading, raising.given_gymnasium)
    changes = {change.file: change for change in gate.report.changes} | raising.changes
    return replace(
        gate.report,
        findings=(*gate.report.findings, *raising.findings),
        changes=tuple(changes.values()),
        files=gate.report.files + len(raising.reported.difference(gate.examined)),
        notes=tuple(dict.fromkeys((*gate.report.notes, *notes, *raising.notes))),
    )


def _can_add(gymnasium: Target, file: DependencyFile, targets: Mapping[str, Target], reading: Reading) -> bool:
    if file.is_lock or file.lists("gymnasium"):
        return False
    others = (pin for pin in reading.installed_with(file.file) if pin.package == "gymnasium")
    return "gymnasium" in targets or not any(is_old(pin.package, pin.specifier, gymnasium) for pin in others)


def _gym_notes(gate: Gate, reasons: Mapping[Path, str], reading: Reading, given: Collection[Path]) -> Iterator[str]:
    def lacks_gymnasium(file: Path) -> bool:
        return not any(pin.package == "gymnasium" or pin.file in given for pin in reading.installed_with(file))

    for reason in dict.fromkeys(reasons.values()):
        files = [file for file in reasons if reasons[file] == reason]
        need = " Migrated code needs gymnasium." if any(map(lacks_gymnasium, files)) else ""
        yield f"gym stays as it is in {', '.join(map(label_of, files))}: {reason}.{need}"
    listed = {pin.package for pin in reading.pins}
    if listed and listed.isdisjoint(("gym", "gymnasium")) and gate.moves_to_gymnasium:
        yield "Migrated code needs gymnasium, which no dependency file lists."


def _with_its_stack(package: str, old: Mapping[Path, set[str]]) -> str:
    *others, last = (
        sorted(set().union(*old.values()).intersection(TORCH_STACK)) if package in TORCH_STACK else [package]
    )
    return f"{', '.join(others)} and {last} stay as they are" if others else f"{last} stays as it is"


def helper_notes(changes: Sequence[Change]) -> list[str]:
    """A rewrite that imports a helper gives the project a dependency."""
    paths = [each.path for each in changes if each.after.count(b"rl_migrate") > each.before.count(b"rl_migrate")]
    if not paths:
        return []
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return [f"The project now needs rl-migrate installed: rl_migrate.compat is imported in {paths[0]}{others}."]


def _editable(reading: Reading, exclusions: Exclusions, python: Version) -> Iterator[DependencyFile]:
    unreadable = {file for file, _ in reading.problems}
    for file in dict.fromkeys(pin.file for pin in reading.pins if pin.package in _SUCCESSORS):
        if file not in unreadable and not exclusions.cover(file):
            try:
                yield DependencyFile(file, file.read_bytes(), reading.readers[file], python)
            except (OSError, ValueError) as error:
                reading.problems.append((file, str(error)))


class _Raising:
    def __init__(self, gate: Gate, python: Version, reading: Reading) -> None:
        self._gate, self._python, self._reading = gate, python, reading
        self.findings: list[Finding] = []
        self.changes: dict[Path, Change] = {}
        self.notes: list[str] = []
        self.reported: set[Path] = set()
        self.given_gymnasium: set[Path] = set()

    def add(self, file: DependencyFile, targets: Mapping[str, Target], added: Target | None) -> None:
        label, old = label_of(file.file), " and ".join(sorted(file.old_packages(targets)))
        if file.is_lock:
            self.notes.append(f"{label} locks an old {old}; lock it again with the tool that wrote it.")
        elif file.file.is_relative_to(self._gate.names.project.root):
            self.reported.add(file.file)
            self._report_others(file, label, targets)
            self._edit(file, label, targets, added)
        elif old:
            self.notes.append(f"{old} stays as it is in {label}: that file is outside the project.")

    def _report_others(self, file: DependencyFile, label: str, targets: Mapping[str, Target]) -> None:
        why = "its hashes must be made again" if file.has_hashes else "it is not written as one plain requirement"
        for pin in dict.fromkeys(file.others):
            target = targets.get(pin.package)
            if target and is_old(pin.package, pin.specifier, target):
                message = (
                    f"require {target.package}{target.versions(False, False)} in place of this {pin.package}: {why}"
                )
                self.findings.append(Finding(label, pin.line or 1, 1, RULE_NAME, "manual", message))

    def _edit(self, file: DependencyFile, label: str, targets: Mapping[str, Target], added: Target | None) -> None:
        planned, after = file.raised(targets, added)
        # Another rule may have rewritten setup.py. Findings still name the lines of the file on disk.
        if earlier := next((change for change in self._gate.report.changes if change.file == file.file), None):
            reader = self._reading.readers[file.file]
            _, after = DependencyFile(file.file, earlier.after, reader, self._python).raised(targets, added)
        for each in planned:
            cautions = list(self._cautions(each, file, targets))
            finding = Finding(
                label,
                file.line(each.entry.match),
                len(each.entry.before) + 1,
                RULE_NAME,
                "fix" if after else "manual",
                "; ".join([each.message, *cautions, *([] if after else ["make this edit by hand"])]),
                fixed=bool(after),
                differs=bool(cautions),
            )
            self.findings.append(finding)
        if planned and after:
            self.changes[file.file] = Change(label, file.file, file.data, after, file.encoding)
            if any(each.entry.package == "gym" for each in planned):
                self.given_gymnasium.add(file.file)

    def _cautions(self, planned: Raise, file: DependencyFile, targets: Mapping[str, Target]) -> Iterator[str]:
        for extra in planned.lost_extras:
            yield f"gymnasium has no extra {extra}" + (" (see gymnasium-robotics)" if extra == "robotics" else "")
        target, pins = planned.target, self._reading.installed_with(file.file)
        staying = [pin for pin in pins if pin.package not in targets]
        if target.package == "numpy" and target.release.major >= 2:
            yield from _naming("these do not run on numpy 2 and must move too", listed_in(NEEDS_NUMPY_1, staying))
        if target.package == "gymnasium" and target.release.major >= 1:
            yield from _naming("these do not allow gymnasium 1 and must move too", _holding_gymnasium_back(staying))
        if target.package == "torch":
            tied = [pin for pin in pins if pin.package in TIED_TO_TORCH and has_ceiling(pin.specifier)]
            yield from _naming("these must move with torch, or go", tied)
        if self._reading.readers[file.file] is formats.read_conda_environment:
            for line in re.findall(r"^\s*-\s*[\"']?(python[ =<>][^#\"'\n]*)", file.text, re.MULTILINE):
                if (python := parse_conda(line)) and is_below(python[1], self._python):
                    yield f"{line.strip()} must become {self._python} or later"


def _holding_gymnasium_back(pins: Sequence[Pin]) -> list[Pin]:
    """Their releases for gym say nothing of gymnasium."""
    return [pin for pin in listed_in(NEEDS_GYMNASIUM_0, pins) if not listed_in(NEEDS_GYM, [pin])]


def _naming(what: str, pins: Sequence[Pin]) -> Iterator[str]:
    if pins:
        yield f"{what}: {', '.join(dict.fromkeys(f'{pin.package}{pin.specifier}' for pin in pins))}"
