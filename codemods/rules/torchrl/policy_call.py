"""A policy that takes the tensordict, and that rollouts and collectors now take for one of tensors."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of, known_argument, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Partial, Value
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import is_reached, suspect
from rl_migrate.codemods.rules.torchrl._shared.members import assigns, defines
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, on_receiver, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions
from rl_migrate.codemods.rules.torchrl._shared.syntax import passed
from rl_migrate.compat.catalogue.changes import change

_RULE = "torchrl-policy-call"
_CALL, _COLLECTED, _KEYWORD = change(_RULE), change(_RULE, "collected-function"), change(_RULE, "keyword")
_COLLECTORS = ("torchrl.collectors.Collector", "torchrl.collectors.MultiCollector")


def check(context: Context) -> Iterator[Suspect]:
    yield from from_rows(_RULE, context)
    if crosses(context, _CALL) != "yes":  # Later code may mean a policy of tensors.
        return
    for method, call in method_calls(context.module, "rollout"):
        if any(_is_mistaken(context, each) for each in _policies(context, call, known_argument(call, 1, "policy"))):
            yield on_receiver(
                call, may_be_a(context, "env", method.value), "yes", _CALL.message, _trusting(context, call)
            )
    for built in constructions(context, *_COLLECTORS):
        policies = _policies(context, built.node, passed(built, 1, ["policy"]))
        if any(_was_trusted(context, each) and _is_mistaken(context, each) for each in policies):
            is_sure = all(_was_trusted(context, each) for each in policies) and built.callees[0].taken is None
            doubt = built.doubt if is_sure else "The policy may also be a module that takes tensors."
            yield suspect(built.node, "yes", _CALL.message, _trusting(context, built.node), doubt)


def _policies(context: Context, call: ast.Call, policy: ast.expr | None) -> frozenset[Value]:
    return values_at(context, policy) if policy and not keyword_of(call, "trust_policy") else frozenset()


def _trusting(context: Context, call: ast.Call) -> Fix | None:
    return Fix((adding(context.module, call, "trust_policy=True"),)) if is_reached(context, _KEYWORD) else None


def _has_keys(context: Context, policy: Value) -> bool:
    return defines(context, policy, "in_keys") or assigns(context, policy, "in_keys")


def _was_trusted(context: Context, policy: Value) -> bool:
    """A collector has always wrapped a module that names no keys."""
    bases = context.values.tensordicts.bases(policy)
    if any(each.startswith("torch.nn.") for each in bases):
        return _has_keys(context, policy)
    return crosses(context, _COLLECTED) == "yes"


def _is_mistaken(context: Context, policy: Value) -> bool:
    if isinstance(policy, Instance) and isinstance(policy.of, Class):
        if any(
            derives(each, "tensordict.nn.TensorDictModuleBase") for each in context.values.tensordicts.bases(policy)
        ):
            return False
        methods = [each for name in ("forward", "__call__") for each in context.values.attribute(policy, name)]
        return _has_keys(context, policy) or any(_is_mistaken(context, each) for each in methods)
    if not isinstance(policy, Function):
        return isinstance(policy, Partial)
    given = policy.node.args
    parameters = [each for each in (*given.posonlyargs, *given.args, *given.kwonlyargs) if each.arg != "self"]
    if len(parameters) != 1 or given.vararg or given.kwarg:
        return True
    is_typed = (
        (last_name(parameters[0].annotation) or "").startswith("TensorDict") if parameters[0].annotation else False
    )
    return parameters[0].arg not in ("tensordict", "td") and (not is_typed or policy.module.postpones_annotations)


RULE = Rule(
    name=_RULE,
    summary="Let a rollout or a collector hand the tensordict to a function or a plain module, as it did.",
    description="""\
Today such a policy is called with the observations' tensors unless its one parameter has a known name, and a plain
module with `in_keys` is refused. The rule adds `trust_policy=True` where it sees a policy of that kind. `run` also
serves those that it cannot see. `update_policy_weights_` on a collector whose policy is no module is reported.""",
    gate=(*crossing(_CALL), *gate_of(_RULE)),
    example=Example(
        before="""\
from torchrl.envs import GymEnv

GymEnv("Pendulum-v1").rollout(3, lambda data: data.set("action", data["observation"][:1]))
""",
        after="""\
from torchrl.envs import GymEnv

GymEnv("Pendulum-v1").rollout(3, lambda data: data.set("action", data["observation"][:1]), trust_policy=True)
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    needs_any=("torchrl",),
)
