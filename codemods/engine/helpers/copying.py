"""Decides where each helper goes: into the one file that uses it, or into a module that several files share."""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from rl_migrate.codemods.analysis.copies import LABELS, LIBRARIES
from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.import_text import new_statement
from rl_migrate.codemods.engine.helpers.homes import Home, homes_of, import_statements
from rl_migrate.codemods.engine.helpers.importer import Importer, NotCopiedError, imports_library
from rl_migrate.codemods.engine.helpers.sources import helpers_for
from rl_migrate.codemods.engine.outcome import Outcome
from rl_migrate.codemods.project.ignores import Ignores
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.report import Change
from rl_migrate.codemods.rules.base import Context


def with_helpers_copied(project: Project, outcomes: Mapping[Path, Outcome], versions: Versions) -> dict[Path, Outcome]:
    """A file that imported rl-migrate before the run goes on doing so."""
    copied = dict(outcomes)
    for owner in LABELS:
        word = owner.rpartition(".")[2].encode()
        changes = {file: outcome.change for file, outcome in copied.items() if outcome.change}
        users = [file for file, change in changes.items() if b"rl_migrate" in change.after and word in change.after]
        if users := [file for file in users if "rl_migrate" not in project.words(file)]:
            after = project.with_contents({file: change.after for file, change in changes.items()})
            _Copying(Names(project), Names(after), copied, versions, owner).run(users)
    return copied


def _is_optional(project: Project, owner: str) -> bool:
    """Some module imports the library only under a condition, or late."""
    return any(
        module.parent(statement) is not module.tree and imports_library(statement, owner)
        for library in LIBRARIES[owner]
        for module in project.modules_with(library)
        for statement in import_statements(module)
    )


class _Copying:
    def __init__(
        self, before: Names, after: Names, outcomes: dict[Path, Outcome], versions: Versions, owner: str
    ) -> None:
        """How the project's modules import each other is read from `before`, which is parsed already."""
        self._before, self._names, self._outcomes, self._versions = before, after, outcomes, versions
        self._owner, self._name = owner, f"{LABELS[owner]}_compat"
        self._is_optional = _is_optional(before.project, owner)
        self._made: set[str] = set()

    def run(self, files: list[Path]) -> None:
        by_folder: dict[Path | None, list[tuple[Importer, Home | None]]] = defaultdict(list)
        for file in files:
            importer = self._importer(self._names, file)
            home = next(iter(homes_of(self._before, importer.module, importer.early_imports)), None)
            by_folder[home.folder if home else None].append((importer, home))
        has_rivals = sum(folder is not None and len(users) > 1 for folder, users in by_folder.items()) > 1
        for folder, users in by_folder.items():
            is_top_level = any(home and not home.prefix for _, home in users)
            name = self._name_in(folder, has_rivals and is_top_level) if folder else ""
            is_shared = folder is not None and self._share(folder / f"{name}.py", [importer for importer, _ in users])
            for importer, home in users:
                edited = partial(importer.with_import, home, name) if is_shared and home else importer.with_copies
                self._change(importer.module.file, edited)

    def _name_in(self, folder: Path, must_be_unique: bool) -> str:
        """Two top-level modules of one name would hide each other once both folders are on the search path."""
        project = self._names.project
        path = os.path.relpath(folder, project.root).lower()
        unique = "_".join([self._name, *(re.findall("[a-z0-9]+", path) or ["root"])])
        return unique if must_be_unique or project.has(folder / unique) else self._name

    def _share(self, file: Path, users: list[Importer]) -> bool:
        """Whether that module has all that they need, or now gets it."""
        project, folder = self._names.project, file.parent
        wanted = {name for importer in users for name in importer.wanted}
        helpers = helpers_for(wanted)
        if self._is_optional and any(helper.needs_library_at_once for helper in helpers):
            return False  # Its definition would have every user import the library.
        if module := project.module_at(file.with_suffix("")):
            present = {vars(node)["name"] for node in module.copies.paths}
            if not present or (not wanted <= present and file not in self._outcomes):
                return False
            return wanted <= present or self._fill(self._names, file, wanted)
        is_inside = any(importer.module.file.is_relative_to(folder) for importer in users)
        is_taken = os.path.lexists(file) or project.has_any(file.stem) or file.stem in self._made
        if len(users) < 2 or not is_inside or is_taken:
            return False
        if not set(folder.glob("*.py")) <= set(project.files):  # Another partition may make its own there.
            return False
        imports = {wanted for helper in helpers for wanted in helper.imports.values()}
        early = (wanted for wanted in imports if not self._is_optional or wanted.module in sys.stdlib_module_names)
        lines = sorted((new_statement([wanted], "", "\n") for wanted in early), key=lambda line: (line[0] == "f", line))
        library = next(iter(LIBRARIES[self._owner]), "other libraries")
        start = f'"""What {library} did in earlier releases, for the code that relies on it."""\n\n'
        empty = (start + "".join(f"{line}\n" for line in lines)).encode()
        self._outcomes[file] = Outcome(change=Change(label_of(file), file, b"", empty, is_new=True))
        self._made |= {file.stem} - {self._name}
        return self._fill(Names(Project(project.root, [file], {file: empty})), file, wanted)

    def _fill(self, names: Names, file: Path, wanted: set[str]) -> bool:
        return self._change(file, partial(self._importer(names, file).with_copies, wanted))

    def _importer(self, names: Names, file: Path) -> Importer:
        module = names.project.load(file)
        assert isinstance(module, Module)
        ignores = Ignores(module.document, ())
        context = Context(module, names, names.shared(Exports), names.shared(Values), self._versions, ignores)
        return Importer(context, self._owner, self._is_optional)

    def _change(self, file: Path, edited: Callable[[], bytes]) -> bool:
        """A file that cannot be edited keeps its import, which works and which the report names."""
        outcome = self._outcomes[file]
        change = outcome.change or Change(label_of(file), file, self._names.project.read(file), b"")
        try:
            self._outcomes[file] = replace(outcome, change=replace(change, after=edited()))
        except NotCopiedError:
            return False
        return True
