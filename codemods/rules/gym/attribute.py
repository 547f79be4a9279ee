"""Attributes of an inner env, which wrappers no longer pass on."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import Class, Instance, Super
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import GUESS
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.forwarding import (
    age_of_read,
    has_on_top,
    is_only_on_the_base,
    is_stored_on_wrappers,
    is_surely_an_env,
    project_relied_on_wrappers,
    relied_on_wrappers,
    todays_name,
)
from rl_migrate.codemods.rules.gym._shared.guessing import looks_like_env
from rl_migrate.codemods.rules.gym._shared.layers import (
    behind_wrappers,
    had_layers,
    makes_plain_env,
    may_have_been_bare,
    was_bare,
    was_base,
    was_second_layer,
)
from rl_migrate.codemods.rules.gym._shared.members import is_gone_from_its_class
from rl_migrate.codemods.rules.gym._shared.simulations import sim_at
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import has_call, is_hasattr, look_ups
from rl_migrate.codemods.rules.gym._shared.writing import (
    FROM_HELPERS,
    MAY_BE_OTHER,
    PASS_FROM,
    around_receiver,
    helper,
    renaming,
    reported,
)
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "wrappers do not pass on attributes since gymnasium 1.0"
# On an unknown object these are taken for the attributes of tensors, arrays and containers.
_OF_TENSORS = """abs all any argmax astype backward bool cat clamp clone contiguous cpu cuda detach dim dtype exp expand
expand_as flatten float gather grad item long masked_fill max mean min ndim ndimension numel numpy permute pow repeat
requires_grad reshape scatter squeeze std sum to tolist transpose unbind unsqueeze view"""
_OF_DATA = {*_OF_TENSORS.split(), *(name for kind in (list, dict, set, str) for name in dir(kind))}
_OF_EVERY_WRAPPER = frozenset(rows.table("common_attributes")["names"])


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    if project_relied_on_wrappers(envs) == "no":
        return
    for name, nodes in module.attributes.items():
        if not name.startswith("__") and name not in _OF_EVERY_WRAPPER:
            yield from _of_name(context, envs, name, _may_be_affected(envs, module, name, nodes))
    for call in look_ups(context) if envs.target_has("no_forwarding") else ():
        if is_gone_from_its_class(context, call):
            continue
        receiver, name = call.args[0], string_of(call.args[1]) or ""
        objects = envs.objects(module, receiver)
        if objects.envs and _were_passed_on(context, receiver, name, objects):
            yield from _by_name(context, call, name, objects)
        elif objects.is_lost and _may_be_of_envs(envs, name):
            yield from _on_unknown(context, call, receiver, name)


def _of_name(context: Context, envs: Survey, name: str, nodes: list[ast.Attribute]) -> Iterator[Suspect]:
    for node in (each for each in nodes if not is_gone_from_its_class(context, each) and sim_at(context, each) == "no"):
        objects = envs.objects(context.module, node.value)
        if objects.envs and _were_passed_on(context, node.value, name, objects):
            yield from _attribute(context, node, objects)
        elif objects.is_lost and type(node.ctx) is ast.Load and _may_be_of_envs(envs, name):
            yield from _on_unknown(context, node, node.value, name)


def _may_be_affected(envs: Survey, module: Module, name: str, nodes: list[ast.Attribute]) -> list[ast.Attribute]:
    """The uses of an attribute that its name and their syntax do not clear."""
    # The library's private names were never passed on, and only gym's `make` gave a bare env to assign to.
    if name.startswith("_") and name not in _members(envs, of_envs=True):
        nodes = [node for node in nodes if type(node.ctx) is not ast.Load or _is_two_layers_in(node)]
    return [node for node in nodes if type(node.ctx) is ast.Load or envs.uses_gym or _is_updated(module, node)]


def _is_two_layers_in(node: ast.Attribute) -> bool:
    return isinstance(node.value, ast.Attribute) and node.value.attr == last_name(node.value.value) == "env"


def _is_updated(module: Module, target: ast.Attribute) -> bool:
    return isinstance(module.parent(target), ast.AugAssign)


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
    names = module.shared(_env_members_by_receiver).get(last_name(receiver), ())
    return any(uses_on_same(module, receiver, name) for name in names)


def _env_members_by_receiver(module: Module) -> dict[str | None, set[str]]:
    found = defaultdict(set)
    for name in ("step", "action_space", "observation_space"):
        for use in module.attributes.get(name, ()):
            found[last_name(use.value)].add(name)
    return found


@once
def _may_be_of_envs(envs: Survey, name: str) -> bool:
    """On an unknown object, the name may be one that the wrappers of an env passed on."""
    if name.startswith("_") or name in _OF_EVERY_WRAPPER:
        return False
    return envs.target_has("no_forwarding") and (name not in _OF_DATA or name in _members(envs, of_envs=True))


def _on_unknown(context: Context, at: ast.Attribute | ast.Call, receiver: ast.expr, name: str) -> Iterator[Suspect]:
    envs = survey(context)
    if (is_old := project_relied_on_wrappers(envs)) != "yes":
        # Code that may be current has thousands of such reads, and nearly all are of other objects.
        if _is_used_as_env(context.module, receiver):
            yield Suspect(at, "maybe", _MESSAGE, is_ordinary=True, is_old=is_old)
        return
    # The helper does no harm anywhere, but would make most lines of a program unreadable.
    is_own = name in _members(envs, of_envs=True)
    is_of_others = not is_own and name in _members(envs, of_envs=False)
    is_gone = not is_own and (name == "reward_range" or name in rows.table("attributes"))
    may_work = name == "env" or rows.is_of_vectors(name) or is_of_others or not (is_gone or envs.uses_gym)
    if may_work or not looks_like_env(context, receiver):
        yield Suspect(at, "maybe", _MESSAGE, is_ordinary=True)
    elif is_gone:
        yield Suspect(at, "maybe", _gone(name), doubt=GUESS)
    else:
        yield Suspect(at, "maybe", f"{_MESSAGE}; {FROM_HELPERS}", tolerant=_through_helper(context, at, name))


def _were_passed_on(context: Context, receiver: ast.expr, name: str, objects: Objects) -> bool:
    envs = survey(context)
    if not isinstance(receiver, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
        return False
    if any(isinstance(each, Super) for each in envs.values.of(context.module, receiver)):
        return False
    if envs.is_vector(objects) and name in ("env", "is_vector_env", *rows.table("vector_attributes")["of_the_base"]):
        return False  # gym-vector's
    return relied_on_wrappers(envs, objects) != "no"


def _attribute(context: Context, node: ast.Attribute, objects: Objects) -> Iterable[Suspect]:
    if isinstance(node.ctx, ast.Load):
        return _base_env(context, node) if node.attr == "env" else _read(context, node, objects)
    return () if node.attr == "env" or survey(context).is_vector(objects) else _store(context, node, objects)


def _may_lie_deeper(context: Context, node: ast.Attribute, objects: Objects) -> bool:
    """An attribute behind a chain of `.env`, which ends at an earlier layer now that `make` adds more."""
    envs = survey(context)
    is_of_a_wrapper = any(node.attr in each for each in rows.wrapper_attributes().values())
    if is_of_a_wrapper or not _is_two_layers_in(node) or not envs.are_all(objects, "inner"):
        return False
    return envs.predates(envs.path_of(objects), "make_adds_three_layers") == "yes"


def _read(context: Context, node: ast.Attribute, objects: Objects) -> Iterator[Suspect]:
    envs, module, name, stack = survey(context), context.module, node.attr, survey(context).stack(objects)
    is_defined = any(envs.defines(cls, name) for cls in stack.classes)
    is_own = is_defined or is_stored_on_wrappers(envs, name)
    new = name if is_own else todays_name(envs, stack, name)
    is_private_to_the_library = name.startswith("_") and not is_defined and not _may_lie_deeper(context, node, objects)
    is_reached = has_on_top(envs, objects, name) or was_base(envs, module, node.value) or is_private_to_the_library
    is_reached = is_reached and not _is_read_to_be_set(context, node, objects)
    if new is None:
        yield reported(node, _gone(name))
    elif "." in new:  # `nS` and `nA` were plain integers, and the base's, whatever the wrappers made of its spaces.
        path = f"unwrapped.{new}" if stack.wrappers or stack.is_open else new
        fix = around_receiver(module, node, f"int({{}}.{path})")
        yield Suspect(node, objects.are_envs, f"{name} is {new}", fix, doubt=MAY_BE_OTHER)
    elif not envs.target_has("no_forwarding"):
        return
    elif name == "reward_range" and not (is_own and is_reached):
        yield _reward_range(context, node, objects, is_own)
    elif new != name and has_on_top(envs, objects, new):
        yield Suspect(node, objects.are_envs, f"{name} is {new}", renaming(context, node, new), doubt=MAY_BE_OTHER)
    elif new != name and objects.others:
        yield Suspect(node, "maybe", f"{name} is {new} on an env", doubt=MAY_BE_OTHER)
    elif not is_reached:
        site = Suspect(node, "yes", _MESSAGE, is_old=age_of_read(context, node.value, objects, name), doubt=PASS_FROM)
        if not is_surely_an_env(envs, objects, new):
            yield replace(site, message=f"{_MESSAGE}; {FROM_HELPERS}", exact=_through_helper(context, node, new))
        elif is_only_on_the_base(envs, stack, new):
            yield replace(site, exact=renaming(context, node, f"unwrapped.{new}"))
        else:
            fix = renaming(context, node, f"get_wrapper_attr({quoted(module, new, node)})")
            yield replace(site, exact=fix, requires=rows.requirement("get_wrapper_attr"))


def _through_helper(context: Context, at: ast.Attribute | ast.Call, name: str, default: str = "") -> Fix:
    module, is_test = context.module, isinstance(at, ast.Call) and is_hasattr(at)
    function, needs = helper(context, "has_wrapper_attr" if is_test else "wrapper_attr", at)
    if isinstance(at, ast.Call):
        return Fix((Edit(*module.span(at.func), function),), needs.needs)
    return around_receiver(module, at, f"{function}({{}}, {quoted(module, name, at)}{default})", needs)


def _is_read_to_be_set(context: Context, node: ast.Attribute, objects: Objects) -> bool:
    """`self.speed = 2 * self.speed` in a wrapper's constructor, which first read that of the env inside."""
    envs, module = survey(context), context.module
    function = module.index.scope_at[node].node
    if getattr(function, "name", None) != "__init__" or node.attr.startswith("_"):
        return False
    stores = (each for each in module.attributes[node.attr] if isinstance(each.ctx, ast.Store))
    first = min((each for each in stores if function in module.ancestors(each)), key=module.span, default=None)
    is_first = first and module.statement(first) is module.statement(node) and module.text(first) == module.text(node)
    return bool(is_first) and envs.are_all(objects, "wrapper")


def _gone(name: str) -> str:
    return f"{name} was an attribute of gym's envs or wrappers, and gymnasium's have none of that name"


def _reward_range(context: Context, node: ast.Attribute, objects: Objects, is_own: bool) -> Suspect:
    """Every env had one. Those that set it still do."""
    envs, module, message = survey(context), context.module, "not every env has a reward_range since gymnasium 1.0"
    default = ", (-float({0}), float({0}))".format(quoted(module, "inf", node))
    if is_surely_an_env(envs, objects, node.attr) and is_only_on_the_base(envs, envs.stack(objects), node.attr):
        fix = around_receiver(module, node, f"getattr({{}}.unwrapped, {quoted(module, node.attr, node)}{default})")
    else:
        fix, message = _through_helper(context, node, node.attr, default), f"{message}; {FROM_HELPERS}"
    may_work = relied_on_wrappers(envs, objects) != "yes" and (is_own or not envs.stack(objects).makes)
    return Suspect(node, "yes", message, fix, is_old="maybe" if may_work else "yes", doubt=PASS_FROM)


def _store(context: Context, node: ast.Attribute, objects: Objects) -> Iterator[Suspect]:
    """An assignment stayed on the outermost layer, and still does. But `make` now adds layers where it had none."""
    envs, module, name = survey(context), context.module, node.attr
    message, fix = "make wraps every env since gym 0.21", renaming(context, node, f"unwrapped.{name}")
    bases = (cls for cls in envs.stack(objects).classes if not envs.is_wrapper(cls))
    if was_bare(envs, objects):
        is_old = envs.predates("gym.", "make_always_wraps")
        yield Suspect(node, "yes", f"{message}, so this assignment no longer reaches the env", fix, is_old=is_old)
    elif may_have_been_bare(envs, objects) and any(envs.defines(cls, name) for cls in bases):
        yield Suspect(node, "maybe", message, fix, doubt="if this one had no time limit, the assignment reached it")
    elif _is_updated(module, node) and envs.target_has("no_forwarding") and not name.startswith("_"):
        is_reached = has_on_top(envs, objects, name) or was_base(envs, module, node.value)
        message = f"{_MESSAGE}. This read the inner value, and kept the result on the wrapper."
        yield Suspect(node, "no" if is_reached else "yes", message)
    elif _may_lie_deeper(context, node, objects) and not was_base(envs, module, node.value):
        yield Suspect(node, "maybe", "make adds more wrappers, so this may assign to another layer", is_ordinary=True)


def _base_env(context: Context, node: ast.Attribute) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    objects = behind_wrappers(envs, module, node.value)
    is_second = was_second_layer(envs, module, node) and not was_base(envs, module, node.value)
    if not (had_layers(envs, objects, 1) or is_second):
        return
    stack, message = envs.stack(objects), "make adds more wrappers than it did, so the env itself is .unwrapped"
    has_field = any(envs.defines(cls, "env") for cls in stack.classes if not envs.is_wrapper(cls))
    fix = renaming(context, node, "unwrapped")
    if has_field and was_bare(envs, objects) and envs.predates("gym.", "make_always_wraps") == "yes":
        yield Suspect(node, "yes", message, renaming(context, node, "unwrapped.env"))
    elif has_field and (is_second or may_have_been_bare(envs, objects)):
        yield Suspect(node, "maybe", message, fix, doubt="this may also be the env's own attribute")
    elif any(makes_plain_env(envs, site) is False for site in stack.makes):
        yield Suspect(node, "maybe", message, fix, doubt="that also strips any wrapper that the entry point adds")
    else:
        yield Suspect(node, objects.are_envs, message, fix, doubt=MAY_BE_OTHER)


def _by_name(context: Context, call: ast.Call, name: str, objects: Objects) -> Iterator[Suspect]:
    """The name is empty if it is computed."""
    envs, module, stack = survey(context), context.module, survey(context).stack(objects)
    if name.startswith("_") or name == "env" or name in _OF_EVERY_WRAPPER:
        return
    is_dated = relied_on_wrappers(envs, objects) == "yes"
    is_gone = name == "reward_range" or todays_name(envs, stack, name) != name
    if is_dated and is_gone and not any(envs.defines(cls, name) for cls in stack.classes):
        yield reported(call, _gone(name))
        return
    was_hidden = envs.predates("gym.", "forwarding") == "yes" and not may_have_been_bare(envs, objects)
    if was_hidden or has_on_top(envs, objects, name):
        return
    is_old = age_of_read(context, call.args[0], objects, name)
    if is_old == "yes" and not is_dated and (is_hasattr(call) or len(call.args) > 2):
        is_old = "maybe"  # A test runs on gymnasium 1.0 too, with another answer.
    method = "has_wrapper_attr" if is_hasattr(call) else "get_wrapper_attr"

    def as_method(listing: Listing) -> str:
        env, key, *default = (item.value for item in listing.items)
        found = f"{env}.{method}({key})"
        return f"({found} if {env}.has_wrapper_attr({key}) else {default[0]})" if default else found

    site = Suspect(call, "yes", _MESSAGE, is_old=is_old, doubt=PASS_FROM)
    is_always_env = all(isinstance(each, Instance) for each in envs.values.of(module, call.args[0]))
    is_repeatable = len(call.args) == 2 or not any(map(has_call, call.args))
    if is_always_env and is_repeatable and is_surely_an_env(envs, objects, name) and not has_stars(call):
        requires = rows.requirement("has_wrapper_attr" if len(call.args) > 2 else method)
        yield replace(site, exact=Fix((reshape(module, call, as_method),)), requires=requires)
    else:
        yield replace(site, message=f"{_MESSAGE}; {FROM_HELPERS}", exact=_through_helper(context, call, name))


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
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
