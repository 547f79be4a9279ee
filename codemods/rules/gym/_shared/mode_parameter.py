"""Whether a project's env takes `render_mode=`, or will once it is migrated."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.rules.gym._shared.dating import class_is_old
from rl_migrate.codemods.rules.gym._shared.envs import methods_in
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.survey import Survey


def takes_render_mode(envs: Survey, cls: Class) -> bool:
    """Whether the class, once migrated, can be made with `render_mode=`."""
    if envs.is_wrapper(cls):
        return False
    for base in envs.own_lineage(cls):
        node = next((each for each in methods_in(base) if each.name == "__init__"), None)
        if node and ("render_mode" in parameters(node) or not hands_on(node)):
            return "render_mode" in parameters(node) or needs_parameter(envs, base)
        if base.node.decorator_list:
            return False
        if has_no_constructor(envs, base) and needs_parameter(envs, base):
            return True
    return ".envs." in envs.base_of(cls)


def has_no_constructor(envs: Survey, cls: Class) -> bool:
    """Nor does it or a subclass get one from a decorator or another base, which a new one would hide."""
    is_root = envs.own_lineage(cls) == [cls] and all(len(each.node.bases) == 1 for each in envs.family(cls))
    is_plain = envs.base_of(cls).endswith((".Env", ".GoalEnv")) and not cls.node.decorator_list
    return is_root and is_plain and not envs.method(cls, "__init__")


def needs_parameter(envs: Survey, cls: Class) -> bool:
    base = envs.base_of(cls)
    draws = bool(base) and bool(envs.hook(cls, "render") or not base.endswith("Env") or ".envs." in base)
    return draws and not envs.is_wrapper(cls) and not has_own_mode(envs, cls) and class_is_old(envs, cls)


def has_own_mode(envs: Survey, cls: Class) -> bool:
    """The class already means something by `render_mode`: an attribute, or a name or key in its constructor."""
    constructors = filter(None, (envs.method(each, "__init__") for each in envs.own_lineage(cls)))
    return envs.defines(cls, "render_mode") or any(
        "render_mode" in (getattr(node, "arg", None), getattr(node, "id", None), string_of(node))
        for each in constructors
        if "render_mode" in each.module.document.words
        for node in ast.walk(each.node)
    )


def hands_on(node: ast.FunctionDef) -> bool:
    """`render_mode` reaches the base class inside `**kwargs`."""
    spread = f"**{node.args.kwarg.arg}" if node.args.kwarg else None
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call) and last_name(each.func) == "__init__")
    return any(ast.unparse(each) == spread for call in calls for each in call.keywords)
