"""gym told of a time limit through `info["TimeLimit.truncated"]`. How does the project use that key?"""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import call_of, keyword_of
from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.gym.survey import Survey, has_call, once
from rl_migrate.codemods.rules.gym.widths import step_width

KEY = "TimeLimit.truncated"


def key_nodes(module: Module) -> list[ast.Constant]:
    return [node for node, text in module.strings if text == KEY]


@once
def must_keep_key(envs: Survey) -> bool:
    """Some use cannot be written with the new flags, so every step goes on setting the key."""
    uses = [(module, node) for module in envs.project.modules_with("TimeLimit") for node in key_nodes(module)]
    is_folded = any(hides_flags(envs, cls) for cls in envs.env_classes)
    return bool(uses) and (is_folded or not all(flag_read(envs, module, node) for module, node in uses))


def hides_flags(envs: Survey, cls: Class) -> bool:
    """Its `step` hands on that of another env in a way that does not keep the two flags apart, so the key must."""
    step = envs.method(cls, "step")
    if step is None or not relays(envs, cls):
        return False
    sees_flags = any(
        isinstance(each, ast.Attribute) and each.attr == "step" and step_width(step.module, each) == 4
        for each in ast.walk(step.node)
    )

    def hides(result: ast.expr | None) -> bool:
        if isinstance(result, ast.Tuple) and len(result.elts) == 4:
            done = result.elts[2]
            is_computed = not isinstance(done, ast.Name) and (envs.has_done_per_agent or has_call(done))
            return is_computed or not sees_flags
        return isinstance(result, ast.Call) and last_name(result.func) != "step"

    return any(hides(each.value) for each in ast.walk(step.node) if isinstance(each, ast.Return))


def relays(envs: Survey, cls: Class) -> bool:
    """It is a wrapper, or it or one of its bases steps another env, which may have a time limit."""
    return envs.is_wrapper(cls) or any(
        _steps_a_kept_env(envs, base.module, step)
        for base in envs.own_lineage(cls)
        for step in base.module.attributes.get("step", ())
        if base.node in base.module.ancestors(step)
    )


def _steps_a_kept_env(envs: Survey, module: Module, step: ast.Attribute) -> bool:
    if not isinstance(step.value, ast.Attribute | ast.Subscript):
        return False
    held, call = envs.held(module, step.value), call_of(module, step)
    is_handed_on = call is not None and (step_width(module, step) == 4 or isinstance(module.parent(call), ast.Return))
    return bool(held.envs) or (held.is_open and is_handed_on)


def shows_key(envs: Survey, module: Module, receiver: ast.expr, info: ast.expr) -> bool:
    """The info of a step is printed, walked or handed to a library whole, so a missing key would be seen."""
    if not isinstance(info, ast.Name):
        return False
    uses = envs.values.names.uses(module, module.index.binding_of[info])
    return any(_is_seen_whole(envs, module, each) for each in uses) and _had_key(envs, module, receiver)


def _is_seen_whole(envs: Survey, module: Module, info: ast.Name) -> bool:
    parent = module.parent(info)
    parent = module.parent(parent) if isinstance(parent, ast.keyword) else parent
    if isinstance(parent, ast.Call):
        return not all(isinstance(each, Function | Class) for each in envs.values.of(module, parent.func))
    if isinstance(parent, ast.Attribute):
        return parent.attr in ("items", "keys", "values") and call_of(module, parent) is not None
    return isinstance(parent, ast.FormattedValue | ast.BinOp | ast.For | ast.comprehension)


def _had_key(envs: Survey, module: Module, receiver: ast.expr) -> bool:
    held = envs.held(module, receiver)
    stack = envs.stack(held)
    limited = (each for each in envs.registrations if keyword_of(each.site.call, "max_episode_steps"))
    has_limit = (
        stack.has_library_env
        or "TimeLimit" in stack.wrappers
        or any(keyword_of(each.call, "max_episode_steps") for each in stack.makes)
        or (bool(stack.makes) and any(not stack.classes.isdisjoint(each.classes) for each in limited))
    )
    is_bare = bool(held.envs) and all(envs.sort(each) == "bare" for each in held.envs)
    return has_limit and not is_bare and not stack.has_vector and envs.predates("gym.", "0.12") != "yes"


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
