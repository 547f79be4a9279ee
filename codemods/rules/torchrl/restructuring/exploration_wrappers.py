"""An exploration wrapper's construction, as that of a sequence of the policy and a module."""

from __future__ import annotations

import ast
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import NONE, Instance, Value
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.analysis.scopes import COMPREHENSIONS
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Item, Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.spelling import same_thing
from rl_migrate.codemods.rules.torchrl.argument_fates import target_signature
from rl_migrate.codemods.rules.torchrl.invocations import Callee
from rl_migrate.codemods.rules.torchrl.restructuring.reading import Argument, add, arguments_of, put, take, value_of
from rl_migrate.codemods.rules.torchrl.restructuring.sites import held, is_instance, is_plain, releasing, successor
from rl_migrate.codemods.rules.variables import fresh
from rl_migrate.compat import catalogue

GREEDY = "torchrl.modules.EGreedyWrapper"
GAUSSIAN = "torchrl.modules.AdditiveGaussianWrapper"
DRIFTING = "torchrl.modules.OrnsteinUhlenbeckProcessWrapper"
WRAPPERS = (GREEDY, GAUSSIAN, DRIFTING)


def module_for(wrapper: str) -> str:
    return wrapper.removesuffix("Wrapper") + "Module"


def rewritable(context: Context, call: ast.Call) -> tuple[str, dict[str, Argument]] | None:
    """The wrapper that the call builds and its arguments, if the call can be rewritten."""
    path = context.names.path(context.module, call.func) or ""
    wrapper = next((each for each in WRAPPERS if same_thing(path, each)), None)
    row = catalogue.name_change(wrapper) if wrapper else None
    if not wrapper or not row or context.versions.targets["torchrl"] < row.dropped or has_stars(call):
        return None
    given = arguments_of(context, call, Callee(path))
    if "policy" not in given or len(given) != len(call.args) + len(call.keywords):
        return None
    if not all(each.is_certain for each in given.values()):
        return None
    if "spec" in given:
        return None if NONE in context.values.of(context.module, given["spec"].value) else (wrapper, given)
    policy = given["policy"].value
    in_comprehension = any(isinstance(each, COMPREHENSIONS) for each in context.module.ancestors(call))
    lacking = [lacks_spec(each) for each in held(context, policy) - {UNKNOWN}]
    has_no_spec = bool(lacking) and all(lacking)
    return None if has_no_spec or (in_comprehension and not is_plain(policy)) else (wrapper, given)


def lacks_spec(policy: Value) -> bool:
    """tensordict's own modules have none, unless `torchrl-safe-module` rebuilds them."""
    if not isinstance(policy, Instance) or not isinstance(policy.of, External) or not policy.site:
        return False
    has_spec = any(each.arg == "spec" for each in policy.site.call.keywords)
    return (catalogue.canonical(policy.of.path) or "").startswith("tensordict.") and not has_spec


def sequence_for(context: Context, call: ast.Call, wrapper: str, given: dict[str, Argument]) -> Fix:
    sequential, for_sequential = successor(context, "tensordict.nn.TensorDictSequential", call.func)
    explorer, for_explorer = successor(context, module_for(wrapper), call.func)
    policy = given["policy"].value
    name = context.module.text(policy) if is_plain(policy) else fresh(context, "policy", call)
    added = _added(context, wrapper, given, name)
    positions = {call.args.index(each.value): key for key, each in given.items() if each.value in call.args}

    def change(listing: Listing) -> str:
        for position, keyword in positions.items():
            put(listing.items[position], keyword, value_of(listing.items[position]))
        for item in listing.items:
            if item.keyword == "key":
                put(item, "action_key", value_of(item))
        policy_text = take(listing, "policy")
        if not is_plain(policy) and any(value.startswith(f"{name}.") for value in added.values()):
            policy_text = f"({name} := {policy_text})"
        for keyword, value in added.items():
            add(listing, keyword, value)
        listing.opening = f"{explorer}("
        return _nested(sequential, policy_text, listing)

    edit = replace(reshape(context.module, call, change), layer=2)
    return Fix.joined([Fix((edit,)), for_sequential, for_explorer, releasing(call.func)])


def _added(context: Context, wrapper: str, given: dict[str, Argument], policy: str) -> dict[str, str]:
    added = {}
    if "spec" not in given:
        # That module adds its own entries to the spec that it is given.
        added["spec"] = f"{policy}.spec.clone()" if wrapper == DRIFTING else f"{policy}.spec"
    if wrapper == GAUSSIAN and "safe" not in given:
        added["safe"] = "True"
    signature = target_signature(Callee(module_for(wrapper)), context.versions)
    if wrapper == GREEDY and signature and "device" in signature.names:
        # The module refuses an action on another device than its own.
        policies = held(context, given["policy"].value)
        if "spec" not in given or all(is_instance(context, e, "tensordict.nn.TensorDictModule") for e in policies):
            added["device"] = f"{policy}.device"
    return added


def _nested(sequential: str, policy: str, explorer: Listing) -> str:
    """Where each argument had a line of its own, so have the two modules."""
    if "\n" not in explorer.lead:
        return f"{sequential}({policy}, {explorer})"
    newline = "\r\n" if "\r\n" in explorer.lead else "\n"
    inner, outer = explorer.lead.rpartition("\n")[2], explorer.items[-1].after.rpartition("\n")[2]
    level = inner.removeprefix(outer) if "\n" in explorer.items[-1].after else "    "
    explorer.lead = explorer.lead.replace("\n", f"\n{level}")
    for item in explorer.items:
        if not any(mark in item.text for mark in ('"""', "'''", "\\")):
            item.text = item.text.replace("\n", f"\n{level}")
        item.after = item.after.replace("\n", f"\n{level}")
    items = [Item(policy, after=newline + inner), Item(str(explorer), after=newline + inner.removesuffix(level))]
    return str(Listing(f"{sequential}(", newline + inner, items, trailing_comma=True, closing=")"))
