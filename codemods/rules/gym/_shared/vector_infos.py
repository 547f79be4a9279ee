"""The `infos` of a vector env's step, whose layout changed in gym 0.24, gym 0.26 and gymnasium 1.0."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import has_stars, known_argument, literal
from rl_migrate.codemods.analysis.kinds import Site
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules._shared.spelling import is_shadowed
from rl_migrate.codemods.rules._shared.variables import is_unread
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, spares_other_steps
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import reads_of
from rl_migrate.codemods.rules.gym._shared.widths import unpacked
from rl_migrate.codemods.rules.gym._shared.writing import passed_to_helper, reported


def may_be_vector(envs: Survey, use: EnvUse) -> bool:
    """An unknown receiver may be any env that the project makes."""
    if envs.is_vector(use.objects) or (use.objects.is_open and use.is_old and use.is_mixed and envs.makes_vectors):
        return True
    # Through a wrapper of the project's. One with an old `step` of its own is reported where it is made.
    stack = envs.stack(use.objects)
    wrappers = filter(envs.is_wrapper, stack.classes)
    return stack.has_vector and not (use.is_old and any(envs.method(each, "step") for each in wrappers))


@once
def reads_vector_infos(envs: Survey) -> bool:
    """Some step or reset that may be a vector env's has its infos kept."""
    for module, node, call in envs.calls_of("step", "step_wait", "reset"):
        target, objects = unpacked(module, call), envs.objects(module, node.value)
        is_dropped = isinstance(module.parent(call), ast.Expr) or (target and last_name(target.elts[-1]) == "_")
        has_infos = target or node.attr != "reset"
        if has_infos and not is_dropped and (objects.is_open or envs.stack(objects).has_vector):
            return True
    return False


def vector_step(context: Context, use: EnvUse, call: ast.Call) -> Suspect | None:
    """None if the code never reads the infos, so that the plain rewrite serves."""
    envs, module, parent = survey(context), context.module, context.module.parent(call)
    target = unpacked(module, call)
    infos = target.elts[-1] if target else None
    is_converted = isinstance(parent, ast.Call) and module.imported_name(parent.func) == "old_vector_step"
    needs_helper = use.is_mixed and use.is_old
    if is_converted or isinstance(parent, ast.Expr) or (infos and _is_unused(context, infos) and not needs_helper):
        return None
    path = envs.path_of(use.objects)
    if use.is_old:
        is_dict = {"no": True, "yes": False}.get(envs.predates(path, "dict_infos"), _reads_as_dict(context, infos))
        layout = "dict" if is_dict and path.startswith("gym.") else "list"
        if layout == "list" and envs.predates(path, "terminal_observation") == "yes":
            layout = "bare"
    elif envs.resets_in_the_same_step(path) == "yes" and any(map(envs.strings, ("final_info", "final_observation"))):
        layout = "final"
    else:
        return None
    classes = (cls for cls in use.objects.classes if not envs.is_wrapper(cls))
    if not use.is_inherited and any(envs.method(each, name) for each in classes for name in ("step", "step_wait")):
        message = "this vector env's step is the project's own. Take what it returns once you have migrated its class."
        return reported(use.node, message) if use.is_old else None
    sequence = ", tuple" * (layout in ("bare", "list") and _is_async(context, use, call))
    fix = passed_to_helper(context, "old_vector_step", call, f"{{}}, {quoted(module, layout, call)}{sequence}")
    message = "a vector env's infos have another layout since gymnasium 1.0"
    return use.suspect(message, fix, is_tolerant=spares_other_steps(context, use))


def _is_async(context: Context, use: EnvUse, at: ast.AST) -> bool:
    """It is surely an `AsyncVectorEnv`, with no wrapper around it."""

    def is_made_so(site: Site | None) -> bool:
        path = site and context.names.path(site.module, site.call.func)
        if site and path and path.endswith("vector.make") and not has_stars(site.call):
            switch = known_argument(site.call, 2, "asynchronous")
            return switch is None or literal(switch) is True
        return bool(path and path.endswith(".AsyncVectorEnv"))

    is_known = bool(use.objects.envs) and not use.objects.is_open and not is_shadowed(context, "tuple", at)
    return is_known and all(is_made_so(each.site) for each in use.objects.envs)


def _is_unused(context: Context, infos: ast.expr) -> bool:
    module = context.module
    if not isinstance(infos, ast.Name) or reads_of(context.names, module, infos):
        return False
    return is_unread(context, infos) or not context.exports.must_stay(module, module.index.binding_of[infos])


def _reads_as_dict(context: Context, infos: ast.expr | None) -> bool:
    module = context.module
    uses = reads_of(context.names, module, infos) if infos else []
    return bool(survey(context).strings("final_observation")) or any(
        isinstance(parent, ast.Attribute)
        or (isinstance(parent, ast.Subscript) and string_of(parent.slice) is not None)
        or (isinstance(parent, ast.Compare) and string_of(parent.left) is not None)
        for parent in map(module.parent, uses)
    )
