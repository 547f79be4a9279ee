"""Calls of torch that now take or give something else, where a small edit keeps what they did."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, method_calls
from rl_migrate.codemods.analysis.copies import TENSOR_HELPERS
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding, followed_by, wrapping
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.listed import Listed, listed_calls
from rl_migrate.codemods.rules._shared.numeric.operands import affordable, known
from rl_migrate.codemods.rules._shared.numeric.operations import merged
from rl_migrate.codemods.rules._shared.numeric.writing import as_function, defines
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_STEPS, _NORM, _SCALE, _GRADIENT, _SCATTER = (
    Change(f"torch-calls.{part}") for part in ("steps", "norm", "scale", "gradient", "scatter")
)
_NEXT, _FUNCTION = Change("torch-calls.next"), Change("torch-calls.function")


def check(context: Context) -> Iterator[Suspect]:
    for change, site_at in (
        (_STEPS, _steps),
        (_NORM, _norm),
        (_SCALE, _scale),
        (_GRADIENT, _gradient),
        (_SCATTER, _scatter),
    ):
        if change.crossed(context) != "no":
            yield from filter(None, (site_at(context, each) for each in listed_calls(context, change)))
    if _NEXT.crossed(context) != "no" and context.names.project.has_any("DataLoader"):
        yield from _nexts(context)
    if _FUNCTION.is_reached(context) and context.names.project.has_any("Function"):
        yield from _functions(context)


def _nexts(context: Context) -> Iterator[Suspect]:
    for method, call in method_calls(context.module, "next"):
        makers = {
            context.names.path(module, each.func)
            for module, each in context.graph.only_calls(context.module, method.value)
        }
        if call.args or call.keywords or context.graph.callees(context.module, call):
            continue
        if makers == {"builtins.iter"} and not defines(context.names, "next"):
            name, needs = spell(context, "builtins.next", call, None)
            yield _NEXT.site(call, Fix((reshape(context.module, call, partial(as_function, name)),), needs.needs))
        else:
            yield _NEXT.unchecked(context, call)


def _functions(context: Context) -> Iterator[Suspect]:
    """Today a Function is never built, unless for its `apply`."""
    module, classes = context.module, context.values.classes
    for call in module.all(ast.Call):
        name = module.imported_name(call.func)
        if name in context.names.shared(_own_functions) and getattr(module.parent(call), "attr", "") != "apply":
            built = [each for each in context.values.of(module, call.func) if isinstance(each, Class)]
            if any(_is_function(base) for each in built for base in classes.library_bases(each)) and not _is_static(
                built[0]
            ):
                yield _FUNCTION.site(call, None)


def _is_function(path: str | None) -> bool:
    return path in ("torch.autograd.Function", "torch.autograd.function.Function")


def _is_static(function: Class) -> bool:
    forwards = (each for each in function.node.body if isinstance(each, ast.FunctionDef) and each.name == "forward")
    return all(each.decorator_list for each in forwards)


def _own_functions(names: Names) -> set[str]:
    users = (module.parent(node) for module, node in names.project.mentions("Function"))
    return {each.name for each in users if isinstance(each, ast.ClassDef)}


def _steps(context: Context, listed: Listed) -> Suspect | None:
    if has_stars(call := listed.call) or argument(call, 2, "steps"):
        return None
    return _STEPS.site(call, Fix((adding(context.module, call, "steps=100"),)))


def _norm(context: Context, listed: Listed) -> Suspect | None:
    is_dropped = isinstance(context.module.parent(listed.call), ast.Expr)
    return None if is_dropped else _wrapped(context, _NORM, listed.call, "builtins.float")


def _scale(context: Context, listed: Listed) -> Suspect | None:
    return _wrapped(context, _SCALE, listed.call, f"{TENSOR_HELPERS}.with_uniform_weight")


def _wrapped(context: Context, change: Change, call: ast.Call, path: str) -> Suspect | None:
    module, outer = context.module, context.module.parent(call)
    if isinstance(outer, ast.Call) and context.names.path(module, outer.func) == path:
        return None
    if change.crossed(context) != "yes":
        return change.unchecked(context, call)
    name, needs = spell(context, path, call, None)
    return change.site(call, Fix((wrapping(module, call, f"{name}({{}})".format),), needs.needs))


def _gradient(context: Context, listed: Listed) -> Suspect | None:
    call, loss = listed.call, listed.operands[0]
    gradient = argument(call, 0, "gradient")
    if gradient is None or has_stars(call) or last_name(getattr(gradient, "func", call)) == "squeeze":
        return None
    given, single = merged(affordable(context, gradient)), merged(affordable(context, loss))
    if given.library not in ("torch", None) or given.has_rank(0) or single.rank:
        return None
    if given.library == "torch" and single.has_rank(0) and given.rank:
        return _GRADIENT.site(gradient, followed_by(context.module, gradient, ".squeeze()"))
    return _GRADIENT.unchecked(context, gradient)


def _scatter(context: Context, listed: Listed) -> Suspect | None:
    if len(listed.operands) != 4 or has_stars(listed.call) or keyword_of(listed.call, "reduce"):
        return None
    *_, index, source = listed.operands
    held = merged(affordable(context, source))
    if held.rank or not held.may_be("torch"):
        return None
    if held.library == "torch" and held.has_rank(0) and known(context, index).rank:
        return _SCATTER.site(source, followed_by(context.module, source, ".item()"))
    return _SCATTER.unchecked(context, source)


RULE = Rule(
    name="torch-calls",
    summary="Keep what `linspace`, `clip_grad_norm_`, a batch norm, `backward` and `scatter_` took and gave.",
    description="""\
`linspace` without a count gets `steps=100`. The result of `clip_grad_norm_` was a Python number, and gets `float()`. A
batch norm started with a random scale, which the [copied helper](helpers.md) `with_uniform_weight` draws. A gradient
of one element for a single value gets `.squeeze()`, and a single value for `scatter_` gets `.item()`.
`batches.next()` on a `DataLoader`'s iterator becomes `next(batches)`. An autograd `Function` that is built as an object
is reported.

Where the rank is unknown, or a silent change may be older than the code, the call is an unchecked site.""",
    gate=(_SCALE.target,),
    example=Example(
        before="""\
import torch

atoms = torch.linspace(-10, 10)
""",
        after="""\
import torch

atoms = torch.linspace(-10, 10, steps=100)
""",
    ),
    check=check,
    needs_any=("torch",),
)
