"""gym told of a time limit through `info["TimeLimit.truncated"]`. How does the project use that key?"""

from __future__ import annotations

import ast
from typing import Literal

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of
from rl_migrate.codemods.analysis.functions import positional_parameters
from rl_migrate.codemods.analysis.kinds import Class, Container, Function, Value
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.gym._shared.calls import env_class_for
from rl_migrate.codemods.rules.gym._shared.envs import Objects, maker_of
from rl_migrate.codemods.rules.gym._shared.flags import StepMethod, any_result, parts_of
from rl_migrate.codemods.rules.gym._shared.key_reads import flag_read, takes_missing_for_false
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.codemods.rules.gym._shared.syntax import has_call, is_tested, reads_of
from rl_migrate.codemods.rules.gym._shared.widths import four_targets
from rl_migrate.compat.catalogue import gym as rows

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
    is_folded = bool(envs.strings(KEY)) and any(hides_flags(envs, cls) for cls in envs.env_classes)
    return (
        is_folded
        or _sees_every_end(envs)
        or not all(flag_read(envs, module, node) for module, node in envs.strings(KEY))
    )


@once
def _sees_every_end(envs: Survey) -> bool:
    """The code is for the release that set the key at every end, and can tell a False from a missing key."""
    release, sources = rows.release_of("key_at_every_end"), envs.versions.sources["gym"]
    is_for_it = sources[0] >= release and sources[-1] < rows.release_of("new_api")
    return is_for_it and not all(takes_missing_for_false(*each) for each in envs.strings(KEY))


def marks_every_end(envs: Survey, objects: Objects) -> bool:
    """gym set the key where it turned five values into four, as for its own envs and behind a time limit."""
    return _sees_every_end(envs) and _has_limit(envs, objects)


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
    is_plural = any(map(_is_plural, envs.values.of(module, done)))
    return "single" if is_never_limit or is_plural or _is_keyless(info) else "helper"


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


def _is_plural(value: Value) -> bool:
    return isinstance(value, Container) or maker_of(value).endswith(("array", "zeros", "ones", "full"))


def _is_ever_tested(envs: Survey, module: Module, done: ast.Name) -> bool:
    """So it is no array."""
    bindings = filter(None, envs.names.bindings(module, done))
    return all(any(is_tested(module, use) for use in envs.names.uses(module, each)) for each in bindings)


@once
def hides_flags(envs: Survey, cls: Class) -> bool:
    """Its `step` hands on that of another env in a way that does not keep the two flags apart, so the key must."""
    return any_result(envs, cls, _hides)


def _hides(step: StepMethod, result: ast.expr) -> bool:
    if not step.relays:
        return False
    if len(parts := parts_of(result)) == 4:
        return form_of(step, result) not in ("same", "widened") and not _is_keyless(parts[3])
    return len(parts) != 5 and not step.is_whole_step(result) and not isinstance(result, ast.Constant)


@once
def _is_key_seen(envs: Survey) -> bool:
    """The project names the key, or has a step whose info is seen whole."""
    infos = ((module, info) for module, step, _ in envs.calls_of("step") for info in four_targets(module, step)[3:])
    return bool(envs.strings(KEY)) or any(_is_seen_whole(envs, *each) for each in infos)


def shows_key(envs: Survey, module: Module, objects: Objects, info: ast.expr | None) -> bool:
    """The info of a step goes where a missing key might be seen. None stands for a result that is kept whole."""
    if not _has_limit(envs, objects) or envs.predates("gym.", "timeout_key") == "yes":
        return False
    return info is None or _is_seen_whole(envs, module, info)


def _has_limit(envs: Survey, objects: Objects) -> bool:
    stack = envs.stack(objects)
    has_limit = (
        stack.has_library_env
        or "TimeLimit" in stack.wrappers
        or any(
            keyword_of(each.call, "max_episode_steps") or stack.classes & envs.limited_classes for each in stack.makes
        )
    )
    return has_limit and not stack.has_vector and not envs.are_all(objects, "bare")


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
                or not (given := positional_parameters(each.node)[at + each.bound :])
                or _is_seen_whole(envs, each.module, given[0], depth - 1)
                for each in callees
            )
        if isinstance(parent, ast.Tuple) and isinstance(module.parent(parent), ast.Return):
            owner = envs.values.classes.around(module, read)
            is_step = getattr(module.index.scope_at[read].node, "name", "") in ("step", "_step")
            return not (is_step and owner and env_class_for(envs, owner))
        is_test = isinstance(parent, ast.Compare) and isinstance(parent.ops[0], ast.In | ast.NotIn)
        return not (is_test or isinstance(parent, ast.Subscript) or getattr(parent, "attr", "") in _BY_KEY)

    return any(map(sees, reads_of(envs.names, module, target)))
