"""`env.is_done`: an env no longer remembers whether its last step ended the episode."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.statements import after, before, stands_alone
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import Rewrite, between
from rl_migrate.codemods.rules.torchrl._shared.receivers import (
    holds,
    may_be_a,
    may_be_affected,
    of_sort,
    on_receiver,
    values_at,
)
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain, made_at, same_text

_MESSAGE = "Envs have no `is_done` since torchrl 0.0.4; the flag is in the result of the step."
_MOVING = ("step", "rand_step", "reset", "rollout")
_BY_HAND = f'{_MESSAGE} Read `td["next", "done"].all()` from it.'


def rewrites(context: Context) -> list[Rewrite]:
    return list(_rewrites(context)) if between(context.versions, "torchrl", None, "0.0.4") != "no" else []


def _rewrites(context: Context) -> Iterator[Rewrite]:
    for node in context.module.attributes.get("is_done", ()):
        envs = may_be_a(context, "env", node.value)
        if isinstance(node.ctx, ast.Load) and may_be_affected(envs) and not _is_the_projects_own(context):
            fix = (_in_a_loop_test(context, node) or _after_a_step(context, node)) if is_plain(node.value) else None
            is_old = "yes" if any(envs) else between(context.versions, "torchrl", None, "0.0.4")
            yield on_receiver(node, envs, is_old, _MESSAGE if fix else _BY_HAND, fix, settles=(node,))


def _is_the_projects_own(context: Context) -> bool:
    for module in context.names.project.modules_with("is_done"):
        is_stored = any(isinstance(each.ctx, ast.Store) for each in module.attributes.get("is_done", ()))
        if is_stored or any(each.name == "is_done" for each in module.all(ast.FunctionDef)):
            return True
    return False


def _after_a_step(context: Context, node: ast.Attribute) -> Fix | None:
    module, statement = context.module, context.module.statement(node)
    if isinstance(statement, ast.While) or module.index.scope_at[node] is not module.index.scope_at.get(statement):
        return None
    last = _last_use(module, statement, node.value)
    result = _result_of_step(last, node.value) if last else None
    if last is None or result is None:
        return None
    passed = [each for each in module.block(last) if module.span(last) < module.span(each) < module.span(statement)]
    earlier = (
        each for each in ast.walk(statement) if isinstance(each, ast.Call) and module.span(each) < module.span(node)
    )
    if _may_move(context, node.value, [*passed, *(each for each in earlier if node not in ast.walk(each))]):
        return None
    if any(
        isinstance(each, ast.Name) and each.id == result and _may_change(module, each)
        for one in passed
        for each in ast.walk(one)
    ):
        return _remembered(context, node, last, result)
    flag = _flag(module, result, node)
    return Fix((Edit(*module.span(node), lambda _: flag),))


def _may_change(module: Module, name: ast.Name) -> bool:
    parent = module.parent(name)
    return not (isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Load))


def _in_a_loop_test(context: Context, node: ast.Attribute) -> Fix | None:
    """`while not env.is_done:` after a reset, with one step in each round."""
    module, loop = context.module, context.module.statement(node)
    if not isinstance(loop, ast.While) or not stands_alone(module, loop):
        return None
    start = _last_use(module, loop, node.value)
    uses = [each for each in loop.body if _moves(module, each, node.value)]
    result = _result_of_step(uses[0], node.value) if len(uses) == 1 else None
    if result is None or start is None or not _method_call(start, node.value, ("reset",)):
        return None
    passed = [each for each in module.block(loop) if module.span(start) < module.span(each) < module.span(loop)]
    if _may_move(context, node.value, [*passed, *(each for each in loop.body if each is not uses[0])]):
        return None
    first = before(module, loop, [f"{_variable(context, node)} = False"])
    return Fix.joined([Fix((first,)), _remembered(context, node, uses[0], result)])


def _may_move(context: Context, env: ast.expr, code: list[ast.AST]) -> bool:
    """It may step or reset the env under another name, or inside a function of the project."""
    for call in (each for one in code for each in ast.walk(one) if isinstance(each, ast.Call)):
        if isinstance(call.func, ast.Attribute) and call.func.attr in _MOVING:
            other = call.func.value
            if any(holds(context, other, "env")) and (
                same_text(other, env) or not _is_built_apart(context, other, env)
            ):
                return True
        for function in (each for each in values_at(context, call.func) if isinstance(each, Function)):
            methods = (
                each for each in ast.walk(function.node) if isinstance(each, ast.Attribute) and each.attr in _MOVING
            )
            owners = (value for each in methods for value in context.values.of(function.module, each.value))
            if "env" in map(context.values.tensordicts.sort, owners):
                return True
    return False


def _is_built_apart(context: Context, env: ast.expr, other: ast.expr) -> bool:
    """A variable for the result of a call that is given no other env."""
    return isinstance(env, ast.Name) and all(
        isinstance(call, ast.Call)
        and (module, call) not in made_at(context, other)
        and not any(any(of_sort(context.values, "env", module, e)) for e in call.args if isinstance(e, ast.Name))
        for module, call in made_at(context, env)
    )


def _variable(context: Context, node: ast.Attribute) -> str:
    """Each env of a scope has its own."""
    scopes = context.module.index.scope_at
    reads = sorted(context.module.attributes["is_done"], key=context.module.span)
    envs = list(dict.fromkeys(ast.unparse(each) for each in reads if scopes[each] is scopes[node]))
    position = envs.index(ast.unparse(node))
    return fresh(context, f"done{position + 1}" if position else "done", node)


def _remembered(context: Context, node: ast.Attribute, step: ast.stmt, result: str) -> Fix:
    module, name = context.module, _variable(context, node)
    return Fix(
        (after(module, step, [f"{name} = {_flag(module, result, step)}"]), Edit(*module.span(node), lambda _: name))
    )


def _flag(module: Module, result: str, at: ast.AST) -> str:
    return f"{result}[{quoted(module, 'next', at)}, {quoted(module, 'done', at)}].all()"


def _last_use(module: Module, statement: ast.AST, env: ast.expr) -> ast.stmt | None:
    block = module.block(statement)
    earlier = [each for each in block if module.span(each) < module.span(statement)]
    return next((each for each in reversed(earlier) if _moves(module, each, env)), None)


def _moves(module: Module, statement: ast.stmt, env: ast.expr) -> bool:
    """It may step or reset the env."""
    uses = (each for each in ast.walk(statement) if isinstance(each, type(env)) and same_text(each, env))
    members = (last_name(module.parent(each)) or "" for each in uses)
    return any(
        name not in ("is_done", "render", "device", "batch_size") and not name.endswith("_spec") for name in members
    )


def _method_call(statement: ast.stmt, env: ast.expr, names: tuple[str, ...]) -> ast.Call | None:
    call = statement.value if isinstance(statement, ast.Assign | ast.Expr) else None
    if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr in names:
        return call if same_text(call.func.value, env) else None
    return None


def _result_of_step(statement: ast.stmt, env: ast.expr) -> str | None:
    """The variable that holds the transition. A step fills the tensordict that it is given."""
    call = _method_call(statement, env, ("step", "rand_step"))
    holders = (statement.targets if isinstance(statement, ast.Assign) else call.args) if call else []
    return holders[0].id if holders and isinstance(holders[0], ast.Name) else None


RULE = Rule(
    name="torchrl-env-done",
    summary="Read the end of an episode from the last step, in place of `env.is_done`.",
    description="""\
Rewrites a read that follows a step in the same block, and the test of a `while` loop that follows a reset and takes
one step in each round. Any other read is reported, as is one before which a function or another name may move
the env.""",
    gate=(Crosses("torchrl", "0.0.4"),),
    example=Example(
        before="""\
from torchrl.envs import GymEnv

env = GymEnv("CartPole-v1")
td = env.rand_step(env.reset())
print(env.is_done)
""",
        after="""\
from torchrl.envs import GymEnv

env = GymEnv("CartPole-v1")
td = env.rand_step(env.reset())
print(td["next", "done"].all())
""",
        source=("torchrl==0.0.3",),
    ),
    check=lambda context: context.shared(rewrites),
    needs_any=("is_done",),
)
