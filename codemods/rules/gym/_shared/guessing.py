"""Signs that an object is a gym env, where the analysis does not know what it is."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.calls import argument, call_of, keyword_of, literal
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of
from rl_migrate.codemods.rules.gym._shared.widths import is_unzipped_in_four, step_width, width_of

_MODES = ("human", "rgb_array", "ansi")
# These show a space or a random generator, whose `seed` stays.
_OF_GENERATORS = ("sample", "contains", "rand", "randn", "randint", "random", "uniform", "normal", "choice", "shuffle")


def looks_like_env(context: Context, receiver: ast.expr, method: str = "") -> bool:
    def uses(*names: str) -> list[tuple[Module, ast.Attribute]]:
        return [each for name in names for each in context.graph.aliases.uses(context.module, receiver, name)]

    steps = uses("step")
    widths = {step_width(*each) for each in steps} - {None}
    if not widths.isdisjoint((4, 5)):
        return True
    if not context.names.project.has_any("gym", "gymnasium") or (method == "step" and widths):
        return False
    if uses("action_space", "observation_space") or _wraps_an_env(context, receiver):
        return True
    calls = [(module, call) for module, node in steps if (call := call_of(module, node))]
    uses_result = any(call.args and not isinstance(module.parent(call), ast.Expr) for module, call in calls)
    return uses_result and not any(_is_an_agents(*each) for each in steps) and bool(uses("reset"))


def _is_an_agents(module: Module, step: ast.Attribute) -> bool:
    """Such a step takes an observation and a reward, or gives an action and a state."""
    call = call_of(module, step)
    return step_width(module, step) not in (None, 4, 5) or (call is not None and len(call.args) > 1)


def _wraps_an_env(context: Context, receiver: ast.expr) -> bool:
    """As after `env = unknown.Wrapper(env)`."""
    module = context.module
    bindings = context.names.bindings(module, receiver) if isinstance(receiver, ast.Name) else ()
    for binding in filter(None, bindings):
        statement = module.parent(binding.node)
        call = statement.value if isinstance(statement, ast.Assign) else None
        inner = argument(call, 0, "env") if isinstance(call, ast.Call) else None
        if isinstance(inner, ast.Name) and inner.id == binding.name:
            earlier = (context.values.of_binding(module, each) for each in binding.scope.bindings[binding.name])
            return any(survey(context).objects_in(each).envs for each in earlier)
    return False


def is_used_as_of_old(context: Context, node: ast.Attribute, is_dated: bool) -> bool:
    """This use alone would break on a gymnasium env. The helpers that mend it do other objects no harm."""
    module, call = context.module, call_of(context.module, node)
    if any(_is_an_agents(module, each) for each in uses_on_same(module, node.value, "step")):
        return False
    parent = module.parent(call or node)
    if call is None:
        is_wrapped = isinstance(parent, ast.arguments)
        partner = {"step": "reset", "reset": "step"}.get(node.attr)
        has_partner = partner is not None and bool(uses_on_same(module, node.value, partner))
        return not is_wrapped and (has_partner or (node.attr == "step" and _is_called_for_four(context, node)))
    count, index = len(arguments_of(call)), literal(getattr(parent, "slice", None))
    if node.attr == "reset":
        is_pair = width_of(module, call) == 2 or index == 0
        is_gyms = not call.args and all(each.arg in (None, "seed", "options") for each in call.keywords)
        return is_gyms and (is_dated or not (is_pair or count)) and not isinstance(parent, ast.Expr)
    if node.attr == "seed":
        owner = node.value.attr if isinstance(node.value, ast.Attribute) else ""
        draws = any(uses_on_same(module, node.value, name) for name in _OF_GENERATORS)
        return count == 1 and not owner.endswith(("_space", "random")) and not draws
    if node.attr == "render":
        mode = keyword_of(call, "mode")
        is_open = not isinstance(mode.value, ast.Constant) if mode else not count and isinstance(parent, ast.Expr)
        return (is_dated and is_open) or string_of(argument(call, 0, "mode")) in _MODES
    is_kept = is_dated and not isinstance(parent, ast.Expr) and index not in (0, 1)
    is_optimizers = uses_on_same(module, node.value, "zero_grad")
    takes_end = index in (2, 3, -1, -2) or is_unzipped_in_four(module, parent)
    return node.attr == "step" and count == 1 and (takes_end or (is_kept and not is_optimizers))


def _is_called_for_four(context: Context, method: ast.Attribute) -> bool:
    """`step = env.step`, and later `a, b, c, d = step(action)`."""
    module, parent = context.module, context.module.parent(method)
    target = parent.targets[0] if isinstance(parent, ast.Assign) else None
    name = last_name(target) if target else None
    calls = filter(None, (call_of(module, each) for each in module.mentions(name or "")))
    return any(width_of(module, call) == 4 for call in calls)
