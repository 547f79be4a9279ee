"""`contains` and `in`, which ask more of a value's type in gymnasium."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import adding, wrapping
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.codemods.rules.gym._shared.spaces import (
    SOME_SPACE,
    Kinds,
    are_spaces,
    changed,
    classes_within,
    is_space,
    names_spaces,
    predates,
    spaces_in,
)
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_on_super
from rl_migrate.codemods.rules.gym._shared.writing import helper, method_as_helper
from rl_migrate.compat.catalogue import gym as rows

_CHANGES = {name: row for name, row in rows.table("spaces").items() if "contains" in row}


def membership_tests(context: Context) -> Iterator[Suspect]:
    module = context.module
    if all(predates(context, change) == "no" for change in _CHANGES):
        return
    for method, call in method_calls(module, "contains"):
        if len(call.args) + len(call.keywords) == 1 and last_name(method.value) != "str":
            yield from _test(context, call, method.value, "contains")
    for test in module.all(ast.Compare) if names_spaces(module) else ():
        if isinstance(test.ops[-1], ast.In | ast.NotIn) and is_space(spaces_in(context, test.comparators[-1])):
            yield from _test(context, test, test.comparators[-1], "__contains__")


def _test(context: Context, test: ast.Call | ast.Compare, space: ast.expr, method: str) -> Iterator[Suspect]:
    kinds = spaces_in(context, space)
    ages = _ages(context, kinds if is_space(kinds) or None not in kinds else {SOME_SPACE})
    if not ages or (not (isinstance(test, ast.Call) and _is_inherited(test)) and _has_own(context, space, method)):
        return
    # What is certain is written, and what depends on the release is then said once more.
    certain = [change for change, age in ages.items() if age == "yes"]
    for changes in filter(None, (certain, [*ages] * (len(certain) < len(ages)))):
        change = next(each for each in changes if changes is certain or each not in certain)
        flags = [f"{_CHANGES[each]['flag']}=True" for each in changes if "flag" in _CHANGES[each]]
        fix = _fix(context, test, flags) if changes is certain or not certain else None
        is_near = is_space(kinds) or names_spaces(context.module)
        site = changed(context, test, change, are_spaces(kinds), fix, is_ordinary=not is_near)
        yield replace(site, tolerant=site.exact) if is_near else site


def _ages(context: Context, kinds: Kinds) -> dict[str, Answer]:
    """The changes that may concern these spaces. Some need a type of value that the file would name."""
    within, words = classes_within(survey(context), kinds), context.module.document.words
    concerned = (name for name, row in _CHANGES.items() if row["contains"] in within)
    ages = {name: predates(context, name) for name in concerned if _CHANGES[name].get("word", "") in ("", *words)}
    return {name: age for name, age in ages.items() if age != "no"}


def _is_inherited(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and is_on_super(call.func)


def _has_own(context: Context, space: ast.expr, method: str) -> bool:
    envs, values = survey(context), context.values.of(context.module, space)
    own = [each.of for each in values if isinstance(each, Instance) and isinstance(each.of, Class)]
    if method != "contains" and any(envs.method(cls, method) for cls in own):
        return True
    return len(own) == len(values) and all(envs.method(cls, "contains") for cls in own)


def _fix(context: Context, test: ast.Call | ast.Compare, flags: list[str]) -> Fix | None:
    module = context.module
    if isinstance(test, ast.Call):
        return Fix.joined(
            [
                Fix(tuple(adding(module, test, ", ".join(flags)) for _ in flags[:1])),
                method_as_helper(context, "space_contains", test, layer=1),
            ]
        )
    if len(test.ops) > 1:
        return None
    (name, needs), space = helper(context, "space_contains", test), test.comparators[0]
    is_negated, texts = isinstance(test.ops[0], ast.NotIn), dict[ast.expr, str]()

    def keep(part: ast.expr) -> Edit:
        """The two sides change places, each as the edits inside it have left it."""
        return wrapping(module, part, lambda text: texts.setdefault(part, text), 9)

    def call(_: str) -> str:
        value = f"({texts[test.left]})" if isinstance(test.left, ast.Yield | ast.YieldFrom) else texts[test.left]
        text = f"{'not ' * is_negated}{name}({', '.join([texts[space], value, *flags])})"
        return f"({text})" if is_negated and isinstance(module.parent(test), ast.Starred | ast.Await) else text

    return Fix((keep(test.left), keep(space), wrapping(module, test, call)), needs.needs)
