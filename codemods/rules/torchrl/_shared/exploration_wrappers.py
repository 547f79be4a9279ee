"""An exploration wrapper's construction, as that of a sequence of the policy and a module."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal
from rl_migrate.codemods.analysis.kinds import NONE, Instance, Value
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.analysis.scopes import COMPREHENSIONS
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.listing import Item, Listing
from rl_migrate.codemods.rules._shared.spelling import same_thing
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import target_signature
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses
from rl_migrate.codemods.rules.torchrl._shared.invocations import Callee
from rl_migrate.codemods.rules.torchrl._shared.reading import Argument, arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import add, put, rebuilt, releasing, successor, take, value_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change

GREEDY = "torchrl.modules.EGreedyWrapper"
GAUSSIAN = "torchrl.modules.AdditiveGaussianWrapper"
DRIFTING = "torchrl.modules.OrnsteinUhlenbeckProcessWrapper"
WRAPPERS = (GREEDY, GAUSSIAN, DRIFTING)
_SEQUENCE = "tensordict.nn.TensorDictSequential"
_WITH_SPECS = ("torchrl.modules.SafeModule", "torchrl.modules.SafeSequential")
_OPTIONAL_SPEC = "spec or None"  # With None, the wrapper took its policy's.
_OWN_SEQUENCE = change("torchrl-exploration-module", "sequence")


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
    if "spec" in given and NONE in context.values.of(context.module, (spec := given["spec"]).value):
        if not isinstance(spec.node, ast.keyword) or not (is_plain(spec.value) or literal(spec.value) is None):
            return None
        given[_OPTIONAL_SPEC] = given.pop("spec")
    policy = given["policy"].value
    in_comprehension = any(isinstance(each, COMPREHENSIONS) for each in context.module.ancestors(call))
    can_name = is_plain(policy) or (context.versions.has_python(8) and not in_comprehension)
    if "spec" in given:
        return (wrapper, given) if can_name or wrapper != GREEDY else None
    policies = values_at(context, policy) - {UNKNOWN}
    if needs_spec(wrapper, given):
        is_lost = bool(policies) and all(map(lacks_spec, policies))
    else:
        is_lost = any(_loses_spec(context, each) for each in policies)
    return (wrapper, given) if can_name and not is_lost else None


def needs_spec(wrapper: str, given: dict[str, Argument]) -> bool:
    """The wrapper raised without one."""
    return wrapper == GREEDY or (wrapper == GAUSSIAN and ("safe" not in given or literal(given["safe"].value) is True))


def lacks_spec(policy: Value) -> bool:
    """tensordict's own modules have none, unless `torchrl-safe-module` rebuilds them."""
    if not isinstance(policy, Instance) or not isinstance(policy.of, External) or not policy.site:
        return False
    is_sequence = same_thing(policy.of.path, _SEQUENCE)
    has_spec = argument(policy.site.call, None if is_sequence else 3, "spec") is not None
    return (catalogue.canonical(policy.of.path) or "").startswith("tensordict.") and not has_spec


def _loses_spec(context: Context, policy: Value) -> bool:
    """TorchRL's own sequence had the specs of its parts, and becomes tensordict's."""
    path = policy.of.path if isinstance(policy, Instance) and isinstance(policy.of, External) else ""
    return same_thing(path, _SEQUENCE) and (path.startswith("torchrl.") or crosses(context, _OWN_SEQUENCE) == "yes")


def _is_given_a_spec(context: Context, policy: Value) -> bool:
    site = policy.site if isinstance(policy, Instance) else None
    spec = argument(site.call, None, "spec") if site else None
    return bool(site and spec and NONE not in context.values.of(site.module, spec))


def sequence_for(context: Context, call: ast.Call, wrapper: str, given: dict[str, Argument]) -> Fix:
    sequential, for_sequential = successor(context, _SEQUENCE, call.func)
    explorer, for_explorer = successor(context, module_for(wrapper), call.func)
    policy = given["policy"].value
    name = context.module.text(policy) if is_plain(policy) else fresh(context, "policy", call)
    added, for_spec = _added(context, wrapper, given, name), Fix()
    if "spec" not in given:
        spec, for_spec = _spec(context, call, wrapper, given, name)
        if (optional := given.get(_OPTIONAL_SPEC)) and is_plain(optional.value):
            text = context.module.text(optional.value)
            spec = f"{spec} if {text} is None else {text}"
        added = {"spec": spec, **added}
    positions = {call.args.index(each.value): key for key, each in given.items() if each.value in call.args}

    def edit(listing: Listing) -> str:
        for position, keyword in positions.items():
            put(listing.items[position], keyword, value_of(listing.items[position]))
        for item in listing.items:
            if item.keyword == "key":
                put(item, "action_key", value_of(item))
        policy_text = take(listing, "policy")
        if _OPTIONAL_SPEC in given:
            take(listing, "spec")
        if not is_plain(policy) and any(value.startswith((f"{name}.", f"getattr({name},")) for value in added.values()):
            policy_text = f"({name} := {policy_text})"
        for keyword, value in added.items():
            add(listing, keyword, value)
        listing.opening = f"{explorer}("
        return _nested(sequential, policy_text, listing)

    return rebuilt(context, call, edit, for_sequential, for_explorer, for_spec, releasing(call.func))


def _spec(context: Context, call: ast.Call, wrapper: str, given: dict[str, Argument], policy: str) -> tuple[str, Fix]:
    """The wrappers took the policy's spec, and two of them could do without. The modules must be given one."""
    policies = values_at(context, given["policy"].value)
    is_absent = all(map(lacks_spec, policies))
    if wrapper == DRIFTING:
        is_there = all(is_instance(context, each, *_WITH_SPECS) for each in policies)
    else:
        is_there = needs_spec(wrapper, given) or all(_is_given_a_spec(context, each) for each in policies)
    # A sequence of the first releases loses its spec, and that must not pass for having had none.
    if is_there or (UNKNOWN in policies and crosses(context, _OWN_SEQUENCE) == "yes"):
        # That module adds its own entries to the spec that it is given.
        return f"{policy}.spec.clone()" if wrapper == DRIFTING else f"{policy}.spec", Fix()
    composite, needs = successor(context, "torchrl.data.Composite", call.func)
    attribute = quoted(context.module, "spec", call)
    if wrapper == DRIFTING:
        return f"{composite}()" if is_absent else f"getattr({policy}, {attribute}, {composite}()).clone()", needs
    action_key = given.get("action_key")
    key = context.module.text(action_key.value) if action_key else quoted(context.module, "action", call)
    free = f"{composite}({{{key}: {composite}()}})"  # An empty composite bounds no value of any shape or dtype.
    return free if is_absent else f"getattr({policy}, {attribute}, {{}}).get({key}, None) or {free}", needs


def _added(context: Context, wrapper: str, given: dict[str, Argument], policy: str) -> dict[str, str]:
    added = {}
    if wrapper == GAUSSIAN and "safe" not in given:
        added["safe"] = "True"
    signature = target_signature(Callee(module_for(wrapper)), context.versions)
    if wrapper == GREEDY and signature and "device" in signature.names:
        # The module refuses an action on another device than its own.
        policies = values_at(context, given["policy"].value)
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
