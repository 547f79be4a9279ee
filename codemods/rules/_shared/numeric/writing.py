"""Finding and spelling the functions of torch and numpy."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.caching import per_project
from rl_migrate.codemods.analysis.calls import call_of, literal
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.edits import Fix, Import
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules._shared.spelling import imported_path, is_free, spell
from rl_migrate.codemods.rules.base import Context
from rl_migrate.compat import catalogue


def reaches(context: Context, package: str, release: str) -> bool:
    """The gate of a loud change: code that holds the old form fails on the target, whatever its pins say."""
    return context.versions.targets[package] >= catalogue.version(release)


def library_calls(context: Context, *paths: str) -> Iterator[ast.Call]:
    module = context.module
    for path in paths:
        for node in module.mentions(path.rpartition(".")[2]):
            if (call := call_of(module, node)) and context.names.path(module, node) == path:
                yield call


@per_project
def defines(names: Names, name: str) -> bool:
    """The project has a function or method of that name, which an unknown object's may be."""
    return any(name in module.definitions for module in names.project.modules_with(name))


def qualified(context: Context, path: str, at: ast.AST) -> tuple[str, Fix]:
    """A path through the name that the file has for its package: `np.inf`, `th.no_grad`, `math`."""
    module, (top, dot, rest) = context.module, path.partition(".")
    if dot and top not in ("numpy", "torch"):
        return spell(context, path, at, None, dotted=True)
    for binding in module.imports:
        alias = binding.node
        if isinstance(alias, ast.alias) and isinstance(module.parent(alias), ast.Import):
            scopes = module.index.scope_at[at].visible(binding.name)
            visible = [each for scope in scopes for each in scope.bindings.get(binding.name, ())]
            is_package = alias.name == top or (not alias.asname and binding.name == top)
            is_only = binding in visible and all(_is_package(context, each.node, top) for each in visible)
            if is_package and is_only and module.span(alias) < module.span(at) and imported_path(context, binding):
                return f"{binding.name}{dot}{rest}", Fix()
    name = "np" if top == "numpy" else top
    if not is_free(context, name, lambda each: each == top):
        if dot:
            return spell(context, path, at, None, dotted=True)
        # A star import may bring any name but a private one.
        name = f"_{name}"
        while name in module.index.reads or any(name in each.bindings for each in module.index.scope_of.values()):
            name += "_"
    return f"{name}{dot}{rest}", Fix(needs=((Import(top, None, None if name == top else name), None),))


def _is_package(context: Context, node: ast.AST, top: str) -> bool:
    if not isinstance(node, ast.alias) or not isinstance(context.module.parent(node), ast.Import):
        return False
    return (node.name if node.asname else node.name.partition(".")[0]) == top


def passed_to(context: Context, node: ast.expr, builtin: str) -> Fix:
    name, needs = spell(context, f"builtins.{builtin}", node, None)
    return Fix((changing(context.module, node, lambda text: f"{name}({text})"),), needs.needs)


def as_integer(context: Context, number: ast.expr) -> Fix:
    if isinstance(value := literal(number), float) and value.is_integer():
        return Fix((changing(context.module, number, str(int(value)).format),))
    return passed_to(context, number, "int")


def as_function(function: str, listing: Listing) -> None:
    """`a.method(b)` becomes `function(a, b)`."""
    listing.insert(0, listing.opening.rpartition(".")[0].rstrip())
    listing.opening = f"{function}("
