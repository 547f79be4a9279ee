"""TorchRL's gym envs used to reset themselves when they were built."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.copies import GYM_HELPERS, TORCHRL_HELPERS
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.receivers import of_sort
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, made_at, project_calls, project_says
from rl_migrate.compat.catalogue.changes import change

_RESET = change("torchrl-first-reset")
_HELPER = f"{TORCHRL_HELPERS}.reset_once"


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for call in constructions(context, *_RESET.names["classes"]) if crosses(context, _RESET) == "yes" else ():
        outer = module.parent(call.node)
        is_done = isinstance(outer, ast.Call) and context.names.path(module, outer.func) == _HELPER
        # A subclass's call of its base, or a function's call of the class, is met where the env comes out.
        is_inner = last_name(call.node.func) == "__init__"
        is_function = call.callees[0].taken is not None and not _is_class(context, call.node.func)
        if is_done or is_inner or is_function:
            continue
        if _shifts_episodes(context, call) or context.shared(_steps_unreset):
            fix = None if call.is_partial or not call.certain else _through_helper(context, call.node)
            yield suspect(call.node, "yes", _RESET.message, fix, call.doubt)


def _is_class(context: Context, callee: ast.expr) -> bool:
    return all(isinstance(each, Class) for each in context.values.of(context.module, callee))


def _through_helper(context: Context, call: ast.Call) -> Fix:
    helper, needs = spell(context, _HELPER, call, None)
    return replace(needs, edits=(wrapping(context.module, call, lambda text: f"{helper}({text})"),))


def _shifts_episodes(context: Context, call: Invocation) -> bool:
    """The gym env may come with a seed, or be the project's own, whose reset may count or draw from anywhere."""
    project = context.names.project
    gym_env = argument(call.node, 0, "env")
    is_wrapped = not call.callees[0].path.endswith("Env")
    if is_wrapped and (gym_env is None or _is_more_than_made(context, gym_env)):
        return True
    given = ((module, argument(each, 1, "entry_point")) for module, each in project_calls(project, "register"))
    paths = (context.names.path(module, maker) or "" for module, maker in given if maker)
    return project_says(context, "entry_point") and any(not path.startswith(GYM_HELPERS) for path in paths)


def _is_more_than_made(context: Context, gym_env: ast.expr) -> bool:
    """A fresh result of `gym.make` has no seed, so one more reset changes nothing that can be repeated."""
    if not isinstance(gym_env, ast.Call):
        has_seed = any(project_calls(context.names.project, "seed")) or any(
            keyword.arg == "seed"
            for _, call in project_calls(context.names.project, "reset")
            for keyword in call.keywords
        )
        if has_seed:
            return True
    paths = (context.names.path(module, getattr(made, "func", made)) for module, made in made_at(context, gym_env))
    return not all(path in _RESET.names["makers"] for path in paths)


def _steps_unreset(context: Context) -> bool:
    """Some env is used before anything resets it. It may wrap any gym env of the project, as a batch of them does."""
    project = context.names.project
    calls = [
        (module, call, call.func.value)
        for module, call in project_calls(project, *_RESET.names["needs_reset"], "rollout")
        if isinstance(call.func, ast.Attribute) and not _resets(call)
    ]
    uses = [(module, call, env) for module, call, env in calls if any(of_sort(context.values, "env", module, env))]
    starts = [(module, call) for module, call in project_calls(project, *_RESET.names["resets"]) if _resets(call)]
    if not starts and any(_may_step_unseen(context, *each) for each in calls):
        return True  # An env may have come there out of sight, and nothing resets any.
    return any(
        not any(_comes_first(context, *start, module, call, env) for start in starts)
        for module, call, env in uses
        if any(isinstance(made, ast.Call) for _, made in made_at(context, env, module))
    )


def _may_step_unseen(context: Context, module: Module, call: ast.Call, env: ast.expr) -> bool:
    """An optimizer or a scheduler has a `step` too, whose result is dropped."""
    is_ordinary = last_name(call.func) in _RESET.names["not_only_of_envs"]
    is_telling = not is_ordinary or (bool(call.args) and not isinstance(module.parent(call), ast.Expr))
    return is_telling and None in of_sort(context.values, "env", module, env)


def _resets(call: ast.Call) -> bool:
    return last_name(call.func) in _RESET.names["resets"] and literal(argument(call, None, "auto_reset")) is not False


def _comes_first(
    context: Context, where: Module, start: ast.Call, module: Module, use: ast.Call, env: ast.expr
) -> bool:
    """A reset in another function counts, as its order is out of sight, unless this one gets a new env from a call."""
    made = made_at(context, env, module)
    if where is module and _function_of(module, start) is _function_of(module, use):
        if module.span(start)[1] > module.span(use)[1]:
            return False
    elif _is_local_result(module, env) and _function_of(where, start) not in (_function_of(*each) for each in made):
        return False
    subjects = [*([start.func.value] if isinstance(start.func, ast.Attribute) else []), *start.args[:1]]
    return any(not set(made).isdisjoint(made_at(context, each, where)) for each in subjects)


def _function_of(module: Module, node: ast.AST) -> ast.AST:
    return next((each for each in module.ancestors(node) if isinstance(each, ast.FunctionDef)), module.tree)


def _is_local_result(module: Module, env: ast.expr) -> bool:
    bindings = module.index.scope_at[env].bindings.get(env.id, ()) if isinstance(env, ast.Name) else ()
    statements = (module.statement(each.node) for each in bindings)
    return any(isinstance(each, ast.Assign) and isinstance(each.value, ast.Call) for each in statements)


RULE = Rule(
    name=_RESET.rule,
    summary="Reset a gym env when it is built, as `GymEnv` and `GymWrapper` did.",
    description="""\
Without that reset, a first `step` raises, and a gym env that has a seed already or keeps a count plays each episode
one later. The construction goes through the helper `reset_once` if the project steps an env that nothing has reset,
registers a gym env of its own, or wraps one that it has built or seeded. A `partial` is reported.

It applies only where the source release is known to lie before the change.""",
    gate=crossing(_RESET),
    example=Example(
        before="""\
from torchrl.envs import GymEnv

env = GymEnv("Pendulum-v1", device="cpu")
data = env.rand_step()
""",
        after="""\
from torchrl.envs import GymEnv

env = reset_once(GymEnv("Pendulum-v1", device="cpu"))
data = env.rand_step()
""",
        source=("torchrl==0.6",),
    ),
    check=check,
    needs_any=("torchrl",),
)
