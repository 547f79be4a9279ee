"""The registry, its specs, and what `register` needs to be told."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import call_of, has_stars, keyword_of
from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.kinds import NONE, Class, Constant, Container, Instance, Member, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym, is_registry, sort_of
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.empty_spaces import may_be_empty
from rl_migrate.codemods.rules.gym._shared.envs import maker_of
from rl_migrate.codemods.rules.gym._shared.id_routes import routes
from rl_migrate.codemods.rules.gym._shared.repeats import times_run
from rl_migrate.codemods.rules.gym._shared.restoring import comes_before_resets, restoration
from rl_migrate.codemods.rules.gym._shared.survey import (
    FOR_GYMNASIUM,
    PACKAGES,
    REGISTER_MANY,
    Registration,
    Survey,
    once,
    survey,
)
from rl_migrate.codemods.rules.gym._shared.syntax import attributes_named, searched_for
from rl_migrate.codemods.rules.gym._shared.writing import MAY_BE_OTHER, fixed, helper, reported, with_callee
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "the registry is a plain dict since gym 0.26"
_ROWS = rows.table("make")
_LAYERS = ("max_episode_steps", "timestep_limit", "tags", "order_enforce")
_OF_SPECS = (*rows.table("spec_attributes"), *rows.table("removed_spec_attributes"), "entry_point")


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for node in attributes_named(module, ("all", "env_specs", "spec", "make", "register")):
        if is_registry(context.names.path(module, node.value) or "") or _is_handed_on(envs):
            yield from _unless_mixed(context.values.of(module, node.value), _is_registry, [_on_registry(context, node)])
    for node in attributes_named(module, _OF_SPECS):
        yield from _unless_mixed(context.values.of(module, node.value), _is_spec, _on_spec(context, node))
    for registration in envs.registrations if module.mentions("register") else ():
        if registration.site.module is module:
            yield from _registration(context, registration)
            yield from _in_a_long_loop(context, registration)


@once
def _is_handed_on(envs: Survey) -> bool:
    """Only then can another expression hold the registry, and following each `x.all()` is costly."""
    return any(
        not isinstance(module.parent(node), ast.Attribute | ast.Subscript | ast.Compare)
        and is_registry(envs.names.path(module, node) or "")
        for module, node in envs.project.mentions("registry")
    )


def _unless_mixed(
    values: frozenset[Value], is_meant: Callable[[Value], bool], sites: Iterable[Suspect]
) -> Iterator[Suspect]:
    """The same code may also serve an object of the project's own, which still has the attribute."""
    is_mixed = any(isinstance(each, Instance | Class) and not is_meant(each) for each in values)
    for site in sites if any(map(is_meant, values)) else ():
        yield replace(site, affected="maybe", doubt=MAY_BE_OTHER) if is_mixed and site.exact else site


def _is_registry(value: Value) -> bool:
    return isinstance(value, External) and is_registry(value.path)


def _is_spec(value: Value) -> bool:
    return sort_of(maker_of(value)) == "spec"


def _on_registry(context: Context, node: ast.Attribute) -> Suspect:
    if node.attr == "all":
        return fixed(node, _MESSAGE, rename_attribute(context, node, "values"))
    if node.attr != "env_specs":
        return reported(node, f"{_MESSAGE}. Call gymnasium.{node.attr}.")
    if not isinstance(node.ctx, ast.Load):
        return reported(node, f"{_MESSAGE}. Change it in place, with `clear` and `update`.")
    return fixed(node, _MESSAGE, Edit(context.module.span(node.value)[1], context.module.span(node)[1], ""))


def _on_spec(context: Context, node: ast.Attribute) -> Iterator[Suspect]:
    module, parent = context.module, context.module.parent(node)
    if new := rows.table("spec_attributes").get(node.attr):
        yield fixed(node, f"a spec's {node.attr} is {new}", rename_attribute(context, node, new))
    elif (row := rows.table("removed_spec_attributes").get(node.attr)) and survey(context).target_has(row["since"]):
        yield reported(node, f"a spec has no {node.attr} any more. {row['advice']}")
    is_text = isinstance(parent, ast.Attribute) and parent.attr in vars(str) and not parent.attr.startswith("_")
    is_gyms = "gym.spec" in map(maker_of, context.values.of(module, node.value))
    if is_gyms and node.attr.endswith("entry_point") and (is_text or searched_for(module, node)):
        message = "some of gymnasium's own entry points are functions, where gym's were all strings"
        envs, site = survey(context), fixed(node, message, wrapping(module, node, "str({})".format))
        is_copied = any(restoration(envs, each.id, "gym").row for each in routes(envs))
        note = f". {_ROWS['entry_point']['message']}" * is_copied
        yield replace(site, message=message + note, differs=is_copied)


def _registration(context: Context, registration: Registration) -> Iterator[Suspect]:
    envs, call = survey(context), registration.site.call
    for cls in registration.classes:
        if not envs.base_of(cls) and envs.own_lineage(cls) == context.values.classes.lineage(cls):
            advice = f"Derive {cls.node.name} from gym.Env, and run rl-migrate again."
            yield reported(call, f"gymnasium makes only subclasses of Env. {advice}")
    path = context.names.path(context.module, call.func) or ""
    if _is_refused_before(envs, registration, path):
        yield reported(call, _ROWS["registered_twice"]["message"])
    if has_stars(call) or keyword_of(call, "disable_env_checker") or not path.startswith("gym."):
        return
    if envs.predates(path, _ROWS["bare"]["since"]) != "no" and _is_needed_bare(envs, registration):
        edit = with_keywords(context.module, call, ["order_enforce=False", "disable_env_checker=True"])
        yield Suspect(call, "yes", _ROWS["bare"]["message"], Fix((edit,)))
    elif envs.predates(path, "env_checker") != "no":
        classes = registration.classes or [each for each in envs.env_classes if not envs.is_wrapper(each)]
        if not all(_passes_checker(context, cls) for cls in classes):
            message = "make now checks an env, and fails on spaces, observations or infos that gym let pass"
            edit = with_keywords(context.module, call, ["disable_env_checker=True"])
            yield fixed(call, message, edit)


def _in_a_long_loop(context: Context, registration: Registration) -> Iterator[Suspect]:
    call, row = registration.site.call, _ROWS["many_ids"]
    path = context.names.path(context.module, call.func) or ""
    if registration.ids or not path.startswith("gym.") or ".registry." in path:
        return
    if survey(context).predates(path, row["since"]) != "no" and times_run(context, context.module, call) > row["few"]:
        yield Suspect(call, "yes", row["message"], with_callee(context, call, *helper(context, REGISTER_MANY, call)))


def _is_refused_before(envs: Survey, registration: Registration, path: str) -> bool:
    """The code is ready for the error of an id that is taken, and the library or another call takes it."""
    module, call = registration.site.module, registration.site.call
    if envs.predates(path, _ROWS["registered_twice"]["since"]) == "no" or not path.startswith("gym."):
        return False
    others = [each for each in envs.registrations if ast.dump(each.site.call) != ast.dump(call)]
    taken = {*(name for each in others for name in each.ids or ()), *rows.builtin_ids(None)}
    is_tried = any(isinstance(each, ast.Try | ast.With) for each in module.ancestors(call))
    return is_tried and not taken.isdisjoint(registration.ids or ())


def _is_needed_bare(envs: Survey, registration: Registration) -> bool:
    """What `make` gives for it is tested for its class, or is stepped before a reset."""
    if any(each.arg in _LAYERS for each in registration.site.call.keywords):
        return False

    def is_made(module: Module, node: ast.expr) -> bool:
        objects = envs.objects(module, node)
        is_of_make = any(envs.sort(each) == "made" for each in objects.envs)
        return is_of_make and not envs.stack(objects).classes.isdisjoint(registration.classes)

    for module, name in (each for word in ("isinstance", "type") for each in envs.project.mentions(word)):
        if (test := call_of(module, name)) and test.args and is_made(module, test.args[0]):
            named = getattr(test.args[-1], "elts", test.args[1:])
            tested = (each for node in named for each in envs.values.of(module, node))
            if len(test.args) == 1 or any(isinstance(each, Class) and not envs.is_wrapper(each) for each in tested):
                return True
    steps = [(module, node) for module, node, _ in envs.calls_of("step") if is_made(module, node.value)]
    return comes_before_resets(steps, [(module, node) for module, node, _ in envs.calls_of("reset")])


def _passes_checker(context: Context, cls: Class) -> bool:
    """With plain spaces and a dict for info, the checker can only warn."""
    envs = survey(context)
    names, own = ("action_space", "observation_space"), envs.own_lineage(cls)
    spaces = {each for name in names for each in envs.values.classes.attribute(Instance(cls), name)} - {NONE}
    infos = (envs.values.of(base.module, result.elts[-1]) for base, result in envs.step_results() if base in own)
    odd = (not is_dict(each) if type(each) is Container else type(each) is Constant for each in set().union(*infos))
    is_empty = any(may_be_empty(context, *made) for name in names for made in context.graph.calls_held(cls, name))
    return all(map(_is_plain_space, spaces)) and not is_empty and not any(odd)


def _is_plain_space(value: Value) -> bool:
    if isinstance(value, Member):  # One of the library's own envs has set it.
        return not value.owner.endswith(".Env")
    return is_gym(maker_of(value)) and maker_of(value).endswith(("Box", "Discrete", "MultiBinary"))


RULE = Rule(
    name="gym-registry",
    summary="Use the registry as the plain dict that it now is.",
    description="""\
Also renames the private attributes of specs, and reports those that are gone. `make` now checks an env, and raises on
much that gym before 0.24 let pass, so an env without plain spaces and a dict for info is registered with
`disable_env_checker=True`. Before gym 0.21, an env without a time limit got no wrapper. It is registered to get none
where the program tests for its class, or steps it before a reset. A `register` in a loop that may be long becomes
`register_many`, which does not search the registry each time.""",
    example=Example(
        before="import gym\n\nprint([spec._kwargs for spec in gym.envs.registry.all()])\n",
        after="import gymnasium as gym\n\nprint([spec.kwargs for spec in gym.envs.registry.values()])\n",
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
