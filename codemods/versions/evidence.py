"""What a project's imports show of the release that it was written for."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.compat import catalogue


def uses_package(names: Names, package: str) -> bool:
    return any(True for module in names.project.modules_with(package) for _ in _imports(names, module, package))


def bounds_from_code(names: Names, package: str, releases: tuple[Version, ...]) -> tuple[tuple[Version, ...], str]:
    """The releases that have all that the project imports, and the imports that show it.

    A thing counts from the release that first had it under any name. Otherwise the new names of one run
    would make the code look new to the next, which would then keep silent about what is still open.
    """
    since, until = [], []
    for module in names.project.modules_with(package):
        for statement, path in _imports(names, module, package):
            if any(isinstance(each, ast.Try | ast.If) for each in module.ancestors(statement)):
                continue  # may be there to support several releases
            if (first := catalogue.first_seen(path)) and first > releases[0]:
                since.append((first, path))
            if (lifetime := catalogue.lifetime(path)) and lifetime.until and lifetime.until <= releases[-1]:
                until.append((lifetime.until, path))
    narrowed, shown = releases, []
    if since:
        first, path = max(since)
        narrowed = tuple(each for each in narrowed if each >= first)
        shown.append(f"{path.rpartition('.')[2]} came in {first}")
    if until:
        dropped, path = min(until)
        narrowed = tuple(each for each in narrowed if each < dropped)
        shown.append(f"{path} went in {dropped}")
    return (narrowed, ", ".join(shown)) if narrowed else (releases, "no one release has all that the code imports")


def _imports(names: Names, module: Module, package: str) -> Iterator[tuple[ast.AST, str]]:
    for alias in module.all(ast.alias):
        statement = module.parent(alias)
        path = alias.name
        if isinstance(statement, ast.ImportFrom):
            path = f"{'.' * statement.level}{statement.module}.{alias.name}".removesuffix(".*")
        if path.partition(".")[0] == package and isinstance(names.module_named(module, path), External):
            yield statement, path
