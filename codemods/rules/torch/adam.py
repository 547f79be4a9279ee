"""Adam's `eps` and `betas`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, has_stars, literal
from rl_migrate.codemods.analysis.copies import TENSOR_HELPERS
from rl_migrate.codemods.analysis.module import root_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.listed import listed_calls
from rl_migrate.codemods.rules._shared.numeric.operands import known
from rl_migrate.codemods.rules._shared.numeric.writing import passed_to
from rl_migrate.codemods.rules._shared.spelling import replacing, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_EPS, _BETAS = Change("torch-adam.eps"), Change("torch-adam.betas")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for node in module.mentions("Adam") if _EPS.crossed(context) != "no" else ():
        if context.names.path(module, node) in _EPS.row.calls:
            yield _with_old_eps(context, node)
    for call, _ in listed_calls(context, _BETAS) if _BETAS.is_reached(context) else ():
        if (betas := argument(call, 2, "betas")) and not isinstance(betas, ast.Starred):
            yield from _as_floats(context, betas)


def _with_old_eps(context: Context, node: ast.expr) -> Suspect:
    call = call_of(context.module, node)
    if _EPS.crossed(context) != "yes" or not call or not (has_stars(call) or argument(call, 3, "eps")):
        return _EPS.unchecked(context, node)
    (name, needs), root = spell(context, f"{TENSOR_HELPERS}.OldEpsAdam", node, None), root_of(node)
    releases = (root,) if isinstance(root, ast.Name) else ()
    return _EPS.site(node, Fix((replacing(context, node, name),), needs.needs, releases=releases))


def _as_floats(context: Context, betas: ast.expr) -> Iterator[Suspect]:
    for beta in betas.elts if isinstance(betas, ast.Tuple | ast.List) else [betas]:
        if type(number := literal(beta)) is int:
            yield _BETAS.site(beta, Fix((changing(context.module, beta, f"{number}.0".format),)))
        elif (held := known(context, beta)).dtype == "int" and beta is not betas:
            yield _BETAS.site(beta, passed_to(context, beta, "float"))
        elif not held.is_float:
            yield _BETAS.unchecked(context, beta)


RULE = Rule(
    name="torch-adam",
    summary="Keep the steps that Adam took with a given `eps`, and make its `betas` floats.",
    description="""\
Before torch 1.3, Adam added `eps` ahead of the bias correction, which made it 30 times as large in the first step.
In code that is known to be older, an `Adam` that is given an `eps` becomes the [copied helper](helpers.md)
`OldEpsAdam`, a subclass with the same state. With the default of 1e-8 only tiny gradients tell the two apart, and
that is an unchecked site, as is a subclass. `betas=(0, 0.9)` becomes `(0.0, 0.9)`.""",
    gate=(_EPS.crossing, _BETAS.target),
    example=Example(
        before="""\
import torch

optimizer = torch.optim.Adam(torch.nn.Linear(4, 2).parameters(), betas=(0, 0.9))
""",
        after="""\
import torch

optimizer = torch.optim.Adam(torch.nn.Linear(4, 2).parameters(), betas=(0.0, 0.9))
""",
    ),
    check=check,
    needs_any=("Adam", "AdamW"),
)
