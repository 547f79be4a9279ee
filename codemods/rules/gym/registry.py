"""The registry, its specs, and what `register` needs to be told."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.gym_library import is_gym, is_registry, sort_of
from rl_migrate.codemods.analysis.kinds import Class, Container, Instance, Value
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.survey import PACKAGES, Registration, Survey, survey
from rl_migrate.codemods.rules.gym.writing import has_stars, keyword_of, with_keywords, wrapping
from rl_migrate.codemods.rules.spelling import rename_attribute
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "the registry is a plain dict since gym 0.26"


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    for name in ("all", "env_specs", "spec", "make", "register"):
        for node in module.attributes.get(name, ()):
            if is_registry(context.names.path(module, node.value) or ""):
                yield _on_registry(context, node)
    for name in (*rows.table("spec_attributes"), "tags", "entry_point"):
        for node in module.attributes.get(name, ()):
            if any(_is_spec(each) for each in context.values.of(module, node.value)):
                yield from _on_spec(context, node)
    for registration in survey(context).registrations:
        if registration.site.module is module:
            yield from _registration(context, registration)


def _is_spec(value: Value) -> bool:
    return isinstance(value, Instance) and isinstance(value.of, External) and sort_of(value.of.path) == "spec"


def _on_registry(context: Context, node: ast.Attribute) -> Proposal:
    if node.attr == "all":
        return Proposal(node, "fix", _MESSAGE, Fix((rename_attribute(context, node, "values"),)))
    if node.attr == "env_specs":
        return Proposal(
            node, "fix", _MESSAGE, Fix((Edit(context.module.span(node.value)[1], context.module.span(node)[1], ""),))
        )
    return Proposal(node, "manual", f"{_MESSAGE}. Call gymnasium.{node.attr}.")


def _on_spec(context: Context, node: ast.Attribute) -> Iterator[Proposal]:
    module, parent = context.module, context.module.parent(node)
    if node.attr == "tags":
        yield Proposal(node, "manual", "specs have no tags since gym 0.17. The time limit is spec.max_episode_steps.")
    elif node.attr != "entry_point":
        new = rows.table("spec_attributes")[node.attr]
        yield Proposal(node, "fix", f"a spec's {node.attr} is {new}", Fix((rename_attribute(context, node, new),)))
    if node.attr.endswith("entry_point") and (
        isinstance(parent, ast.Attribute)
        or (
            isinstance(parent, ast.Compare)
            and isinstance(parent.ops[0], ast.In | ast.NotIn)
            and parent.left is not node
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
    if (
        path.startswith("gym.")
        and envs.predates(path, "0.25") != "no"
        and not keyword_of(call, "disable_env_checker")
        and not has_stars(call)
    ):
        unfit = [
            cls
            for cls in registration.classes or envs.env_classes
            if _lacks_spaces(envs, cls, exact=bool(registration.classes))
        ]
        if unfit:
            message = f"make now refuses an env whose spaces are not the library's, as those of {unfit[0].node.name}"
            yield Proposal(
                call, "fix", message, Fix((with_keywords(context.module, call, ["disable_env_checker=True"]),))
            )


def _lacks_spaces(envs: Survey, cls: Class, exact: bool) -> bool:
    for name in ("action_space", "observation_space"):
        if not envs.defines(cls, name):
            if exact and (envs.base_of(cls) or "").endswith(".Env") and UNKNOWN not in envs.values.classes.lineage(cls):
                return True
            continue
        for value in envs.values.classes.attribute(Instance(cls), name):
            is_own = isinstance(value, Instance) and isinstance(value.of, Class)
            if isinstance(value, Container) or (
                is_own
                and isinstance(value, Instance)
                and not any(map(is_gym, envs.values.classes.library_bases(value.of)))
            ):
                return True
    return False


RULE = Rule(
    name="gym-registry",
    summary="Use the registry as the plain dict that it now is.",
    description="""\
Also renames the private attributes of specs. An env whose spaces are lists, or missing, is registered with
`disable_env_checker=True`, since `make` would now refuse it.""",
    gate="always",
    example=Example(
        before="import gym\n\nprint([spec._kwargs for spec in gym.envs.registry.all()])\n",
        after="import gymnasium as gym\n\nprint([spec.kwargs for spec in gym.envs.registry.values()])\n",
    ),
    check=check,
    needs_any=PACKAGES,
)
