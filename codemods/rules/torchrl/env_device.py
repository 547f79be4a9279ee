"""`self.device = ...` in an env's constructor, which raises once the env has a device."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, same_thing
from rl_migrate.codemods.rules.base import Context, Example, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import Rewrite, suspect
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import add, put
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, same_text

_ENV = "torchrl.envs.EnvBase"
_MESSAGE = "Assigning an env's `device` raises since torchrl 0.2.0; the base class's constructor sets it."


def rewrites(context: Context) -> list[Rewrite]:
    is_old = context.versions.crosses("torchrl", Version("0.2.0")) != "no"
    return [*_rewrites(context), *_later_moves(context)] if is_old and "device" in context.module.attributes else []


def _has_own_device(context: Context, node: ast.AST) -> bool:
    cls = context.values.classes.around(context.module, node)
    lineage = context.values.classes.lineage(cls) if cls else ()
    return any(
        isinstance(each, Class) and "device" in each.module.index.scope_of[each.node].bindings for each in lineage
    )


def _later_moves(context: Context) -> Iterator[Rewrite]:
    """An env that follows the device of its input, as in `_reset`. The old setter only stored the value."""
    module, values = context.module, context.values
    for target in module.attributes["device"]:
        statement = module.parent(target)
        if (
            not isinstance(statement, ast.Assign)
            or target not in statement.targets
            or not _is_a_device(statement.value)
        ):
            continue
        is_later = getattr(module.index.scope_at[target].node, "name", "__init__") != "__init__"
        if (
            is_later
            and not _has_own_device(context, target)
            and {values.tensordicts.sort(each) for each in values.of(module, target.value)} == {"env"}
        ):
            message = "Assigning an env's `device` raises since torchrl 0.2.0. The old setter stored it as `_device`."
            yield suspect(
                target, "yes", message, Fix((rename_attribute(context, target, "_device"),)), settles=(target,)
            )


def _is_a_device(node: ast.expr) -> bool:
    if isinstance(node, ast.IfExp):
        return _is_a_device(node.body) and _is_a_device(node.orelse)
    return isinstance(node, ast.Attribute) and node.attr == "device"


def _rewrites(context: Context) -> Iterator[Rewrite]:
    module = context.module
    for call in constructions(context, _ENV):
        callee, start = call.callees[0], module.statement(call.node)
        function = module.parent(start)
        if last_name(call.node.func) != "__init__" or not isinstance(function, ast.FunctionDef) or not call.certain:
            continue
        owner = function.args.args[0].arg if function.args.args else ""
        later = [each for each in function.body if module.span(each) > module.span(start)]
        stores = [
            e for e in later if isinstance(e, ast.Assign) and list(map(ast.unparse, e.targets)) == [f"{owner}.device"]
        ]
        if (
            len(stores) != 1
            or callee.taken is not None
            or _has_own_device(context, start)
            or not _is_fixed(context, device := _device(context, stores[0].value))
        ):
            continue
        given = arguments_of(context, call.node, callee).get("device")
        edits = list(Lines(module).remove(stores))
        if not given and same_thing(callee.path, _ENV) and not has_stars(call.node):
            edits.append(replace(reshape(module, call.node, _Passing(module.text(device))), layer=2))
        elif not given or not same_text(_device(context, given.value), device):
            continue
        target = stores[0].targets[0]
        yield suspect(target, "yes", _MESSAGE, Fix(tuple(edits)), settles=(target,))


class _Passing:
    """Another rule may have written the old default there by now."""

    def __init__(self, device: str) -> None:
        self._device = device

    def __call__(self, listing: Listing) -> None:
        if written := [item for item in listing.items if item.keyword == "device"]:
            put(written[0], "device", self._device)
        else:
            add(listing, "device", self._device)


def _device(context: Context, node: ast.expr) -> ast.expr:
    """`x` of `torch.device(x)`."""
    is_wrapped = isinstance(node, ast.Call) and context.names.path(context.module, node.func) == "torch.device"
    return node.args[0] if isinstance(node, ast.Call) and is_wrapped and len(node.args) == 1 else node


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
left to `torchrl-behaviour`.""",
    gate=(Crosses("torchrl", "0.2.0"),),
    example=Example(
        before="""\
from torchrl.envs import EnvBase


class Cart(EnvBase):
    def __init__(self, device):
        super().__init__(batch_size=[])
        self.device = device
""",
        after="""\
from torchrl.envs import EnvBase


class Cart(EnvBase):
    def __init__(self, device):
        super().__init__(batch_size=[], device=device)
""",
        source=("torchrl==0.1.1",),
    ),
    check=lambda context: context.shared(rewrites),
    needs_any=("torchrl",),
)
