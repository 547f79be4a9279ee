"""Which layer of a wrapped env has an attribute, and how many layers `make` gave in the source release."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import keyword_of, known_argument
from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.gym.authored import hook_name
from rl_migrate.codemods.rules.gym.envs import Held
from rl_migrate.codemods.rules.gym.reach import Reach
from rl_migrate.codemods.rules.gym.survey import Stack, Survey, once
from rl_migrate.compat.catalogue import gym as rows


def has_on_top(envs: Survey, held: Held, name: str) -> bool:
    """Whatever the receiver is, the attribute is on its outermost layer."""
    return all(_layer_has(envs, each, name) for each in held.envs)


def _layer_has(envs: Survey, env: Instance, name: str) -> bool:
    sort, path = envs.sort(env), envs.base_of(env.of) or ""
    is_only_annotated = path.endswith(".Env") and not isinstance(env.of, Class) and env.site is None
    if sort == "bare" or (sort == "env" and not is_only_annotated):
        return True
    wrapper = (rows.path_on(path, envs.target).new or path).rpartition(".")[2]
    is_hook = sort == "wrapper" and name in ("observation", "action", "reward")
    if is_hook or name in rows.table("wrapper_attributes").get(wrapper, ()):
        return True
    if not isinstance(env.of, Class):
        return False
    family = [env.of, *envs.values.classes.subclasses(env.of)]
    return any(
        envs.defines(cls, name)
        or envs.defines(cls, "__getattr__")
        or (envs.defines(cls, f"_{name}") and hook_name(envs, cls, f"_{name}"))
        for cls in family
    )


def is_only_on_the_base(envs: Survey, stack: Stack, name: str) -> bool:
    if name in stored_on_wrappers(envs) or any(name in each for each in rows.table("wrapper_attributes").values()):
        return False
    if any(envs.is_wrapper(cls) and envs.defines(cls, name) for cls in stack.classes):
        return False
    has_known_ids = all(envs.constants(each.module, known_argument(each.call, 0, "id")) for each in stack.makes)
    return not stack.is_open and (has_known_ids or any(envs.defines(cls, name) for cls in stack.classes))


@once
def stored_on_wrappers(envs: Survey) -> set[str]:
    """The attributes that code outside a wrapper's class puts on a wrapper."""
    found = set()
    for module, node in envs.values.names.shared(Reach).stores:
        held = envs.held(module, node.value)
        if any(
            envs.sort(each) in ("made", "wrapper", "inner") and not isinstance(each.of, Class) for each in held.envs
        ):
            found |= set() if was_bare(envs, held) or was_base(envs, module, node.value) else {node.attr}
    return found


def may_have_been_bare(envs: Survey, held: Held) -> bool:
    """Up to gym 0.20, `make` gave the env itself unless it had a time limit."""
    path, classes = next(iter(envs.packages(held)), ""), envs.stack(held).classes
    limited = {
        cls for each in envs.registrations if keyword_of(each.site.call, "max_episode_steps") for cls in each.classes
    }
    is_made = any(envs.sort(each) == "made" for each in held.envs)
    return is_made and bool(classes - limited) and path.startswith("gym.") and envs.predates(path, "0.21") != "no"


def was_bare(envs: Survey, held: Held) -> bool:
    stack = envs.stack(held)
    has_limit = any(
        keyword_of(each.site.call, "max_episode_steps")
        for each in envs.registrations
        if stack.classes & set(each.classes)
    )
    is_own = all(envs.sort(each) == "made" for each in held.envs) and not stack.has_library_env
    return is_own and not has_limit and may_have_been_bare(envs, held)


def was_base(envs: Survey, module: Module, node: ast.expr) -> bool:
    """`make(...).env`, which was the env itself while `make` added a single wrapper."""
    if isinstance(node, ast.Attribute) and node.attr == "env" and was_second_layer(envs, module, node):
        return True
    values = [each for each in envs.values.of(module, node) if isinstance(each, Instance)]
    sites = [each.site for each in values if envs.sort(each) == "inner"]
    made = [envs.held(site.module, site.call) if site else Held() for site in sites]
    return bool(made) and len(made) == len(values) and all(had_layers(envs, each, 1) for each in made)


def was_second_layer(envs: Survey, module: Module, node: ast.Attribute) -> bool:
    outer = node.value
    return (
        isinstance(outer, ast.Attribute) and outer.attr == "env" and had_layers(envs, envs.held(module, outer.value), 2)
    )


def had_layers(envs: Survey, held: Held, count: int) -> bool:
    """`make` may have put no more than this many wrappers around the env."""
    path = next(iter(envs.packages(held)), "")
    is_made = path.startswith("gym.") and all(envs.sort(each) == "made" for each in held.envs)
    # An entry point may add wrappers of the project's own, and then `.env` was one of those.
    has_own_layers = is_made and any(map(envs.is_wrapper, envs.stack(Held(held.envs)).classes))
    return is_made and not has_own_layers and envs.predates(path, "0.22" if count == 1 else "0.24") != "no"
