"""The importance weights of a prioritized buffer: their key changed, and losses now apply them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import keyword_of, method_calls
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import target_signature
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, is_opaque, of_sort, values_at
from rl_migrate.codemods.rules.torchrl.loss_setup import built_here, built_later
from rl_migrate.compat.catalogue.changes import PRIORITY_WEIGHT

_RENAMED = Version(PRIORITY_WEIGHT.changed)
_BUFFERS = (
    "PrioritizedReplayBuffer",
    "TensorDictPrioritizedReplayBuffer",
    "PrioritizedSampler",
    "PrioritizedSliceSampler",
)
_SWITCH = "use_prioritized_weights"
_KEY = PRIORITY_WEIGHT.message
_SAMPLES_DATA_ALONE = Version("0.0.4a0")
_TRIPLE = (
    "`sample` returned `(data, weight, index)` before torchrl 0.0.4. Write `data, info = buffer.sample(n, "
    'return_info=True)`, and read `info["priority_weight"]` and `info["index"]`.'
)
_APPLIED = (
    f"Since torchrl 0.11.0, this loss weighs a prioritized sample by its importance weights; {_SWITCH}=False keeps "
    "the plain mean."
)
_KEEPS = ("to", "clone", "cpu", "cuda", "reshape", "view")


def check(context: Context) -> Iterator[Proposal]:
    crosses = context.versions.crosses("torchrl", _RENAMED)
    if crosses != "no":
        yield from _keys(context)
        yield from _losses(context, crosses == "yes")
    if context.versions.crosses("torchrl", _SAMPLES_DATA_ALONE) == "yes":
        yield from _triples(context)


def _triples(context: Context) -> Iterator[Proposal]:
    for method, call in method_calls(context.module, "sample"):
        is_plain = any(
            is_instance(context, e, "torchrl.data.PrioritizedReplayBuffer") for e in values_at(context, method.value)
        )
        if is_plain and not keyword_of(call, "return_info"):
            yield Proposal(call, "manual", _TRIPLE)


def _keys(context: Context) -> Iterator[Proposal]:
    module = context.module
    for node, text in module.strings:
        span = module.string_span(node) if text == "_weight" else None
        owner = _keyed(module, node) if span else None
        if span is None or (owner is None and not _is_kept(module, node)):
            continue
        values = values_at(context, owner) if owner else frozenset({UNKNOWN})
        is_sample = (owner is not None and _is_sampled(context, module, owner)) or all(map(is_data, values))
        if is_sample or any(is_opaque(context.values, each) for each in values) or any(map(is_data, values)):
            is_safe = is_sample and not _is_written(context)
            message = _KEY if is_safe else f"{_KEY} This may be an entry of the project's own."
            yield Proposal(node, "fix" if is_safe else "unsafe", message, Fix((Edit(*span, "priority_weight"),)))


def _keyed(module: Module, key: ast.Constant) -> ast.expr | None:
    """What the text is a key of."""
    parent = module.parent(key)
    if isinstance(parent, ast.Subscript):
        return parent.value
    if isinstance(parent, ast.Call) and isinstance(parent.func, ast.Attribute):
        return parent.func.value if parent.func.attr in ("get", "pop", "set", "select", "exclude") else None
    if isinstance(parent, ast.Compare) and isinstance(parent.ops[0], ast.In | ast.NotIn) and parent.left is key:
        keys = parent.comparators[0]
        is_listed = isinstance(keys, ast.Call) and isinstance(keys.func, ast.Attribute) and keys.func.attr == "keys"
        return vars(vars(keys)["func"])["value"] if is_listed else keys
    return None


def _is_kept(module: Module, text: ast.Constant) -> bool:
    """In a variable or a list, from where it may be used as a key."""
    return isinstance(module.parent(text), ast.Assign | ast.AnnAssign | ast.List | ast.Tuple | ast.arguments)


def _is_sampled(context: Context, module: Module, node: ast.expr, seen: tuple[ast.AST, ...] = ()) -> bool:
    """Also the parts of `batch, info = buffer.sample(...)`."""
    for origin in context.graph.origins(module, node):
        if not isinstance(origin, Origin) or origin.node in seen:
            return False
        made = origin.node
        method = made.func if isinstance(made, ast.Call) and isinstance(made.func, ast.Attribute) else None
        if method and method.attr == "sample":
            is_sample = any(of_sort(context.values, "buffer", origin.module, method.value))
        else:
            whole = made if isinstance(made, ast.Subscript) else method if method and method.attr in _KEEPS else None
            is_sample = whole is not None and _is_sampled(context, origin.module, whole.value, (*seen, made))
        if not is_sample:
            return False
    return True


def _is_written(context: Context) -> bool:
    for module in context.names.project.modules_with("_weight"):
        if "_weight" in module.keywords:
            return True
        for node in (node for node, text in module.strings if text == "_weight"):
            parent = module.parent(node)
            is_set = isinstance(parent, ast.Call) and (last_name(parent.func) or "").startswith(("set", "rename_key"))
            is_stored = isinstance(parent, ast.Dict) or isinstance(getattr(parent, "ctx", None), ast.Store)
            if is_set or is_stored or _is_kept(module, node):
                return True
    return False


def _losses(context: Context, is_old: bool) -> Iterator[Proposal]:
    for call in (*built_here(context), *built_later(context)):
        signatures = [target_signature(each, context.versions) if each.taken is None else None for each in call.callees]
        if all(each and _SWITCH in each.names for each in signatures) and not keyword_of(call.node, _SWITCH):
            fix = Fix((with_keywords(context.module, call.node, add=[f"{_SWITCH}=False"]),))
            message = _APPLIED if is_old else f"{_APPLIED} {PASS_FROM}"
            yield Proposal(call.node, "fix" if is_old and call.certain else "unsafe", message, fix)


RULE = Rule(
    name="torchrl-priority-weight",
    summary='Follow the key `"_weight"` of prioritized samples, and keep losses from applying it.',
    description="""\
Runs only in a project that names a prioritized buffer or sampler. The key is `unsafe` where the analysis cannot show
that it is read from a sample, or where the project writes an entry of that name itself.""",
    gate=(Crosses("torchrl", _RENAMED), Crosses("torchrl", _SAMPLES_DATA_ALONE)),
    example=Example(
        before="""\
from torchrl.data import TensorDictPrioritizedReplayBuffer
from torchrl.objectives import DQNLoss

loss = DQNLoss(actor)
weights = TensorDictPrioritizedReplayBuffer(alpha=0.7, beta=0.5).sample(8)["_weight"]
""",
        after="""\
from torchrl.data import TensorDictPrioritizedReplayBuffer
from torchrl.objectives import DQNLoss

loss = DQNLoss(actor, use_prioritized_weights=False)
weights = TensorDictPrioritizedReplayBuffer(alpha=0.7, beta=0.5).sample(8)["priority_weight"]
""",
        source=("torchrl==0.8",),
    ),
    check=check,
    needs_any=_BUFFERS,
)
