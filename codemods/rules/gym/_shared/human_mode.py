"""With `render_mode="human"`, the library's envs draw in every step. Did the code do that too?"""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Container, Instance, Site
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.gym._shared.order import bindings_of, follows_reset, is_steady
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.codemods.rules.gym._shared.syntax import is_in_loop


def drawing_condition(envs: Survey, module: Module, call: ast.Call, makes: frozenset[Site]) -> str | None:
    """The test under which this call and every step draw, empty if they always do. None if there is no such test."""
    statement, guard = module.parent(call), module.parent(module.statement(call))
    if not isinstance(statement, ast.Expr) or not isinstance(call.func, ast.Attribute):
        return None
    steps, has_reset = _steps(envs, makes), follows_reset(module, call.func)

    def draws(node: ast.stmt) -> bool:
        method = getattr(node.value, "func", None) if isinstance(node, ast.Expr) else None
        if not isinstance(method, ast.Attribute) or method.attr != "render":
            return False
        return envs.stack_at(module, method.value).makes == makes

    if not steps or any(where is not module for where, _ in steps):
        return None
    blocks = [module.block(step) for _, step in steps]
    if all(any(map(draws, block)) for block in blocks):
        is_placed = has_reset or any(statement in block for block in blocks)
        return "" if is_placed and _stay_in_sight(envs, makes) else None
    if not isinstance(guard, ast.If) or statement not in guard.body:
        return None
    twins = {
        node
        for node in module.all(ast.If)
        if ast.dump(node.test) == ast.dump(guard.test) and any(map(draws, node.body))
        if all(_is_known_at(envs, module, node.test, make) for make in makes)
    }
    is_placed = guard in twins and (has_reset or any(guard in block for block in blocks))
    is_same = is_placed and not any(map(twins.isdisjoint, blocks)) and _stay_in_sight(envs, makes)
    return ast.unparse(guard.test) if is_same else None


@once
def _steps(envs: Survey, makes: frozenset[Site]) -> list[tuple[Module, ast.AST]]:
    steps = ((module, node) for module, node in envs.project.mentions("step") if isinstance(node, ast.Attribute))
    return [
        (module, module.statement(node)) for module, node in steps if envs.stack_at(module, node.value).makes & makes
    ]


def _is_known_at(envs: Survey, module: Module, test: ast.expr, make: Site) -> bool:
    """The test can be written at the `make`, and has the same answer there."""
    if make.module is not module or not is_steady(envs, module, test, make.call):
        return False
    scope_at = module.index.scope_at
    for name in (node for node in ast.walk(test) if isinstance(node, ast.Name)):
        binding, *others = bindings = bindings_of(module, name)
        is_set = module.span(binding.node) < module.span(make.call) or scope_at[name] is scope_at[make.call]
        is_once = not others and not is_in_loop(module, binding.node)
        if not (is_set and is_once) or bindings_of(module, name, make.call) is not bindings:
            return False
    # A list is empty at first, and fills up without an assignment.
    operands = (node for node in ast.walk(test) if isinstance(node, ast.Name | ast.Attribute))
    tested = (node for node in operands if not isinstance(module.parent(node), ast.Attribute))
    return not any(isinstance(value, Container | Instance) for node in tested for value in envs.values.of(module, node))


@once
def _stay_in_sight(envs: Survey, makes: frozenset[Site]) -> bool:
    """No code but the project's can step these envs, as a library's `learn` would."""
    pending, seen = list(makes), set(makes)
    while pending:
        site = pending.pop()
        uses = envs.names.shared(Graph).uses(site.module, site.call)
        for holder in uses.holders:
            module, parent = holder.module, holder.module.parent(holder.node)
            call = module.parent(parent) if isinstance(parent, ast.keyword) else parent
            if isinstance(call, ast.Call):
                wrappers = {env.site for env in envs.objects(module, call).envs if env.site and env.site.call is call}
                pending += wrappers - seen
                seen |= wrappers
                is_builtin = (envs.names.path(module, call.func) or "").startswith("builtins.")
                if wrappers or is_builtin or last_name(call.func) == "__init__":
                    continue
            if uses.ends.get(holder, set()) - {"used"}:
                return False
    return True
