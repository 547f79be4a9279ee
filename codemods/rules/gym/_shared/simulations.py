"""Whether an expression holds one of the library's MuJoCo envs, or its sim, model or data."""

from __future__ import annotations

import ast
import re

from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance, Origin
from rl_migrate.codemods.analysis.module import Module, is_none
from rl_migrate.codemods.rules.base import Answer, Context, answer_of
from rl_migrate.codemods.rules.gym._shared.forwarding import is_stored_on_wrappers
from rl_migrate.codemods.rules.gym._shared.members import age_of, kinds_of
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.writing import HELPERS
from rl_migrate.compat.catalogue import gym, mujoco

BASE = "MujocoEnv"
_AS_BOOL = {"yes": True, "maybe": None, "no": False}


def is_env(envs: Survey, module: Module, node: ast.expr) -> Answer:
    """One that runs on the package mujoco on the target. An old id may stay on mujoco-py there."""
    answer = answer_of(None if kinds is None else BASE in kinds for kinds in kinds_of(envs, module, node))
    objects = envs.objects(module, node)
    is_subclass = objects.are_own and not any(map(envs.is_wrapper, objects.classes))
    return answer if is_subclass or age_of(envs, mujoco.rows()["ids"]) != "no" else "no"


def has_own_sim(envs: Survey, module: Module, node: ast.expr) -> bool:
    objects = envs.objects(module, node)
    stack = envs.stack(objects)
    classes = [each for cls in objects.classes for each in envs.family(cls)]
    classes += () if stack.is_open else stack.classes
    return any(envs.defines(cls, "sim") for cls in classes) or is_stored_on_wrappers(envs, "sim")


def sim_at(context: Context, node: ast.Attribute) -> Answer:
    """Whether this reads the `sim` that the library's env had. Any env may have an attribute of that name."""
    envs, module = survey(context), context.module
    if node.attr != "sim" or not isinstance(node.ctx, ast.Load) or has_own_sim(envs, module, node.value):
        return "no"
    answer = is_env(envs, module, node.value)
    if answer != "maybe":
        return answer
    objects, parent = envs.objects(module, node.value), module.parent(node)
    is_used_as_sim = isinstance(parent, ast.Attribute) and parent.attr in ("data", "model", "get_state", "set_state")
    is_likely = uses_mujoco_envs(envs) or (is_used_as_sim and bool(objects.envs))
    return "maybe" if is_likely and age_of(envs, mujoco.rows()["ids"]) == "yes" else "no"


@once
def uses_mujoco_envs(envs: Survey) -> bool:
    """The project names one of the library's that ran on mujoco-py, so its simulations move to the package mujoco."""
    if any(BASE in gym.env_classes(envs.base_of(cls).rpartition(".")[2]) for cls in envs.env_classes):
        return age_of(envs, mujoco.rows()["base_class"]) != "no"
    names = gym.table("env_classes")[BASE]
    words = (each for each in gym.table("plain_ids")["names"].split() if re.fullmatch(names, each))
    texts = (text for word in words for module in envs.project.modules_with(word) for _, text in module.strings)
    is_old = age_of(envs, mujoco.rows()["ids"]) == "yes"
    return is_old and any(re.fullmatch(f"({names})-v.*", text) and gym.id_on(text, envs.target) for text in texts)


def holds(envs: Survey, module: Module, node: ast.expr, part: str, depth: int = 0) -> Answer:
    """Whether it is a sim, model or data that comes from the library's env or from the project's own simulation."""
    values = envs.values.of(module, node) - {NONE}
    if values and all(isinstance(each, Instance) and isinstance(each.of, Class) for each in values):
        return "no"
    origins = envs.names.shared(Graph).origins(module, node)
    made = [each for each in origins if not (isinstance(each, Origin) and is_none(each.node))]
    return answer_of(_gives(envs, each, part, depth) if isinstance(each, Origin) else None for each in made)


def _gives(envs: Survey, origin: Origin, part: str, depth: int) -> bool | None:
    module, node = origin.module, origin.node
    if origin.items or depth > 3:
        return None
    if isinstance(node, ast.Call):
        return _makers().get(envs.names.path(module, node.func) or "") == part or None
    if not isinstance(node, ast.Attribute):
        return False if isinstance(node, ast.Constant | ast.Dict | ast.List | ast.Tuple) else None
    if node.attr != part:
        return None
    of_env = is_env(envs, module, node.value)
    if part == "sim" or envs.objects(module, node.value).envs:
        return _AS_BOOL[of_env] or None
    return holds(envs, module, node.value, "sim", depth + 1) == "yes" or None


def _makers() -> dict[str, str]:
    moved = mujoco.rows()["moved"]
    makers = {path: row["gives"] for name, row in moved.items() for path in (f"mujoco_py.{name}", row["new"])}
    return {**makers, f"{HELPERS}.sim_of": "sim"}
