"""The last step of a run: the project's dependency files follow its code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from packaging.specifiers import SpecifierSet

from rl_migrate.codemods.dependencies.pin_changes import PinChanges
from rl_migrate.codemods.dependencies.pin_commands import notebook_arguments, script_arguments, script_findings
from rl_migrate.codemods.dependencies.pin_edits import spelled
from rl_migrate.codemods.dependencies.pin_file import DependencyFile
from rl_migrate.codemods.dependencies.pin_gate import TORCH_STACK, Gate
from rl_migrate.codemods.dependencies.pin_set import SUCCESSORS, PinSet, choose_set
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.dependencies.subprojects import entry_for, folder_of
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.globs import Exclusions
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.project.notebook import Notebook
from rl_migrate.codemods.project.reading import is_notebook
from rl_migrate.codemods.report import PINS_RULE, Change, Report
from rl_migrate.compat.catalogue.stack import is_tool
from rl_migrate.compat.pins.commands import command_files
from rl_migrate.compat.pins.config_text import read_config_text
from rl_migrate.compat.pins.formats import INTERPRETER, PYTHON
from rl_migrate.compat.pins.reading import Pin, Pins, Reading, home_of, read_folders

_GYMS = ("gym", "gymnasium")


def with_pins_raised(
    gate: Gate, subprojects: Mapping[Path, Pins], versions: Mapping[Path, Versions], exclude: Sequence[str]
) -> Report:
    """The gate's report, with the findings, changes and notes of the rule `pins`."""
    if PINS_RULE in gate.turned_off:
        return gate.report
    run = _Raising(gate, subprojects, versions, Exclusions(exclude, [gate.names.project.root]))
    for file in run.files.values():
        run.raise_in(file)
    for path in sorted(filter(is_notebook, gate.covered)):
        run.raise_in_notebook(path)
    for folder, own in versions.items():
        if run.is_on_disk and folder.is_dir():
            run.check_commands(folder)
            run.name_unlisted(folder)
        if (pin := subprojects[folder].python) and run.done.changes:
            run.done.raise_python(run.files.get(pin.file), pin, own.supported_python)
    return replace(
        gate.report,
        findings=(*gate.report.findings, *run.done.findings),
        changes=tuple(run.done.changes.values()),
        files=gate.report.files + len(run.done.reported.difference(gate.examined)),
        notes=tuple(dict.fromkeys((*gate.report.notes, *run.notes(), *run.done.notes))),
    )


class _Raising:
    def __init__(
        self, gate: Gate, subprojects: Mapping[Path, Pins], versions: Mapping[Path, Versions], exclusions: Exclusions
    ) -> None:
        self._gate, self._subprojects, self._versions, self._exclusions = gate, subprojects, versions, exclusions
        self._project = project = gate.names.project
        self.is_on_disk = not project.given
        """A text that is given moves only the pins that it holds itself."""
        self._reading = (
            read_folders(project.root, {file.parent for file in gate.examined}) if self.is_on_disk else Reading()
        )
        self.files = {file.file: file for file in self._editable()}
        self.done = PinChanges(gate.report.changes)
        owners = {file: folder_of(subprojects, file) for file in (*gate.served, *gate.examined)}
        self._gate_for = cache(
            lambda folders: gate.for_files({file for file, owner in owners.items() if owner in folders})
        )
        self._staying: dict[tuple[str, str], dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))

    def raise_in(self, file: DependencyFile) -> None:
        path, together = file.file, self._installed_with(file.file)
        users = {folder for folder, pins in self._subprojects.items() if path in pins.files}
        gate = self._gate_for(frozenset(users or {folder_of(self._subprojects, path)}))
        main = self._main_without_gym(path, together)
        chosen = self._choose(gate, path, together, lacks_gymnasium=main is not None)
        self._note_staying(path, file.pins, chosen)
        if file.lock_command:
            self.done.check_lock(file, chosen, gate)
        elif not path.is_relative_to(self._project.root):
            if old := " and ".join(sorted({pin.package for pin in file.pins if chosen.wanted(pin)})):
                self.done.notes.append(f"{old} stays as it is in {label_of(path)}: that file is outside the project.")
        else:
            named = {pin.package for pin in (*file.pins, *file.for_older_pythons)}
            is_asked = path == main if main else "gym" in named and "gymnasium" not in named and "gym" in chosen.held
            self.done.edit(file, chosen, is_asked and chosen.adds_gymnasium)
            if (
                is_asked
                and not self.done.lists_gymnasium(file)
                and "gymnasium" not in {pin.package for pin in chosen.pins}
            ):
                self.done.ask_for_gymnasium(file, chosen, gate)

    def raise_in_notebook(self, path: Path) -> None:
        with suppress(UnreadableError):
            data = self._project.read(path)
            notebook = Notebook(data) if b" install " in data or b"requirements" in data else None
            if notebook and (arguments := notebook_arguments(notebook, path)):
                gate, pins = self._gate.for_files({path}), [argument.pin for argument in arguments]
                keeps_gym = partial(gate.reason_to_keep_gym, path, pins, [*pins, *self._reading.pins])
                lacks_gymnasium = all(pin.package not in _GYMS for pin in pins)
                chosen = choose_set(gate, entry_for(self._versions, path), pins, (), keeps_gym, lacks_gymnasium)
                self._note_staying(path, pins, chosen)
                self.done.edit_notebook(notebook, path, arguments, chosen)

    def check_commands(self, folder: Path) -> None:
        together = [pin for pin in self._reading.pins if home_of(pin.file) == folder]
        gate = self._gate_for(frozenset({folder}))
        for path in (path for path in command_files(folder) if not self._exclusions.cover(path)):
            with suppress(OSError):
                if arguments := script_arguments(read_config_text(path), path):
                    own = [argument.pin for argument in arguments]
                    declared, chosen = self._choose(gate, path, together), self._choose(gate, path, together, own)
                    python = self._versions[folder].stack_python
                    for argument, message in script_findings(arguments, declared, chosen, python):
                        self.done.report(argument.pin, "manual", message)

    def name_unlisted(self, folder: Path) -> None:
        """Without a dependency file, only the report can say what the migrated code needs."""
        gate, stated = self._gate_for(frozenset({folder})), self._versions[folder]
        if self.files or self.done.findings or not gate.moves_to_gymnasium:
            return
        chosen = choose_set(gate, stated, (), (), lambda: None, lacks_gymnasium=True)
        if chosen.adds_gymnasium:
            unpinned = Pin("gymnasium", SpecifierSet(), folder, None)
            requirement = spelled(unpinned, chosen.gymnasium_for(unpinned), unpinned.package)
            self.done.notes.append(
                f"No dependency file lists gymnasium. On Python {stated.stack_python} or later, "
                f'run `pip install "{requirement}"`.'
            )

    def notes(self) -> Iterator[str]:
        yield from (f"{label_of(file)} was not read for pins: {cause}" for file, cause in self._reading.problems)
        for (_, reason), places in sorted(self._staying.items(), key=lambda item: "gym" in item[1]):
            *others, last = sorted(places)
            what = f"{', '.join(others)} and {last} stay as they are" if others else f"{last} stays as it is"
            files = dict.fromkeys(file for each in places.values() for file in each)
            yield f"{what} in {', '.join(map(label_of, files))}: {reason}."

    def _choose(
        self, gate: Gate, path: Path, together: Sequence[Pin], more: Sequence[Pin] = (), lacks_gymnasium: bool = False
    ) -> PinSet:
        files = self._files_of(together)
        declared = [*more, *(pin for file in files if not file.lock_command for pin in file.pins)]
        locked = [pin for file in files if file.lock_command for pin in file.pins]
        keeps_gym = partial(gate.reason_to_keep_gym, path, [*together, *more], [*together, *self._reading.pins])
        return choose_set(gate, entry_for(self._versions, path), declared, locked, keeps_gym, lacks_gymnasium)

    def _files_of(self, pins: Sequence[Pin]) -> list[DependencyFile]:
        return [self.files[file] for file in dict.fromkeys(pin.file for pin in pins) if file in self.files]

    def _installed_with(self, path: Path) -> list[Pin]:
        file = self.files[path]
        return self._reading.installed_with(path) if path in self._reading.readers else file.read(file.text)

    def _main_without_gym(self, path: Path, together: Sequence[Pin]) -> Path | None:
        """The file that is to list gymnasium, where none around lists it or a gym for the target Python."""
        files = self._files_of(together)
        passed = {(pin.file, pin.package) for file in files for pin in file.for_older_pythons}
        passed -= {(pin.file, pin.package) for file in files for pin in file.pins}
        is_script = path not in self._reading.readers
        around = [] if is_script else [pin for pin in self._reading.pins if home_of(pin.file) in home_of(path).parents]
        locks = {file.file for file in files if file.lock_command}
        listed = (pin for pin in (*together, *around) if pin.package in _GYMS and pin.file not in locks)
        if any((pin.file, pin.package) not in passed for pin in listed) or not (
            is_script or home_of(path) in self._subprojects
        ):
            return None
        libraries = [pin for pin in together if not is_tool(pin.package) and pin.package not in (PYTHON, INTERPRETER)]
        required = [pin for pin in libraries if not pin.is_optional and pin.file in self.files.keys() - locks]
        return (
            min(required, key=lambda pin: (pin.package != "gym", pin.package not in SUCCESSORS)).file
            if required
            else None
        )

    def _note_staying(self, path: Path, pins: Sequence[Pin], chosen: PinSet) -> None:
        for package in sorted(chosen.held.keys() & {pin.package for pin in pins}):
            self._staying["torch" if package in TORCH_STACK else package, chosen.held[package]][package].append(path)

    def _editable(self) -> Iterator[DependencyFile]:
        reading = self._reading
        unreadable = {file for file, _ in reading.problems}
        scripts = [file for file in self._subprojects if file in self._gate.covered and not is_notebook(file)]
        for file in dict.fromkeys((*(pin.file for pin in reading.pins), *scripts)):
            if file not in unreadable and not self._exclusions.cover(file):
                try:
                    python, is_optional = entry_for(self._versions, file).stack_python, file in reading.optional_files
                    data = self._project.given.get(file) or file.read_bytes()
                    yield DependencyFile(file, data, reading.readers.get(file), python, is_optional)
                except (OSError, ValueError) as error:
                    reading.problems.append((file, str(error)))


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
