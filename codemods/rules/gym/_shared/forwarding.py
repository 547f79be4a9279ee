"""Whether code relied on wrappers that pass on attributes, and which layer of an env has one."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import Class, Instance, Site
from rl_migrate.codemods.analysis.models.gym_library import is_gym, is_wrapper
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.gym._shared.authored import hook_name
from rl_migrate.codemods.rules.gym._shared.dating import pins_old_gym
from rl_migrate.codemods.rules.gym._shared.envs import Objects, maker_of
from rl_migrate.codemods.rules.gym._shared.layers import makes_plain_env, was_bare, was_base
from rl_migrate.codemods.rules.gym._shared.survey import Stack, Survey, once, survey
from rl_migrate.compat.catalogue import gym as rows

_PLAIN = ("abc.", "builtins.", "typing.")


def relied_on_wrappers(envs: Survey, objects: Objects) -> Answer:
    """Whether the code was written while wrappers passed on attributes."""
    path = envs.path_of(objects)
    answer = "yes" if path.startswith("gym.") else envs.predates(path, "no_forwarding")
    made = (each for site in envs.stack(objects).makes for each in envs.packages(envs.objects(site.module, site.call)))
    is_for_gym = pins_old_gym(envs) or any(each.startswith("gym.") for each in made)
    return "yes" if answer == "maybe" and is_for_gym else answer


@once
def project_relied_on_wrappers(envs: Survey) -> Answer:
    """The same, for an env that cannot be seen."""
    answer = envs.predates("gymnasium.", "no_forwarding")
    return "yes" if envs.uses_gym or (answer == "maybe" and pins_old_gym(envs)) else answer


def age_of_read(context: Context, receiver: ast.expr, objects: Objects, name: str) -> Answer:
    """In code that may be for gymnasium 1.0, only a read that fails there is known to be older."""
    envs = survey(context)
    if relied_on_wrappers(envs, objects) == "yes":
        return "yes"
    if may_be_no_env(envs, context.module, receiver) or all(map(is_only_annotated, objects.envs)):
        return "no"
    return "yes" if name and is_known_to_lack(envs, context.module, receiver, name) else "maybe"


def is_surely_an_env(envs: Survey, objects: Objects, name: str) -> bool:
    """It has `unwrapped` and `get_wrapper_attr`, and it does no harm that the latter reads a wrapper's value twice."""
    stack = envs.stack(objects)
    if objects.others or objects.is_open or stack.has_vector or stack.has_other_core:
        return False
    if (not name or rows.is_of_vectors(name)) and any(map(is_only_annotated, objects.envs)):
        return False
    methods = (envs.method(cls, name) for cls in stack.classes if envs.is_wrapper(cls))
    return not any(each and getattr(each.node, "decorator_list", None) for each in methods)


def todays_name(envs: Survey, stack: Stack, name: str) -> str | None:
    """None for what a wrapper in the stack has lost."""
    wrappers = set(stack.wrappers)
    if not envs.target_has("no_forwarding"):
        wrappers &= {"EpisodeRecorder"}
    renamed, removed = rows.table("renamed_wrapper_attributes"), rows.table("removed_wrapper_attributes")
    if any(name in rows.wrapper_attributes().get(each, ()) for each in wrappers):
        return name
    if any(name in removed.get(each, ()) for each in wrappers) and not (stack.has_vector and name == "num_envs"):
        return None
    news = (renamed[each][name] for each in sorted(wrappers) if name in renamed.get(each, ()))
    return next(news, None) or str(rows.table("attributes").get(name, name))


def has_on_top(envs: Survey, objects: Objects, name: str) -> bool:
    """Whatever the receiver is, the attribute is on its outermost layer."""
    return all(_layer_has(envs, each, name) for each in objects.envs)


def _layer_has(envs: Survey, env: Instance, name: str) -> bool:
    sort, path = envs.sort(env), envs.base_of(env.of)
    if sort == "bare" or (sort == "env" and not is_only_annotated(env)):
        return True
    if sort == "vector" and (not is_wrapper(path) or name in rows.table("vector_attributes")["of_every_layer"]):
        return True
    is_hook = sort == "wrapper" and name in ("observation", "action", "reward")
    if is_hook or name in rows.wrapper_attributes().get(envs.wrapper_name(path), ()):
        return True
    if not isinstance(env.of, Class):
        return False
    family = envs.values.classes.subclasses(env.of)
    if len(family) > 1 and any(call_of(*each) for each in envs.project.mentions(env.of.node.name)):
        family = frozenset({env.of})  # It is made itself, and so cannot count on what a subclass adds.
    return any(
        envs.defines(cls, name)
        or envs.defines(cls, "__getattr__")
        or (envs.defines(cls, f"_{name}") and hook_name(envs, cls, f"_{name}"))
        for cls in family
    )


def is_only_annotated(env: Instance) -> bool:
    """Nothing is known of it but that it is an `Env`, which in gym a vector env was too."""
    return maker_of(env).endswith(".Env") and env.site is None


def may_be_no_env(envs: Survey, module: Module, node: ast.expr) -> bool:
    """It is known to hold other objects too, or is the `.env` of something that does."""
    nodes = [node, node.value] if isinstance(node, ast.Attribute) and node.attr == "env" else [node]
    found = (envs.objects(module, each) for each in nodes)
    return any(one.others and any(envs.base_of(each.of) for each in (*one.envs, *one.others)) for one in found)


def is_known_to_lack(envs: Survey, module: Module, node: ast.expr, name: str) -> bool:
    """The receiver can be a wrapper that is in sight, and that has no such attribute."""
    layers = envs.objects(module, node).envs
    if isinstance(node, ast.Attribute) and node.attr == "env":
        outer = (each for each in envs.objects(module, node.value).envs if envs.sort(each) == "wrapper")
        layers = [*layers, *(inner for each in outer for inner in envs.objects_in(envs.wrapped(each)).envs)]
    return any(
        envs.sort(each) in ("made", "wrapper", "vector")
        and (not _may_have_anything(envs, each.of) if isinstance(each.of, Class) else each.site is not None)
        and not _layer_has(envs, each, name)
        for each in layers
    )


def is_only_on_the_base(envs: Survey, stack: Stack, name: str) -> bool:
    """Every wrapper is known, and none has the attribute."""
    known = rows.wrapper_attributes()
    if is_stored_on_wrappers(envs, name) or any(name in each for each in known.values()):
        return False
    own = (each for cls in filter(envs.is_wrapper, stack.classes) for each in envs.values.classes.subclasses(cls))
    if any(envs.defines(cls, name) or _may_have_anything(envs, cls) for cls in own):
        return False
    if stack.is_open or not stack.makes.isdisjoint(_set_by_name(envs)) or not stack.wrappers <= set(known):
        return False
    is_defined = any(envs.defines(cls, name) for cls in stack.classes)
    return all(is_defined if (plain := makes_plain_env(envs, site)) is None else plain for site in stack.makes)


@once
def _set_by_name(envs: Survey) -> set[Site]:
    """The `make` calls whose wrappers may get any attribute from `setattr`."""
    found: set[Site] = set()
    for module, node in envs.project.mentions("setattr"):
        objects = envs.objects(module, call.args[0]) if (call := call_of(module, node)) and call.args else Objects()
        found |= envs.stack(Objects([each for each in objects.envs if envs.sort(each) != "bare"])).makes
    return found


def _computes_names(_: Survey, cls: Class) -> bool:
    words = {"setattr", "vars", "__dict__", "__setattr__", "__getattr__"} & cls.module.document.words
    return bool(words) and not words.isdisjoint(map(last_name, ast.walk(cls.node)))


@once
def _may_have_anything(envs: Survey, cls: Class) -> bool:
    """It sets attributes by computed names, or has a base from another package."""
    lineage = envs.values.classes.lineage(cls)
    return envs.any_base(cls, _computes_names) or not all(
        isinstance(each, Class) or (isinstance(each, External) and (is_gym(each.path) or each.path.startswith(_PLAIN)))
        for each in lineage
    )


@once
def is_stored_on_wrappers(envs: Survey, name: str) -> bool:
    """Code outside a wrapper's class puts the attribute on a wrapper."""
    for module, node in envs.values.classes.stores_of(name):
        objects = envs.objects(module, node.value)
        layers = {envs.sort(each) for each in objects.envs if not isinstance(each.of, Class)}
        is_wrapped = not layers.isdisjoint(("made", "wrapper", "inner"))
        if is_wrapped and not (was_bare(envs, objects) or was_base(envs, module, node.value)):
            return True
    return False
