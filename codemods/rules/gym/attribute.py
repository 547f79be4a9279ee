"""Attributes of an inner env, which wrappers no longer pass on."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Super
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, wrapping
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.calls import builtin_calls
from rl_migrate.codemods.rules.gym.envs import Held
from rl_migrate.codemods.rules.gym.layers import (
    had_layers,
    has_on_top,
    is_only_on_the_base,
    may_have_been_bare,
    stored_on_wrappers,
    was_bare,
    was_base,
    was_second_layer,
)
from rl_migrate.codemods.rules.gym.reach import Reach, is_in_reach
from rl_migrate.codemods.rules.gym.survey import PACKAGES, Stack, Survey, has_call, once, survey
from rl_migrate.codemods.rules.spelling import rename_attribute
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "wrappers do not pass on attributes since gymnasium 1.0"
_OF_EVERY_WRAPPER = {
    *("action_space", "observation_space", "metadata", "spec", "render_mode", "np_random", "np_random_seed", "env"),
    *("unwrapped", "step", "reset", "render", "close", "seed", "class_name", "wrapper_spec"),
    *("get_wrapper_attr", "has_wrapper_attr", "set_wrapper_attr"),
}
# Most attributes in a program are those of tensors, arrays and containers, and following each receiver is costly.
_OF_TENSORS = """abs all any argmax astype backward bool cat clamp clone contiguous cpu cuda detach dim dtype exp expand
expand_as flatten float gather grad item long masked_fill max mean min ndim ndimension numel numpy permute pow repeat
requires_grad reshape scatter squeeze std sum to tolist transpose unbind unsqueeze view"""
_OF_DATA = {*_OF_TENSORS.split(), *(name for kind in (list, dict, set, str) for name in dir(kind))}


@once
def _of_own_envs(envs: Survey) -> set[str]:
    found: set[str] = set()
    for cls in envs.env_classes:
        found.update(cls.module.index.scope_of[cls.node].bindings)
        stores = (node for name in _OF_DATA & cls.module.assigned_attributes for node in cls.module.attributes[name])
        found |= {
            node.attr for node in stores if isinstance(node.ctx, ast.Store) and cls.node in cls.module.ancestors(node)
        }
    return found


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    if not is_in_reach(context.names, module):
        return
    in_reach = context.names.shared(Reach).nodes
    for name, nodes in module.attributes.items():
        is_safe = name.startswith("__") or (name in _OF_EVERY_WRAPPER and name != "env")
        is_safe = is_safe or (name in _OF_DATA and name not in _of_own_envs(envs))
        for node in () if is_safe else nodes:
            if node.value in in_reach and (held := _held(envs, module, node.value)):
                yield from _attribute(context, node, held)
    for function in ("hasattr", "getattr"):
        for call in builtin_calls(context, function):
            if len(call.args) > 1 and not _still_passes_on(envs) and (held := _held(envs, module, call.args[0])):
                yield from _by_name(context, call, function, held)


def _held(envs: Survey, module: Module, node: ast.expr) -> Held | None:
    if not isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
        return None
    held = envs.held_if_env(module, node)
    if not held.envs or envs.is_vector(held) or any(isinstance(each, Super) for each in envs.values.of(module, node)):
        return None
    path = envs.packages(held)[0]
    return held if path.startswith("gym.") or envs.predates(path, "1.0") != "no" else None


def _still_passes_on(envs: Survey) -> bool:
    return envs.target.major < 1


def _attribute(context: Context, node: ast.Attribute, held: Held) -> Iterator[Proposal]:
    if node.attr == "env":
        yield from _base_env(context, node, held)
    elif isinstance(node.ctx, ast.Load):
        yield from _read(context, node, held, survey(context).stack(held))
    else:
        yield from _store(context, node, held, survey(context).stack(held))


def _read(context: Context, node: ast.Attribute, held: Held, stack: Stack) -> Iterator[Proposal]:
    envs, module, name = survey(context), context.module, node.attr
    is_defined = any(envs.defines(cls, name) for cls in stack.classes)
    is_own = is_defined or name in stored_on_wrappers(envs)
    renames = rows.table("attributes") | (
        rows.table("frame_stack_attributes") if "FrameStack" in stack.wrappers else {}
    )
    new = name if is_own else renames.get(name, name)
    if _still_passes_on(envs) and "." not in new:
        return
    is_private_to_the_library = name.startswith("_") and not is_defined
    is_reached = has_on_top(envs, held, name) or was_base(envs, module, node.value) or is_private_to_the_library
    if name == "reward_range" and not (is_own and is_reached):
        yield _reward_range(context, node, held, is_own)
    elif "." in new or (new != name and has_on_top(envs, held, new)):
        yield Proposal(node, "fix", f"{name} is {new}", Fix((rename_attribute(context, node, new),)))
    elif not is_reached:
        is_on_base = is_only_on_the_base(envs, stack, new)
        text = f"unwrapped.{new}" if is_on_base else f"get_wrapper_attr({quoted(module, new, node)})"
        yield _proposal(node, held, _MESSAGE, rename_attribute(context, node, text))


def _proposal(node: ast.expr, held: Held, message: str, edit: Edit) -> Proposal:
    if held.others:
        return Proposal(node, "unsafe", f"{message}; this may also be something else", Fix((edit,)))
    return Proposal(node, "fix", message, Fix((edit,)))


def _reward_range(context: Context, node: ast.Attribute, held: Held, is_own: bool) -> Proposal:
    """Every env had one. Those that set it still do."""
    module, message = context.module, "not every env has a reward_range since gymnasium 1.0"
    if has_call(node.value):
        return Proposal(node, "manual", f"{message}. Its default was (-inf, inf).")
    env, key, infinity = module.text(node.value), quoted(module, node.attr, node), quoted(module, "inf", node)
    default = f"(-float({infinity}), float({infinity}))"
    text = _with_default(env, key, default) if is_own else f"getattr({env}.unwrapped, {key}, {default})"
    return _proposal(node, held, message, wrapping(module, node, lambda _: text))


def _with_default(env: str, key: str, default: str) -> str:
    return f"({env}.get_wrapper_attr({key}) if {env}.has_wrapper_attr({key}) else {default})"


def _store(context: Context, node: ast.Attribute, held: Held, stack: Stack) -> Iterator[Proposal]:
    """An assignment stayed on the outermost layer, and still does. But `make` now adds layers where it had none."""
    envs = survey(context)
    if was_bare(envs, held):
        is_certain = envs.predates(envs.packages(held)[0], "0.21") == "yes"
        message = "make wraps every env since gym 0.21, so this assignment no longer reaches the env"
        yield Proposal(
            node,
            "fix" if is_certain else "unsafe",
            message,
            Fix((rename_attribute(context, node, f"unwrapped.{node.attr}"),)),
        )
    elif may_have_been_bare(envs, held) and any(
        envs.defines(cls, node.attr) and not envs.is_wrapper(cls) for cls in stack.classes
    ):
        message = "make wraps every env since gym 0.21; if this one had no time limit, the assignment reached it"
        yield Proposal(node, "unsafe", message, Fix((rename_attribute(context, node, f"unwrapped.{node.attr}"),)))
    elif (
        isinstance(context.module.parent(node), ast.AugAssign)
        and not _still_passes_on(envs)
        and not node.attr.startswith("_")
        and not has_on_top(envs, held, node.attr)
        and not was_base(envs, context.module, node.value)
    ):
        yield Proposal(node, "manual", f"{_MESSAGE}. This read the inner value, and kept the result on the wrapper.")


def _base_env(context: Context, node: ast.Attribute, held: Held) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    is_second = was_second_layer(envs, module, node) and not was_base(envs, module, node.value)
    if isinstance(node.ctx, ast.Load) and (had_layers(envs, held, 1) or is_second):
        message = "make adds more wrappers than it did, so the env itself is .unwrapped"
        yield Proposal(node, "fix", message, Fix((rename_attribute(context, node, "unwrapped"),)))


def _by_name(context: Context, call: ast.Call, function: str, held: Held) -> Iterator[Proposal]:
    envs, module, name = survey(context), context.module, string_of(call.args[1])
    if name and (name.startswith("_") or name in _OF_EVERY_WRAPPER or has_on_top(envs, held, name)):
        return
    if all(
        envs.sort(each) == "bare" or (envs.sort(each) == "env" and isinstance(each.of, Class)) for each in held.envs
    ):
        return
    if any(isinstance(each, ast.Call | ast.Starred) for given in call.args for each in ast.walk(given)):
        yield Proposal(call, "manual", f"{_MESSAGE}. Use has_wrapper_attr and get_wrapper_attr.")
        return
    env, key, *default = map(module.text, call.args)
    method = "has_wrapper_attr" if function == "hasattr" else "get_wrapper_attr"
    text = _with_default(env, key, default[0]) if default else f"{env}.{method}({key})"
    yield _proposal(call, held, _MESSAGE, wrapping(module, call, lambda _: text))


RULE = Rule(
    name="gym-attribute",
    summary="Reach the attributes of an inner env through `unwrapped` or `get_wrapper_attr`.",
    description="""\
Covers reads, `hasattr` and `getattr`. It writes `unwrapped` where only the base env can have the attribute, and
`get_wrapper_attr` elsewhere. An assignment to a wrapper stayed on the wrapper in gym too, so it is left alone, unless
`make` then gave the bare env. `make(...).env` becomes `.unwrapped` where that is what it was.
`reward_range` gets its old default.""",
    gate="the source is gym, or gymnasium before 1.0",
    example=Example(
        before='import gym\n\nprint(gym.make("CartPole-v1").gravity)\n',
        after='import gymnasium as gym\n\nprint(gym.make("CartPole-v1").unwrapped.gravity)\n',
    ),
    check=check,
    needs_any=PACKAGES,
)
