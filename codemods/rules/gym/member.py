"""Attributes and methods that one of the library's classes has renamed, lost or changed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.envs import body_of, methods_in
from rl_migrate.codemods.rules.gym._shared.forwarding import has_on_top
from rl_migrate.codemods.rules.gym._shared.layers import was_bare, was_base
from rl_migrate.codemods.rules.gym._shared.members import Change, age_of, change_at, kinds_of_value
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import attributes_named, is_tested, look_ups
from rl_migrate.codemods.rules.gym._shared.writing import PASS_FROM, around_receiver, renaming
from rl_migrate.compat.catalogue import gym as rows

_OTHER_CLASS = "This may be an object of another class."


def check(context: Context) -> Iterator[Suspect]:
    uses: list[ast.Attribute | ast.Call] = [*attributes_named(context.module, rows.member_rows()), *look_ups(context)]
    for use in uses:
        if change := change_at(context, use):
            yield from _use(context, use, change)
    for node in context.module.all(ast.ClassDef):
        yield from _overrides(context, Class(context.module, node))
    yield from _unset_spaces(context)


def _unset_spaces(context: Context) -> Iterator[Suspect]:
    """An env of the project's own is asked whether it has a space yet."""
    envs, module, row = survey(context), context.module, rows.table("make")["unset_spaces"]
    for node in attributes_named(module, row["names"]) if age_of(envs, row["since"]) != "no" else ():
        test = module.parent(node)
        is_compared = isinstance(test, ast.Compare) and ast.unparse(test.comparators[0]) == "None"
        classes = envs.objects(module, node.value).classes if is_compared or is_tested(module, node) else ()
        plain = (cls for cls in classes if envs.base_of(cls).endswith(".Env"))
        if any(all(node.attr not in body_of(base) for base in envs.own_lineage(cls)) for cls in plain):
            fix = around_receiver(module, node, f"getattr({{}}, {quoted(module, node.attr, node)}, None)")
            yield Suspect(node, "yes", row["message"], fix)


def _message(change: Change) -> str:
    row, name = change.row, change.name
    release = (
        f"{'gym' if rows.release_of(row['since']) <= rows.release_of('gymnasium') else 'gymnasium'} {row['since']}"
    )
    if new := row.get("renamed", {}).get(name) or row.get("becomes", {}).get(name):
        return f"{name} is {new.replace('{}.', '')} since {release}. {row.get('differs', '')}".rstrip(". ")
    if name in row.get("lost", ()):
        return f"{name} is gone since {release}. {row['advice']}"
    return f"{name} changed in {release}. {row['differs']}"


def _use(context: Context, use: ast.Attribute | ast.Call, change: Change) -> Iterator[Suspect]:
    envs, row, message = survey(context), change.row, _message(change)
    is_dated = age_of(envs, row["since"]) == "yes"
    is_read = not isinstance(use, ast.Attribute) or isinstance(use.ctx, ast.Load)
    if not (is_read or change.name in row.get("renamed", ())):
        return
    if change.name in row.get("changed", ()) or not change.is_in_sight:
        if is_dated or change.is_in_sight:
            yield Suspect(use, change.affected if is_dated else "maybe", message, Fix(), is_ordinary=True, differs=True)
    elif not isinstance(use, ast.Attribute):
        yield Suspect(use, change.affected, message, is_old="yes" if is_dated else "maybe", doubt=_OTHER_CLASS)
    elif (inner := _way_in(context, use, change)) is not None and (is_read or not inner or _reached(context, use)):
        fix = _fix(context, use, change, inner)
        yield Suspect(use, change.affected, message, fix, doubt=_OTHER_CLASS, differs="differs" in row)
    elif inner is None:
        yield Suspect(use, change.affected, message, doubt=_OTHER_CLASS)


def _way_in(context: Context, use: ast.Attribute, change: Change) -> str | None:
    """What leads from the receiver to the object that has the member. None for a wrapper somewhere inside it."""
    envs, module = survey(context), context.module
    objects = envs.objects(module, use.value)
    if not objects.envs:
        return "" if change.affected == "yes" else None
    if all(envs.base_of(each.of).rpartition(".")[2] in change.row["on"] for each in objects.envs):
        return ""
    if not envs.stack(objects).wrappers.isdisjoint(change.row["on"]):
        return None
    return "" if has_on_top(envs, objects, "") or was_base(envs, module, use.value) else ".unwrapped"


def _reached(context: Context, store: ast.Attribute) -> bool:
    """An assignment to a wrapper stayed on the wrapper."""
    envs = survey(context)
    return was_bare(envs, envs.objects(context.module, store.value))


def _fix(context: Context, use: ast.Attribute, change: Change, inner: str) -> Fix | None:
    if new := change.row.get("renamed", {}).get(change.name):
        return renaming(context, use, f"{inner}.{new}"[1:])
    template = change.row.get("becomes", {}).get(change.name)
    return template and around_receiver(context.module, use, template.replace("{}", f"{{0}}{inner}"))


def _overrides(context: Context, cls: Class) -> Iterator[Suspect]:
    """The library no longer calls such a method, or calls it in another way."""
    envs = survey(context)
    for method in methods_in(cls):
        for row in rows.member_rows().get(method.name, ()):
            is_of_base = any(kinds and not kinds.isdisjoint(row["on"]) for kinds in kinds_of_value(envs, Instance(cls)))
            if is_of_base and not (envs.is_wrapper(cls) and envs.base_of(cls).rpartition(".")[2] not in row["on"]):
                message = _message(Change(row, method.name, "yes", True))
                yield Suspect(method, "yes", message, is_old=age_of(envs, row["since"]), doubt=PASS_FROM)


RULE = Rule(
    name="gym-member",
    summary="Follow the attributes and methods that one of the library's classes has renamed, lost or changed.",
    description="""\
The class is known from the id that an env was made with, from its constructor, or from the base of your own class.
A renamed attribute gets its new name, through `unwrapped` where wrappers lie around the env. A lost one is reported
with what to write, and so is a method of your own that overrides a changed one. The report notes each read of an
attribute whose value has changed. Where the object is unknown, the use is an unchecked site.

It applies where the source may be older than the change.""",
    example=Example(
        before='import gym\n\nprint(gym.make("CartPole-v1").steps_beyond_done)\n',
        after='import gymnasium as gym\n\nprint(gym.make("CartPole-v1").unwrapped.steps_beyond_terminated)\n',
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
