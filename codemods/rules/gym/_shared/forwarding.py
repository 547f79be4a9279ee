"""Whether code relied on wrappers that pass on attributes, and how it can get one now."""

from __future__ import annotations

import ast

from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.report import Kind
from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.layers import is_known_to_lack, is_only_annotated, may_be_no_env, wrappers_in
from rl_migrate.codemods.rules.gym._shared.survey import Stack, Survey, once, survey
from rl_migrate.compat.catalogue import gym as rows


def relied_on_wrappers(envs: Survey, objects: Objects) -> str:
    """Whether the code was written while wrappers passed on attributes: yes, maybe or no."""
    path = envs.packages(objects)[0]
    answer = "yes" if path.startswith("gym.") else envs.predates(path, "1.0")
    made = (each for site in envs.stack(objects).makes for each in envs.packages(envs.objects(site.module, site.call)))
    is_for_gym = envs.predates("gym.", "0.26") == "yes" or any(each.startswith("gym.") for each in made)
    return "yes" if answer == "maybe" and is_for_gym else answer


@once
def project_relied_on_wrappers(envs: Survey) -> Answer:
    """The same, for an env that cannot be seen."""
    names = envs.values.names
    if uses_package(names, "gym"):
        return "yes"
    answer = envs.predates("gymnasium.", "1.0")
    return "yes" if answer == "maybe" and envs.predates("gym.", "0.26") == "yes" else answer


def still_passes_on(envs: Survey) -> bool:
    return envs.target.major < 1


def kind_of_read(context: Context, receiver: ast.expr, objects: Objects, name: str) -> Kind | None:
    """In code that may be for gymnasium 1.0, only a read that fails there is mended without being asked."""
    envs = survey(context)
    if relied_on_wrappers(envs, objects) == "yes":
        return "fix"
    if may_be_no_env(envs, context.module, receiver) or all(is_only_annotated(envs, each) for each in objects.envs):
        return None
    return "fix" if name and is_known_to_lack(envs, context.module, receiver, name) else "unsafe"


def is_surely_an_env(envs: Survey, objects: Objects, name: str | None) -> bool:
    """It has `unwrapped` and `get_wrapper_attr`, and it does no harm that the latter reads a wrapper's value twice."""
    stack = envs.stack(objects)
    if objects.others or objects.is_open or stack.has_vector or stack.has_other_core:
        return False
    is_of_vectors = name is None or any(name in each for each in rows.table("vector_attributes").values())
    if is_of_vectors and any(is_only_annotated(envs, each) for each in objects.envs):
        return False
    methods = (envs.method(cls, name or "") for cls in stack.classes if envs.is_wrapper(cls))
    return not any(each and getattr(each.node, "decorator_list", None) for each in methods)


def todays_name(envs: Survey, stack: Stack, name: str) -> str | None:
    """None for what a wrapper in the stack has lost."""
    wrappers = wrappers_in(stack)
    if still_passes_on(envs):
        wrappers &= {"EpisodeRecorder"}
    elif stack.is_open and envs.project.has_any("FrameStack"):
        wrappers.add("FrameStackObservation")
    renamed, removed = rows.table("renamed_wrapper_attributes"), rows.table("removed_wrapper_attributes")
    if any(name in rows.table("wrapper_attributes").get(each, ()) for each in wrappers):
        return name
    if any(name in removed.get(each, ()) for each in wrappers) and not (stack.has_vector and name == "num_envs"):
        return None
    news = (renamed[each][name] for each in sorted(wrappers) if name in renamed.get(each, ()))
    return next(news, None) or str(rows.table("attributes").get(name, name))
