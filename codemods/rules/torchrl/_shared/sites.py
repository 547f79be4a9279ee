"""Finding the calls of a library's class, and reading the expressions at such a site."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import NONE, Origin
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.project.ignores import DIRECTIVE, Ignores
from rl_migrate.codemods.rules._shared.spelling import same_thing
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation, invocations

Item = TypeVar("Item")
_WITHOUT_EFFECTS = ("len", "tuple", "list", "torch.Size", "torch.device", "torch.get_default_dtype")


def per_file(find: Callable[[Context], Iterable[Item]]) -> Callable[[Context], list[Item]]:
    """For a search that several rules ask for, so that it runs once."""

    def listed(context: Context) -> list[Item]:
        return list(find(context))

    return lambda context: context.shared(listed)


def constructions(context: Context, *bases: str) -> Iterator[Invocation]:
    """The calls that reach the constructor of one of the classes, or of a subclass."""
    built = {path for path in context.shared(_built) if any(derives(path, base) for base in bases)}
    for call in context.shared(invocations) if built else ():
        if any(each.method is None and each.path in built for each in call.callees):
            yield call


def _built(context: Context) -> set[str]:
    return {each.path for call in context.shared(invocations) for each in call.callees if each.method is None}


def direct_calls(context: Context, path: str) -> Iterator[ast.Call]:
    """The calls that name the thing itself, by any of its paths."""
    for call in constructions(context, path):
        if same_thing(context.names.path(context.module, call.node.func) or "", path):
            yield call.node


def project_calls(project: Project, *names: str) -> Iterator[tuple[Module, ast.Call]]:
    """The calls of anything with one of the names, in every file."""
    for name in names:
        yield from ((module, call) for module, node in project.mentions(name) if (call := call_of(module, node)))


def made_at(context: Context, node: ast.expr, module: Module | None = None) -> list[tuple[Module, ast.expr]]:
    """The expressions that made the value. The node itself stands for None, and for what no expression shows."""
    module = module or context.module
    found = {
        (each.module, each.node)
        if isinstance(each, Origin) and isinstance(each.node, ast.expr) and not each.items
        else (module, node)
        for each in context.graph.origins(module, node)
    }
    if NONE in context.values.of(module, node):
        found.add((module, node))
    return sorted(found, key=lambda each: (each[0].file, each[0].span(each[1])))


def project_says(context: Context, *words: str) -> bool:
    return context.names.project.has_any(*words)


def context_of(context: Context, module: Module) -> Context:
    """For questions about another file of the project."""
    if module is context.module:
        return context
    ignores = Ignores(module.document, module.comments(DIRECTIVE))
    return Context(module, context.names, context.exports, context.values, context.versions, ignores)


def is_plain(node: ast.expr) -> bool:
    """It can be written twice, as it calls nothing."""
    if isinstance(node, ast.Subscript):
        index = node.slice.operand if isinstance(node.slice, ast.UnaryOp) else node.slice
        return is_plain(node.value) and (isinstance(index, ast.Constant) or is_plain(index))
    return is_plain(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


def same_text(one: ast.AST, other: ast.AST) -> bool:
    return ast.unparse(one) == ast.unparse(other)


def has_effects(node: ast.expr) -> bool:
    return any(
        isinstance(each, ast.NamedExpr | ast.Await | ast.Yield)
        or (isinstance(each, ast.Call) and ast.unparse(each.func) not in _WITHOUT_EFFECTS)
        for each in ast.walk(node)
    )


def assigned_value(module: Module, binding: Binding) -> ast.expr | None:
    """The `x` of `name = x` or of `name, other = x, y`."""
    target = binding.node
    parent = module.parent(target)
    statement = module.parent(parent) if isinstance(parent, ast.Tuple) else parent
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or len(getattr(statement, "targets", ())) > 1:
        return None
    if not isinstance(parent, ast.Tuple):
        return statement.value
    values = statement.value.elts if isinstance(statement.value, ast.Tuple) else []
    is_paired = len(values) == len(parent.elts) and not any(isinstance(each, ast.Starred) for each in values)
    return next((value for each, value in zip(parent.elts, values, strict=False) if each is target and is_paired), None)


def reads_of(context: Context, node: ast.expr) -> list[ast.Name]:
    """All reads of the variable that may get what this one does."""
    bindings = context.names.bindings(context.module, node) if isinstance(node, ast.Name) else ()
    return list(dict.fromkeys(read for each in bindings if each for read in context.names.uses(context.module, each)))
