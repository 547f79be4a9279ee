"""The exploration wrappers, which became modules that follow the policy, and the code that uses them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import Instance, Value
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared import exploration_wrappers as wrappers
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import holds, is_instance, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import (
    constructions,
    context_of,
    made_at,
    per_file,
    project_calls,
)
from rl_migrate.compat.catalogue.changes import change

_ROW, _TRAINER = change("torchrl-exploration-module"), change("torchrl-exploration-module", "trainer")
_SHARED = change(_ROW.rule, "shared-action")
_SCHEDULE = _ROW.names["schedule"]
_OWN = (*_SCHEDULE, "step", *_ROW.names["settings"])
_WORDS = tuple(each.rpartition(".")[2] for each in wrappers.WRAPPERS)


@per_file
def check(context: Context) -> Iterator[Suspect]:
    yield from _constructions(context)
    if context.names.shared(_builds_a_wrapper):
        yield from _members(context)
        yield from _probes(context)


def _builds_a_wrapper(names: Names) -> bool:
    """Following every receiver is costly, and the words may stand in prose, exports or the project's classes."""
    calls = project_calls(names.project, *_WORDS)
    return any(isinstance(each, External) for module, call in calls for each in names.origins(module, call.func))


def _constructions(context: Context) -> Iterator[Suspect]:
    for call in (each.node for each in constructions(context, *wrappers.WRAPPERS)):
        if found := wrappers.rewritable(context, call):
            old, new = (each.rpartition(".")[2] for each in (found[0], wrappers.module_for(found[0])))
            message = _ROW.message.format(old=old, new=new)
            if found[0] == wrappers.DRIFTING:
                message += " The noise restarts with an episode only if the env has an InitTracker."
            elif found[0] == wrappers.GREEDY and crosses(context, _SHARED) == "yes":
                message += f" {_SHARED.message}"
            policies = values_at(context, found[1]["policy"].value)
            if "spec" not in found[1] and wrappers.needs_spec(*found) and any(map(wrappers.lacks_spec, policies)):
                message += " A policy without a `spec` may get here too: for that one, pass the action spec."
            fix = wrappers.sequence_for(context, call, *found)
            yield suspect(
                call, "yes", message, fix, differs=True, settles=(call, call.func, *call.args, *call.keywords)
            )


def _becomes_a_sequence(context: Context, value: Value) -> bool:
    if not isinstance(value, Instance) or not value.site or not is_instance(context, value, *wrappers.WRAPPERS):
        return False
    home, call = context_of(context, value.site.module), value.site.call
    is_ignored = home.ignores.skips_file or home.ignores.at_node(_ROW.rule, home.module, call)
    return not is_ignored and wrappers.rewritable(home, call) is not None


def _members(context: Context) -> Iterator[Suspect]:
    for name, nodes in context.module.attributes.items():
        for node in nodes if name not in _ROW.names["of_any_module"] and not name.startswith("__") else ():
            owners = values_at(context, node.value)
            others = [each for each in owners if not _becomes_a_sequence(context, each)]
            if len(others) < len(owners):
                yield _member(context, node, others)
            elif name in (*_SCHEDULE, "step") and _is_a_collectors_policy(context, node.value):
                yield _member(context, node, [UNKNOWN])


def _is_a_collectors_policy(context: Context, node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "policy" and any(holds(context, node.value, "collector"))


def _member(context: Context, node: ast.Attribute, others: list[Value]) -> Suspect:
    module, name = context.module, node.attr
    index = "[-1]" if name in _OWN else "[0]"
    new = index if name == "td_module" else f"{index}.{name}"
    message = f"An exploration wrapper is now a sequence of the policy and a module, so its `.{name}` is `{new}`"
    # A policy that was not wrapped has no schedule, so the line never ran with one.
    if name in (*_SCHEDULE, "step"):
        others = [each for each in others if not _is_bare_policy(context, each)]
    if any(each != UNKNOWN for each in others) or _is_probed(context, node):
        return suspect(node, "yes", f"{message}. This may also be another object: tell the two apart.", None)
    if name == "td_module":
        fix = Fix((Edit(*module.span(node), lambda text: text.removesuffix(name).rstrip().removesuffix(".") + new),))
    else:
        fix = followed_by(module, node.value, index)
    if name in _SCHEDULE and isinstance(node.ctx, ast.Load) and not _is_only_a_number(context, node):
        fix, message = Fix.joined([fix, followed_by(module, node, ".reshape(1)")]), f"{message}, with shape ()"
    return suspect(node, "yes", message, fix, "this may be another object" * bool(others))


def _is_probed(context: Context, node: ast.Attribute) -> bool:
    tests = (each.test for each in context.module.ancestors(node) if isinstance(each, ast.If | ast.IfExp))
    return any(string_of(part) == node.attr for test in tests for part in ast.walk(test))


def _is_bare_policy(context: Context, value: Value) -> bool:
    is_explorer = is_instance(context, value, *wrappers.WRAPPERS, *map(wrappers.module_for, wrappers.WRAPPERS))
    is_own = isinstance(value, Instance) and value.site is None
    return not is_explorer and not is_own and is_instance(context, value, "tensordict.nn.TensorDictModuleBase")


def _is_only_a_number(context: Context, node: ast.Attribute) -> bool:
    parent = context.module.parent(node)
    if isinstance(parent, ast.Call):
        return last_name(parent.func) in ("float", "add_scalar", "log_scalar")
    return isinstance(parent, ast.Attribute) and parent.attr in ("item", "fill_")


def _may_be_a_whole_policy(context: Context, node: ast.expr) -> bool:
    """The analysis cannot follow it, and the code does not take a sequence's last module already."""
    texts = (ast.unparse(each) for _, each in made_at(context, node))
    return values_at(context, node) == {UNKNOWN} and not any("[-1]" in each for each in texts)


def _probes(context: Context) -> Iterator[Suspect]:
    """Code that asks whether the policy has a schedule would now skip it without a word."""
    is_sequence = partial(_becomes_a_sequence, context)
    callees = (each for name in ("hasattr", "getattr", "make_trainer") for each in context.module.mentions(name))
    for call in filter(None, (call_of(context.module, each) for each in callees)):
        name = context.module.imported_name(call.func)
        if name in ("hasattr", "getattr") and len(call.args) > 1 and string_of(call.args[1]) in _OWN:
            is_unseen = string_of(call.args[1]) == "step" and _may_be_a_whole_policy(context, call.args[0])
            if is_unseen or any(map(is_sequence, values_at(context, call.args[0]))):
                message = "An exploration wrapper is now a sequence without this member: ask its last module, `[-1]`."
                yield suspect(call, "yes", message, None)
        elif name == "make_trainer" and (context.names.path(context.module, call.func) or "").startswith("torchrl."):
            given = [*call.args, *(each.value for each in call.keywords)]
            if any(is_sequence(value) for each in given for value in values_at(context, each)):
                yield suspect(call, "yes", _TRAINER.message, None)


RULE = Rule(
    name=_ROW.rule,
    summary="Replace the exploration wrappers by a sequence of the policy and an exploration module.",
    description="""\
Covers `EGreedyWrapper`, `AdditiveGaussianWrapper` and `OrnsteinUhlenbeckProcessWrapper`. Wherever the project uses the
result, `step`, `eps` and their kin go to the last module, and what the wrapper passed on goes to the first.

Where the wrapper could do without a spec, the module gets an empty composite, which bounds nothing. A subclass, a call
with spread arguments, and a policy that lacks a spec which its wrapper needed are left to `torchrl-removed`.""",
    gate=reaching(_ROW),
    example=Example(
        before="""\
from torchrl.modules import AdditiveGaussianWrapper

explorer = AdditiveGaussianWrapper(actor, sigma_end=0.0)
explorer.step(64)
""",
        after="""\
from tensordict.nn import TensorDictSequential
from torchrl.modules import AdditiveGaussianModule

explorer = TensorDictSequential(actor, AdditiveGaussianModule(sigma_end=0.0, spec=actor.spec, safe=True))
explorer[-1].step(64)
""",
    ),
    check=check,
    needs_any=_WORDS,
)
