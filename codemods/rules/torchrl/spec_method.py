"""The methods of specs that give something else today."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import holds
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.compat.catalogue.changes import change

_NAME = "torchrl-spec-method"
_STACK = change(_NAME, "stack")


def check(context: Context) -> Iterator[Suspect]:
    yield from from_rows(_NAME, context)
    for call in library_calls(context, "torch.stack") if crosses(context, _STACK) == "yes" else ():
        for listed in call.args[:1]:
            parts = [listed.elt] if isinstance(listed, ast.ListComp) else getattr(listed, "elts", [])
            texts = {ast.unparse(receiver_of(each, "clone") or each) for each in parts}
            if (len(texts) > 1 or isinstance(listed, ast.ListComp)) and any(holds(context, parts[0], "spec")):
                yield suspect(call, "yes", _STACK.message, None)


RULE = Rule(
    name=_NAME,
    summary="Keep what the methods of a spec gave, or report the difference.",
    description="""\
Rewritten: a `project` whose result is dropped, which used to work in place; `encode` of an array that may change later,
which used to be copied; the dtypes of the one-hot conversions.

Reported: `is_in` and `project` of a value that may have another dtype, integer `Bounded` specs that are drawn from, and
stacks of unequal specs. `encode` of a batch now raises, and is found only where the batch is stacked in sight.

It applies only where the source release is known to lie before the change.""",
    example=Example(
        before="""\
from torchrl.data import Bounded

Bounded(-1, 1, (2,)).project(action)
""",
        after="""\
from torchrl.data import Bounded

action.copy_(Bounded(-1, 1, (2,)).project(action))
""",
        source=("torchrl==0.6",),
    ),
    check=check,
    needs_any=("torchrl",),
)
