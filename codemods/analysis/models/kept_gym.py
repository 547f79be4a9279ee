"""Whether a file uses gym on purpose, beside gymnasium. What it takes from gym is then another library's to every rule.

`Names` asks this, so the imports are read as they are written.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rl_migrate.codemods.analysis.caching import over_modules, per_project
from rl_migrate.codemods.analysis.handlers import IMPORT_ERRORS, caught_by, gives_up
from rl_migrate.codemods.analysis.module import Module, last_name, root_of
from rl_migrate.compat.catalogue import gym as rows

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.names import Names

KEPT_GYM = "kept-gym"
"""Stands for `gym` in the paths that such a file reaches."""
BY_NAME = ("import_module", "__import__", "find_spec", "importorskip", "implement_for", "version", "get_distribution")
"""The functions that take the name of a package."""
_FORKS = (ast.If, ast.Try, ast.ExceptHandler)


class _Import(NamedTuple):
    alias: ast.alias
    name: str
    inner: str
    """The path that the name stands for, without the package."""


def keeps_gym(names: Names, module: Module) -> bool:
    """A file that does not import gym counts if its package or folder supports both."""
    return names.keeps_gym or (names.project.has_any("gymnasium") and names.shared(_keeps_gym, module))


def _keeps_gym(names: Names, module: Module) -> bool:
    old, new = _imports(module, "gym"), _imports(module, "gymnasium")
    if _is_either(module, old, new) or _supports_both(names, module):
        return True
    is_on_demand = not any(_always_runs(module, each.alias) for each in old)
    has_twin = any(one.inner == other.inner and one.name != other.name for one in old for other in new)
    return str(_home(names, module.file)) in homes_of_both(names) and (
        is_on_demand or has_twin or _is_imported_on_demand(names, module)
    )


@per_project
def homes_of_both(names: Names) -> frozenset[str]:
    """The packages and folders in which some file supports gym beside gymnasium."""
    return frozenset(_home_if_both(names, "gym"))


@over_modules
def _home_if_both(names: Names, module: Module, _: str) -> Iterator[str]:
    if _supports_both(names, module):
        yield str(_home(names, module.file))


@per_project
def _uses_gymnasium(names: Names) -> bool:
    return any(_imports_package(names, "gymnasium"))


@over_modules
def _imports_package(_: Names, module: Module, package: str) -> Iterator[bool]:
    yield bool(_imports(module, package)) or _is_named(module, package)


def _home(names: Names, file: Path) -> Path:
    return names.project.outermost_package(file.parent) or file.parent


def _supports_both(names: Names, module: Module) -> bool:
    """The file shows it by itself. Leftovers of a migration, such as `from gym import spaces`, show nothing."""
    old, new = _imports(module, "gym"), _imports(module, "gymnasium")
    if _is_named(module, "gym") and (new or any(text == "gymnasium" for _, text in module.strings)):
        return not any(_always_runs(module, each.alias) for each in old) or bool(new)
    if not old or _is_either(module, old, new):
        return False
    is_on_demand = not any(_always_runs(module, each.alias) for each in old)
    if is_on_demand and any(_is_optional(module, each.alias) for each in old):
        return _uses_gymnasium(names)
    if "gym" in module.file.stem and names.project.has(
        module.file.parent / module.file.stem.replace("gym", "gymnasium")
    ):
        return True
    adapters = rows.table("adapters")["names"]
    if any(map(module.mentions, adapters)) or any(text in adapters for _, text in module.strings):
        return True
    whole = {each.name for each in old if not each.inner} - {each.name for each in new}
    if new and whole and (is_on_demand or whole != {"gym"} or _tests_for_env(module, whole)):
        return True
    return not set(_uses(module, old)).isdisjoint(_uses(module, [one for one in new if _is_apart(one, old)]))


def _imports(module: Module, package: str) -> list[_Import]:
    found = []
    for binding in module.imports if package in module.document.words else ():
        alias, statement = binding.node, module.parent(binding.node)
        assert isinstance(alias, ast.alias)
        if isinstance(statement, ast.ImportFrom):
            path = f"{'.' * statement.level}{statement.module}.{alias.name}"
        else:
            path = alias.name if alias.asname else binding.name
        top, _, inner = path.partition(".")
        found += [_Import(alias, binding.name, inner)] if top == package else []
    return found


def _is_named(module: Module, package: str) -> bool:
    calls = (module.parent(node) for node, text in module.strings if text == package)
    return any(isinstance(each, ast.Call) and module.imported_name(each.func) in BY_NAME for each in calls)


def _is_apart(one: _Import, others: list[_Import]) -> bool:
    return all(one.name != each.name for each in others)


def _is_either(module: Module, old: list[_Import], new: list[_Import]) -> bool:
    """One name stands for whichever of the two a `try` or an `if` picks."""
    picked = [each for each in new if isinstance(module.parent(module.parent(each.alias)), _FORKS)]
    return any(not _is_apart(each, picked) for each in old) and not any(_always_runs(module, one.alias) for one in old)


def _always_runs(module: Module, alias: ast.alias) -> bool:
    return module.parent(module.parent(alias)) is module.tree


def _is_optional(module: Module, alias: ast.alias) -> bool:
    """The program goes on if the import fails, and not by importing gym in another way."""
    statement = module.parent(alias)
    attempt = module.parent(statement)
    if not isinstance(attempt, ast.Try) or statement not in attempt.body:
        return False
    retries = {module.parent(module.parent(each.alias)) for each in _imports(module, "gym")}
    handlers = (each for each in attempt.handlers if caught_by(each) & {*IMPORT_ERRORS, "Exception"})
    return any(not gives_up(each.body) and each not in retries for each in handlers)


def _tests_for_env(module: Module, packages: set[str]) -> bool:
    tests = (module.parent(each) for name in ("isinstance", "issubclass") for each in module.index.reads.get(name, ()))
    classes = (each for test in tests if isinstance(test, ast.Call) for one in test.args[1:] for each in ast.walk(one))
    return any(
        isinstance(each, ast.Attribute) and each.attr.endswith("Env") and last_name(root_of(each)) in packages
        for each in classes
    )


def _uses(module: Module, imports: list[_Import]) -> Iterator[tuple[ast.AST, str]]:
    """The classes that are named, each with its statement, and with the `if` that picks that statement."""
    for each in imports:
        for read in module.index.reads.get(each.name, ()):
            node: ast.AST = read
            while isinstance(parent := module.parent(node), ast.Attribute):
                node = parent
            name = node.attr if isinstance(node, ast.Attribute) else each.inner.rpartition(".")[2]
            statement = module.statement(node)
            if name[:1].isupper():
                yield statement, name
                yield from [(fork, name)] if isinstance(fork := module.parent(statement), ast.If) else ()


def _is_imported_on_demand(names: Names, module: Module) -> bool:
    """It is a backend that the project loads only if it is asked for."""
    stem, always = module.file.parent.name if module.file.stem == "__init__" else module.file.stem, []
    for other in (each for each in names.project.modules_with(stem) if each is not module):
        for alias in other.all(ast.alias):
            if stem in f"{getattr(other.parent(alias), 'module', '')}.{alias.name}".split("."):
                always.append(_always_runs(other, alias))
        always += [False for _, text in other.strings if text.endswith(f".{stem}")]
    return bool(always) and not any(always)
