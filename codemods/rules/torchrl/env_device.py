"""`self.device = ...` in an env's constructor, which raises once the env has a device."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.models.hooks import members
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, same_thing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import add, put, rebuilt
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, per_file, same_text
from rl_migrate.codemods.rules.torchrl._shared.syntax import neighbours
from rl_migrate.compat.catalogue.changes import ENV_DEVICE

_ENV = "torchrl.envs.EnvBase"
_IN_CONSTRUCTOR = f"{ENV_DEVICE.message}; the base class's constructor sets it."
_LATER = f"{ENV_DEVICE.message}. The old setter stored it as `_device`."


def check(context: Context) -> Iterator[Suspect]:
    yield from _assignments(context)
    yield from from_rows(ENV_DEVICE.rule, context)


@per_file
def _assignments(context: Context) -> Iterator[Suspect]:
    if crosses(context, ENV_DEVICE) != "no" and "device" in context.module.assigned_attributes:
        yield from _in_constructors(context)
        yield from _later_moves(context)


def _has_own_device(context: Context, node: ast.AST) -> bool:
    cls = context.values.classes.around(context.module, node)
    return cls is not None and "device" in members(*context.values.classes.lineage(cls))


def _later_moves(context: Context) -> Iterator[Suspect]:
    """An env that follows the device of its input, as in `_reset`."""
    module, values = context.module, context.values
    for target in module.attributes["device"]:
        statement = module.parent(target)
        is_move = isinstance(statement, ast.Assign) and target in statement.targets and _is_a_device(statement.value)
        if not is_move or getattr(module.index.scope_at[target].node, "name", "__init__") == "__init__":
            continue
        is_env = set(map(values.tensordicts.sort, values.of(module, target.value))) == {"env"}
        if is_env and not _has_own_device(context, target):
            fix = Fix((rename_attribute(context, target, "_device"),))
            yield suspect(target, "yes", _LATER, fix, settles=(target,))


def _is_a_device(node: ast.expr) -> bool:
    if isinstance(node, ast.IfExp):
        return _is_a_device(node.body) and _is_a_device(node.orelse)
    return isinstance(node, ast.Attribute) and node.attr == "device"


def _in_constructors(context: Context) -> Iterator[Suspect]:
    module = context.module
    for call in constructions(context, _ENV):
        callee, function = call.callees[0], module.parent(module.statement(call.node))
        if last_name(call.node.func) != "__init__" or not isinstance(function, ast.FunctionDef) or not call.certain:
            continue
        own = [f"{receiver.arg}.device" for receiver in function.args.args[:1]]
        later = (statement for statement in neighbours(module, call.node)[1] if isinstance(statement, ast.Assign))
        stores = [statement for statement in later if list(map(ast.unparse, statement.targets)) == own]
        if len(stores) != 1 or callee.taken is not None or _has_own_device(context, function):
            continue
        device, given = _device(context, stores[0].value), arguments_of(context, call.node, callee).get("device")
        fix = Fix(tuple(Lines(module).remove(stores)))
        if not given and same_thing(callee.path, _ENV) and not has_stars(call.node):
            fix = rebuilt(context, call.node, partial(_pass, module.text(device)), fix)
        elif not given or not same_text(_device(context, given.value), device):
            continue
        if _is_fixed(context, device):
            target = stores[0].targets[0]
            yield suspect(target, "yes", _IN_CONSTRUCTOR, fix, settles=(target,))


def _pass(device: str, listing: Listing) -> None:
    """Another rule may have written the old default there by now."""
    if written := [item for item in listing.items if item.keyword == "device"]:
        put(written[0], "device", device)
    else:
        add(listing, "device", device)


def _device(context: Context, node: ast.expr) -> ast.expr:
    match node:
        case ast.Call(function, [name]) if context.names.path(context.module, function) == "torch.device":
            return name
    return node


def _is_fixed(context: Context, node: ast.expr) -> bool:
    """It has the same value at the start of the constructor."""
    while isinstance(node, ast.Attribute):
        if any(isinstance(e.ctx, ast.Store) and same_text(e, node) for e in context.module.attributes[node.attr]):
            return False
        node = node.value
    if not isinstance(node, ast.Name):
        return isinstance(node, ast.Constant)
    scope = context.module.index.scope_at[node]
    first = vars(scope.node)["args"].args[0]
    return all(isinstance(each.node, ast.arg) and each.node is not first for each in scope.bindings.get(node.id, ()))


RULE = Rule(
    name="torchrl-env-device",
    summary="Let the base class's constructor set an env's device.",
    description="""\
Deletes the assignment where `super().__init__` is given the same device, and moves it there where that is given none.
A later method that takes over the device of a tensor sets `_device`, as the old setter did. Any other assignment is
left to `torchrl-behaviour`. A read of an env's `dtype`, which the constructor no longer takes, is reported.""",
    gate=(*crossing(ENV_DEVICE), *gate_of(ENV_DEVICE.rule)),
    example=Example(
        before="""\
from torchrl.envs import EnvBase


class Cart(EnvBase):
    def __init__(self, device, reward_spec):
        super().__init__(batch_size=[])
        self.device = device
        self.reward_spec = reward_spec
""",
        after="""\
from torchrl.envs import EnvBase


class Cart(EnvBase):
    def __init__(self, device, reward_spec):
        super().__init__(batch_size=[], device=device)
        self.reward_spec = reward_spec
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    needs_any=("torchrl",),
)
