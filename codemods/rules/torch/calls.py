"""Calls of torch that now take or give something else, where a small edit keeps what they did."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of
from rl_migrate.codemods.analysis.copies import TENSOR_HELPERS
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding, followed_by, wrapping
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.listed import Listed, listed_calls
from rl_migrate.codemods.rules._shared.numeric.operands import affordable, known
from rl_migrate.codemods.rules._shared.numeric.operations import merged
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_STEPS, _NORM, _SCALE, _GRADIENT, _SCATTER = (
    Change(f"torch-calls.{part}") for part in ("steps", "norm", "scale", "gradient", "scatter")
)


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
