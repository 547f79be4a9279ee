"""The folders in which a file is sure to find a module of helpers, however the program is started."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names, OwnModule
from rl_migrate.codemods.editing.edits import Import
from rl_migrate.codemods.editing.imports import ImportNode, as_written


class Home(NamedTuple):
    folder: Path
    prefix: str
    """What goes before the module's name in the file's import."""
    anchor: ast.stmt | None
    """The import that shows that the folder is in reach from there on."""


def homes_of(names: Names, module: Module, imports: list[ImportNode]) -> list[Home]:
    """The best first. A file reaches what its `imports` reach, and its package if it is only used as part of that."""
    homes = list(_imported(names, module, imports))
    package = names.project.outermost_package(module.file.parent)
    if package and module.file.suffix == ".py" and _is_only_a_member(names, module, package):
        relative = [statement for statement in imports if getattr(statement, "level", 0)]
        dots = "." * len(module.file.relative_to(package).parts)
        homes.append(Home(package, dots, relative[-1] if relative else None))
    return sorted(homes, key=lambda home: not module.file.is_relative_to(home.folder))


def _imported(names: Names, module: Module, imports: list[ImportNode]) -> Iterator[Home]:
    for statement in imports:
        top = as_written(statement, statement.names[0]).module.partition(".")[0]
        if top and isinstance(found := names.module_named(module, top), OwnModule):
            if found.place.is_dir():
                yield Home(found.place, f"{top}.", statement)
            elif not _lists_modules(names):
                yield Home(found.place.parent, "", statement)


def _lists_modules(names: Names) -> bool:
    """Its packaging names each top-level module, and would leave a new one out."""
    texts = (text for _, text in names.project.configurations())
    return names.project.has_any("py_modules") or any("py_modules" in text.replace("-", "_") for text in texts)


def _is_only_a_member(names: Names, module: Module, package: Path) -> bool:
    """It is no script, and nothing imports it or a folder around it without the package's name."""
    parts = [part for part in module.file.with_suffix("").relative_to(package).parts if part != "__init__"]
    for count, part in enumerate(parts, 1):
        place = OwnModule(package.joinpath(*parts[:count]))
        for other in names.project.modules_with(part):
            if part in _top_names(other) and names.module_named(other, part) == place:
                return False
    relative = [statement for statement in module.all(ast.ImportFrom) if statement.level]
    if any(isinstance(outer, ast.Try) for statement in relative for outer in module.ancestors(statement)):
        return False
    has_relative_import = any(module.parent(statement) is module.tree for statement in relative)
    is_imported = not parts or any(file != module.file for file in _importers(names, parts[-1]))
    return has_relative_import or (is_imported and "__main__" not in module.document.words)


def _importers(names: Names, name: str) -> Iterator[Path]:
    for module in names.project.modules_with(name):
        written = (f"{found.module}.{found.name}".split(".") for found in module.shared(_written))
        if any(name in parts for parts in written):
            yield module.file


def _top_names(module: Module) -> set[str]:
    return {found.module.partition(".")[0] for found in module.shared(_written)}


def _written(module: Module) -> list[Import]:
    return [as_written(statement, alias) for statement in import_statements(module) for alias in statement.names]


def import_statements(module: Module) -> list[ImportNode]:
    return [*module.all(ast.Import), *module.all(ast.ImportFrom)]
