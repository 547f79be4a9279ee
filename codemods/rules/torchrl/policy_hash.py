"""A collector walks its policy's modules, and torch keeps those that it has seen in a set."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import between
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_network

_LINE = "__hash__ = object.__hash__"
_MESSAGE = (
    "Since torchrl 0.11.0, every collector hashes its policy's modules, and a class with its own `==`, as a dataclass "
    f"has, is unhashable. `{_LINE}` in the class keeps the comparison."
)
_EXAMPLE = """\
from dataclasses import dataclass

from tensordict.nn import TensorDictModuleBase
from torchrl.collectors import Collector


@dataclass
class Search(TensorDictModuleBase):
    depth: int
"""


def check(context: Context) -> Iterator[Proposal]:
    if between(context.versions, "torchrl", None, "0.11.0") == "no" or not context.names.shared(_collects):
        return
    for node in context.module.all(ast.ClassDef):
        if node.bases and _is_unhashable(context, node) and is_network(context, context.module, node):
            fix = _with_hash(context, node)
            yield Proposal(node, "fix" if fix else "manual", _MESSAGE, fix)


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
        function, keywords = (
            (decorator.func, decorator.keywords) if isinstance(decorator, ast.Call) else (decorator, [])
        )
        if context.names.path(module, function) == "dataclasses.dataclass":
            given = {each.arg: literal(each.value) for each in keywords}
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
    gate=(Crosses("torchrl", "0.11.0"),),
    example=Example(before=_EXAMPLE, after=f"{_EXAMPLE}\n    {_LINE}\n", source=("torchrl==0.5",)),
    check=check,
    needs_any=("torchrl",),
)
