"""The `infos` of a vector env's step, whose layout changed in gym 0.24, gym 0.26 and gymnasium 1.0."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules._shared.variables import is_unread
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, spares_other_steps
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import reads_of
from rl_migrate.codemods.rules.gym._shared.widths import unpacked
from rl_migrate.codemods.rules.gym._shared.writing import passed_to_helper, reported

_MAKERS = ("make", "SyncVectorEnv", "AsyncVectorEnv")


def resets_in_the_same_step(envs: Survey, path: str) -> Answer:
    """Whether the code was written for the autoreset of releases before 1.0."""
    answer, has_any = envs.predates(path, "new_vectors"), envs.project.has_any
    if answer != "maybe":
        return answer
    # No rule writes the other modes, so code that names one has met the change.
    if has_any("AutoresetMode") and has_any("NEXT_STEP", "DISABLED"):
        return "no"
    if envs.strings("final_observation") or (envs.strings("final_info") and not has_any("autoreset_mode")):
        return "yes"
    return "no" if has_any("AutoresetMode") else "maybe"


def may_be_vector(envs: Survey, use: EnvUse) -> bool:
    """An unknown receiver may be any env that the project makes."""
    return envs.is_vector(use.objects) or (use.objects.is_open and use.is_old and use.is_mixed and _makes_vectors(envs))


@once
def _makes_vectors(envs: Survey) -> bool:
    makers = ((module, name) for module in envs.project.modules_with("vector") for name in _MAKERS)
    return any(sort_of(path) == "vector" for each in makers for _, path in envs.library_calls(*each))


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
    elif resets_in_the_same_step(envs, path) == "yes" and any(map(envs.strings, ("final_info", "final_observation"))):
        layout = "final"
    else:
        return None
    classes = (cls for cls in use.objects.classes if not envs.is_wrapper(cls))
    if not use.is_inherited and any(envs.method(each, name) for each in classes for name in ("step", "step_wait")):
        message = "this vector env's step is the project's own. Take what it returns once you have migrated its class."
        return reported(use.node, message) if use.is_old else None
    fix = passed_to_helper(context, "old_vector_step", call, f"{{}}, {quoted(module, layout, call)}")
    message = "a vector env's infos have another layout since gymnasium 1.0"
    return use.suspect(message, fix, is_tolerant=spares_other_steps(context, use))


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
