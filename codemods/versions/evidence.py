"""What a project's code shows of the release that it was written for."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.versions.layout_evidence import Sign, is_conditional, new_forms, old_forms
from rl_migrate.compat import catalogue


def uses_package(names: Names, package: str) -> bool:
    return any(True for module in names.project.modules_with(package) for _ in _imports(names, module, package))


def bounds_from_code(names: Names, package: str, releases: tuple[Version, ...]) -> tuple[tuple[Version, ...], str]:
    """The releases that have all that the project uses, and the uses that show it.

    A new name or layout of an old thing counts only as far as the old forms allow: the code may be half migrated.
    """
    since, spelled, until = [], list(new_forms(names, package)), list(old_forms(names, package))
    for module in names.project.modules_with(package):
        for statement, path in _imports(names, module, package):
            if is_conditional(module, statement):
                continue
            if first := catalogue.first_seen(path):
                since.append(Sign(first, path.rpartition(".")[2]))
            if lifetime := catalogue.lifetime(path):
                spelled.append(Sign(lifetime.since, path))
                until += [Sign(lifetime.until, path)] if lifetime.until and lifetime.until <= releases[-1] else []
    narrowed, shown = releases, []
    if since and (came := max(since)).release > releases[0]:
        narrowed = tuple(each for each in narrowed if each >= came.release)
        shown.append(f"{came.text} came in {came.release}")
    if until and (went := min(until)).release <= releases[-1]:
        narrowed = tuple(each for each in narrowed if each < went.release)
        shown.append(f"{went.text} went in {went.release}")
    if not narrowed:
        return releases, "no one release has all that the code uses"
    if (came := max(spelled, default=Sign(releases[0], ""))).release > narrowed[0] and came.release <= narrowed[-1]:
        narrowed = tuple(each for each in narrowed if each >= came.release)
        shown.append(f"{came.text} came in {came.release}")
    return narrowed, ", ".join(shown)


def _imports(names: Names, module: Module, package: str) -> Iterator[tuple[ast.AST, str]]:
    for alias in module.all(ast.alias):
        statement = module.parent(alias)
        path = alias.name
        if isinstance(statement, ast.ImportFrom):
            path = f"{'.' * statement.level}{statement.module}.{alias.name}".removesuffix(".*")
        if path.partition(".")[0] == package and isinstance(names.module_named(module, path), External):
            yield statement, path
