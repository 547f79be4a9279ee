"""The `eps` of an epsilon-greedy module had shape (1,), and has shape () now."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.kinds import NONE, Instance
from rl_migrate.codemods.analysis.torchrl_sorts import derives
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.numeric.writing import reaches
from rl_migrate.codemods.rules.torchrl.meanings.gates import proposal
from rl_migrate.compat import catalogue

_MESSAGE = "`eps` has shape () since torchrl 0.7.0, so it has no element 0."


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    for node in module.attributes.get("eps", ()) if reaches(context, "torchrl", "0.7.0") else ():
        parent = module.parent(node)
        if not isinstance(parent, ast.Subscript) or parent.value is not node or literal(parent.slice) not in (0, -1):
            continue
        owners = context.values.of(module, node.value) - {NONE}
        is_greedy = [
            isinstance(each, Instance)
            and any(derives(path, "torchrl.modules.EGreedyModule") for path in context.values.tensordicts.bases(each))
            for each in owners
        ]
        if is_greedy and all(is_greedy):
            start, end = module.span(parent.slice)
            before, after = module.span(node)[1], module.span(parent)[1]
            is_read = isinstance(parent.ctx, ast.Load) and (before + 1, end + 1) == (start, after)
            yield proposal(
                node, "yes", _MESSAGE, Fix((Edit(before, after, "") if is_read else Edit(start, end, "..."),))
            )


RULE = Rule(
    name="torchrl-epsilon",
    summary="Stop indexing the `eps` of an epsilon-greedy module.",
    description="""\
`eps[0]` becomes `eps`, and as the target of an assignment `eps[...]`. Other uses that may depend on the shape are
reported by `torchrl-behaviour`.""",
    gate="the target is torchrl 0.7 or later",
    example=Example(
        before="""\
from torchrl.modules import EGreedyModule

greedy = EGreedyModule(spec)
greedy.eps[0] = greedy.eps[0] / 2
""",
        after="""\
from torchrl.modules import EGreedyModule

greedy = EGreedyModule(spec)
greedy.eps[...] = greedy.eps / 2
""",
        source=("torchrl==0.5",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
