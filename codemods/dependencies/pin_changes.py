"""The findings, notes and changes that raising gives for each dependency file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.dependencies.pin_edits import Raise, is_replaced, must_change
from rl_migrate.codemods.dependencies.pin_file import DependencyFile
from rl_migrate.codemods.dependencies.pin_gate import Gate
from rl_migrate.codemods.dependencies.pin_targets import (
    Target,
    listed_in,
)
from rl_migrate.codemods.dependencies.python import lowest_python
from rl_migrate.codemods.project.globs import Exclusions
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.report import PINS_RULE, Change, Finding
from rl_migrate.compat.catalogue.stack import NEEDS_GYM, NEEDS_GYMNASIUM_0, NEEDS_NUMPY_1, TIED_TO_TORCH
from rl_migrate.compat.pins import formats
from rl_migrate.compat.pins.reading import Pin, Reading
from rl_migrate.compat.pins.syntax import has_ceiling, is_below, parse_conda


class PinChanges:
    def __init__(self, gate: Gate, reading: Reading) -> None:
        self._gate, self._reading = gate, reading
        self._rewritten = {change.file: change for change in gate.report.changes}
        self.findings: list[Finding] = []
        self.changes: dict[Path, Change] = {}
        self.notes: list[str] = []
        self.reported: set[Path] = set()
        self.given_gymnasium: set[Path] = set()

    def add(self, file: DependencyFile, targets: Mapping[str, Target], added: Target | None, python: Version) -> None:
        label, old = label_of(file.file), " and ".join(sorted(file.packages_to_change(targets)))
        if file.is_lock:
            self.notes.append(f"{label} locks an old {old}; lock it again with the tool that wrote it.")
        elif file.file.is_relative_to(self._gate.names.project.root):
            self.reported.add(file.file)
            self._report_others(file, label, targets)
            self._edit(file, label, targets, added, python)
        elif old:
            self.notes.append(f"{old} stays as it is in {label}: that file is outside the project.")

    def raise_python(self, pin: Pin | None, lowest: Version, exclusions: Exclusions) -> None:
        """For a target Python above the one that the project supports."""
        if pin is None or lowest_python(pin.specifier) >= lowest:
            return
        label, after = label_of(pin.file), None
        if pin.file in self._reading.readers and not exclusions.cover(pin.file):
            earlier = self.changes.get(pin.file) or self._rewritten.get(pin.file)
            data = earlier.after if earlier else pin.file.read_bytes()
            reader = self._reading.readers[pin.file]
            file = DependencyFile(pin.file, data, reader, lowest)
            if after := file.with_python(lowest):
                self.changes[pin.file] = Change(
                    label, pin.file, earlier.before if earlier else data, after, file.encoding
                )
                self.reported.add(pin.file)
                message = f"the lowest Python becomes {lowest}, which the edits or the raised pins need"
                self.findings.append(Finding(label, pin.line or 1, 1, PINS_RULE, "fix", message, fixed=True))
        if after is None:
            self.notes.append(f"The project now needs Python {lowest}, but {label} allows {pin.specifier}.")

    def _report_others(self, file: DependencyFile, label: str, targets: Mapping[str, Target]) -> None:
        why = "its hashes must be made again" if file.has_hashes else "it is not written as one plain requirement"
        for pin in dict.fromkeys(file.others):
            target = targets.get(pin.package)
            if target and must_change(pin, target):
                versions = target.versions(False, False) if is_replaced(pin, target) else f">={target.needed}"
                message = f"require {target.package}{versions} in place of this {pin.package}: {why}"
                self.findings.append(Finding(label, pin.line or 1, 1, PINS_RULE, "manual", message))

    def _edit(
        self, file: DependencyFile, label: str, targets: Mapping[str, Target], added: Target | None, python: Version
    ) -> None:
        planned, after = file.raised(targets, added)
        # Another rule may have rewritten setup.py. Findings still name the lines of the file on disk.
        if earlier := self._rewritten.get(file.file):
            reader = self._reading.readers[file.file]
            _, after = DependencyFile(file.file, earlier.after, reader, python).raised(targets, added)
        for each in planned:
            cautions = list(self._cautions(each, file, targets, python)) if is_replaced(each.entry, each.target) else []
            finding = Finding(
                label,
                file.line(each.entry.match),
                len(each.entry.before) + 1,
                PINS_RULE,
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

    def _cautions(
        self, planned: Raise, file: DependencyFile, targets: Mapping[str, Target], python: Version
    ) -> Iterator[str]:
        for extra in planned.lost_extras:
            yield f"gymnasium has no extra {extra}" + (" (see gymnasium-robotics)" if extra == "robotics" else "")
        target, pins = planned.target, self._reading.installed_with(file.file)
        staying = [pin for pin in pins if pin.package not in targets or not targets[pin.package].moves]
        if target.package == "numpy" and target.release.major >= 2:
            yield from _naming("these do not run on numpy 2 and must move too", listed_in(NEEDS_NUMPY_1, staying))
        if target.package == "gymnasium" and target.release.major >= 1:
            yield from _naming("these do not allow gymnasium 1 and must move too", _holding_gymnasium_back(staying))
        if target.package == "torch":
            tied = [pin for pin in pins if pin.package in TIED_TO_TORCH and has_ceiling(pin.specifier)]
            yield from _naming("these must move with torch, or go", tied)
        if self._reading.readers[file.file] is formats.read_conda_environment:
            for line in re.findall(r"^\s*-\s*[\"']?(python[ =<>][^#\"'\n]*)", file.text, re.MULTILINE):
                if (listed := parse_conda(line)) and is_below(listed[1], python):
                    yield f"{line.strip()} must become {python} or later"


def _holding_gymnasium_back(pins: Sequence[Pin]) -> list[Pin]:
    """Their releases for gym say nothing of gymnasium."""
    return [pin for pin in listed_in(NEEDS_GYMNASIUM_0, pins) if not listed_in(NEEDS_GYM, [pin])]


def _naming(what: str, pins: Sequence[Pin]) -> Iterator[str]:
    if pins:
        yield f"{what}: {', '.join(dict.fromkeys(f'{pin.package}{pin.specifier}' for pin in pins))}"
