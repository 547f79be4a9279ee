"""`HardUpdate` took one step more than its interval between two copies."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, literal
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, with_keywords
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions
from rl_migrate.compat.catalogue.changes import change

_ROW = change("torchrl-update-interval")
_KEYWORD, _DEFAULT = _ROW.names["default"]
_BINDS_TIGHTLY = (ast.Name, ast.Attribute, ast.Constant, ast.Call, ast.Subscript)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)


def check(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, crosses(context, _ROW)
    for call in constructions(context, "torchrl.objectives.HardUpdate"):
        given = arguments_of(context, call.node, call.callees[0]).get(_KEYWORD)
        if given and _adds_one(given.value):
            continue
        if given:
            is_bare = isinstance(given.value, _BINDS_TIGHTLY) or isinstance(getattr(given.value, "op", 0), _ARITHMETIC)
            fix = Fix((changing(module, given.value, ("{} + 1" if is_bare else "({}) + 1").format),))
        elif has_stars(call.node) or call.is_partial or call.callees[0].taken is not None:
            fix = None
        else:
            fix = Fix((with_keywords(module, call.node, [f"{_KEYWORD}={_DEFAULT} + 1"]),))
        yield suspect(call.node, is_old, _ROW.message, fix, call.doubt)


def _adds_one(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and literal(node.right) == 1


RULE = Rule(
    name="torchrl-update-interval",
    summary="Keep the period at which `HardUpdate` copies the parameters.",
    description="""\
With an interval of `n` it copied at every `n + 1`th step, and now copies at every `n`th. The rule adds the 1. An
interval that ends in `+ 1` is taken to have it already. An interval that may come in `**` or in a later call is
reported.""",
    gate=crossing(_ROW),
    example=Example(
        before="""\
from torchrl.objectives import HardUpdate

updater = HardUpdate(loss, value_network_update_interval=50)
""",
        after="""\
from torchrl.objectives import HardUpdate

updater = HardUpdate(loss, value_network_update_interval=50 + 1)
""",
        source=("torchrl==0.14",),
    ),
    check=check,
    needs_any=("HardUpdate",),
)
