"""Questions to the flow graph that look through the calls which hand a tensordict or a spec on."""

from __future__ import annotations

import ast
from collections.abc import Callable

from rl_migrate.codemods.analysis.calls import called_method
from rl_migrate.codemods.analysis.forward.holders import Holder, Next
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import UNKNOWN, Unknown
from rl_migrate.codemods.analysis.scopes import FunctionNode


def traced(
    origins: Callable[[Module, ast.expr], frozenset[Origin | Unknown]],
    module: Module,
    node: ast.expr,
    source_of: Callable[[ast.AST], ast.expr | None],
) -> list[Origin | Unknown]:
    """The origins, where one that has a source, as `x.clone()` has `x`, stands for the origins of that."""
    pending, found = list(seen := set(origins(module, node))), []
    for origin in pending:
        if isinstance(origin, Origin) and (source := source_of(origin.node)):
            earlier = origins(origin.module, source)
            if origin.items:
                earlier = frozenset(each._replace(items=(None,)) if type(each) is Origin else each for each in earlier)
            pending += earlier - seen
            seen |= earlier
        else:
            found.append(origin)
    return found or [UNKNOWN]


def through_a_clone(holder: Holder) -> Next | None:
    is_cloned = not holder.steps and last_name(holder.parent) == "clone"
    call = called_method(holder.module, holder.node) if is_cloned else None
    return [holder.at(call)] if call else None


def input_reads(graph: Graph, module: Module, hook: FunctionNode, position: int) -> list[ast.expr]:
    """A hook's reads of a parameter under any name, of its clones, and of what a base class's hook makes of it."""

    def edges(holder: Holder) -> Next | None:
        if isinstance(holder.parent, ast.Return) or holder.steps or hook not in holder.module.ancestors(holder.node):
            return []
        if holder.call:
            return [holder.at(holder.call)] if last_name(holder.call.func) == getattr(hook, "name", "") else []
        return through_a_clone(holder)

    reads = (read for each in hook.args.args[position:][:1] for read in graph.forward.stores.target(module, each, ()))
    readers = graph.forward.uses(*(read for read in reads if isinstance(read, Holder)), table=edges).readers
    return sorted((node for where, node in readers if hook in where.ancestors(node)), key=module.span)
