"""New data in a prioritized buffer got the highest priority to the power of alpha, and now gets it whole."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.copies import TORCHRL_HELPERS
from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.editing.statements import after, stands_alone
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import between, suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, is_opaque, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, project_says
from rl_migrate.codemods.rules.torchrl._shared.syntax import neighbours
from rl_migrate.compat.catalogue.changes import PRIORITY_WEIGHT, change

_ROW, _PLAIN = change("torchrl-new-priority"), change("torchrl-new-priority", "plain")
_HELPER = f"{TORCHRL_HELPERS}.damp_new_priorities"
_SAMPLER = "torchrl.data.PrioritizedSampler"
_BUFFERS = ("torchrl.data.PrioritizedReplayBuffer", "torchrl.data.TensorDictPrioritizedReplayBuffer")
_BY_HAND = (
    f"{_ROW.message} To keep that, give a subclass of the sampler a property `default_priority` that returns "
    "`(super().default_priority + self._eps) ** self._alpha`."
)


def _is_old(versions: Versions, path: str) -> Answer:
    row = _ROW if derives(path, "torchrl.data.TensorDictReplayBuffer") else _PLAIN
    return between(versions, row.package, row.since, row.changed)


def check(context: Context) -> Iterator[Suspect]:
    for call in constructions(context, "torchrl.data.ReplayBuffer"):
        is_old = _is_old(context.versions, call.callees[0].path)
        if is_old == "no" or call.callees[0].taken is not None or _is_done(context, call.node):
            continue
        given = arguments_of(context, call.node, call.callees[0]).get("sampler")
        values = values_at(context, given.value) if given else ()
        samplers = [each for each in values if is_instance(context, each, _SAMPLER)]
        is_unknown = any(is_opaque(context.values, each) for each in values) if given else has_stars(call.node)
        if (
            samplers
            or any(derives(each.path, buffer) for each in call.callees for buffer in _BUFFERS)
            or (is_unknown and project_says(context, "PrioritizedSampler", "PrioritizedSliceSampler"))
        ):
            is_own = any(isinstance(each, Instance) and isinstance(each.of, Class) for each in samplers)
            fix = None if is_own else _damping(context, call)
            yield suspect(call.node, is_old, _ROW.message if fix else _BY_HAND, fix)


def _is_done(context: Context, call: ast.Call) -> bool:
    following = (getattr(each, "value", None) for each in neighbours(context.module, call)[1][:1])
    around = (context.module.parent(call), *(following if last_name(call.func) == "__init__" else ()))
    return any(
        isinstance(each, ast.Call) and context.names.path(context.module, each.func) == _HELPER for each in around
    )


def _damping(context: Context, call: Invocation) -> Fix | None:
    module, node = context.module, call.node
    name, needs = spell(context, _HELPER, node, None)
    if call.is_partial:
        return None
    if last_name(node.func) != "__init__":
        return Fix((wrapping(module, node, lambda text: f"{name}({text})", layer=3),), needs.needs)
    statement, method = module.parent(node), module.index.scope_at[node].node
    if isinstance(statement, ast.Expr) and stands_alone(module, statement) and isinstance(method, ast.FunctionDef):
        own = [each.arg for each in (*method.args.posonlyargs, *method.args.args)]
        return Fix((after(module, statement, [f"{name}({own[0]})"]),), needs.needs) if own else None
    return None


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        path = target.path.text
        if any(derives(path, each) for each in (_SAMPLER, *_BUFFERS)) and _is_old(versions, path) == "yes":
            yield Proposal(target.path.start, "manual", _BY_HAND)


RULE = Rule(
    name="torchrl-new-priority",
    summary="Keep the priority that new data gets in a prioritized buffer.",
    description="""\
The old sampler applied `alpha` twice to the priority of new data, which is a fault that TorchRL has mended. It changes
what is sampled, so the rule keeps it with a copied helper. Delete the call to take today's behaviour.

A sampler class of your own, a `functools.partial` and a `_target_` in YAML are reported.""",
    gate=crossing(_ROW),
    example=Example(
        before="""\
from torchrl.data import TensorDictPrioritizedReplayBuffer

buffer = TensorDictPrioritizedReplayBuffer(alpha=0.7, beta=0.5)
""",
        after="""\
import torchrl
from torchrl.data import TensorDictPrioritizedReplayBuffer

buffer = damp_new_priorities(TensorDictPrioritizedReplayBuffer(alpha=0.7, beta=0.5))
""",
        source=("torchrl==0.8",),
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=PRIORITY_WEIGHT.names["classes"],
)
