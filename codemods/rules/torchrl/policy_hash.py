"""A collector walks its policy's modules, and torch keeps those that it has seen in a set."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crossing
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_network
from rl_migrate.compat.catalogue.changes import change

_LINE = "__hash__ = object.__hash__"
_ROW = change("torchrl-policy-hash")
_EXAMPLE = """\
from dataclasses import dataclass

from tensordict.nn import TensorDictModuleBase
from torchrl.collectors import Collector


@dataclass
class Search(TensorDictModuleBase):
    depth: int
"""


def check(context: Context) -> Iterator[Suspect]:
    for node in context.module.all(ast.ClassDef) if context.names.shared(_collects) else ():
        if node.bases and _is_unhashable(context, node) and is_network(context, context.module, node):
            yield Suspect(node, "yes", _ROW.message, _with_hash(context, node))  # The line does no harm in newer code.


def _collects(names: Names) -> bool:
    """A trainer builds a collector, or is given one."""
    modules = (each for word in ("collectors", "trainers") for each in names.project.modules_with(word))
    return any("torchrl" in each.document.words for each in modules)


def _is_unhashable(context: Context, node: ast.ClassDef) -> bool:
    module = context.module
    own = module.index.scope_of[node].bindings
    if "__hash__" in own:
        return False
    for decorator in node.decorator_list:
        if context.names.path(module, getattr(decorator, "func", decorator)) == "dataclasses.dataclass":
            given = {each.arg: literal(each.value) for each in getattr(decorator, "keywords", ())}
            if None in given or given.get("frozen") or given.get("unsafe_hash"):
                return False
            return given.get("eq", True) is True or "__eq__" in own
    return "__eq__" in own


def _with_hash(context: Context, node: ast.ClassDef) -> Fix | None:
    document, first = context.module.document, node.body[0]
    indent = document.code[document.line_starts[first.lineno - 1] :][: first.col_offset].decode()
    if indent.strip():
        return None
    newline, end = Lines(context.module).newline_of(first), context.module.span(node)[1]
    end += len(document.code[end:].partition(b"\n")[0].removesuffix(b"\r"))
    return Fix((Edit(end, end, f"{newline}{newline}{indent}{_LINE}"),))


RULE = Rule(
    name="torchrl-policy-hash",
    summary="Let a collector hash a module that is a dataclass.",
    description="""\
In a project that uses TorchRL's collectors, a module that is a `@dataclass` or defines `__eq__` gets the hash that
other modules have. Unlike `eq=False`, that leaves `==` as it was.""",
    gate=crossing(_ROW),
    example=Example(before=_EXAMPLE, after=f"{_EXAMPLE}\n    {_LINE}\n", source=("torchrl==0.5",)),
    check=check,
    needs_any=("torchrl",),
)
