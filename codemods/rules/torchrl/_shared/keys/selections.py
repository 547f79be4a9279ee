"""`select("next", ("next", "reward"))` keeps the reward alone, so a key that moves into a selected group must go."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.kinds import Constant
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.editing.edits import Edit
from rl_migrate.codemods.rules.torchrl._shared.keys.origins import Origin
from rl_migrate.codemods.rules.torchrl._shared.keys.places import Place


def selects_whole(values: Values, place: Place, group: str) -> bool:
    module, parent = place.use.module, place.use.parent
    call = module.parent(parent) if isinstance(parent, ast.Starred) else parent
    if place.need != "nested" or not isinstance(call, ast.Call) or last_name(call.func) != "select":
        return False
    for each in call.args:
        held = set(values.of(module, each.value if isinstance(each, ast.Starred) else each))
        if isinstance(each, ast.Starred):
            held = {item for one in held for item in values.containers.iterated(one)}
        if each is not place.use.node and Constant(group) in held:
            return True
    return False


def removal(origin: Origin, group: str) -> Edit | None:
    """Takes the comma on the side of the group's own key, so that the removals of neighbours do not overlap."""
    module, holder = origin.module, origin.module.parent(origin.node)
    items = holder.args if isinstance(holder, ast.Call) else holder.elts if isinstance(holder, ast.List) else []
    kept = next((position for position, each in enumerate(items) if string_of(each) == group), None)
    if kept is None or not isinstance(origin.node, ast.expr) or origin.node not in items:
        return None
    position, spans = items.index(origin.node), [module.span(each) for each in items]
    first, side = (position, 0) if position < kept else (position - 1, 1)
    gap = module.document.code[spans[first][1] : spans[first + 1][0]]
    return Edit(spans[first][side], spans[first + 1][side], "") if gap.strip() == b"," else None
