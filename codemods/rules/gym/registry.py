"""The registry, its specs, and what `register` needs to be told."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of
from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.kinds import NONE, Class, Constant, Container, Instance, Member, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym, is_registry, sort_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, Registration, Survey, once, survey
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "the registry is a plain dict since gym 0.26"


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    for name in ("all", "env_specs", "spec", "make", "register"):
        for node in module.attributes.get(name, ()):
            if is_registry(context.names.path(module, node.value) or ""):
                yield _on_registry(context, node)
            elif _is_handed_on(survey(context)) and any(map(_is_registry, context.values.of(module, node.value))):
                yield _unless_mixed(context, node, _is_registry, _on_registry(context, node))
    for name in (*rows.table("spec_attributes"), *rows.table("removed_spec_attributes"), "entry_point"):
        for node in module.attributes.get(name, ()):
            if any(_is_spec(each) for each in context.values.of(module, node.value)):
                yield from (_unless_mixed(context, node, _is_spec, each) for each in _on_spec(context, node))
    for registration in survey(context).registrations if module.mentions("register") else ():
        if registration.site.module is module:
            yield from _registration(context, registration)


@once
def _is_handed_on(envs: Survey) -> bool:
    """Only then can another expression hold the registry, and following each `x.all()` is costly."""
    return any(
        not isinstance(module.parent(node), ast.Attribute | ast.Subscript | ast.Compare)
        and is_registry(envs.values.names.path(module, node) or "")
        for module, node in envs.project.mentions("registry")
    )


def _unless_mixed(
    context: Context, node: ast.Attribute, is_meant: Callable[[Value], bool], proposal: Proposal
) -> Proposal:
    """The same code may also serve an object of the project's own, which still has the attribute."""
    values = context.values.of(context.module, node.value)
    if proposal.fix and any(isinstance(each, Instance | Class) and not is_meant(each) for each in values):
        return replace(proposal, kind="unsafe", message=f"{proposal.message}, but this may also be another object")
    return proposal


def _is_registry(value: Value) -> bool:
    return isinstance(value, External) and is_registry(value.path)


def _is_spec(value: Value) -> bool:
    return isinstance(value, Instance) and isinstance(value.of, External) and sort_of(value.of.path) == "spec"


def _on_registry(context: Context, node: ast.Attribute) -> Proposal:
    if node.attr == "all":
        return Proposal(node, "fix", _MESSAGE, Fix((rename_attribute(context, node, "values"),)))
    if node.attr == "env_specs" and not isinstance(node.ctx, ast.Load):
        return Proposal(node, "manual", f"{_MESSAGE}. Change it in place, with `clear` and `update`.")
    if node.attr == "env_specs":
        return Proposal(
            node, "fix", _MESSAGE, Fix((Edit(context.module.span(node.value)[1], context.module.span(node)[1], ""),))
        )
    return Proposal(node, "manual", f"{_MESSAGE}. Call gymnasium.{node.attr}.")


def _on_spec(context: Context, node: ast.Attribute) -> Iterator[Proposal]:
    module, parent = context.module, context.module.parent(node)
    if removed := rows.table("removed_spec_attributes").get(node.attr):
        if survey(context).target >= Version(removed["since"]):
            yield Proposal(node, "manual", f"a spec has no {node.attr} any more. {removed['advice']}")
    elif node.attr != "entry_point":
        new = rows.table("spec_attributes")[node.attr]
        yield Proposal(node, "fix", f"a spec's {node.attr} is {new}", Fix((rename_attribute(context, node, new),)))
    is_gyms = Instance(External("gym.spec")) in context.values.of(module, node.value)
    if (
        is_gyms
        and node.attr.endswith("entry_point")
        and (
            (isinstance(parent, ast.Attribute) and parent.attr in vars(str) and not parent.attr.startswith("_"))
            or (
                isinstance(parent, ast.Compare)
                and isinstance(parent.ops[0], ast.In | ast.NotIn)
                and parent.left is not node
            )
        )
    ):
        message = "some of gymnasium's own entry points are functions, where gym's were all strings"
        yield Proposal(node, "fix", message, Fix((wrapping(module, node, "str({})".format),)))


def _registration(context: Context, registration: Registration) -> Iterator[Proposal]:
    envs, call = survey(context), registration.site.call
    for cls in registration.classes:
        if not envs.base_of(cls) and envs.own_lineage(cls) == context.values.classes.lineage(cls):
            advice = f"Derive {cls.node.name} from gym.Env, and run rl-migrate again."
            yield Proposal(call, "manual", f"gymnasium makes only subclasses of Env. {advice}")
    path = context.names.path(context.module, call.func) or ""
    had_no_checker = path.startswith("gym.") and envs.predates(path, "0.24") != "no"
    if had_no_checker and not keyword_of(call, "disable_env_checker") and not has_stars(call):
        classes = registration.classes or [each for each in envs.env_classes if not envs.is_wrapper(each)]
        if not all(_passes_checker(envs, cls) for cls in classes):
            message = "make now checks an env, and fails on spaces, observations or infos that gym let pass"
            edit = with_keywords(context.module, call, ["disable_env_checker=True"])
            yield Proposal(call, "fix", message, Fix((edit,)))


def _passes_checker(envs: Survey, cls: Class) -> bool:
    """With plain spaces and a dict for info, the checker can only warn."""
    spaces = [
        each
        for name in ("action_space", "observation_space")
        for each in envs.values.classes.attribute(Instance(cls), name)
    ]
    own = envs.own_lineage(cls)
    infos = [
        (module, result.elts[-1])
        for module, result in envs.step_results()
        if any(each.module is module and each.node in module.ancestors(result) for each in own)
    ]
    return all(
        _is_plain_space(each) or (isinstance(each, Member) and not each.owner.endswith(".Env"))
        for each in spaces
        if each != NONE
    ) and not any(
        isinstance(each, Constant) or (isinstance(each, Container) and not is_dict(each))
        for module, info in infos
        for each in envs.values.of(module, info)
    )


def _is_plain_space(value: Value) -> bool:
    path = value.of.path if isinstance(value, Instance) and isinstance(value.of, External) else ""
    return is_gym(path) and path.endswith(("Box", "Discrete", "MultiBinary"))


RULE = Rule(
    name="gym-registry",
    summary="Use the registry as the plain dict that it now is.",
    description="""\
Also renames the private attributes of specs, and reports those that are gone. `make` now checks an env, and raises on
much that gym before 0.24 let pass, so an env without plain spaces and a dict for info is registered with
`disable_env_checker=True`.""",
    example=Example(
        before="import gym\n\nprint([spec._kwargs for spec in gym.envs.registry.all()])\n",
        after="import gymnasium as gym\n\nprint([spec.kwargs for spec in gym.envs.registry.values()])\n",
    ),
    check=check,
    needs_any=PACKAGES,
)
