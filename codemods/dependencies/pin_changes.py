"""The findings, notes and changes that raising gives for each dependency file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.dependencies.pin_edits import Raise
from rl_migrate.codemods.dependencies.pin_file import DependencyFile
from rl_migrate.codemods.dependencies.pin_targets import Target, listed_in
from rl_migrate.codemods.dependencies.python import lowest_python
from rl_migrate.codemods.project.globs import Exclusions
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.report import PINS_RULE, Change, Finding, Kind
from rl_migrate.compat.catalogue.stack import NEEDS_GYM, NEEDS_GYMNASIUM_0, NEEDS_NUMPY_1, TIED_TO_TORCH
from rl_migrate.compat.pins import formats
from rl_migrate.compat.pins.reading import Pin, Reading
from rl_migrate.compat.pins.syntax import has_ceiling, is_below, parse_conda


class PinChanges:
    def __init__(self, root: Path, reading: Reading, rewritten: Sequence[Change]) -> None:
        self._root, self._reading = root, reading
        self.changes = {change.file: change for change in rewritten}
        """Those of the other rules too."""
        self.findings: list[Finding] = []
        self.notes: list[str] = []
        self.reported: set[Path] = set()
        self._given_gymnasium: set[Path] = set()

    def add(self, file: DependencyFile, targets: Mapping[str, Target], added: Target | None, python: Version) -> None:
        label, old = label_of(file.file), " and ".join(sorted(file.packages_to_change(targets)))
        if file.is_lock:
            self.notes.append(f"{label} locks an old {old}; lock it again with the tool that wrote it.")
        elif file.file.is_relative_to(self._root):
            self.reported.add(file.file)
            self._report_others(file, targets)
            self._edit(file, targets, added, python)
        elif old:
            self.notes.append(f"{old} stays as it is in {label}: that file is outside the project.")

    def lacks_gymnasium(self, file: Path) -> bool:
        pins = self._reading.installed_with(file)
        return not any(pin.package == "gymnasium" or pin.file in self._given_gymnasium for pin in pins)

    def raise_python(self, pin: Pin | None, lowest: Version, exclusions: Exclusions) -> None:
        """For a target Python above the one that the project supports."""
        if pin is None or lowest_python(pin.specifier) >= lowest:
            return
        is_editable = pin.file in self._reading.readers and not exclusions.cover(pin.file)
        if is_editable and (after := (file := self._as_changed(pin.file, lowest)).with_python(lowest)):
            self._change(file, after)
            self._report(pin, "fix", f"the lowest Python becomes {lowest}, which the edits or the raised pins need")
        else:
            self.notes.append(
                f"The project now needs Python {lowest}, but {label_of(pin.file)} allows {pin.specifier}."
            )

    def _report_others(self, file: DependencyFile, targets: Mapping[str, Target]) -> None:
        why = "its hashes must be made again" if file.has_hashes else "it is not written as one plain requirement"
        for pin in dict.fromkeys(file.others):
            if (target := targets.get(pin.package)) and target.changes(pin):
                versions = target.range(closed=False) if target.replaces(pin) else f">={target.needed}"
                self._report(pin, "manual", f"require {target.package}{versions} in place of this {pin.package}: {why}")

    def _edit(self, file: DependencyFile, targets: Mapping[str, Target], added: Target | None, python: Version) -> None:
        planned, after = file.raised(targets, added)
        # Another rule may have rewritten setup.py. Findings still name the lines of the file on disk.
        if file.file in self.changes:
            _, after = self._as_changed(file.file, python).raised(targets, added)
        for change in planned:
            pin, column = change.entry.pin, len(change.entry.before) + 1
            cautions = list(self._cautions(change, file, targets, python)) if change.target.replaces(pin) else []
            parts = [" ".join(change.message.split()), *cautions, *([] if after else ["make this edit by hand"])]
            self._report(pin, "fix" if after else "manual", "; ".join(parts), column, differs=bool(cautions))
            if after and pin.package == "gym":
                self._given_gymnasium.add(file.file)
        if planned and after:
            self._change(file, after)

    def _as_changed(self, file: Path, python: Version) -> DependencyFile:
        data = self.changes[file].after if file in self.changes else file.read_bytes()
        return DependencyFile(file, data, self._reading.readers[file], python)

    def _change(self, file: DependencyFile, after: bytes) -> None:
        before = self.changes[file.file].before if file.file in self.changes else file.data
        self.changes[file.file] = Change(label_of(file.file), file.file, before, after, file.encoding)
        self.reported.add(file.file)

    def _report(self, pin: Pin, kind: Kind, message: str, column: int = 1, differs: bool = False) -> None:
        place = label_of(pin.file), pin.line or 1, column
        self.findings.append(Finding(*place, PINS_RULE, kind, message, fixed=kind == "fix", differs=differs))

    def _cautions(
        self, change: Raise, file: DependencyFile, targets: Mapping[str, Target], python: Version
    ) -> Iterator[str]:
        target, pins = change.target, self._reading.installed_with(file.file)
        for extra in (extra for extra in change.entry.extras if not target.extras([extra])):
            yield f"gymnasium has no extra {extra}" + (" (see gymnasium-robotics)" if extra == "robotics" else "")
        staying = [pin for pin in pins if pin.package not in targets or not targets[pin.package].moves]
        if target.package == "numpy" and target.release.major >= 2:
            yield from _naming("these do not run on numpy 2 and must move too", listed_in(NEEDS_NUMPY_1, staying))
        if target.package == "gymnasium" and target.release.major >= 1:
            # A package's releases for gym say nothing of gymnasium.
            holding = [pin for pin in listed_in(NEEDS_GYMNASIUM_0, staying) if not listed_in(NEEDS_GYM, [pin])]
            yield from _naming("these do not allow gymnasium 1 and must move too", holding)
        if target.package == "torch":
            tied = [pin for pin in pins if pin.package in TIED_TO_TORCH and has_ceiling(pin.specifier)]
            yield from _naming("these must move with torch, or go", tied)
        if file.reader is formats.read_conda_environment:
            for line in re.findall(r"^\s*-\s*[\"']?(python[ =<>][^#\"'\n]*)", file.text, re.MULTILINE):
                if (listed := parse_conda(line)) and is_below(listed[1], python):
                    yield f"{line.strip()} must become {python} or later"


def _naming(what: str, pins: Sequence[Pin]) -> Iterator[str]:
    if pins:
        yield f"{what}: {', '.join(dict.fromkeys(f'{pin.package}{pin.specifier}' for pin in pins))}"
