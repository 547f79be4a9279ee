"""The expressions that hold an env's `specs`, `input_spec` or `output_spec`, wherever the code takes them."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Origin
from rl_migrate.codemods.analysis.models.accesses import head_of
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import Possibilities, may_be_affected, of_sort
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.codemods.rules.torchrl._shared.tracing import through_a_clone, traced

_HALVES = ("input_spec", "output_spec")


class SpecTable(NamedTuple):
    node: ast.expr
    name: str
    envs: Possibilities
    """Whether it is an env's, for each value that the expression may have."""
    escapes: bool


def spec_tables(names: Names) -> dict[Module, list[SpecTable]]:
    graph = names.shared(Graph)
    found: dict[tuple[Holder, str], list[bool | None]] = defaultdict(list)
    escapes: set[Holder] = set()
    pending = list(_starts(graph))
    for start, name, envs in pending:
        uses = graph.forward.uses(start, table=through_a_clone)
        escapes.update(uses.escapes)
        for holder in (each for each in uses.holders if not each.steps):
            is_new = (holder, name) not in found
            found[holder, name] += envs
            key = string_of(entry.slice) if isinstance(entry := holder.parent, ast.Subscript) else None
            if is_new and name == "specs" and key in _HALVES and isinstance(entry, ast.Subscript):
                pending.append((holder.at(entry), key, envs))
    tables = defaultdict(list)
    for (holder, name), envs in found.items():
        others = [] if _is_only(graph, holder.module, holder.node, name) else [None]
        tables[holder.module].append(SpecTable(holder.node, name, [*envs, *others], holder in escapes))
    return tables


def is_env_class(context: Context, node: ast.expr) -> bool:
    held = context.values.of(context.module, node)
    is_in_new = getattr(context.module.index.scope_at[node].node, "name", "") == "__new__"
    are_classes = is_in_new or all(isinstance(each, Class) for each in held)
    return are_classes and set(map(context.values.tensordicts.sort, held)) == {"env"}


def _starts(graph: Graph) -> Iterator[tuple[Holder, str, Possibilities]]:
    project = graph.names.project
    for name in ("specs", *_HALVES):
        for module in project.modules_with(name):
            for node in module.attributes.get(name, ()):
                is_suspect = isinstance(node.ctx, ast.Load) and not _is_read_as_today(module, node)
                if is_suspect and may_be_affected(envs := of_sort(graph.values, "env", module, node.value)):
                    yield Holder(module, node), name, envs
            for key, text in module.strings if name in _HALVES else ():
                entry = module.parent(key)
                if text != name or not isinstance(entry, ast.Subscript) or not isinstance(entry.ctx, ast.Load):
                    continue
                is_followed = _is_only(graph, module, entry.value, "specs")
                if not is_followed and may_be_affected(of_sort(graph.values, "spec", module, entry.value)):
                    yield Holder(module, entry), name, [None]


def _is_read_as_today(module: Module, spec: ast.Attribute) -> bool:
    parent = module.parent(spec)
    if isinstance(parent, ast.Attribute):
        return parent.attr not in ("clone", "get", "set")
    return (head_of(getattr(parent, "slice", None)) or "").startswith("full_")


def _is_only(graph: Graph, module: Module, node: ast.expr, name: str) -> bool:
    """No value of another kind comes to the expression."""
    for origin in traced(graph.origins, module, node, lambda made: receiver_of(made, "clone")):
        match origin:
            case Origin(_, ast.Attribute(_, attribute), ()) if attribute == name:
                continue
            case Origin(where, ast.Subscript(whole, key), ()) if name in _HALVES and string_of(key) == name:
                if _is_only(graph, where, whole, "specs"):
                    continue
        return False
    return True
