"""Attributes of an inner env, which wrappers no longer pass on."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import partial

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import Class, Instance, Super
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing, quoted
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import GUESS, builtin_calls
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.forwarding import (
    is_surely_an_env,
    kind_of_read,
    project_relied_on_wrappers,
    relied_on_wrappers,
    still_passes_on,
    todays_name,
)
from rl_migrate.codemods.rules.gym._shared.guessing import looks_like_env
from rl_migrate.codemods.rules.gym._shared.layers import (
    had_layers,
    has_on_top,
    is_only_on_the_base,
    is_stored_on_wrappers,
    makes_plain_env,
    may_have_been_bare,
    was_bare,
    was_base,
    was_second_layer,
)
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, Stack, Survey, has_call, once, survey
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, helper
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "wrappers do not pass on attributes since gymnasium 1.0"
_UNDATED = ". Pass --from to say which release this is for"
_OF_EVERY_WRAPPER = {
    *("action_space", "observation_space", "metadata", "spec", "render_mode", "np_random", "np_random_seed"),
    *("unwrapped", "step", "reset", "render", "close", "seed", "class_name", "wrapper_spec"),
    *("get_wrapper_attr", "has_wrapper_attr", "set_wrapper_attr"),
}
# On an unknown object these are taken for the attributes of tensors, arrays and containers.
_OF_TENSORS = """abs all any argmax astype backward bool cat clamp clone contiguous cpu cuda detach dim dtype exp expand
expand_as flatten float gather grad item long masked_fill max mean min ndim ndimension numel numpy permute pow repeat
requires_grad reshape scatter squeeze std sum to tolist transpose unbind unsqueeze view"""
_OF_DATA = {*_OF_TENSORS.split(), *(name for kind in (list, dict, set, str) for name in dir(kind))}


def check(context: Context) -> Iterator[Proposal | Suspect]:
    envs, module = survey(context), context.module
    if project_relied_on_wrappers(envs) == "no":
        return
    for name, nodes in module.attributes.items():
        for node in _may_be_affected(envs, module, name, nodes):
            if objects := _envs_at(envs, module, node.value, name):
                yield from _attribute(context, node, objects)
            elif isinstance(node.ctx, ast.Load) and _is_unknown(envs, module, node.value, name):
                yield from _on_unknown(context, node, node.value, name, partial(_through_helper, context, node, name))
    for function in ("hasattr", "getattr"):
        for call in builtin_calls(context, function) if not still_passes_on(envs) else ():
            if len(call.args) < 2:
                continue
            receiver, key = call.args[0], string_of(call.args[1])
            if objects := _envs_at(envs, module, receiver, key):
                yield from _by_name(context, call, function, objects)
            elif _is_unknown(envs, module, receiver, key or ""):
                yield from _on_unknown(context, call, receiver, key or "", partial(_as_helper, context, call, function))


def _may_be_affected(envs: Survey, module: Module, name: str, nodes: list[ast.Attribute]) -> list[ast.Attribute]:
    """The uses of an attribute that its name and their syntax do not clear."""
    if name.startswith("__") or name in _OF_EVERY_WRAPPER:
        return []
    # The library's private names were never passed on, and only gym's `make` gave a bare env to assign to.
    can_read = not name.startswith("_") or name in _members(envs, of_envs=True)
    can_store = uses_package(envs.values.names, "gym")
    return [
        node
        for node in nodes
        if (can_read if type(node.ctx) is ast.Load else can_store or type(module.parent(node)) is ast.AugAssign)
    ]


@once
def _members(envs: Survey, *, of_envs: bool) -> set[str]:
    """What the project's envs, or its other classes, have in their bodies or assign."""
    found: set[str] = set()
    for module in {cls.module for cls in envs.env_classes} if of_envs else envs.project.modules_with("class"):
        classes = {node for node in module.all(ast.ClassDef) if bool(envs.base_of(Class(module, node))) == of_envs}
        stores = (node for node in module.all(ast.Attribute) if type(node.ctx) is ast.Store)
        found.update(node.attr for node in stores if not classes.isdisjoint(module.ancestors(node)))
        found.update(name for node in classes for name in module.index.scope_of[node].bindings)
    return found


def _is_used_as_env(module: Module, receiver: ast.expr) -> bool:
    uses = (each for name in ("step", "action_space", "observation_space") for each in module.attributes.get(name, ()))
    namesakes = {each.attr for each in uses if last_name(each.value) == last_name(receiver)}
    return any(uses_on_same(module, receiver, name) for name in namesakes)


def _is_unknown(envs: Survey, module: Module, receiver: ast.expr, name: str) -> bool:
    """The receiver may be an env that is out of sight, and the name one that its wrappers passed on."""
    if not envs.objects(module, receiver).is_lost or name.startswith("_") or name in _OF_EVERY_WRAPPER:
        return False
    return not still_passes_on(envs) and (name not in _OF_DATA or name in _members(envs, of_envs=True))


def _on_unknown(
    context: Context, at: ast.expr, receiver: ast.expr, name: str, through_helper: Callable[[], Fix]
) -> Iterator[Suspect]:
    envs = survey(context)
    if (is_old := project_relied_on_wrappers(envs)) != "yes":
        # Code that may be current has thousands of such reads, and nearly all are of other objects.
        if _is_used_as_env(context.module, receiver):
            yield Suspect(at, "maybe", _MESSAGE, is_ordinary=True, is_old=is_old)
        return
    # The helper does no harm anywhere, but would make most lines of a program unreadable.
    is_own = name in _members(envs, of_envs=True)
    may_work = name == "env" or any(name in each for each in rows.table("vector_attributes").values())
    is_explained = may_work or (not is_own and name in _members(envs, of_envs=False))
    is_gone = not is_own and (name == "reward_range" or name in rows.table("attributes"))
    if is_explained or not (is_gone or uses_package(context.names, "gym")) or not looks_like_env(context, receiver):
        yield Suspect(at, "maybe", _MESSAGE, is_ordinary=True)
    elif is_gone:
        yield Suspect(at, "maybe", _gone(name), doubt=GUESS)
    else:
        yield Suspect(at, "maybe", f"{_MESSAGE}; {FROM_HELPERS}", tolerant=through_helper())


def _envs_at(envs: Survey, module: Module, node: ast.expr, name: str | None) -> Objects | None:
    objects = envs.objects(module, node)
    if not objects.envs or not isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
        return None
    if any(isinstance(each, Super) for each in envs.values.of(module, node)):
        return None
    if envs.is_vector(objects) and name in ("env", "is_vector_env", *rows.table("vector_attributes")["of_the_base"]):
        return None  # gym-vector's
    return objects if relied_on_wrappers(envs, objects) != "no" else None


def _attribute(context: Context, node: ast.Attribute, objects: Objects) -> Iterator[Proposal]:
    envs = survey(context)
    if node.attr == "env":
        yield from _base_env(context, node, objects)
    elif isinstance(node.ctx, ast.Load):
        yield from _read(context, node, objects, envs.stack(objects))
    elif not envs.is_vector(objects):
        yield from _store(context, node, objects, envs.stack(objects))


def _read(context: Context, node: ast.Attribute, objects: Objects, stack: Stack) -> Iterator[Proposal]:
    envs, module, name = survey(context), context.module, node.attr
    is_defined = any(envs.defines(cls, name) for cls in stack.classes)
    is_own = is_defined or is_stored_on_wrappers(envs, name)
    new = name if is_own else todays_name(envs, stack, name)
    is_private_to_the_library = name.startswith("_") and not is_defined
    is_reached = has_on_top(envs, objects, name) or was_base(envs, module, node.value) or is_private_to_the_library
    is_reached = is_reached and not _is_read_to_be_set(context, node, objects)
    if new is None:
        yield Proposal(node, "manual", _gone(name))
    elif "." in new:
        yield _size(context, node, objects, new)
    elif still_passes_on(envs):
        return
    elif name == "reward_range" and not (is_own and is_reached):
        yield _reward_range(context, node, objects, is_own)
    elif new != name and has_on_top(envs, objects, new):
        yield _if_only_envs(node, objects, f"{name} is {new}", Fix((rename_attribute(context, node, new),)))
    elif new != name and objects.others:
        yield Proposal(node, "manual", f"{name} is {new} on an env; this may also be something else")
    elif not is_reached and (kind := kind_of_read(context, node.value, objects, name)):
        key, message = quoted(module, new, node), _MESSAGE if kind == "fix" else f"{_MESSAGE}{_UNDATED}"
        if not is_surely_an_env(envs, objects, new):
            yield Proposal(node, kind, f"{message}; {FROM_HELPERS}", _through_helper(context, node, new))
        elif is_only_on_the_base(envs, stack, new):
            yield Proposal(node, kind, message, Fix((rename_attribute(context, node, f"unwrapped.{new}"),)))
        else:
            fix = Fix((rename_attribute(context, node, f"get_wrapper_attr({key})"),))
            yield Proposal(node, kind, message, fix, requires=rows.requirement("get_wrapper_attr"))


def _through_helper(context: Context, node: ast.Attribute, name: str) -> Fix:
    (function, needs), key = helper(context, "wrapper_attr", node), quoted(context.module, name, node)
    edit = changing(context.module, node, lambda text: f"{function}({text.rpartition('.')[0]}, {key})")
    return Fix((edit,), needs.needs)


def _is_read_to_be_set(context: Context, node: ast.Attribute, objects: Objects) -> bool:
    """`self.speed = 2 * self.speed` in a wrapper's constructor, which first read that of the env inside."""
    envs, module = survey(context), context.module
    function = module.index.scope_at[node].node
    if getattr(function, "name", None) != "__init__" or node.attr.startswith("_"):
        return False
    stores = (each for each in module.attributes[node.attr] if isinstance(each.ctx, ast.Store))
    first = min((each for each in stores if function in module.ancestors(each)), key=module.span, default=None)
    is_first = first and module.statement(first) is module.statement(node) and module.text(first) == module.text(node)
    return bool(is_first) and all(envs.sort(each) == "wrapper" for each in objects.envs)


def _gone(name: str) -> str:
    return f"{name} was an attribute of gym's envs or wrappers, and gymnasium's have none of that name"


def _if_only_envs(node: ast.expr, objects: Objects, message: str, fix: Fix) -> Proposal:
    if objects.others:
        return Proposal(node, "unsafe", f"{message}; this may also be something else", fix)
    return Proposal(node, "fix", message, fix)


def _size(context: Context, node: ast.Attribute, objects: Objects, new: str) -> Proposal:
    """`nS` and `nA` were plain integers, and those of the base, whatever the wrappers made of its spaces."""
    stack = survey(context).stack(objects)
    path = f"unwrapped.{new}" if stack.wrapper_paths or stack.is_open else new
    edit = changing(context.module, node, lambda text: f"int({text.rpartition('.')[0]}.{path})")
    return _if_only_envs(node, objects, f"{node.attr} is {new}", Fix((edit,)))


def _reward_range(context: Context, node: ast.Attribute, objects: Objects, is_own: bool) -> Proposal:
    """Every env had one. Those that set it still do."""
    envs, module, message = survey(context), context.module, "not every env has a reward_range since gymnasium 1.0"
    key, infinity = quoted(module, node.attr, node), quoted(module, "inf", node)
    rest = f"{key}, (-float({infinity}), float({infinity}))"
    if is_surely_an_env(envs, objects, node.attr) and is_only_on_the_base(envs, envs.stack(objects), node.attr):
        template, needs = "getattr({}.unwrapped, {})", Fix()
    else:
        function, needs = helper(context, "wrapper_attr", node)
        template, message = f"{function}({{}}, {{}})", f"{message}; {FROM_HELPERS}"
    edit = changing(module, node, lambda text: template.format(text.rpartition(".")[0], rest))
    if relied_on_wrappers(envs, objects) != "yes" and (is_own or not envs.stack(objects).makes):
        return Proposal(node, "unsafe", f"{message}{_UNDATED}", Fix((edit,), needs.needs))
    return Proposal(node, "fix", message, Fix((edit,), needs.needs))


def _store(context: Context, node: ast.Attribute, objects: Objects, stack: Stack) -> Iterator[Proposal]:
    """An assignment stayed on the outermost layer, and still does. But `make` now adds layers where it had none."""
    envs = survey(context)
    if was_bare(envs, objects):
        is_certain = envs.predates(envs.packages(objects)[0], "0.21") == "yes"
        message = "make wraps every env since gym 0.21, so this assignment no longer reaches the env"
        yield Proposal(
            node,
            "fix" if is_certain else "unsafe",
            message,
            Fix((rename_attribute(context, node, f"unwrapped.{node.attr}"),)),
        )
    elif may_have_been_bare(envs, objects) and any(
        envs.defines(cls, node.attr) and not envs.is_wrapper(cls) for cls in stack.classes
    ):
        message = "make wraps every env since gym 0.21; if this one had no time limit, the assignment reached it"
        yield Proposal(node, "unsafe", message, Fix((rename_attribute(context, node, f"unwrapped.{node.attr}"),)))
    elif (
        isinstance(context.module.parent(node), ast.AugAssign)
        and not still_passes_on(envs)
        and not node.attr.startswith("_")
        and not has_on_top(envs, objects, node.attr)
        and not was_base(envs, context.module, node.value)
    ):
        yield Proposal(node, "manual", f"{_MESSAGE}. This read the inner value, and kept the result on the wrapper.")


def _base_env(context: Context, node: ast.Attribute, objects: Objects) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    is_second = was_second_layer(envs, module, node) and not was_base(envs, module, node.value)
    if not isinstance(node.ctx, ast.Load) or not (had_layers(envs, objects, 1) or is_second):
        return
    stack, message = envs.stack(objects), "make adds more wrappers than it did, so the env itself is .unwrapped"
    has_field = any(envs.defines(cls, "env") for cls in stack.classes if not envs.is_wrapper(cls))
    if has_field and was_bare(envs, objects) and envs.predates("gym.", "0.21") == "yes":
        yield Proposal(node, "fix", message, Fix((rename_attribute(context, node, "unwrapped.env"),)))
        return
    fix = Fix((rename_attribute(context, node, "unwrapped"),))
    if has_field and (is_second or may_have_been_bare(envs, objects)):
        yield Proposal(node, "unsafe", f"{message}; this may also be the env's own attribute", fix)
    elif any(makes_plain_env(envs, site) is False for site in stack.makes):
        yield Proposal(node, "unsafe", f"{message}; that also strips any wrapper that the entry point adds", fix)
    else:
        yield _if_only_envs(node, objects, message, fix)


def _as_helper(context: Context, call: ast.Call, function: str) -> Fix:
    text, needs = helper(context, "has_wrapper_attr" if function == "hasattr" else "wrapper_attr", call)
    return Fix((Edit(*context.module.span(call.func), text),), needs.needs)


def _by_name(context: Context, call: ast.Call, function: str, objects: Objects) -> Iterator[Proposal]:
    envs, module, name = survey(context), context.module, string_of(call.args[1])
    stack = envs.stack(objects)
    if name and (name.startswith("_") or name == "env" or name in _OF_EVERY_WRAPPER):
        return
    kind = kind_of_read(context, call.args[0], objects, name or "")
    is_old = relied_on_wrappers(envs, objects) == "yes"
    is_gone = name and (name == "reward_range" or todays_name(envs, stack, name) != name)
    if name and is_old and is_gone and not any(envs.defines(cls, name) for cls in stack.classes):
        yield Proposal(call, "manual", _gone(name))
        return
    was_hidden = envs.predates("gym.", "0.12") == "yes" and not may_have_been_bare(envs, objects)
    if kind is None or was_hidden or has_on_top(envs, objects, name or ""):
        return
    message = _MESSAGE
    # A test runs on gymnasium 1.0 too, with another answer.
    if not is_old and (kind == "unsafe" or function == "hasattr" or len(call.args) > 2):
        kind, message = "unsafe", f"{_MESSAGE}{_UNDATED}"
    is_always_env = all(isinstance(each, Instance) for each in envs.values.of(module, call.args[0]))
    is_repeatable = len(call.args) == 2 or not any(map(has_call, call.args))
    if not (is_always_env and is_repeatable and is_surely_an_env(envs, objects, name)) or has_stars(call):
        yield Proposal(call, kind, f"{message}; {FROM_HELPERS}", _as_helper(context, call, function))
        return
    method = "has_wrapper_attr" if function == "hasattr" else "get_wrapper_attr"

    def as_method(listing: Listing) -> str:
        env, key, *default = (item.value for item in listing.items)
        found = f"{env}.{method}({key})"
        return f"({found} if {env}.has_wrapper_attr({key}) else {default[0]})" if default else found

    requires = rows.requirement("has_wrapper_attr" if len(call.args) > 2 else method)
    yield Proposal(call, kind, message, Fix((reshape(module, call, as_method),)), requires=requires)


RULE = Rule(
    name="gym-attribute",
    summary="Reach the attributes of an inner env through `unwrapped` or `get_wrapper_attr`.",
    description="""\
Covers reads, `hasattr` and `getattr`. It writes `unwrapped` where every wrapper is known and only the base env can
have the attribute, and `get_wrapper_attr` on any other single env. What may also be a vector env or another object
goes through a helper that serves all of them. An assignment to a wrapper stayed on the wrapper in gym too, so it is
left alone, unless `make` then gave the bare env. `make(...).env` becomes `.unwrapped` where that is what it was.
`reward_range` gets its old default, and an attribute that one of the library's wrappers has lost is reported.

A read on an unknown object is an unchecked site. It goes through the helper if the code is for gym, and steps or resets
that object as an env.

Where the code may be for gymnasium 1.0 already, only a read that must fail there is a `fix`. Tests with `hasattr`
or a default are `unsafe`, and a value that is only annotated as `Env` is left alone.

It applies where the source is gym, or gymnasium before 1.0.""",
    example=Example(
        before='import gym\n\nprint(gym.make("CartPole-v1").gravity)\n',
        after='import gymnasium as gym\n\nprint(gym.make("CartPole-v1").unwrapped.gravity)\n',
    ),
    check=check,
    needs_any=PACKAGES,
)
