"""The `infos` of a vector env's step, whose layout changed in gym 0.24, gym 0.26 and gymnasium 1.0."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted, wrapping
from rl_migrate.codemods.rules._shared.variables import is_unread
from rl_migrate.codemods.rules.base import Context, Proposal, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, spares_other_steps
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.widths import unpacked
from rl_migrate.codemods.rules.gym._shared.writing import helper

_MAKERS = ("make", "SyncVectorEnv", "AsyncVectorEnv")


def has_string(envs: Survey, text: str) -> bool:
    return any(value == text for module in envs.project.modules_with(text) for _, value in module.strings)


def resets_in_the_same_step(envs: Survey, path: str) -> str:
    """Whether the code was written for the autoreset of releases before 1.0: yes, maybe or no."""
    answer = envs.predates(path, "1.0")
    if answer != "maybe":
        return answer
    # No rule writes the other modes, so code that names one has met the change.
    if envs.project.has_any("AutoresetMode") and envs.project.has_any("NEXT_STEP", "DISABLED"):
        return "no"
    if has_string(envs, "final_observation") or (
        has_string(envs, "final_info") and not envs.project.has_any("autoreset_mode")
    ):
        return "yes"
    return "no" if envs.project.has_any("AutoresetMode") else "maybe"


def may_be_vector(envs: Survey, use: EnvUse) -> bool:
    """An unknown receiver may be any env that the project makes."""
    return envs.is_vector(use.objects) or (use.objects.is_open and use.is_old and use.is_mixed and _makes_vectors(envs))


@once
def _makes_vectors(envs: Survey) -> bool:
    makers = ((module, name) for module in envs.project.modules_with("vector") for name in _MAKERS)
    return any(sort_of(path) == "vector" for each in makers for _, path in envs.library_calls(*each))


def vector_step(context: Context, use: EnvUse, call: ast.Call) -> Proposal | Suspect | None:
    """None if the code never reads the infos, so that the plain rewrite serves."""
    envs, module, parent = survey(context), context.module, context.module.parent(call)
    target = unpacked(module, call)
    infos = target.elts[-1] if target else None
    is_converted = isinstance(parent, ast.Call) and module.imported_name(parent.func) == "old_vector_step"
    needs_helper = use.is_mixed and use.is_old
    if is_converted or isinstance(parent, ast.Expr) or (infos and _is_unused(context, infos) and not needs_helper):
        return None
    path = next(iter(envs.packages(use.objects)), "gym.")
    if use.is_old:
        is_dict = {"no": True, "yes": False}.get(envs.predates(path, "0.24"), _reads_as_dict(context, infos))
        layout = "dict" if is_dict and path.startswith("gym.") else "list"
    elif resets_in_the_same_step(envs, path) == "yes" and (
        has_string(envs, "final_info") or has_string(envs, "final_observation")
    ):
        layout = "final"
    else:
        return None
    classes = (each.of for each in use.objects.envs if isinstance(each.of, Class) and not envs.is_wrapper(each.of))
    if not use.is_inherited and any(envs.method(each, name) for each in classes for name in ("step", "step_wait")):
        message = "this vector env's step is the project's own. Take what it returns once you have migrated its class."
        return Proposal(use.node, "manual", message) if use.is_old else None
    name, needs = helper(context, "old_vector_step", call)
    edit = wrapping(module, call, lambda text: f"{name}({text}, {quoted(module, layout, call)})")
    message = "a vector env's infos have another layout since gymnasium 1.0"
    return use.suspect(message, Fix((edit,), needs.needs), is_tolerant=spares_other_steps(context, use))


def _is_unused(context: Context, infos: ast.expr) -> bool:
    if not isinstance(infos, ast.Name):
        return False
    binding = context.module.index.binding_of[infos]
    return is_unread(context, infos) or not (
        context.names.uses(context.module, binding) or context.exports.must_stay(context.module, binding)
    )


def _reads_as_dict(context: Context, infos: ast.expr | None) -> bool:
    module = context.module
    uses = context.names.uses(module, module.index.binding_of[infos]) if isinstance(infos, ast.Name) else []
    return has_string(survey(context), "final_observation") or any(
        isinstance(parent, ast.Attribute)
        or (isinstance(parent, ast.Subscript) and string_of(parent.slice) is not None)
        or (isinstance(parent, ast.Compare) and string_of(parent.left) is not None)
        for parent in map(module.parent, uses)
    )
