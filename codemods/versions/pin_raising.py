"""The last step of a run: the project's dependency files follow its code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.files.globs import Exclusions
from rl_migrate.codemods.report import Change, Finding, Report
from rl_migrate.codemods.versions import pin_formats as formats
from rl_migrate.codemods.versions.pin_edits import Raise, is_old
from rl_migrate.codemods.versions.pin_file import RULE_NAME, DependencyFile
from rl_migrate.codemods.versions.pin_gate import TORCH_STACK, Gate
from rl_migrate.codemods.versions.pin_syntax import has_ceiling, is_below, parse_conda
from rl_migrate.codemods.versions.pin_targets import NEEDS_NUMPY_1, TIED_TO_TORCH, Target, listed_in, target_of
from rl_migrate.codemods.versions.pins import Reading, read_folders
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
    notes = [f"{gate.label(file)} was not read for pins: {cause}" for file, cause in reading.problems]
    for package in sorted(set().union(*old.values())):
        target = targets[package]
        reason = gate.reason_to_stay(package, reading.pins)
        if package in TORCH_STACK:
            reason = reason or gate.reason_to_doubt(versions)
        if target.floor is None:
            reason = f"{target.package} {target.release} does not install on Python {versions.python}"
        if reason:
            del targets[package]
            places = ", ".join(gate.label(file) for file, packages in old.items() if package in packages)
            is_said = package in TORCH_STACK and any(each.startswith(TORCH_STACK) for each in notes)
            notes += [] if is_said else [f"{_with_its_stack(package, old)} in {places}: {reason}."]
            if package == "gym" and all(pin.package != "gymnasium" for pin in reading.pins):
                notes[-1] += " Migrated code needs gymnasium."
    raising = _Raising(gate, targets, versions.python, reading)
    for file in files:
        if old[file.file] & targets.keys():
            raising.add(file)
    changes = {change.file: change for change in gate.report.changes} | raising.changes
    return replace(
        gate.report,
        findings=(*gate.report.findings, *raising.findings),
        changes=tuple(changes.values()),
        files=gate.report.files + len(raising.reported.difference(gate.examined)),
        notes=tuple(dict.fromkeys((*gate.report.notes, *notes, *raising.notes))),
    )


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
    def __init__(self, gate: Gate, targets: Mapping[str, Target], python: Version, reading: Reading) -> None:
        self._gate, self._targets, self._python, self._reading = gate, targets, python, reading
        self.findings: list[Finding] = []
        self.changes: dict[Path, Change] = {}
        self.notes: list[str] = []
        self.reported: set[Path] = set()

    def add(self, file: DependencyFile) -> None:
        label, old = self._gate.label(file.file), " and ".join(sorted(file.old_packages(self._targets)))
        if file.is_lock:
            self.notes.append(f"{label} locks an old {old}; lock it again with the tool that wrote it.")
        elif not file.file.is_relative_to(self._gate.names.project.root):
            self.notes.append(f"{old} stays as it is in {label}: that file is outside the project.")
        else:
            self.reported.add(file.file)
            self._report_others(file, label)
            self._edit(file, label)

    def _report_others(self, file: DependencyFile, label: str) -> None:
        why = "its hashes must be made again" if file.has_hashes else "it is not written as one plain requirement"
        for pin in dict.fromkeys(file.others):
            target = self._targets.get(pin.package)
            if target and is_old(pin.package, pin.specifier, target):
                message = (
                    f"require {target.package}{target.versions(False, False)} in place of this {pin.package}: {why}"
                )
                self.findings.append(Finding(label, pin.line or 1, 1, RULE_NAME, "manual", message))

    def _edit(self, file: DependencyFile, label: str) -> None:
        planned, after = file.raised(self._targets)
        # Another rule may have rewritten setup.py. Findings still name the lines of the file on disk.
        if earlier := next((change for change in self._gate.report.changes if change.file == file.file), None):
            reader = self._reading.readers[file.file]
            _, after = DependencyFile(file.file, earlier.after, reader, self._python).raised(self._targets)
        for each in planned:
            cautions = list(self._cautions(each, file))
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

    def _cautions(self, planned: Raise, file: DependencyFile) -> Iterator[str]:
        for extra in planned.lost_extras:
            yield f"gymnasium has no extra {extra}" + (" (see gymnasium-robotics)" if extra == "robotics" else "")
        target = self._targets[planned.entry.package]
        if target.package == "numpy" and target.release.major >= 2:
            staying = [pin for pin in self._reading.pins if pin.package not in self._targets]
            if behind := dict.fromkeys(f"{pin.package}{pin.specifier}" for pin in listed_in(NEEDS_NUMPY_1, staying)):
                yield f"these do not run on numpy 2 and must move too: {', '.join(behind)}"
        tied = (pin for pin in self._reading.pins if pin.package in TIED_TO_TORCH and has_ceiling(pin.specifier))
        if target.package == "torch" and (listed := dict.fromkeys(f"{pin.package}{pin.specifier}" for pin in tied)):
            yield f"these must move with torch, or go: {', '.join(listed)}"
        if self._reading.readers[file.file] is formats.read_conda_environment:
            for line in re.findall(r"^\s*-\s*[\"']?(python[ =<>][^#\"'\n]*)", file.text, re.MULTILINE):
                if (python := parse_conda(line)) and is_below(python[1], self._python):
                    yield f"{line.strip()} must become {self._python} or later"
