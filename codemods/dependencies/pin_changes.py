"""The findings, notes and changes that a set gives in each place that holds pins."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.dependencies.pin_commands import notebook_arguments, notebook_edits
from rl_migrate.codemods.dependencies.pin_conflicts import conflicts_in, is_ruled_out
from rl_migrate.codemods.dependencies.pin_edits import Raise, spelled
from rl_migrate.codemods.dependencies.pin_file import DependencyFile
from rl_migrate.codemods.dependencies.pin_gate import Gate
from rl_migrate.codemods.dependencies.pin_set import SUCCESSORS, PinSet, conflicts
from rl_migrate.codemods.dependencies.python import lowest_python
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.project.notebook import Notebook
from rl_migrate.codemods.report import PINS_RULE, Change, Finding, Kind
from rl_migrate.compat.catalogue.packages import BACK_ENDS, LEFT_GYM
from rl_migrate.compat.catalogue.release_list import SERIES_PACKAGES
from rl_migrate.compat.catalogue.stack import torch_range
from rl_migrate.compat.pins.commands import Argument
from rl_migrate.compat.pins.formats import INTERPRETER, Pin
from rl_migrate.compat.pins.syntax import is_below

_OLD_WHEELS = re.compile(r"^[^#\n]*download\.pytorch\.org/whl/(?:lts|cu(?:\d\d|1[01]\d|12[0-4]))\b", re.MULTILINE)
_FIRST_TORCH_WITHOUT_THEM = Version("2.8")
_BESIDE_PYPI = re.compile(r"--extra-index-url|--find-links|(?<!\S)-f\b")


class PinChanges:
    def __init__(self, rewritten: Sequence[Change]) -> None:
        self.changes = {change.file: change for change in rewritten}
        """Those of the other rules too."""
        self.findings: list[Finding] = []
        self.notes: list[str] = []
        self.reported: set[Path] = set()

    def edit(self, file: DependencyFile, chosen: PinSet, adds_gymnasium: bool) -> None:
        planned, after = file.raised(chosen, adds_gymnasium)
        # Another rule may have rewritten the file. Findings still name the lines of the one on disk.
        if planned and file.file in self.changes:
            _, after = self._as_changed(file).raised(chosen, adds_gymnasium)
        for change in planned:
            cautions = list(_cautions(change, file, chosen))
            parts = [" ".join(change.message.split()), *cautions, *([] if after else ["make this edit by hand"])]
            column = len(change.entry.before) + 1
            self.report(change.entry.pin, "fix" if after else "manual", "; ".join(parts), column, bool(cautions))
        if planned and after:
            self._change(file, after)
            self._note_loosened(file.file, [change.entry.pin for change in planned], chosen)
        for pin in dict.fromkeys(file.others):
            wanted = chosen.wanted(pin)
            if wanted and (pin.package in SUCCESSORS or not file.has_hashes):
                why = (
                    "its hashes must be made again" if file.has_hashes else "it is not written as one plain requirement"
                )
                new = f"require {spelled(pin, wanted, pin.package)} in place of" if wanted.package else "drop"
                self.report(pin, "manual", f"{new} this {pin.package}: {why}")
        for pin, message in conflicts_in(file.pins, chosen):
            self.report(pin, "manual", message)
        floors = chosen.floors
        torches = (floors.get("torch"), torch_range(floors["torchrl"])[0] if "torchrl" in floors else None)
        if file.pins and any(torch and torch >= _FIRST_TORCH_WITHOUT_THEM for torch in torches):
            self._check_indexes(file)
        if chosen.is_moving and file.pins and (lines := file.with_working_urls()[0]):
            self._change(file, self._as_changed(file).with_working_urls()[1])
            for line in lines:
                self.report(
                    replace(file.pins[0], line=line), "fix", "GitHub no longer serves git://, so this takes https://"
                )
        for pin in file.pins if chosen.is_moving else ():
            if pin.package == INTERPRETER and is_below(pin.specifier, file.python):
                self.raise_python(file, pin, file.python)

    def lists_gymnasium(self, file: DependencyFile) -> bool:
        return any(pin.package == "gymnasium" for pin in self._as_changed(file).pins)

    def ask_for_gymnasium(self, file: DependencyFile, chosen: PinSet, gate: Gate) -> None:
        """Where the run has not added it. Code that imported it before may get it from another package."""
        gyms = [pin for pin in file.pins if pin.package == "gym"]
        if not gate.imports("gymnasium") or not (gyms or chosen.adds_gymnasium):
            return
        if file.can_take_gymnasium(chosen):
            self.notes.append(f"The code imports gymnasium, which {label_of(file.file)} does not list.")
        else:
            pin = (gyms or file.pins or file.read(file.text))[0]
            self.report(pin, "manual", "the migrated code needs gymnasium: add it to these requirements")

    def edit_notebook(self, notebook: Notebook, file: Path, arguments: Sequence[Argument], chosen: PinSet) -> None:
        def report(argument: Argument, kind: Kind, message: str) -> None:
            line, column, cell = notebook.locate(argument.span[0])
            place = label_of(file), line, column
            self.findings.append(Finding(*place, PINS_RULE, kind, message, kind == "fix", *(cell or (None, None))))

        planned = list(notebook_edits(arguments, chosen))
        for argument, splice, message in planned:
            report(argument, "fix" if splice else "manual", message)
        for argument in arguments:
            for _, message in conflicts_in([argument.pin], chosen):
                report(argument, "manual", message)
        if any(splice for _, splice, _ in planned):
            changed = Notebook(self.changes[file].after) if file in self.changes else notebook
            splices = [splice for _, splice, _ in notebook_edits(notebook_arguments(changed, file), chosen) if splice]
            self.changes[file] = Change(label_of(file), file, notebook.data, changed.render(splices), notebook.encoding)
            self._note_loosened(file, [argument.pin for argument, splice, _ in planned if splice], chosen)

    def check_lock(self, file: DependencyFile, chosen: PinSet, gate: Gate) -> None:
        known = [pin for pin in file.pins if pin.package in SUCCESSORS]
        old = [pin for pin in known if chosen.wanted(pin)]
        is_needed = "gymnasium" in chosen.floors or (gate.imports("gymnasium") and "gym" not in chosen.held)
        lacks_gymnasium = (is_needed or gate.moves_to_gymnasium) and all(pin.package != "gymnasium" for pin in known)
        stale = [pin for pin in known if is_ruled_out(pin, chosen) or (lacks_gymnasium and pin.package == "gym")]
        names = " and ".join(", ".join(sorted({pin.package for pin in (*old, *stale)})).rsplit(", ", 1))
        message = f"{label_of(file.file)} locks an old {names}; renew it with `{file.lock_command}`"
        if stale:
            self.report(stale[0], "manual", message)
        elif old:
            self.notes.append(f"{message}.")

    def raise_python(self, file: DependencyFile | None, pin: Pin, lowest: Version) -> None:
        """For a target Python above the one that the project supports. `file` is None if it may not be edited."""
        if lowest_python(pin.specifier) >= lowest:
            return
        if file and (after := self._as_changed(file).with_python(lowest, pin.package)):
            self._change(file, after)
            self.report(pin, "fix", f"the lowest Python becomes {lowest}, which the edits or the raised pins need")
        else:
            self.notes.append(
                f"The project now needs Python {lowest}, but {label_of(pin.file)} allows {pin.specifier}."
            )

    def report(self, pin: Pin, kind: Kind, message: str, column: int = 1, differs: bool = False) -> None:
        place = label_of(pin.file), pin.line or 1, column
        self.findings.append(Finding(*place, PINS_RULE, kind, message, fixed=kind == "fix", differs=differs))
        self.reported.add(pin.file)

    def _check_indexes(self, file: DependencyFile) -> None:
        """One that is searched beside PyPI is only of no use."""
        for index in _OLD_WHEELS.finditer(file.text):
            line = file.text.count("\n", 0, index.start()) + 1
            advice = "is for an old CUDA and lacks the torch that the new pins need: remove or renew it"
            if _BESIDE_PYPI.search(index[0]):
                self.notes.append(f"The index at {label_of(file.file)}:{line} {advice}.")
            else:
                self.report(replace(file.pins[0], line=line), "manual", f"this index {advice}")

    def _note_loosened(self, file: Path, pins: Sequence[Pin], chosen: PinSet) -> None:
        wanted = {pin.package: chosen.wanted(pin) for pin in pins if pin.package not in SUCCESSORS}
        names = [name for name, new in wanted.items() if new and new.package == name and name not in SERIES_PACKAGES]
        if names:
            more = f" and {len(names) - 5} more" if names[5:] else ""
            self.notes.append(
                f"{label_of(file)} now allows later releases of {', '.join(names[:5])}{more}, to go with the new "
                "pins. No resolver has tried them, and few calls of them are migrated: install, test, and pin again."
            )

    def _as_changed(self, file: DependencyFile) -> DependencyFile:
        return file.with_data(self.changes[file.file].after) if file.file in self.changes else file

    def _change(self, file: DependencyFile, after: bytes) -> None:
        self.changes[file.file] = Change(label_of(file.file), file.file, file.data, after, file.encoding)


def _cautions(change: Raise, file: DependencyFile, chosen: PinSet) -> Iterator[str]:
    pin, wanted = change.entry.pin, change.wanted
    if wanted.package == "gymnasium":
        for extra in (extra for extra in pin.extras if not chosen.targets["gymnasium"].extras([extra])):
            yield f"gymnasium has no extra {extra}" + (" (see gymnasium-robotics)" if extra == "robotics" else "")
        had = chosen.targets["gymnasium"].extras(pin.extras)
        if brought := [name for name, extra in chosen.extras.items() if extra in wanted.extras and extra not in had]:
            yield f"the extras bring what the code needs: {', '.join(brought)}"
        if pin.dialect == "conda" and wanted.extras:
            yield f'conda has no extras, so also run `pip install "gymnasium[{",".join(wanted.extras)}]"`'
    if wanted.package and wanted.package == BACK_ENDS.get(pin.package, {}).get("successor"):
        yield "the code now runs on its successor"
    elif pin.package in BACK_ENDS and wanted.package != pin.package:
        yield f"gymnasium's envs run on what its extra {BACK_ENDS[pin.package]['extra']} installs"
    if not wanted.package and pin.package not in BACK_ENDS and any(conflicts(pin)):
        yield "it does not fit the new pins, and the code does not import it"
    if wanted.package == "gym":
        yield "gym has to stay, but that release or its extras no longer install. A later one draws other numbers"
    if pin.package == "numpy" and "gym" in chosen.held and (floor := chosen.floors.get("numpy")) and floor.major >= 2:
        yield "gym stays, and parts of it do not run on numpy 2"
    if (
        wanted.package == pin.package
        and pin.package in LEFT_GYM
        and is_below(pin.specifier, Version(LEFT_GYM[pin.package]))
    ):
        yield f"{pin.package} moved from gym to gymnasium in {LEFT_GYM[pin.package]}, and its own API changed with that"
