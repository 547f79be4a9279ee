"""`NormalParamWrapper`, which became a layer that follows the network."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, known_argument
from rl_migrate.codemods.analysis.kinds import Class, Container, Function, Instance, Site, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules._shared.spelling import imported_path
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows
from rl_migrate.codemods.rules.torchrl._shared.changes import reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import put, rebuilt, releasing, successor, value_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import direct_calls, per_file
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change

_ROW = change("torchrl-normal-params")


@per_file
def check(context: Context) -> Iterator[Suspect]:
    for call in direct_calls(context, "torchrl.modules.NormalParamWrapper"):
        if (network := known_argument(call, 0, "operator")) and _fits_a_sequence(context, call, network):
            yield suspect(call, "yes", _ROW.message, _fix(context, call), differs=True, settles=(call, call.func))
    yield from from_rows(RULE.name, context)


def _fix(context: Context, call: ast.Call) -> Fix:
    sequential, for_sequential = _sequential(context, call)
    extractor, for_extractor = successor(context, "tensordict.nn.NormalParamExtractor", call.func)

    def edit(listing: Listing) -> None:
        first = next(item for item in listing.items if item.keyword in (None, "operator"))
        options = [item.text for item in listing.items if item is not first]
        for position in reversed(range(len(listing.items))):
            if listing.items[position] is not first:
                listing.remove(position)
        put(first, None, value_of(first))
        listing.opening = f"{sequential}("
        listing.insert(1, f"{extractor}({', '.join(options)})")

    return rebuilt(context, call, edit, for_sequential, for_extractor, releasing(call.func))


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
    networks = [each for each in values_at(context, network) if isinstance(each, Instance)]
    stock = {each.of.path.rpartition(".")[2] for each in networks if isinstance(each.of, External)}
    if not stock.isdisjoint(_ROW.names["recurrent"]):
        return False
    own = [each for each in networks if isinstance(each.of, Class)]
    forwards = [each for one in own for each in context.values.attribute(one, "forward") if isinstance(each, Function)]
    is_given_several = Site(context.module, call) in context.names.shared(_used_with_several)
    return not is_given_several and not any(map(_takes_or_gives_several, forwards))


def _used_with_several(names: Names) -> set[Site | None]:
    """The modules that are called with several values, or that stand between several keys."""
    values = names.shared(Values)
    found: set[Value] = set()
    for module in {each for word in ("torch", *catalogue.PACKAGES) for each in names.project.modules_with(word)}:
        for call in module.all(ast.Call):
            if len(call.args) < 2 and not call.keywords and not has_stars(call):
                continue
            callee = call.func
            if not isinstance(callee, ast.Attribute) or values.classes.stores_of(callee.attr):
                found |= values.of(module, callee) if len(call.args) > 1 or has_stars(call) else set()
            inputs, outputs = argument(call, 1, "in_keys"), argument(call, 2, "out_keys")
            if inputs and (network := argument(call, 0, "module")) and (outputs or call.keywords):
                is_wide = _count(values, module, inputs) > 1 or _count(values, module, outputs) > 2
                found |= values.of(module, network) if is_wide else set()
    return {each.site for each in found if isinstance(each, Instance)}


def _count(values: Values, module: Module, keys: ast.expr | None) -> int:
    lists = (each.node for each in values.of(module, keys) if isinstance(each, Container)) if keys else ()
    return max((len(each.elts) for each in lists if isinstance(each, ast.List)), default=0)


def _takes_or_gives_several(forward: Function) -> bool:
    arguments = forward.node.args
    returns = (each for each in ast.walk(forward.node) if isinstance(each, ast.Return))
    return len(arguments.args) - len(arguments.defaults) > 2 or any(isinstance(e.value, ast.Tuple) for e in returns)


RULE = Rule(
    name="torchrl-normal-params",
    summary="Replace `NormalParamWrapper` by the network and a `NormalParamExtractor`.",
    description="""\
`nn.Sequential` passes on one value, so a network that is seen to take or to return several is left to
`torchrl-removed`, as is a subclass of the wrapper.""",
    gate=reaching(_ROW),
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
    check=check,
    needs_any=("NormalParamWrapper",),
)
