"""What a project's code shows of the release that it was written for."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.caching import over_modules, per_project
from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.dependencies.layout_evidence import Sign, is_conditional, new_forms, old_forms
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import sb3


@per_project
def uses_package(names: Names, package: str) -> bool:
    return any(any(_imports(names, each)) for each in (sb3.MODULES if package == sb3.PACKAGE else [package]))


def bounds_from_code(names: Names, package: str, releases: tuple[Version, ...]) -> tuple[tuple[Version, ...], str]:
    """The releases that have all that the project uses, and the uses that show it.

    A new name or layout of an old thing counts only as far as the old forms allow: it may be half migrated.
    """
    since, spelled, until = [], list(new_forms(names, package)), list(old_forms(names, package))
    for path in {path for path, is_optional in _imports(names, package) if not is_optional}:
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


@over_modules
def _imports(names: Names, module: Module, package: str) -> Iterator[tuple[str, bool]]:
    """Each path, and whether its import is conditional."""
    if package == "gym" and keeps_gym(names, module):
        return
    for alias in module.all(ast.alias):
        statement = module.parent(alias)
        path = alias.name
        if isinstance(statement, ast.ImportFrom):
            path = f"{'.' * statement.level}{statement.module}.{alias.name}".removesuffix(".*")
        found = names.module_named(module, path) if path.startswith(package) else None
        if isinstance(found, External) and found.path.partition(".")[0] == package:
            yield path, is_conditional(module, statement)
