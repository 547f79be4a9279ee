"""How many layers `make` gave in the source release."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.kinds import Instance, Site
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.survey import Survey
from rl_migrate.compat.catalogue import gym as rows


def makes_plain_env(envs: Survey, site: Site) -> bool | None:
    """Whether the entry point is an env's class, and no function that may add wrappers. None for a computed id."""
    ids = envs.ids_of(site)
    if ids is None:
        return None
    for name in (str(each).rpartition(":")[2] for each in ids):
        own = [each for each in envs.registrations if each.is_telling and each.may_have(name)]
        if not (all(each.classes or each.library_entry for each in own) if own else rows.is_library_id(name)):
            return False
    return True


def may_have_been_bare(envs: Survey, objects: Objects) -> bool:
    """Up to gym 0.20, `make` gave the env itself unless it had a time limit."""
    is_made = any(envs.sort(each) == "made" for each in objects.envs) and envs.path_of(objects).startswith("gym.")
    is_old = is_made and envs.predates("gym.", "make_always_wraps") != "no"
    return is_old and not envs.stack(objects).classes <= envs.limited_classes


def was_bare(envs: Survey, objects: Objects) -> bool:
    stack = envs.stack(objects)
    is_own = envs.are_all(objects, "made") and not stack.has_library_env
    return is_own and stack.classes.isdisjoint(envs.limited_classes) and may_have_been_bare(envs, objects)


def was_base(envs: Survey, module: Module, node: ast.expr) -> bool:
    """`make(...).env`, which was the env itself while `make` added a single wrapper."""
    if isinstance(node, ast.Attribute) and node.attr == "env":
        is_first = had_layers(envs, behind_wrappers(envs, module, node.value), 1)
        if is_first or was_second_layer(envs, module, node):
            return True
    values = [each for each in envs.values.of(module, node) if isinstance(each, Instance)]
    sites = [each.site for each in values if envs.sort(each) == "inner"]
    made = [envs.objects(site.module, site.call) if site else Objects() for site in sites]
    return bool(made) and len(made) == len(values) and all(had_layers(envs, each, 1) for each in made)


def was_second_layer(envs: Survey, module: Module, node: ast.Attribute) -> bool:
    outer = node.value.value if isinstance(node.value, ast.Attribute) and node.value.attr == "env" else None
    return outer is not None and had_layers(envs, behind_wrappers(envs, module, outer), 2)


def behind_wrappers(envs: Survey, module: Module, node: ast.expr) -> Objects:
    """What an expression holds. For `wrapper.env`, that is what the wrapper was given."""
    objects = envs.objects(module, node)
    if isinstance(node, ast.Attribute) and node.attr == "env" and envs.are_all(objects, "inner"):
        outer = behind_wrappers(envs, module, node.value)
        # Another package's wrapper may put several layers around what it is given.
        if envs.are_all(outer, "wrapper") and all(envs.base_of(each.of).startswith("gym.") for each in outer.envs):
            return envs.objects_in({inner for each in outer.envs for inner in envs.wrapped(each)})
    return objects


def had_layers(envs: Survey, objects: Objects, count: int) -> bool:
    """`make` may have put no more than this many wrappers around the env."""
    if not envs.are_all(objects, "made") or not envs.path_of(objects).startswith("gym."):
        return False
    # An entry point may add wrappers of the project's own, and then `.env` was one of those.
    has_own_layers = any(map(envs.is_wrapper, envs.stack(Objects(objects.envs)).classes))
    change = "make_adds_two_layers" if count == 1 else "make_adds_three_layers"
    return not has_own_layers and envs.predates("gym.", change) != "no"
