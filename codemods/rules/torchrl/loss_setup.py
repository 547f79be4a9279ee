"""Arguments of losses and value estimators that are now given after the constructor."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, keyword_of
from rl_migrate.codemods.analysis.kinds import NONE, Class, Constant, Function
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import keyword_correction
from rl_migrate.codemods.rules.torchrl._shared.follow_ups import Handle, handle_of, sets_up_another
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import Callee, Invocation
from rl_migrate.codemods.rules.torchrl._shared.members import uses_on
from rl_migrate.codemods.rules.torchrl._shared.reading import Argument, arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import rebuilt, take
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, per_file
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import changes

LOSS, ESTIMATOR = "torchrl.objectives.LossModule", "torchrl.objectives.value.ValueEstimatorBase"
REORDERS = "The object is built before the other calls of its statement."
_ESTIMATING, _HOOK = "make_value_estimator", "register_forward_pre_hook"
_GRADIENTS = changes.change("torchrl-loss-option", "gradients").message


@per_file
def check(context: Context) -> Iterator[Suspect]:
    for call in built_here(context):
        yield from _moved(context, call)
        # `gradient_mode` is `differentiable` by name, but means the same only when it is off.
        given = arguments_of(context, call.node, call.callees[0]).get("gradient_mode")
        if given and context.values.of(context.module, given.value) != {Constant(False)}:
            yield suspect(given.node, "yes", _GRADIENTS, None, settles=(given.node,))


def built_here(context: Context) -> Iterator[Invocation]:
    """The calls whose result, or whose `self`, is a new loss or estimator."""
    for call in constructions(context, LOSS, ESTIMATOR):
        is_function = any(isinstance(each, Function) for each in values_at(context, call.node.func))
        if not call.is_partial and (not is_function or last_name(call.node.func) == "__init__"):
            yield call


def built_later(context: Context) -> Iterator[Invocation]:
    return (call for call in constructions(context, LOSS, ESTIMATOR) if call.is_partial)


def handle_for(context: Context, call: Invocation) -> Handle | None:
    is_loss = LOSS in catalogue.bases(call.callees[0].path)
    return handle_of(context, call.node, "loss_module" if is_loss else "estimator")


def _moved(context: Context, call: Invocation) -> Iterator[Suspect]:
    plans = [_destinations(context, call.node, each) for each in call.callees]
    if not plans[0] or any(each != plans[0] for each in plans):
        return
    handle, plan = handle_for(context, call), plans[0]
    given = {name: each for name, each in arguments_of(context, call.node, call.callees[0]).items() if name in plan}
    if handle is None or not all(_can_move(context, each, handle) for each in given.values()):
        return
    texts: dict[str, str] = {}
    is_lazy = _is_set_up_later(context, call)

    def change(listing: Listing) -> None:
        texts.update({name: take(listing, name) for name in plan})

    setup = Fix(handle.followed_by(lambda: _statements(handle.name, plan, texts, is_lazy)))
    doubt = " ".join(filter(None, [call.doubt, REORDERS * handle.reorders, _too_late(context, call, plan)]))
    is_old: Answer = "yes" if all(each.is_certain for each in given.values()) else "maybe"
    message = f"{call.callees[0]} no longer takes {', '.join(f'{name}=' for name in plan)}; it is set afterwards."
    settles = tuple(each.node for each in given.values())
    yield suspect(call.node, is_old, message, rebuilt(context, call.node, change, setup), doubt, settles=settles)


def _destinations(context: Context, call: ast.Call, callee: Callee) -> dict[str, str]:
    """For each argument that must leave the call, `method.keyword` of its new place."""
    rows = {row.old: row.moved_to for row in catalogue.keyword_changes(callee.path) if row.moved_to}
    found = {}
    for name, given in arguments_of(context, call, callee).items() if rows else ():
        text = repr(given.value.value) if isinstance(given.value, ast.Constant) else None
        correction = keyword_correction(callee, name, text, (), context.versions) if name in rows else None
        if correction and not correction.keywords:
            found[name] = rows[name]
    return found


def _can_move(context: Context, given: Argument, handle: Handle) -> bool:
    """None stood for the default, and after the statement its target holds something else."""
    is_rebound = any(ast.unparse(each) == handle.name for each in ast.walk(given.value)) and not any(
        isinstance(each, ast.Attribute) and each.attr == "__init__" for each in ast.walk(handle.statement)
    )
    return NONE not in context.values.of(context.module, given.value) and not is_rebound


def _is_set_up_later(context: Context, call: Invocation) -> bool:
    """A later estimator took its discount from the loss, and an early one would not know a value key set later."""
    if last_name(call.node.func) == "__init__" or any(isinstance(e, Class) for e in values_at(context, call.node.func)):
        return True
    paths = [each.path for each in call.callees]
    for name in (_ESTIMATING, "set_keys", "gamma"):
        for module, node in context.names.project.mentions(name):
            if sets_up_another(context, call.node, module, node, LOSS, ESTIMATOR):
                continue
            use = call_of(module, node)
            if isinstance(node, ast.Attribute) and (name != "set_keys" or (use and keyword_of(use, "value"))):
                owners = context.values.of(module, node.value)
                if any(is_instance(context, each, *paths) for each in owners) or (UNKNOWN in owners and use):
                    return True
    return False


def _too_late(context: Context, call: Invocation, plan: dict[str, str]) -> str:
    """A sentence on a use of the object that statements after its constructor do not serve."""
    paths, methods = [each.path for each in call.callees], {each.partition(".")[0] for each in plan.values()}
    is_forwarded = any(each.taken is not None for each in call.callees) and last_name(call.node.func) != "__init__"
    names = [_ESTIMATING, "value_estimator", *plan] * (_ESTIMATING in methods) + ["forward"] * (_HOOK in methods)
    for module, node in uses_on(context, paths, *names):
        if sets_up_another(context, call.node, module, node, *paths):
            continue
        is_in_constructor = getattr(module.index.scope_at[node].node, "name", "") == "__init__"
        if node.attr == "forward":
            return "A direct call of `forward` skips the hook that runs the estimator."
        if is_in_constructor and is_forwarded:
            return f"A subclass's constructor uses `{node.attr}` before that."
        if isinstance(node.ctx, ast.Store) and node.attr in plan and not is_in_constructor:
            return f"The project assigns `{node.attr}` later, which an estimator that exists by then ignores."
    return ""


def _statements(owner: str, plan: dict[str, str], texts: dict[str, str], is_lazy: bool) -> list[str]:
    by_method: dict[str, dict[str, str]] = {"set_keys": {}, _ESTIMATING: {}, _HOOK: {}}
    for name, destination in plan.items():
        method, _, keyword = destination.partition(".")
        by_method[method][keyword] = texts[name]
    lines = []
    for method, given in by_method.items():
        if method == _HOOK or (method == _ESTIMATING and is_lazy):
            lines += [f"{owner}.{name} = {_bracketed(text)}" for name, text in given.items()]
        elif given:
            lines.append(f"{owner}.{method}({', '.join(f'{name}={text}' for name, text in given.items())})")
    return [*lines, *(f"{owner}.{_HOOK}(lambda loss, args: loss.{name}(*args))" for name in by_method[_HOOK])]


def _bracketed(text: str) -> str:
    """An argument may break its lines anywhere, and a statement may not."""
    try:
        ast.parse(text, mode="eval")
    except SyntaxError:
        return f"({text})"
    return text


RULE = Rule(
    name="torchrl-loss-setup",
    summary="Move a loss's `gamma=` to `make_value_estimator`, and its keys to `set_keys`.",
    description="""\
A loss that is returned or passed on at once gets a variable first. Where the project builds the estimator later, or
reads the discount back, the rule writes `loss.gamma = ...`, which every later estimator takes, as it used to.
PPO's `advantage_module=` becomes a hook that runs the estimator before each call of the loss.

An argument that may be `None`, one in a spread dict or a `partial`, and a call in a lambda, a comprehension or a
conditional expression are left to `torchrl-keyword`.

It applies where the target release has dropped the argument.""",
    example=Example(
        before="""\
from torchrl.objectives import DDPGLoss


def make_loss(actor, critic):
    return DDPGLoss(actor, critic, gamma=0.9)
""",
        after="""\
from torchrl.objectives import DDPGLoss


def make_loss(actor, critic):
    loss_module = DDPGLoss(actor, critic)
    loss_module.make_value_estimator(gamma=0.9)
    return loss_module
""",
    ),
    check=check,
    needs_any=("torchrl",),
)
