"""gym told of a time limit through `info["TimeLimit.truncated"]`. How does the project use that key?"""

from __future__ import annotations

import ast
from typing import Literal

from rl_migrate.codemods.analysis.calls import call_of, has_stars, keyword_of
from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.gym._shared.calls import env_class_for
from rl_migrate.codemods.rules.gym._shared.flags import StepMethod, parts_of, step_methods
from rl_migrate.codemods.rules.gym._shared.survey import Survey, has_call, once
from rl_migrate.codemods.rules.gym._shared.widths import step_width, unpacked

KEY = "TimeLimit.truncated"
_BY_KEY = ("get", "pop", "setdefault", "update")

Form = Literal["same", "widened", "key", "single", "helper"]
"""`same` hands on the flags of the inner step, and `widened` adds ends of its own to them. `key` reads the limit from
the info. `single` leaves `done` as it is, beside False. `helper` tells at run time."""


def key_nodes(module: Module) -> list[ast.Constant]:
    return [node for node, text in module.strings if text == KEY]


@once
def must_keep_key(envs: Survey) -> bool:
    """Some use cannot be written with the new flags, so every step goes on setting the key."""
    uses = [(module, node) for module in envs.project.modules_with("TimeLimit") for node in key_nodes(module)]
    is_folded = bool(uses) and any(hides_flags(envs, cls) for cls in envs.env_classes)
    return is_folded or not all(flag_read(envs, module, node) for module, node in uses)


def form_of(step: StepMethod, result: ast.expr) -> Form:
    """How the two flags are written for a result of a `step`."""
    if len(parts := parts_of(result)) != 4:
        return "helper"
    envs, module, (done, info) = step.envs, step.module, parts[2:]
    if _writes_key(step):
        is_single = isinstance(done, ast.Name) and (
            step.is_bool(done) or step.keeps_limit(done) or _is_ever_tested(envs, module, done)
        )
        if is_single and isinstance(info, ast.Name):
            return "key"
    elif not step.relays:
        return "single"
    elif step.hands_on_info(info) or not _is_key_seen(envs):
        if step.hands_on_done(done):
            return "same"
        if step.keeps_limit(done) and not has_call(done):
            return "widened"
    is_never_limit = isinstance(done, ast.Constant) and not done.value
    return "single" if is_never_limit or envs.is_plural(module, done) or _is_keyless(info) else "helper"


def _writes_key(step: StepMethod) -> bool:
    """The class reports a time limit of its own."""
    module, cls = step.module, step.module.index.scope_at[step.node].node
    uses = (module.parent(each) for each in key_nodes(module) if cls in module.ancestors(each))
    return not all(
        isinstance(each, ast.Compare)
        or isinstance(getattr(each, "ctx", None), ast.Load)
        or (isinstance(each, ast.Call) and last_name(each.func) == "get")
        for each in uses
    )


def _is_keyless(info: ast.expr) -> bool:
    return isinstance(info, ast.Dict) and all(string_of(each) not in (None, KEY) for each in info.keys)


def _is_ever_tested(envs: Survey, module: Module, done: ast.Name) -> bool:
    """So it is no array."""
    bindings = filter(None, envs.values.names.bindings(module, done))
    return all(any(_is_tested(module, use) for use in envs.values.names.uses(module, each)) for each in bindings)


@once
def hides_flags(envs: Survey, cls: Class) -> bool:
    """Its `step` hands on that of another env in a way that does not keep the two flags apart, so the key must."""

    def hides(step: StepMethod, result: ast.expr) -> bool:
        if len(parts := parts_of(result)) == 4:
            return form_of(step, result) not in ("same", "widened") and not _is_keyless(parts[3])
        return len(parts) != 5 and not step.is_whole_step(result) and not isinstance(result, ast.Constant)

    return any(step.relays and hides(step, result) for step, result in step_methods(envs, cls))


@once
def _is_key_seen(envs: Survey) -> bool:
    """The project names the key, or has a step whose info is seen whole."""
    steps = ((module, node) for module, node in envs.project.mentions("step") if isinstance(node, ast.Attribute))
    calls = ((module, call) for module, node in steps if (call := call_of(module, node)) and call.args)
    return any(map(key_nodes, envs.project.modules_with("TimeLimit"))) or any(
        len(target.elts) == 4 and _is_seen_whole(envs, module, target.elts[3])
        for module, call in calls
        if (target := unpacked(module, call))
    )


def shows_key(envs: Survey, module: Module, receiver: ast.expr, info: ast.expr | None) -> bool:
    """The info of a step goes where a missing key might be seen. None stands for a result that is kept whole."""
    return (info is None or _is_seen_whole(envs, module, info)) and _had_key(envs, module, receiver)


def _is_seen_whole(envs: Survey, module: Module, target: ast.AST, depth: int = 3) -> bool:
    """Anything is done with the variable but to look up keys, here or in the project's functions that get it."""
    if not isinstance(target, ast.Name | ast.arg) or not depth:
        return True

    def sees(read: ast.Name) -> bool:
        parent = module.parent(read)
        if isinstance(parent, ast.Call) and read in parent.args and not has_stars(parent):
            at, callees = parent.args.index(read), envs.values.of(module, parent.func)
            return any(
                not isinstance(each, Function)
                or not (given := (*each.node.args.posonlyargs, *each.node.args.args)[at + each.bound :])
                or _is_seen_whole(envs, each.module, given[0], depth - 1)
                for each in callees
            )
        if isinstance(parent, ast.Tuple) and isinstance(module.parent(parent), ast.Return):
            owner = envs.values.classes.around(module, read)
            is_step = getattr(module.index.scope_at[read].node, "name", "") in ("step", "_step")
            return not (is_step and owner and env_class_for(envs, owner))
        is_test = isinstance(parent, ast.Compare) and isinstance(parent.ops[0], ast.In | ast.NotIn)
        return not (is_test or isinstance(parent, ast.Subscript) or getattr(parent, "attr", "") in _BY_KEY)

    return any(map(sees, envs.values.names.uses(module, module.index.binding_of[target])))


def _had_key(envs: Survey, module: Module, receiver: ast.expr) -> bool:
    objects = envs.objects(module, receiver)
    stack = envs.stack(objects)
    limited = (each for each in envs.registrations if keyword_of(each.site.call, "max_episode_steps"))
    has_limit = (
        stack.has_library_env
        or "TimeLimit" in stack.wrappers
        or any(keyword_of(each.call, "max_episode_steps") for each in stack.makes)
        or (bool(stack.makes) and any(not stack.classes.isdisjoint(each.classes) for each in limited))
    )
    is_bare = bool(objects.envs) and all(envs.sort(each) == "bare" for each in objects.envs)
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
    objects = [envs.objects(module, each.value) for each in steps]
    are_plain = all(each.envs and not each.others and not envs.is_vector(each) for each in objects)
    is_only = {ast.unparse(each) for each in targets} == {info.id} and all(
        each and each.node in targets for each in bindings
    )
    # A result that is kept whole is taken apart into the same two flags.
    is_shared = any(
        isinstance(module.statement(each), ast.Assign) and envs.objects(module, each.value).envs
        for each in module.attributes.get("step", ())
        if module.index.scope_at[each] is scope and each not in steps
    )
    return call if are_plain and is_only and not is_shared else None


def _is_tested(module: Module, node: ast.AST) -> bool:
    parent = module.parent(node)
    if isinstance(parent, ast.BoolOp):
        return _is_tested(module, parent)
    return getattr(parent, "test", None) is node or (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not))
