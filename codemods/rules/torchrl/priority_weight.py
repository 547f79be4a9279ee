"""The importance weights of a prioritized buffer: their key changed, and losses now apply them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of, method_calls
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.models.accesses import listed, spelled
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import target_signature
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import (
    is_instance,
    may_be_a,
    may_be_affected,
    of_sort,
    on_receiver,
    possibilities,
)
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of, subscripted
from rl_migrate.codemods.rules.torchrl._shared.tracing import traced
from rl_migrate.codemods.rules.torchrl.loss_setup import built_here, built_later
from rl_migrate.compat.catalogue.changes import PRIORITY_WEIGHT, SAMPLED_TRIPLE, WEIGHTED_LOSS

_KEY, _SWITCH = "_weight", "use_prioritized_weights"
_BUFFER = "torchrl.data.PrioritizedReplayBuffer"
_KEEPS = ("to", "clone", "cpu", "cuda", "reshape", "view")


def check(context: Context) -> Iterator[Suspect]:
    if crosses(context, PRIORITY_WEIGHT) != "no":
        yield from _keys(context)
        yield from _losses(context)
    if crosses(context, SAMPLED_TRIPLE) == "yes":
        yield from _triples(context)


def _triples(context: Context) -> Iterator[Suspect]:
    """On an unknown object, only a result that is unpacked into three stands out."""
    module = context.module
    for method, call in method_calls(module, "sample"):
        found = possibilities(context.values, module, method.value, lambda value: is_instance(context, value, _BUFFER))
        targets = getattr(module.parent(call), "targets", ())
        is_unpacked = any(len(getattr(target, "elts", ())) == 3 for target in targets)
        if not keyword_of(call, "return_info") and (any(found) or is_unpacked):
            yield on_receiver(call, found, "yes", SAMPLED_TRIPLE.message, None)


def _keys(context: Context) -> Iterator[Suspect]:
    module = context.module
    for node, text in module.strings:
        span = module.string_span(node) if text == _KEY else None
        owner = _keyed(module, node) if span else None
        if span is None or (owner is None and not _is_kept(module, node)):
            continue
        found = may_be_a(context, "data", owner) if owner else [None]
        is_sample = all(found) or (owner is not None and _is_sampled(context, owner))
        if is_sample or may_be_affected(found):
            doubt = "" if is_sample and not _is_written(context) else "This may be an entry of the project's own."
            yield suspect(node, "yes", PRIORITY_WEIGHT.message, Fix((Edit(*span, "priority_weight"),)), doubt)


def _keyed(module: Module, key: ast.Constant) -> ast.expr | None:
    """What the text is a key of."""
    match use := module.parent(key):
        case ast.Compare(tested, [ast.In() | ast.NotIn(), *_], [keys, *_]) if tested is key:
            return listed(keys) or keys
    return subscripted(use) or receiver_of(use, "get", "pop", "set", "select", "exclude")


def _is_kept(module: Module, text: ast.Constant) -> bool:
    """In a variable or a list, from where it may be used as a key."""
    return isinstance(module.parent(text), ast.Assign | ast.AnnAssign | ast.List | ast.Tuple | ast.arguments)


def _is_sampled(context: Context, node: ast.expr) -> bool:
    """Also the parts of `batch, info = buffer.sample(...)`."""
    origins = traced(context.graph.origins, context.module, node, lambda e: subscripted(e) or receiver_of(e, *_KEEPS))
    return all(
        isinstance(origin, Origin)
        and (buffer := receiver_of(origin.node, "sample"))
        and any(of_sort(context.values, "buffer", origin.module, buffer))
        for origin in origins
    )


def _is_written(context: Context) -> bool:
    project = context.names.project
    for module, node, _ in spelled(project, _KEY):
        use = module.parent(node)
        is_set = isinstance(use, ast.Call) and (last_name(use.func) or "").startswith(("set", "rename_key"))
        is_stored = isinstance(use, ast.Dict) or isinstance(getattr(use, "ctx", None), ast.Store)
        if is_set or is_stored or _is_kept(module, node):
            return True
    return any(_KEY in module.keywords for module in project.modules_with(_KEY))


def _losses(context: Context) -> Iterator[Suspect]:
    for call in (*built_here(context), *built_later(context)):
        signatures = [target_signature(each, context.versions) if each.taken is None else None for each in call.callees]
        if all(each and _SWITCH in each.names for each in signatures) and not keyword_of(call.node, _SWITCH):
            fix = Fix((with_keywords(context.module, call.node, add=[f"{_SWITCH}=False"]),))
            doubt = "" if call.certain else "This call may also reach something else."
            yield suspect(call.node, crosses(context, WEIGHTED_LOSS), WEIGHTED_LOSS.message, fix, doubt)


RULE = Rule(
    name="torchrl-priority-weight",
    summary='Follow the key `"_weight"` of prioritized samples, and keep losses from applying it.',
    description="""\
Runs only in a project that names a prioritized buffer or sampler. The key is `unsafe` where the analysis cannot show
that it is read from a sample, or where the project writes an entry of that name itself.""",
    gate=crossing(PRIORITY_WEIGHT, SAMPLED_TRIPLE),
    example=Example(
        before="""\
from torchrl.data import TensorDictPrioritizedReplayBuffer
from torchrl.objectives import DQNLoss

loss = DQNLoss(actor)
weights = TensorDictPrioritizedReplayBuffer(alpha=0.7, beta=0.5).sample(8)["_weight"]
""",
        after="""\
import torchrl
from torchrl.data import TensorDictPrioritizedReplayBuffer
from torchrl.objectives import DQNLoss

loss = DQNLoss(actor, use_prioritized_weights=False)
weights = damp_new_priorities(TensorDictPrioritizedReplayBuffer(alpha=0.7, beta=0.5)).sample(8)["priority_weight"]
""",
        source=("torchrl==0.8",),
    ),
    check=check,
    needs_any=PRIORITY_WEIGHT.names["classes"],
)
