"""Outputs of a network beyond its `out_keys`, which a `TensorDictModule` dropped and now refuses."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, made_at
from rl_migrate.compat.catalogue.changes import change

_ROW = change("torchrl-extra-outputs")
_DEPTH = 4


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for call in constructions(context, "tensordict.nn.TensorDictModule"):
        is_plain = all(str(each) in _ROW.names["classes"] and each.taken is None for each in call.callees)
        given = arguments_of(context, call.node, call.callees[0]) if is_plain else {}
        keys = given["out_keys"].value if "module" in given and "out_keys" in given else None
        if not isinstance(keys, ast.List) or not keys.elts or ast.Starred in map(type, keys.elts):
            continue
        counts = _counts(context, module, given["module"].value, _DEPTH)
        if None in counts or not counts or (missing := min(filter(None, counts)) - len(keys.elts)) <= 0:
            continue
        end = module.span(keys)[1] - 1
        gap = " " if module.text(keys)[:-1].rstrip().endswith(",") else ", "
        text = gap + ", ".join([quoted(module, "_", keys)] * missing)
        # A single spec is refused beside several keys.
        is_safe = len(counts) == 1 and "spec" not in given and "#" not in module.text(keys)
        yield suspect(keys, "yes", _ROW.message, Fix((Edit(end, end, text),)) if is_safe else None, call.doubt)


def _counts(context: Context, module: Module, network: ast.expr, depth: int) -> set[int | None]:
    """How many values a call of the network may give. None stands for one, or for any number."""
    found: set[int | None] = set()
    for there, maker in made_at(context, network, module):
        if isinstance(maker, ast.Lambda):
            found.add(_length(maker.body))
        elif not isinstance(maker, ast.Call) or not depth:
            return {None}
        for cls in context.values.of(there, maker.func) if isinstance(maker, ast.Call) else ():
            name = cls.path.rpartition(".")[2] if isinstance(cls, External) else ""
            if name == "Sequential" and isinstance(maker, ast.Call) and maker.args:
                found |= _counts(context, there, maker.args[-1], depth - 1)
            elif isinstance(cls, Class):
                found.update(_returned(each) for each in context.values.attribute(cls, "forward"))
            else:
                found.add(2 if name in _ROW.names["pairs"] else None)
    return found


def _returned(forward: object) -> int | None:
    nodes = ast.walk(forward.node) if isinstance(forward, Function) else ()
    lengths = {_length(each.value) for each in nodes if isinstance(each, ast.Return)}
    return lengths.pop() if len(lengths) == 1 else None


def _length(node: ast.expr | None) -> int | None:
    return len(node.elts) or None if isinstance(node, ast.Tuple) and ast.Starred not in map(type, node.elts) else None


RULE = Rule(
    name="torchrl-extra-outputs",
    summary='Give the key "_" to each output of a network that its `TensorDictModule` dropped.',
    description="""\
It counts the outputs of `NormalParamExtractor`, of recurrent layers, of a sequence that ends in one of those, and of
your own `forward` or lambda where that returns a tuple. A module with a `spec` is reported. Any other network with
more outputs than keys raises at its first call, unless the shims serve it.""",
    gate=reaching(_ROW),
    example=Example(
        before="""\
from tensordict.nn import TensorDictModule
from torch import nn

encoder = TensorDictModule(nn.GRU(3, 8), ["observation"], ["features"])
""",
        after="""\
from tensordict.nn import TensorDictModule
from torch import nn

encoder = TensorDictModule(nn.GRU(3, 8), ["observation"], ["features", "_"])
""",
    ),
    check=check,
    needs_any=_ROW.names["classes"],
)
