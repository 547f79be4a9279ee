"""What is sure to run first, and what is sure to stay as it is, so that an argument can move to another call."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.calls import call_of, known_argument
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.scopes import Binding, Scope
from rl_migrate.codemods.rules.gym._shared.survey import Survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, has_call, is_in_loop

_PLAIN = (ast.Name, ast.Attribute, ast.Constant, ast.BinOp, ast.UnaryOp, ast.BoolOp)
_ALWAYS_EVALUATED = (ast.Call, ast.keyword, ast.Attribute, ast.Subscript, ast.Tuple, ast.List, ast.BinOp)
_DESCRIPTIONS = ("observation_space", "action_space", "spec", "metadata", "reward_range", "_max_episode_steps")


def bindings_of(module: Module, name: ast.Name, at: ast.AST | None = None) -> list[Binding]:
    """All of the variable's, or of the one that the same name means at another place."""
    scopes = module.index.scope_at[at or name].visible(name.id)
    return next((scope.bindings[name.id] for scope in scopes if name.id in scope.bindings), [])


def is_steady(envs: Survey, module: Module, value: ast.expr, since: ast.AST) -> bool:
    """It is made of variables and attributes to which nothing assigns from there on."""
    scope_at = module.index.scope_at

    def is_earlier(node: ast.AST) -> bool:
        return scope_at.get(node) is scope_at[since] and module.span(node) < module.span(since)

    def is_settled(binding: Binding) -> bool:
        is_outer = binding.scope is not scope_at[since] and scope_at[binding.node] is binding.scope
        return is_outer or isinstance(binding.node, ast.arg) or is_earlier(binding.node)

    def may_change(attribute: str) -> bool:
        for where, setter in envs.project.mentions("setattr"):
            if (call := call_of(where, setter)) and len(call.args) == 3 and not is_earlier(call):
                name = string_of(call.args[1])
                if name == attribute or (name is None and where is module and last_name(call.args[0]) != "self"):
                    return True
        for where in envs.project.modules_with(attribute):
            if any(node.name == attribute and node.decorator_list for node in where.all(ast.FunctionDef)):
                return True
            for node in where.attributes.get(attribute, ()):
                is_initial = getattr(where.index.scope_at[node].node, "name", "") == "__init__"
                is_initial &= last_name(node.value) == "self" and where.index.scope_at[node] is not scope_at[since]
                if not (isinstance(node.ctx, ast.Load) or is_initial or is_earlier(node)):
                    return True
        return False

    parts = [part for part in ast.walk(value) if isinstance(part, ast.expr)]
    variables = [bindings_of(module, part) for part in parts if isinstance(part, ast.Name)]
    deleted = {last_name(node) for statement in module.all(ast.Delete) for node in ast.walk(statement)}
    return (
        all(isinstance(part, _PLAIN) and (last_name(part) or "") not in deleted for part in parts)
        and all(bindings and all(map(is_settled, bindings)) for bindings in variables)
        and not any(may_change(part.attr) for part in parts if isinstance(part, ast.Attribute))
    )


def follows_reset(module: Module, method: ast.Attribute) -> bool:
    """An earlier statement of its block, or of one around it, resets the same receiver."""
    scope_at = module.index.scope_at
    around = {module.statement(node) for node in module.ancestors(method)}
    return any(
        scope_at[reset] is scope_at[method]
        and module.span(reset) < module.span(method)
        and _always_runs(module, reset)
        and not around.isdisjoint(module.block(module.statement(reset)))
        for reset in uses_on_same(module, method.value, "reset")
    )


def first_reset(envs: Survey, module: Module, method: ast.Attribute, seed: ast.expr) -> ast.Call | None:
    """The reset that runs once for each run of this `seed` call, before anything else can draw from the env."""
    seeding = module.statement(method)
    block, part_at = module.block(seeding), module.document.part_at
    resets = (node for node in uses_on_same(module, method.value, "reset") if module.statement(node) in block)
    reset = min((node for node in resets if module.span(node) > module.span(seeding)), key=module.span, default=None)
    if not reset or not _always_runs(module, reset):
        return None
    call, statement = call_of(module, reset), module.statement(reset)
    if not call or arguments_of(call) or part_at(module.span(call)[0]) != part_at(module.span(seeding)[0]):
        return None
    between = [each for each in block if module.span(seeding) < module.span(each) < module.span(statement)]
    calls = {node for node in ast.walk(statement) if isinstance(node, ast.Call)}
    if calls.issubset(module.ancestors(reset)) and all(_seeds_something_else(envs, module, each) for each in between):
        return call
    jumps = (node for each in between for node in ast.walk(each) if isinstance(node, ast.Break | ast.Continue))
    may_skip = (is_in_loop(module, seeding) and any(jumps)) or any(
        isinstance(node, ast.Try) for node in module.ancestors(seeding)
    )
    is_first = not may_skip and _is_untouched(envs, module, method, reset)
    return call if is_first and is_steady(envs, module, seed, seeding) else None


def _always_runs(module: Module, node: ast.expr) -> bool:
    """Once, whenever its statement does."""
    parent = module.parent(node)
    while isinstance(parent, _ALWAYS_EVALUATED):
        parent = module.parent(parent)
    return isinstance(parent, ast.Expr | ast.Assign | ast.AnnAssign | ast.Return)


def _seeds_something_else(envs: Survey, module: Module, statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    if not isinstance(call, ast.Call) or any(map(has_call, arguments_of(call))):
        return False
    path = envs.names.path(module, call.func) or ""
    return ast.unparse(call.func).endswith("_space.seed") or path.endswith(("random.seed", "manual_seed"))


def _is_untouched(envs: Survey, module: Module, seed: ast.Attribute, reset: ast.Attribute) -> bool:
    """The env is made here, and until the reset, the code only reads what describes it."""
    env, seeding = seed.value, module.statement(seed)
    bindings = bindings_of(module, env) if isinstance(env, ast.Name) and not module.looks_up_names else []
    harmless: set[ast.AST] = {env, reset.value}
    for binding in bindings:
        making = module.parent(binding.node)
        if not isinstance(making, ast.Assign) or len(making.targets) > 1 or module.span(making) > module.span(seeding):
            return False
        is_remade = making in module.block(seeding) or not is_in_loop(module, seeding)
        is_local = binding.scope is module.index.scope_at[making] is module.index.scope_at[seeding]
        core = _core(envs, module, making.value)
        if not (is_remade and is_local and core) or getattr(core, "id", binding.name) != binding.name:
            return False
        harmless.add(core)
    if not bindings:
        return False
    uses = (read for read in _reads(module, bindings[0].scope, bindings[0].name) if read not in harmless)
    touches = [read for read in uses if getattr(module.parent(read), "attr", "") not in _DESCRIPTIONS]
    return not _may_run_by(module, module.statement(reset), touches, set())


def _core(envs: Survey, module: Module, node: ast.expr | None) -> ast.Name | ast.Call | None:
    """The variable, or the call that makes a new env, inside an expression that only wraps or unwraps it."""
    if isinstance(node, ast.Attribute) and node.attr in ("unwrapped", "env"):
        return _core(envs, module, node.value)
    if not isinstance(node, ast.Call):
        return node if isinstance(node, ast.Name) else None
    objects = envs.objects(module, node)
    if objects.is_open or not objects.envs or not all(env.site and env.site.call is node for env in objects.envs):
        return None
    return _core(envs, module, known_argument(node, 0, "env")) if envs.are_all(objects, "wrapper") else node


def _reads(module: Module, scope: Scope, name: str) -> list[ast.Name]:
    return [read for read in module.index.reads.get(name, ()) if bindings_of(module, read) is scope.bindings.get(name)]


def _may_run_by(module: Module, statement: ast.AST, reads: list[ast.Name], seen: set[ast.AST]) -> bool:
    """One of the reads stands before the end of the statement, or in a definition that is named there."""
    scope = module.index.scope_at[statement]
    for read in reads:
        around = [node for node in module.ancestors(read) if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        definition = next((node for node in around if module.index.scope_at[node] is scope), None)
        if definition is None or module.index.scope_at[read].kind == "class" or definition.decorator_list:
            if module.span(read)[0] < module.span(statement)[1] or (seen and is_in_loop(module, statement)):
                return True
        elif definition not in seen:
            seen.add(definition)
            if _may_run_by(module, statement, _reads(module, scope, definition.name), seen):
                return True
    return False
