"""`NormalParamWrapper`, which became a layer that follows the network."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule
from rl_migrate.codemods.rules.numeric.writing import qualified
from rl_migrate.codemods.rules.spelling import imported_path
from rl_migrate.codemods.rules.torchrl.restructuring.reading import put, value_of
from rl_migrate.codemods.rules.torchrl.restructuring.sites import (
    Rewrite,
    direct_calls,
    held,
    is_instance,
    releasing,
    successor,
    target_has,
)

_WRAPPER = "torchrl.modules.NormalParamWrapper"
_MEMBERS = {"operator": "[0]", "scale_lb": "[1].scale_lb"}
_MESSAGE = (
    "NormalParamWrapper raises since torchrl 0.7.0, so the network is followed by a NormalParamExtractor. "
    "In saved weights, the prefix `operator.` becomes `0.`"
)


def rewrites(context: Context) -> list[Rewrite]:
    return [*_constructions(context), *_members(context)] if target_has(context, "0.7.0") else []


def _constructions(context: Context) -> Iterator[Rewrite]:
    for call in direct_calls(context, _WRAPPER):
        network = argument(call, 0, "operator")
        if network and not isinstance(network, ast.Starred) and _fits_a_sequence(context, call, network):
            yield Rewrite(call, "fix", _MESSAGE, _fix(context, call, network), True, settles=(call, call.func))


def _fix(context: Context, call: ast.Call, network: ast.expr) -> Fix:
    sequential, for_sequential = _sequential(context, call)
    extractor, for_extractor = successor(context, "tensordict.nn.NormalParamExtractor", call.func)

    def change(listing: Listing) -> None:
        first = next(item for item in listing.items if item.keyword in (None, "operator"))
        options = [item.text for item in listing.items if item is not first]
        for position in reversed(range(len(listing.items))):
            if listing.items[position] is not first:
                listing.remove(position)
        put(first, None, value_of(first))
        listing.opening = f"{sequential}("
        listing.insert(1, f"{extractor}({', '.join(options)})")

    edit = replace(reshape(context.module, call, change), layer=2)
    return Fix.joined([Fix((edit,)), for_sequential, for_extractor, releasing(call.func)])


def _sequential(context: Context, at: ast.AST) -> tuple[str, Fix]:
    module = context.module
    for binding in module.imports:
        rest = {"torch.nn": ".Sequential", "torch.nn.Sequential": ""}.get(imported_path(context, binding) or "")
        scopes = module.index.scope_at[at].visible(binding.name)
        visible = [each for scope in scopes for each in scope.bindings.get(binding.name, ())]
        if rest is not None and binding.name != "torch" and visible == [binding]:
            return binding.name + rest, Fix()
    return qualified(context, "torch.nn.Sequential", at)


def _fits_a_sequence(context: Context, call: ast.Call, network: ast.expr) -> bool:
    """`nn.Sequential` passes one value on, where the wrapper took and gave several."""
    own = [each for each in held(context, network) if isinstance(each, Instance) and isinstance(each.of, Class)]
    forwards = [each for one in own for each in context.values.attribute(one, "forward") if isinstance(each, Function)]
    if any(_takes_or_gives_several(each) for each in forwards):
        return False
    for use in _uses(context, call):
        parent = context.module.parent(use)
        user = context.module.parent(parent) if isinstance(parent, ast.keyword) else parent
        if isinstance(user, ast.Call) and user.func is use and len(user.args) > 1:
            return False
        if isinstance(user, ast.Call) and argument(user, 0, "module") is use:
            inputs, outputs = argument(user, 1, "in_keys"), argument(user, 2, "out_keys")
            if _count(inputs) > 1 or _count(outputs) > 2:
                return False
    return True


def _count(keys: ast.expr | None) -> int:
    return len(keys.elts) if isinstance(keys, ast.List) else 0


def _takes_or_gives_several(forward: Function) -> bool:
    arguments = forward.node.args
    returns = (each for each in ast.walk(forward.node) if isinstance(each, ast.Return))
    return len(arguments.args) - len(arguments.defaults) > 2 or any(isinstance(e.value, ast.Tuple) for e in returns)


def _uses(context: Context, call: ast.Call) -> list[ast.expr]:
    module = context.module
    statement = module.statement(call)
    targets = statement.targets if isinstance(statement, ast.Assign) and statement.value is call else []
    bindings = [module.index.binding_of[each] for each in targets if isinstance(each, ast.Name)]
    return [call, *(use for each in bindings for use in context.names.uses(module, each))]


def _members(context: Context) -> Iterator[Rewrite]:
    module = context.module
    for name, new in _MEMBERS.items():
        for node in module.attributes.get(name, ()):
            owners = [
                is_instance(context, each, _WRAPPER) and isinstance(each, Instance) and isinstance(each.of, External)
                for each in held(context, node.value)
            ]
            if any(owners):
                end = module.span(node)[1]
                fix = Fix((Edit(end - len(name) - 1, end, new),))
                is_safe = all(owners) and module.text(node).endswith(f".{name}")
                message = f"`{name}` of a NormalParamWrapper is `{new}` of the sequence that replaces it"
                yield Rewrite(node, "fix" if is_safe else "unsafe", message, fix)


RULE = Rule(
    name="torchrl-normal-params",
    summary="Replace `NormalParamWrapper` by the network and a `NormalParamExtractor`.",
    description="""\
`nn.Sequential` passes on one value, so a network that is seen to take or to return several is left to
`torchrl-removed`, as is a subclass of the wrapper.""",
    gate="the target is torchrl 0.7.0 or later",
    example=Example(
        before="""\
from torch import nn
from torchrl.modules import NormalParamWrapper

head = NormalParamWrapper(nn.Linear(3, 2), scale_lb=0.01)
""",
        after="""\
from tensordict.nn import NormalParamExtractor
from torch import nn

head = nn.Sequential(nn.Linear(3, 2), NormalParamExtractor(scale_lb=0.01))
""",
    ),
    check=lambda context: context.shared(rewrites),
    needs_any=("NormalParamWrapper",),
)
