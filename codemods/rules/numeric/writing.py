"""Finding calls, and wording edits of expressions, for the rules of this package."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, EditError, Fix, Import
from rl_migrate.codemods.editing.listing import Listing, reshape
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.spelling import imported_path, is_free, spell

_ATOMS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.List, ast.ListComp)


def reaches(context: Context, package: str, release: str) -> bool:
    """The gate of a loud change: code that holds the old form fails on the target, whatever its pins say."""
    return context.versions.targets[package] >= Version(release)


def call_of(module: Module, callee: ast.AST) -> ast.Call | None:
    parent = module.parent(callee)
    return parent if isinstance(parent, ast.Call) and parent.func is callee else None


def library_calls(context: Context, *paths: str) -> Iterator[ast.Call]:
    module = context.module
    for path in paths:
        for node in module.mentions(path.rpartition(".")[2]):
            if (call := call_of(module, node)) and context.names.path(module, node) == path:
                yield call


def method_calls(module: Module, *names: str) -> Iterator[tuple[ast.Attribute, ast.Call]]:
    for name in names:
        yield from ((node, call) for node in module.attributes.get(name, ()) if (call := call_of(module, node)))


def keyword_of(call: ast.Call, name: str) -> ast.keyword | None:
    return next((each for each in call.keywords if each.arg == name), None)


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((each.value for each in call.keywords if each.arg in names), None)


def has_stars(call: ast.Call) -> bool:
    return any(isinstance(each, ast.Starred) for each in call.args) or any(each.arg is None for each in call.keywords)


def literal(node: ast.AST | None) -> object:
    """A constant, or a negative number; `...` for anything else."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        number = literal(node.operand)
        return -number if isinstance(number, int | float) else ...
    return node.value if isinstance(node, ast.Constant) else ...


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


def operand(node: ast.AST, text: str) -> str:
    """The text of an expression, safe to put a dot after."""
    return text if isinstance(node, _ATOMS) else f"({text})"


def changing(module: Module, node: ast.expr, change: Callable[[str], str]) -> Edit:
    """An edit of an expression's text, as the edits inside it have left it."""
    is_quoted = any(isinstance(each, ast.JoinedStr) for each in module.ancestors(node))
    if is_quoted and not _is_placed(module, node):
        return Edit(*module.span(node), _refuse)
    return Edit(*module.span(node), change)


def followed_by(module: Module, node: ast.expr, suffix: str) -> Fix:
    return Fix((changing(module, node, lambda text: operand(node, text) + suffix),))


def passed_to(context: Context, node: ast.expr, builtin: str) -> Fix:
    name, needs = spell(context, f"builtins.{builtin}", node, None)
    return Fix((changing(context.module, node, lambda text: f"{name}({text})"),), needs.needs)


def adding(module: Module, call: ast.Call, text: str) -> Edit:
    return reshape(module, call, lambda listing: listing.insert(len(listing.items), text))


def dropping(module: Module, call: ast.Call, keyword: str) -> Edit:
    return reshape(module, call, lambda listing: listing.remove(position_of(listing, keyword)))


def position_of(listing: Listing, keyword: str) -> int:
    return [item.keyword for item in listing.items].index(keyword)


def is_guarded(module: Module, node: ast.AST) -> bool:
    """The code is one of several branches for different releases."""
    for each in module.ancestors(node):
        if isinstance(each, ast.Try):
            tests = [handler.type for handler in each.handlers if handler.type]
            words = {"AttributeError", "ImportError", "ModuleNotFoundError"}
        elif isinstance(each, ast.If | ast.IfExp):
            tests, words = [each.test], {"hasattr", "__version__"}
        else:
            continue
        if any(getattr(one, "id", getattr(one, "attr", "")) in words for test in tests for one in ast.walk(test)):
            return True
    return False


def _is_placed(module: Module, node: ast.expr) -> bool:
    """Before Python 3.12, nodes inside some f-strings carry wrong positions."""
    try:
        return ast.unparse(ast.parse(f"({module.text(node)})", mode="eval")) == ast.unparse(node)
    except SyntaxError:
        return False


def _refuse(_: str) -> str:
    raise EditError("this Python misplaces it")
