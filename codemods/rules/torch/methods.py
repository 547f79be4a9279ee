"""The methods of tensors that are gone, or that need other arguments now."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, method_calls
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import adding
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.members import method_proposals
from rl_migrate.codemods.rules._shared.numeric.operands import is_from
from rl_migrate.codemods.rules._shared.numeric.writing import defines, library_calls
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_MULTINOMIAL, _RETAIN = Change("torch-methods.multinomial"), Change("torch-methods.retain")
_OLD_KEYWORD = "retain_variables"


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    yield from method_proposals(context, "torch")
    for call in library_calls(context, "torch.multinomial"):
        yield from _counted(context, call, 1)
    for method, call in method_calls(module, "multinomial"):
        if is_tensor := is_from(context, "torch", method.value):
            yield from _counted(context, call, 0)
        elif is_tensor is None and not call.args and not call.keywords:  # numpy's and scipy's always took arguments.
            doubt = "This may be the project's own multinomial()." * defines(context.names, "multinomial")
            yield from _counted(context, call, 0, doubt)
    yield from _retained(context)


def _retained(context: Context) -> Iterator[Suspect]:
    module = context.module
    for keyword in module.keywords.get(_OLD_KEYWORD, ()):
        call, start = module.parent(keyword), module.span(keyword)[0]
        if not isinstance(call, ast.Call) or module.imported_name(call.func) != "backward":
            continue
        if not context.graph.callees(module, call) and not keyword_of(call, "retain_graph"):
            is_own_too = any(
                "backward" in other.definitions for other in context.names.project.modules_with(_OLD_KEYWORD)
            )
            fix = Fix((Edit(start, start + len(_OLD_KEYWORD), "retain_graph"),))
            yield _RETAIN.site(keyword, fix, doubt="This may be the project's own backward()." * is_own_too)


def _counted(context: Context, call: ast.Call, position: int, doubt: str = "") -> Iterator[Suspect]:
    if not argument(call, position, "num_samples") and not has_stars(call):
        yield _MULTINOMIAL.site(call, Fix((adding(context.module, call, "num_samples=1"),)), doubt=doubt)


RULE = Rule(
    name="torch-methods",
    summary="Give `multinomial()` its sample count, and report the methods that tensors lost.",
    description="""\
`probs.multinomial()` drew one sample, and now says so. `backward`'s `retain_variables` becomes `retain_graph`.
`action.reinforce(reward)`, `a.eig()`, `b.lstsq(a)` and `a.potrf()` are reported with what to write.""",
    gate=(_MULTINOMIAL.target,),
    example=Example(
        before="""\
import torch

action = torch.ones(1, 4).multinomial()
""",
        after="""\
import torch

action = torch.ones(1, 4).multinomial(num_samples=1)
""",
    ),
    check=check,
    needs_any=("torch",),
)
