"""The methods of tensors that are gone, or that need other arguments now."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, method_calls
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import adding
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.members import method_proposals
from rl_migrate.codemods.rules._shared.numeric.suspects import may_be_any_object
from rl_migrate.codemods.rules._shared.numeric.writing import is_defined, library_calls, reaches
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.compat.catalogue.numeric import requiring

_MESSAGE = "multinomial needs num_samples since torch 0.4; it used to draw one."


def check(context: Context) -> Iterator[Proposal | Suspect]:
    yield from method_proposals(context, "torch")
    if not reaches(context, "torch", "0.4"):
        return
    module = context.module
    for call in library_calls(context, "torch.multinomial"):
        yield from _counted(context, call, 1)
    for method, call in method_calls(module, "multinomial"):
        # numpy's and scipy's `multinomial` always took arguments.
        is_open = not call.args and not call.keywords and may_be_any_object(context, method.value)
        if arrays_of(context).receiver(module, method.value).library == "torch":
            yield from _counted(context, call, 0)
        elif is_open:
            yield from _counted(context, call, 0, is_defined(context, "multinomial"))
    yield from _retained(context)


def _retained(context: Context) -> Iterator[Proposal]:
    module, old = context.module, "retain_variables"
    for keyword in module.keywords.get(old, ()):
        call = module.parent(keyword)
        if isinstance(call, ast.Call) and module.imported_name(call.func) == "backward":
            if context.graph.callees(module, call) or keyword_of(call, "retain_graph"):
                continue
            start, message = module.span(keyword)[0], f"{old} is retain_graph since torch 0.4."
            is_own_too = any("backward" in each.definitions for each in context.names.project.modules_with(old))
            fix = Fix((Edit(start, start + len(old), "retain_graph"),))
            message += " This may be the project's own backward()." * is_own_too
            requires = requiring("torch", "backward(retain_graph=)")
            yield Proposal(keyword, "unsafe" if is_own_too else "fix", message, fix, requires=requires)


def _counted(context: Context, call: ast.Call, position: int, is_own_too: bool = False) -> Iterator[Proposal]:
    if not argument(call, position, "num_samples") and not has_stars(call):
        message = _MESSAGE + " This may be the project's own multinomial()." * is_own_too
        fix = Fix((adding(context.module, call, "num_samples=1"),))
        yield Proposal(call, "unsafe" if is_own_too else "fix", message, fix)


RULE = Rule(
    name="torch-methods",
    summary="Give `multinomial()` its sample count, and report the methods that tensors lost.",
    description="""\
`probs.multinomial()` drew one sample, and now says so. `backward`'s `retain_variables` becomes `retain_graph`.
`action.reinforce(reward)`, `a.eig()`, `b.lstsq(a)` and `a.potrf()` are reported with what to write.

It applies where the target torch has dropped the old form.""",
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
