"""gym told of a time limit through `info["TimeLimit.truncated"]`. How does the project use that key?"""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.gym.calls import step_width
from rl_migrate.codemods.rules.gym.survey import Survey, once

KEY = "TimeLimit.truncated"


def key_nodes(module: Module) -> list[ast.Constant]:
    return [node for node, text in module.strings if text == KEY]


@once
def must_keep_key(envs: Survey) -> bool:
    """Some use cannot be written with the new flags, so every step goes on setting the key."""
    uses = [(module, node) for module in envs.project.modules_with("TimeLimit") for node in key_nodes(module)]
    is_folded = any(map(envs.hides_flags, envs.env_classes))
    return bool(uses) and (is_folded or not all(flag_read(envs, module, node) for module, node in uses))


def flag_read(envs: Survey, module: Module, key: ast.Constant) -> ast.Call | None:
    """`info.get(key, False)`, where `info` can only come from the latest step of the same function."""
    call = module.parent(key)
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute) or call.func.attr != "get":
        return None
    info, default = call.func.value, call.args[1:]
    is_false = [ast.unparse(each) for each in default] == ["False"] or (not default and _is_tested(module, call))
    if not is_false or not isinstance(info, ast.Name):
        return None
    scope = module.index.scope_at[call]
    steps = [
        each
        for each in module.attributes.get("step", ())
        if module.index.scope_at[each] is scope and step_width(module, each) == 4
    ]
    statements = [module.statement(each) for each in steps]
    targets = [
        each.targets[0].elts[3]
        for each in statements
        if isinstance(each, ast.Assign) and isinstance(each.targets[0], ast.Tuple | ast.List)
    ]
    bindings = envs.values.names.bindings(module, info)
    held = [envs.held(module, each.value) for each in steps]
    are_plain = all(each.envs and not each.others and not envs.is_vector(each) for each in held)
    is_only = {ast.unparse(each) for each in targets} == {info.id} and all(
        each and each.node in targets for each in bindings
    )
    return call if are_plain and is_only else None


def _is_tested(module: Module, node: ast.AST) -> bool:
    parent = module.parent(node)
    if isinstance(parent, ast.BoolOp):
        return _is_tested(module, parent)
    return getattr(parent, "test", None) is node or (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not))
