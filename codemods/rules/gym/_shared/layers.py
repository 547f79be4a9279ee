"""Which layer of a wrapped env has an attribute, and how many layers `make` gave in the source release."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import call_of, keyword_of, known_argument
from rl_migrate.codemods.analysis.kinds import Class, Instance, Site
from rl_migrate.codemods.analysis.models.gym_library import is_gym, is_wrapper
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.gym._shared.authored import hook_name
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.survey import Stack, Survey, once
from rl_migrate.compat.catalogue import gym as rows

_PLAIN = ("abc.", "builtins.", "typing.")


def has_on_top(envs: Survey, objects: Objects, name: str) -> bool:
    """Whatever the receiver is, the attribute is on its outermost layer."""
    return all(_layer_has(envs, each, name) for each in objects.envs)


def _layer_has(envs: Survey, env: Instance, name: str) -> bool:
    sort, path = envs.sort(env), envs.base_of(env.of) or ""
    if sort == "bare" or (sort == "env" and not is_only_annotated(envs, env)):
        return True
    if sort == "vector" and (not is_wrapper(path) or name in rows.table("vector_attributes")["of_every_layer"]):
        return True
    is_hook = sort == "wrapper" and name in ("observation", "action", "reward")
    if is_hook or name in rows.table("wrapper_attributes").get(rows.wrapper_name(path), ()):
        return True
    if not isinstance(env.of, Class):
        return False
    family = [env.of, *envs.values.classes.subclasses(env.of)]
    if len(family) > 1 and any(call_of(*each) for each in envs.project.mentions(env.of.node.name)):
        family = [env.of]  # It is made itself, and so cannot count on what a subclass adds.
    return any(
        envs.defines(cls, name)
        or envs.defines(cls, "__getattr__")
        or (envs.defines(cls, f"_{name}") and hook_name(envs, cls, f"_{name}"))
        for cls in family
    )


def is_only_annotated(envs: Survey, env: Instance) -> bool:
    """Nothing is known of it but that it is an `Env`, which in gym a vector env was too."""
    return not isinstance(env.of, Class) and env.of.path.endswith(".Env") and env.site is None


def may_be_no_env(envs: Survey, module: Module, node: ast.expr) -> bool:
    """It is known to hold other objects too, or is the `.env` of something that does."""
    nodes = [node, node.value] if isinstance(node, ast.Attribute) and node.attr == "env" else [node]
    found = (envs.objects(module, each) for each in nodes)
    return any(
        objects.others and any(envs.base_of(each.of) for each in (*objects.envs, *objects.others)) for objects in found
    )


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


def wrappers_in(stack: Stack) -> set[str]:
    return set(map(rows.wrapper_name, stack.wrapper_paths))


def is_only_on_the_base(envs: Survey, stack: Stack, name: str) -> bool:
    """Every wrapper is known, and none has the attribute."""
    known = rows.table("wrapper_attributes")
    if is_stored_on_wrappers(envs, name) or any(name in each for each in known.values()):
        return False
    own = (
        each for cls in filter(envs.is_wrapper, stack.classes) for each in (cls, *envs.values.classes.subclasses(cls))
    )
    if any(envs.defines(cls, name) or _may_have_anything(envs, cls) for cls in own):
        return False
    if stack.is_open or not stack.makes.isdisjoint(_set_by_name(envs)) or not wrappers_in(stack) <= set(known):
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


def makes_plain_env(envs: Survey, site: Site) -> bool | None:
    """Whether the entry point is an env's class, and no function that may add wrappers. None for a computed id."""
    ids = envs.constants(site.module, known_argument(site.call, 0, "id"))
    if ids is None:
        return None
    for name in (str(each).rpartition(":")[2] for each in ids):
        own = [each for each in envs.registrations if (each.ids or each.prefix) and each.may_have(name)]
        if not (all(each.classes or each.library_entry for each in own) if own else rows.is_library_id(name)):
            return False
    return True


def _may_have_anything(envs: Survey, cls: Class) -> bool:
    """It sets attributes by computed names, or has a base from another package."""
    lineage = envs.values.classes.lineage(cls)
    words = {last_name(node) for each in envs.own_lineage(cls) for node in ast.walk(each.node)}
    return not words.isdisjoint(("setattr", "vars", "__dict__", "__setattr__", "__getattr__")) or not all(
        isinstance(each, Class) or (isinstance(each, External) and (is_gym(each.path) or each.path.startswith(_PLAIN)))
        for each in lineage
    )


@once
def is_stored_on_wrappers(envs: Survey, name: str) -> bool:
    """Code outside a wrapper's class puts the attribute on a wrapper."""
    for module, node in envs.values.classes.stores_of(name):
        objects = envs.objects(module, node.value)
        layers = {envs.sort(each) for each in objects.envs if not isinstance(each.of, Class)}
        if layers & {"made", "wrapper", "inner"} and not (
            was_bare(envs, objects) or was_base(envs, module, node.value)
        ):
            return True
    return False


def may_have_been_bare(envs: Survey, objects: Objects) -> bool:
    """Up to gym 0.20, `make` gave the env itself unless it had a time limit."""
    path, classes = next(iter(envs.packages(objects)), ""), envs.stack(objects).classes
    limited = {
        cls for each in envs.registrations if keyword_of(each.site.call, "max_episode_steps") for cls in each.classes
    }
    is_made = any(envs.sort(each) == "made" for each in objects.envs)
    return is_made and bool(classes - limited) and path.startswith("gym.") and envs.predates(path, "0.21") != "no"


def was_bare(envs: Survey, objects: Objects) -> bool:
    stack = envs.stack(objects)
    has_limit = any(
        keyword_of(each.site.call, "max_episode_steps")
        for each in envs.registrations
        if stack.classes & set(each.classes)
    )
    is_own = all(envs.sort(each) == "made" for each in objects.envs) and not stack.has_library_env
    return is_own and not has_limit and may_have_been_bare(envs, objects)


def was_base(envs: Survey, module: Module, node: ast.expr) -> bool:
    """`make(...).env`, which was the env itself while `make` added a single wrapper."""
    if isinstance(node, ast.Attribute) and node.attr == "env" and was_second_layer(envs, module, node):
        return True
    values = [each for each in envs.values.of(module, node) if isinstance(each, Instance)]
    sites = [each.site for each in values if envs.sort(each) == "inner"]
    made = [envs.objects(site.module, site.call) if site else Objects() for site in sites]
    return bool(made) and len(made) == len(values) and all(had_layers(envs, each, 1) for each in made)


def was_second_layer(envs: Survey, module: Module, node: ast.Attribute) -> bool:
    outer = node.value
    return (
        isinstance(outer, ast.Attribute)
        and outer.attr == "env"
        and had_layers(envs, envs.objects(module, outer.value), 2)
    )


def had_layers(envs: Survey, objects: Objects, count: int) -> bool:
    """`make` may have put no more than this many wrappers around the env."""
    path = next(iter(envs.packages(objects)), "")
    is_made = path.startswith("gym.") and all(envs.sort(each) == "made" for each in objects.envs)
    # An entry point may add wrappers of the project's own, and then `.env` was one of those.
    has_own_layers = is_made and any(map(envs.is_wrapper, envs.stack(Objects(objects.envs)).classes))
    return is_made and not has_own_layers and envs.predates(path, "0.22" if count == 1 else "0.24") != "no"
