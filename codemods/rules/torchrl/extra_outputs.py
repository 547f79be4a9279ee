"""A network that gives more or fewer values than its module has `out_keys`, which used to pass."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Value
from rl_migrate.codemods.analysis.models.hooks import members
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, quoted
from rl_migrate.codemods.rules._shared.spelling import same_thing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.sites import direct_calls, made_at
from rl_migrate.compat.catalogue.changes import change

_ROW, _FEW = change("torchrl-extra-outputs"), change("torchrl-extra-outputs", "few")
_COUNTS = {path: count for count, name in enumerate(("one", "two", "three", "four"), 1) for path in _ROW.names[name]}
_MOVES = ("to", "cpu", "cuda", "double", "float", "eval", "train")
_DEEPEST = 4


def check(context: Context) -> Iterator[Suspect]:
    is_old = crosses(context, _ROW)
    for call in dict.fromkeys(each for path in _ROW.names["classes"] for each in direct_calls(context, path)):
        network, keys = argument(call, 0, "module"), argument(call, 2, "out_keys")
        if network is None or has_stars(call) or argument(call, None, "method"):
            continue
        lengths = {_length(made) for _, made in made_at(context, keys)} if keys else {1}
        if len(lengths) != 1 or not (length := lengths.pop()):
            continue
        counts = set(_counts(context, context.module, network, 0))
        if None in counts or length in counts or not counts:
            if is_old == "yes" and counts - {None, length}:  # Only some of its paths give another number.
                yield Suspect(call, "maybe", _ROW.message, None, is_ordinary=True)
        elif (most := max(filter(None, counts), default=0)) < length:
            yield suspect(call, is_old, _FEW.message, None)
        else:
            fix = _padded(context, call, keys, most - length) if keys and len(counts) == 1 else None
            yield suspect(call, is_old, _ROW.message, fix)


def _length(node: ast.expr) -> int | None:
    if isinstance(node, ast.List) and not any(isinstance(each, ast.Starred) for each in node.elts):
        return len(node.elts)
    return 1 if isinstance(literal(node), str) else None


def _counts(context: Context, module: Module, network: ast.expr, depth: int) -> Iterator[int | None]:
    """How many values each thing gives that may be called here. None is for an unknown number."""
    for home, made in made_at(context, network, module) if depth < _DEEPEST else ():
        callee = made.func if isinstance(made, ast.Call) else None
        if isinstance(callee, ast.Attribute) and callee.attr in _MOVES:
            yield from _counts(context, home, callee.value, depth + 1)
        elif isinstance(made, ast.Call) and made.args and context.names.path(home, made.func) == "torch.nn.Sequential":
            # Layers may be appended to a sequence, but hardly behind one that gives several values.
            yield from (None if each == 1 else each for each in _counts(context, home, made.args[-1], depth + 1))
        else:
            yield from (each for value in context.values.of(home, made) for each in _of_value(context, value, depth))
    if depth >= _DEEPEST:
        yield None


def _of_value(context: Context, value: Value, depth: int) -> Iterator[int | None]:
    if isinstance(value, Instance) and isinstance(value.of, External):
        yield next((count for path, count in _COUNTS.items() if same_thing(value.of.path, path)), None)
    elif isinstance(value, Instance) and isinstance(value.of, Class) and "__call__" not in members(value.of):
        for forward in context.values.attribute(value, "forward"):
            yield from _of_value(context, forward, depth) if isinstance(forward, Function) else [None]
    elif isinstance(value, Function) and not getattr(value.node, "decorator_list", ()):
        for home, made in (each for one in _returned(value) for each in made_at(context, one, value.module)):
            if isinstance(made, ast.Tuple) and not any(isinstance(each, ast.Starred) for each in made.elts):
                yield len(made.elts)
            else:
                yield from _counts(context, home, made.func, depth + 1) if isinstance(made, ast.Call) else [None]
    else:
        yield None


def _returned(function: Function) -> list[ast.expr]:
    if isinstance(function.node, ast.Lambda):
        return [function.node.body]
    index = function.module.index
    returns = (each for each in ast.walk(function.node) if isinstance(each, ast.Return))
    return [each.value for each in returns if each.value and index.scope_at[each] is index.scope_of[function.node]]


def _padded(context: Context, call: ast.Call, keys: ast.expr, surplus: int) -> Fix | None:
    """A `SafeModule` takes a plain spec only for a single key."""
    is_actor = same_thing(context.names.path(context.module, call.func) or "", "torchrl.modules.Actor")
    has_spec = literal(argument(call, 3, "spec") or ast.Constant(None)) is not None
    if has_spec and not (is_actor and ast.unparse(keys) == "['action']"):
        return None
    added = ", ".join([quoted(context.module, "_", keys)] * surplus)
    if isinstance(keys, ast.List):
        return Fix((changing(context.module, keys.elts[-1], lambda text: f"{text}, {added}"),))
    star = "*" if all(isinstance(made, ast.List) for _, made in made_at(context, keys)) else ""
    is_atom = isinstance(keys, ast.Name | ast.Attribute | ast.Constant)
    return Fix((changing(context.module, keys, lambda text: f"[{star}{text}, {added}]"),)) if is_atom else None


RULE = Rule(
    name=_ROW.rule,
    summary="Give a module one of its `out_keys` for each value of its network.",
    description="""\
Values beyond the keys were dropped, such as the state of a `torch.nn.GRU`. Each now gets the key `"_"`. The rule knows
torch's and TorchRL's layers, the last layer of an `nn.Sequential`, and the tuples that the project's networks return.

A module with a spec or without written keys is reported, and so is one with more keys than values. A network that
gives another number on only some of its paths is an unchecked site. Any other raises an error that names the keys, and
the shims serve it.""",
    gate=crossing(_ROW),
    example=Example(
        before="""\
from tensordict.nn import TensorDictModule
from torch import nn

memory = TensorDictModule(nn.GRU(2, 3), in_keys=["observation"], out_keys=["features"])
""",
        after="""\
from tensordict.nn import TensorDictModule
from torch import nn

memory = TensorDictModule(nn.GRU(2, 3), in_keys=["observation"], out_keys=["features", "_"])
""",
        source=("tensordict==0.5",),
    ),
    check=check,
    needs_any=tuple(path.rpartition(".")[2] for path in _ROW.names["classes"]),
)
