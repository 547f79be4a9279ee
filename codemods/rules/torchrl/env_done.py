"""`env.is_done`: an env no longer remembers whether its last step ended the episode."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import takewhile

from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.statements import after, before, stands_alone
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, may_be_affected, of_sort, on_receiver
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain, per_file, same_text
from rl_migrate.codemods.rules.torchrl._shared.syntax import neighbours, nodes_in, receiver_of
from rl_migrate.compat.catalogue.changes import ENV_DONE

_MOVING = ("step", "rand_step", "reset", "rollout")
_LEAVE_IT_STILL = ("is_done", "render", "device", "batch_size")
_BY_HAND = f'{ENV_DONE.message} Read `td["next", "done"].all()` from it.'


@per_file
def check(context: Context) -> Iterator[Suspect]:
    for node in context.module.attributes.get("is_done", ()):
        if not _is_the_projects_own(context) and may_be_affected(envs := may_be_a(context, "env", node.value)):
            statement = context.module.statement(node)
            rewrite = _in_a_loop_test if isinstance(statement, ast.While) else _after_a_step
            fix = rewrite(context, node) if is_plain(node.value) else None
            is_old = "yes" if any(envs) else crosses(context, ENV_DONE)
            yield on_receiver(node, envs, is_old, ENV_DONE.message if fix else _BY_HAND, fix, settles=(node,))


def _is_the_projects_own(context: Context) -> bool:
    modules = context.names.project.modules_with("is_done")
    return any("is_done" in module.assigned_attributes | module.definitions for module in modules)


def _after_a_step(context: Context, node: ast.Attribute) -> Fix | None:
    module, statement = context.module, context.module.statement(node)
    step, passed = _last_move(module, node)
    result = _result_of_step(step, node.value) if step else None
    if not step or not result or module.index.scope_at[node] is not module.index.scope_at.get(statement):
        return None
    earlier = (call for call in nodes_in(ast.Call, statement) if module.span(call) < module.span(node))
    if _may_move(context, node.value, *passed, *(call for call in earlier if node not in ast.walk(call))):
        return None
    uses = (module.parent(name) for name in nodes_in(ast.Name, *passed) if name.id == result)
    if all(isinstance(use, ast.Subscript) and isinstance(use.ctx, ast.Load) for use in uses):
        return Fix((Edit(*module.span(node), lambda _: _flag(module, result, node)),))
    return Fix(_remembered(context, node, step, result))


def _in_a_loop_test(context: Context, node: ast.Attribute) -> Fix | None:
    """`while not env.is_done:` after a reset, with one step in each round."""
    module, loop, env = context.module, context.module.statement(node), node.value
    assert isinstance(loop, ast.While)
    start, passed = _last_move(module, node)
    moves = [statement for statement in loop.body if _moves(module, statement, env)]
    result = _result_of_step(moves[0], env) if len(moves) == 1 else None
    if not result or not start or not _method_call(start, env, "reset") or not stands_alone(module, loop):
        return None
    if _may_move(context, env, *passed, *(statement for statement in loop.body if statement not in moves)):
        return None
    first = before(module, loop, [f"{_variable(context, node)} = False"])
    return Fix((first, *_remembered(context, node, moves[0], result)))


def _may_move(context: Context, env: ast.expr, *code: ast.AST) -> bool:
    """It may step or reset the env under another name, or inside a function of the project."""
    values = context.values
    for call in nodes_in(ast.Call, *code):
        other = receiver_of(call, *_MOVING)
        if other and any(may_be_a(context, "env", other)) and not _is_built_apart(context, other, env):
            return True
        for callee in (value for value in values.of(context.module, call.func) if isinstance(value, Function)):
            owners = (method.value for method in nodes_in(ast.Attribute, callee.node) if method.attr in _MOVING)
            if any(any(of_sort(values, "env", callee.module, owner)) for owner in owners):
                return True
    return False


def _is_built_apart(context: Context, env: ast.expr, other: ast.expr) -> bool:
    """Another variable, for the result of a call that is given no env."""
    calls = context.graph.only_calls(context.module, env) if isinstance(env, ast.Name) else []
    given = ((module, name) for module, call in calls for name in call.args if isinstance(name, ast.Name))
    is_shared = not set(calls).isdisjoint(context.graph.calls(context.module, other))
    return bool(calls) and not is_shared and not any(any(of_sort(context.values, "env", *name)) for name in given)


def _variable(context: Context, node: ast.Attribute) -> str:
    """Each env of a scope has its own."""
    scopes = context.module.index.scope_at
    reads = sorted(context.module.attributes["is_done"], key=context.module.span)
    envs = list(dict.fromkeys(ast.unparse(read) for read in reads if scopes[read] is scopes[node]))
    position = envs.index(ast.unparse(node))
    return fresh(context, f"done{position + 1}" if position else "done", node)


def _remembered(context: Context, node: ast.Attribute, step: ast.stmt, result: str) -> tuple[Edit, Edit]:
    module, name = context.module, _variable(context, node)
    return after(module, step, [f"{name} = {_flag(module, result, step)}"]), Edit(*module.span(node), lambda _: name)


def _flag(module: Module, result: str, at: ast.AST) -> str:
    return f"{result}[{quoted(module, 'next', at)}, {quoted(module, 'done', at)}].all()"


def _last_move(module: Module, node: ast.Attribute) -> tuple[ast.stmt | None, list[ast.stmt]]:
    """The last statement of the block that may step or reset the env before the read, and those after it."""
    earlier, _ = neighbours(module, node)
    passed = list(takewhile(lambda statement: not _moves(module, statement, node.value), earlier))
    return next(iter(earlier[len(passed) :]), None), passed


def _moves(module: Module, statement: ast.stmt, env: ast.expr) -> bool:
    members = (last_name(module.parent(use)) or "" for use in nodes_in(type(env), statement) if same_text(use, env))
    return any(name not in _LEAVE_IT_STILL and not name.endswith("_spec") for name in members)


def _method_call(statement: ast.stmt, env: ast.expr, *names: str) -> ast.Call | None:
    call = statement.value if isinstance(statement, ast.Assign | ast.Expr) else None
    receiver = receiver_of(call, *names)
    return call if isinstance(call, ast.Call) and receiver and same_text(receiver, env) else None


def _result_of_step(statement: ast.stmt, env: ast.expr) -> str | None:
    """The variable that holds the transition. A step fills the tensordict that it is given."""
    call = _method_call(statement, env, "step", "rand_step")
    holders = (statement.targets if isinstance(statement, ast.Assign) else call.args) if call else []
    return holders[0].id if holders and isinstance(holders[0], ast.Name) else None


RULE = Rule(
    name="torchrl-env-done",
    summary="Read the end of an episode from the last step, in place of `env.is_done`.",
    description="""\
Rewrites a read that follows a step in the same block, and the test of a `while` loop that follows a reset and takes
one step in each round. Any other read is reported, as is one before which a function or another name may move
the env.""",
    gate=crossing(ENV_DONE),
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
    check=check,
    needs_any=("is_done",),
)
