"""Functional modules: `make_functional`, and the calls that pass a module its parameters."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, literal, method_calls
from rl_migrate.codemods.analysis.kinds import Function, Instance
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.scopes import COMPREHENSIONS
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule
from rl_migrate.codemods.rules.torchrl.restructuring.reading import put, take, value_of
from rl_migrate.codemods.rules.torchrl.restructuring.sites import (
    Rewrite,
    direct_calls,
    held,
    holds,
    is_instance,
    is_plain,
    project_says,
    releasing,
    same_text,
    successor,
    target_has,
)

_MAKER = "tensordict.nn.make_functional"
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return, ast.Expr)
_DEFERRED = (ast.Lambda, ast.IfExp, ast.BoolOp, *COMPREHENSIONS)
_MESSAGE = "Modules no longer take their parameters as an argument; they run inside `with params.to_module(module):`."
_MAPPED = (
    "Modules no longer take their parameters as an argument. Map a function that takes the data and the parameters, "
    "and calls the module inside `with params.to_module(module):`."
)


def rewrites(context: Context) -> list[Rewrite]:
    if not target_has(context, "0.3.0", "tensordict"):
        return []
    return [*_extractions(context), *_calls(context), *_mapped(context)]


def _extractions(context: Context) -> Iterator[Rewrite]:
    for call in direct_calls(context, _MAKER):
        returns = argument(call, 3, "return_params")
        is_used = not isinstance(context.module.parent(call), ast.Expr) and (not returns or literal(returns) is True)
        if is_used and call.args and not has_stars(call):
            yield _extraction(context, call)


def _extraction(context: Context, call: ast.Call) -> Rewrite:
    name, needs = successor(context, "tensordict.TensorDict", call.func)

    def change(listing: Listing) -> None:
        while len(listing.items) > 1:
            listing.remove(1)
        listing.opening = f"{name}.from_module("

    fix = Fix.joined([Fix((replace(reshape(context.module, call, change), layer=2),)), needs, releasing(call.func)])
    message = "make_functional is TensorDict.from_module, which also leaves the parameters in the module."
    return Rewrite(call, "fix", message, fix, settles=(call, call.func, *call.keywords))


def _calls(context: Context) -> Iterator[Rewrite]:
    is_possible = "params" in context.module.keywords or project_says(context, "make_functional")
    for call in context.module.all(ast.Call) if is_possible else ():
        given = _parameters(context, call)
        is_method = isinstance(call.func, ast.Attribute) and call.func.attr in ("forward", "get_dist")
        owner = vars(call.func)["value"] if is_method else call.func
        if given is None or not _is_functional(context, owner):
            continue
        settles = (*(each for each in call.keywords if each.arg in ("params", "buffers")), given)
        fix = None if keyword_of(call, "buffers") else _inside_with(context, call, owner, given)
        yield Rewrite(call, "fix" if fix else "manual", _MESSAGE, fix, settles=settles)


def _parameters(context: Context, call: ast.Call) -> ast.expr | None:
    if keyword := keyword_of(call, "params"):
        return None if literal(keyword.value) is None else keyword.value
    if len(call.args) < 2 or not project_says(context, "make_functional"):
        return None
    return call.args[-1] if any(is_instance(context, each, _MAKER) for each in held(context, call.args[-1])) else None


def _is_functional(context: Context, node: ast.expr) -> bool:
    """A module that was given the `params` argument, as against one that has it of its own."""
    instances = [each for each in held(context, node) if isinstance(each, Instance)]
    forwards = [each for one in instances for each in context.values.attribute(one, "forward")]
    signatures = [each.node.args for each in forwards if isinstance(each, Function)]
    if any(each.arg == "params" for one in signatures for each in (*one.args, *one.kwonlyargs)):
        return False
    return any(holds(context, node, "module")) or _is_converted(context, node) or _was_made_functional(context, node)


def _is_converted(context: Context, node: ast.expr) -> bool:
    """A loss's network, which `convert_to_functional` stores under a name."""
    if not isinstance(node, ast.Attribute) or not any(holds(context, node.value, "loss")):
        return False
    modules = context.names.project.modules_with("convert_to_functional")
    calls = (call for module in modules for _, call in method_calls(module, "convert_to_functional"))
    return node.attr.endswith("_network") or any(string_of(argument(e, 1, "module_name")) == node.attr for e in calls)


def _was_made_functional(context: Context, node: ast.expr) -> bool:
    return any(call.args and same_text(call.args[0], node) for call in direct_calls(context, _MAKER))


def _inside_with(context: Context, call: ast.Call, owner: ast.expr, given: ast.expr) -> Fix | None:
    module, statement = context.module, context.module.statement(call)
    if not isinstance(statement, _SIMPLE) or not is_plain(owner) or not _can_be_indented(module, statement, call):
        return None
    others = [each for each in ast.walk(statement) if isinstance(each, ast.Call) and each is not call]
    if any(_parameters(context, each) or same_text(each.func, owner) for each in others):
        return None
    lines, texts = Lines(module), [""]
    parent = module.parent(statement)
    own = lines.indent(statement)
    level = (own.removeprefix(lines.indent(parent)) if isinstance(parent, ast.stmt) else "") or "    "
    # Without it, plain tensors would be copied into parameters, and their gradients lost.
    option = ", preserve_module_state=False" if target_has(context, "0.14.0", "tensordict") else ""

    def change(listing: Listing) -> None:
        if given in call.args:
            item = listing.items[len(call.args) - 1]
            put(item, "params", value_of(item))
        texts[0] = take(listing, "params")

    def wrap(text: str) -> str:
        params = texts[0] if is_plain(given) or isinstance(given, ast.Call) else f"({texts[0]})"
        header = f"with {params}.to_module({module.text(owner)}{option}):{lines.newline_of(statement)}"
        return header + own + level + text.replace("\n", f"\n{level}")

    return Fix((replace(reshape(module, call, change), layer=2), Edit(*module.span(statement), wrap, 3)))


def _can_be_indented(module: Module, statement: ast.stmt, call: ast.Call) -> bool:
    around = itertools.takewhile(lambda each: each is not statement, module.ancestors(call))
    texts = (each for each in ast.walk(statement) if isinstance(each, ast.Constant | ast.JoinedStr))
    return (
        Lines(module).stands_alone(statement)
        and not any(isinstance(each, _DEFERRED) for each in around)
        and not any(isinstance(each, ast.Yield | ast.YieldFrom | ast.Await) for each in ast.walk(statement))
        and all(each.lineno == each.end_lineno for each in texts)
    )


def _mapped(context: Context) -> Iterator[Rewrite]:
    for node in context.module.mentions("vmap"):
        call = context.module.parent(node)
        if isinstance(call, ast.Call) and call.func is node and call.args:
            dims = argument(call, 1, "in_dims")
            has_two = isinstance(dims, ast.Tuple) and len(dims.elts) > 1
            if has_two and _is_functional(context, call.args[0]):
                yield Rewrite(call, "manual", _MAPPED)


RULE = Rule(
    name="torchrl-functional",
    summary="Replace `make_functional` and `params=` by `from_module` and `to_module`.",
    description="""\
The statement that calls the module moves into a `with` block. That also serves the networks of a loss of your own.
`vmap` over a module, two such calls in one statement, and a call in a lambda or a comprehension are reported.""",
    gate="the target is tensordict 0.3.0 or later",
    example=Example(
        before="""\
from tensordict.nn import make_functional

params = make_functional(critic)
value = critic(batch, params=params)
""",
        after="""\
from tensordict import TensorDict

params = TensorDict.from_module(critic)
with params.to_module(critic, preserve_module_state=False):
    value = critic(batch)
""",
    ),
    check=lambda context: context.shared(rewrites),
    needs_any=("torchrl", "tensordict"),
)
