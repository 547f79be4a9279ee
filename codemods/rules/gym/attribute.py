"""Attributes of an inner env, which wrappers no longer pass on."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Instance, Super
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.authored import hook_name
from rl_migrate.codemods.rules.gym.envs import Held, argument
from rl_migrate.codemods.rules.gym.survey import PACKAGES, Stack, Survey, once, survey
from rl_migrate.codemods.rules.gym.writing import keyword_of, quoted, wrapping
from rl_migrate.codemods.rules.spelling import rename_attribute
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "wrappers do not pass on attributes since gymnasium 1.0"
_OF_EVERY_WRAPPER = {
    *("action_space", "observation_space", "metadata", "spec", "render_mode", "np_random", "np_random_seed", "env"),
    *("unwrapped", "step", "reset", "render", "close", "seed", "class_name", "wrapper_spec"),
    *("get_wrapper_attr", "has_wrapper_attr", "set_wrapper_attr"),
}


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    for name, nodes in module.attributes.items():
        for node in nodes if name not in _OF_EVERY_WRAPPER - {"env"} and not name.startswith("__") else ():
            if (held := _held(envs, module, node.value)) is not None:
                yield from _attribute(context, node, held)
    for name in ("hasattr", "getattr"):
        for read in module.index.reads.get(name, ()):
            call = module.parent(read)
            if (
                isinstance(call, ast.Call)
                and len(call.args) > 1
                and context.names.path(module, read) == f"builtins.{name}"
            ):
                held = _held(envs, module, call.args[0])
                yield from _by_name(context, call, name, held) if held else ()


def _held(envs: Survey, module: Module, node: ast.expr) -> Held | None:
    if not isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
        return None
    held = envs.held(module, node)
    if not held.envs or envs.is_vector(held) or any(isinstance(each, Super) for each in envs.values.of(module, node)):
        return None
    return held if envs.predates(envs.packages(held)[0], "1.0") != "no" else None


def _attribute(context: Context, node: ast.Attribute, held: Held) -> Iterator[Proposal]:
    envs, module, name = survey(context), context.module, node.attr
    doubt = "; this may also be something else" if held.others else ""
    if name == "env":
        yield from _base_env(context, node, held)
        return
    stack = envs.stack(held)
    is_own = any(envs.defines(cls, name) for cls in stack.classes) or name in _stored(envs)
    if name == "reward_range" and not is_own and isinstance(node.ctx, ast.Load):
        yield Proposal(node, "manual", "envs have no reward_range since gymnasium 1.0. Its default was (-inf, inf).")
        return
    new = name if is_own else rows.table("attributes").get(name, name)
    if not isinstance(node.ctx, ast.Load):
        yield from _store(context, node, held, stack)
    elif "." in new or (new != name and _has(envs, held, new)):
        yield Proposal(node, "fix", f"{name} is {new}", Fix((rename_attribute(context, node, new),)))
    elif (
        not _has(envs, held, name)
        and not _was_base(envs, module, node.value)
        and not (name.startswith("_") and not any(envs.defines(cls, name) for cls in stack.classes))
    ):
        text = (
            f"unwrapped.{new}"
            if _is_only_on_the_base(envs, stack, new)
            else f"get_wrapper_attr({quoted(module, new, node)})"
        )
        yield Proposal(
            node, "unsafe" if doubt else "fix", _MESSAGE + doubt, Fix((rename_attribute(context, node, text),))
        )


def _has(envs: Survey, held: Held, name: str) -> bool:
    """Whatever the receiver is, the attribute is on its outermost layer."""
    return all(_layer_has(envs, each, name) for each in held.envs)


def _layer_has(envs: Survey, env: Instance, name: str) -> bool:
    sort, path = envs.sort(env), envs.base_of(env.of) or ""
    if sort == "bare" or (
        sort == "env" and (isinstance(env.of, Class) or not path.endswith(".Env") or env.site is not None)
    ):
        return True
    wrapper = (rows.path_on(path, envs.target).new or path).rpartition(".")[2]
    if name in rows.table("wrapper_attributes").get(wrapper, ()) or (
        sort == "wrapper" and name in ("observation", "action", "reward")
    ):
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


def _is_only_on_the_base(envs: Survey, stack: Stack, name: str) -> bool:
    if name in _stored(envs) or any(name in each for each in rows.table("wrapper_attributes").values()):
        return False
    if any(envs.is_wrapper(cls) and envs.defines(cls, name) for cls in stack.classes):
        return False
    has_known_ids = all(envs.constants(each.module, argument(each.call, 0, "id")) for each in stack.makes)
    return not stack.is_open and (has_known_ids or any(envs.defines(cls, name) for cls in stack.classes))


@once
def _stored(envs: Survey) -> set[str]:
    """The attributes that code outside a wrapper's class puts on a wrapper."""
    found = set()
    for module in {module for word in (*PACKAGES, "reset", "step") for module in envs.project.modules_with(word)}:
        for node in module.all(ast.Attribute):
            held = envs.held(module, node.value) if isinstance(node.ctx, ast.Store) else Held()
            if any(
                envs.sort(each) in ("made", "wrapper", "inner") and not isinstance(each.of, Class) for each in held.envs
            ):
                found |= set() if _was_bare(envs, held) or _was_base(envs, module, node.value) else {node.attr}
    return found


def _store(context: Context, node: ast.Attribute, held: Held, stack: Stack) -> Iterator[Proposal]:
    """An assignment stayed on the outermost layer, and still does. But `make` now adds layers where it had none."""
    envs = survey(context)
    if _was_bare(envs, held):
        is_certain = envs.predates(envs.packages(held)[0], "0.21") == "yes"
        message = "make wraps every env since gym 0.21, so this assignment no longer reaches the env"
        yield Proposal(
            node,
            "fix" if is_certain else "unsafe",
            message,
            Fix((rename_attribute(context, node, f"unwrapped.{node.attr}"),)),
        )
    elif _may_have_been_bare(envs, held) and any(
        envs.defines(cls, node.attr) and not envs.is_wrapper(cls) for cls in stack.classes
    ):
        message = "make wraps every env since gym 0.21; if this one had no time limit, the assignment reached it"
        yield Proposal(node, "unsafe", message, Fix((rename_attribute(context, node, f"unwrapped.{node.attr}"),)))
    elif (
        isinstance(context.module.parent(node), ast.AugAssign)
        and not node.attr.startswith("_")
        and not _has(envs, held, node.attr)
        and not _was_base(envs, context.module, node.value)
    ):
        yield Proposal(node, "manual", f"{_MESSAGE}. This read the inner value, and kept the result on the wrapper.")


def _may_have_been_bare(envs: Survey, held: Held) -> bool:
    """Up to gym 0.20, `make` gave the env itself unless it had a time limit."""
    path, classes = next(iter(envs.packages(held)), ""), envs.stack(held).classes
    limited = {
        cls for each in envs.registrations if keyword_of(each.site.call, "max_episode_steps") for cls in each.classes
    }
    is_made = any(envs.sort(each) == "made" for each in held.envs)
    return is_made and bool(classes - limited) and path.startswith("gym.") and envs.predates(path, "0.21") != "no"


def _was_bare(envs: Survey, held: Held) -> bool:
    stack = envs.stack(held)
    has_limit = any(
        keyword_of(each.site.call, "max_episode_steps")
        for each in envs.registrations
        if stack.classes & set(each.classes)
    )
    is_own = all(envs.sort(each) == "made" for each in held.envs) and not stack.has_library_env
    return is_own and not has_limit and _may_have_been_bare(envs, held)


def _was_base(envs: Survey, module: Module, node: ast.expr) -> bool:
    """`make(...).env`, which was the env itself while `make` added a single wrapper."""
    if isinstance(node, ast.Attribute) and node.attr == "env" and _was_second_layer(envs, module, node):
        return True
    values = [each for each in envs.values.of(module, node) if isinstance(each, Instance)]
    sites = [each.site for each in values if envs.sort(each) == "inner"]
    made = [envs.held(site.module, site.call) if site else Held() for site in sites]
    return bool(made) and len(made) == len(values) and all(_had_layers(envs, each, 1) for each in made)


def _was_second_layer(envs: Survey, module: Module, node: ast.Attribute) -> bool:
    outer = node.value
    return (
        isinstance(outer, ast.Attribute)
        and outer.attr == "env"
        and _had_layers(envs, envs.held(module, outer.value), 2)
    )


def _had_layers(envs: Survey, held: Held, count: int) -> bool:
    """`make` may have put no more than this many wrappers around the env."""
    path = next(iter(envs.packages(held)), "")
    is_made = path.startswith("gym.") and all(envs.sort(each) == "made" for each in held.envs)
    return is_made and envs.predates(path, "0.22" if count == 1 else "0.24") != "no"


def _base_env(context: Context, node: ast.Attribute, held: Held) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    if not isinstance(node.ctx, ast.Load) or any(map(envs.is_wrapper, envs.stack(held).classes)):
        return
    if _had_layers(envs, held, 1) or (
        _was_second_layer(envs, module, node) and not _was_base(envs, module, node.value)
    ):
        message = "make adds more wrappers than it did, so the env itself is .unwrapped"
        yield Proposal(node, "fix", message, Fix((rename_attribute(context, node, "unwrapped"),)))


def _by_name(context: Context, call: ast.Call, function: str, held: Held) -> Iterator[Proposal]:
    envs, module, name = survey(context), context.module, string_of(call.args[1])
    if name and (name.startswith("_") or name in _OF_EVERY_WRAPPER or _has(envs, held, name)):
        return
    if all(
        envs.sort(each) == "bare" or (envs.sort(each) == "env" and isinstance(each.of, Class)) for each in held.envs
    ):
        return
    if any(isinstance(each, ast.Call | ast.Starred) for given in call.args for each in ast.walk(given)):
        yield Proposal(call, "manual", f"{_MESSAGE}. Use has_wrapper_attr and get_wrapper_attr.")
        return
    env, key, *default = map(module.text, call.args)
    has, get = f"{env}.has_wrapper_attr({key})", f"{env}.get_wrapper_attr({key})"
    text = has if function == "hasattr" else f"({get} if {has} else {default[0]})" if default else get
    yield Proposal(call, "unsafe" if held.others else "fix", _MESSAGE, Fix((wrapping(module, call, lambda _: text),)))


RULE = Rule(
    name="gym-attribute",
    summary="Reach the attributes of an inner env through `unwrapped` or `get_wrapper_attr`.",
    description="""\
Covers reads, `hasattr` and `getattr`. It writes `unwrapped` where only the base env can have the attribute, and
`get_wrapper_attr` elsewhere. An assignment to a wrapper stayed on the wrapper in gym too, so it is left alone, unless
`make` then gave the bare env. `make(...).env` becomes `.unwrapped` where that is what it was.""",
    gate="the source is gym, or gymnasium before 1.0",
    example=Example(
        before='import gym\n\nprint(gym.make("CartPole-v1").gravity)\n',
        after='import gymnasium as gym\n\nprint(gym.make("CartPole-v1").unwrapped.gravity)\n',
    ),
    check=check,
    needs_any=PACKAGES,
)
