"""Subclasses that lack a method which has become abstract, or a parameter which the library now passes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, method_calls
from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.models.hooks import members, methods
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import new_methods
from rl_migrate.codemods.rules._shared.spelling import same_thing
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.gates import between, suspect
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.subclassing import NeededMethod, PassedKeyword, needed_methods, passed_keywords

_ENDS_PARAMETER = re.compile(rb"(\s|#.*)*(,|\)\s*(:|->))")
_MIXED = "A class here has another base too, which may define some of them."


def check(context: Context) -> Iterator[Suspect]:
    for cls in (Class(context.module, node) for node in context.module.all(ast.ClassDef)):
        yield from _missing_methods(context, cls)
        yield from _missing_keywords(context, cls)


def _is_old(context: Context, row: NeededMethod | PassedKeyword) -> Answer:
    return between(context.versions, row.package, None, row.changed)


def _rows_of(context: Context, cls: Class) -> list[NeededMethod]:
    paths = context.values.classes.library_bases(cls)
    rows = (row for row in needed_methods() if any(same_thing(path, row.base) for path in paths))
    return [row for row in rows if _is_old(context, row) != "no"]


def _missing_methods(context: Context, cls: Class) -> Iterator[Suspect]:
    """They go into the topmost of the project's classes, where the old base class stood."""
    classes, rows = context.values.classes, _rows_of(context, cls)
    if not rows or any(isinstance(each, Class) and _rows_of(context, each) for each in classes.lineage(cls)[1:]):
        return
    yield from _inherited_results(context, cls, rows)
    family = classes.subclasses(cls)
    in_use = [each for each in family if _is_built(context, each) or classes.subclasses(each) == {each}]
    lacking = [each for each in in_use if any(_lacks(context, each, row) for row in rows)]
    if not (rows := [row for row in rows if any(_lacks(context, each, row) for each in lacking)]):
        return
    # Building such a class fails today. One that nothing builds may be meant to be abstract.
    is_old = any(_is_old(context, row) == "yes" for row in rows) or any(_is_built(context, each) for each in lacking)
    if not is_old and any(decorators(each) & {"abstractmethod"} for each in methods(cls, *members(cls))):
        return
    is_mixed = any(_may_inherit(context, each, cls, rows) for each in family)
    names, base = ", ".join(f"`{row.name}`" for row in rows), rows[0].base.rpartition(".")[2]
    message = f"Since {rows[0].package} {max(row.changed for row in rows)}, a subclass of `{base}` must define {names}."
    has_block = Lines(cls.module).starts_line(cls.node.body[0])
    fix = Fix((new_methods(cls.module, cls.node, [row.lines for row in rows]),)) if has_block else None
    yield suspect(cls.node, "yes" if is_old else "maybe", message, fix, _MIXED if is_mixed else "")


def _is_built(context: Context, cls: Class) -> bool:
    mentions = context.names.project.mentions(cls.node.name)
    return any(call_of(module, node) and cls in context.values.of(module, node) for module, node in mentions)


def _lacks(context: Context, cls: Class, row: NeededMethod) -> bool:
    for each in context.values.classes.lineage(cls):
        if isinstance(each, External) and derives(each.path, row.base):
            return same_thing(each.path, row.base)
        is_generated = isinstance(each, Class) and row.name == "__eq__" and "dataclass" in decorators(each.node)
        if is_generated or row.name in members(each):
            return False
    return True


def _may_inherit(context: Context, cls: Class, top: Class, rows: list[NeededMethod]) -> bool:
    """From a class that a new method of `top` would hide."""
    lineage = context.values.classes.lineage(cls)
    for each in lineage[lineage.index(top) + 1 :] if top in lineage else ():
        if isinstance(each, External) and same_thing(each.path, rows[0].base):
            return any(
                isinstance(other, External) and derives(other.path, each.path) for other in lineage if other != each
            )
        if not isinstance(each, Class) or any(row.name in members(each) for row in rows):
            return True
    return False


def _inherited_results(context: Context, cls: Class, rows: list[NeededMethod]) -> Iterator[Suspect]:
    """An abstract method returns None to `super()`."""
    module = cls.module
    for row in (row for row in rows if re.fullmatch(r"\w+\(self\)return \S+", row.header + row.body)):
        for method, call in method_calls(module, row.name):
            is_own = context.values.classes.around(module, call) == cls and len(cls.node.bases) == 1
            if is_own and ast.unparse(method.value).startswith("super("):
                message = f"The base class's `{row.name}` is abstract since {row.package} {row.changed}."
                fix = Fix((Edit(*module.span(call), row.body.removeprefix("return ")),))
                yield suspect(call, _is_old(context, row), message, fix)


def _missing_keywords(context: Context, cls: Class) -> Iterator[Suspect]:
    classes, module = context.values.classes, cls.module
    for row in passed_keywords():
        for method in methods(cls, row.method):
            given = method.args
            if given.kwarg or any(each.arg == row.keyword for each in (*given.args, *given.kwonlyargs)):
                continue
            bases = (path for each in classes.subclasses(cls) for path in classes.library_bases(each))
            if (is_old := _is_old(context, row)) != "no" and any(derives(path, row.base) for path in bases):
                parts = (*given.args, given.vararg, *given.kwonlyargs, *given.defaults, *given.kw_defaults)
                end = max((module.span(each)[1] for each in parts if each), default=0)
                is_plain = not given.posonlyargs and _ENDS_PARAMETER.match(module.document.code, end)
                message = f"Since {row.package} {row.changed}, `{row.method}` must accept `{row.keyword}=`."
                yield suspect(method, is_old, message, Fix((Edit(end, end, ", **_unused"),)) if is_plain else None)


RULE = Rule(
    name="torchrl-subclass",
    summary="Give your subclass of a sampler, writer, spec or env what today's base class asks of it.",
    description="""\
Base classes have gained abstract methods, so an old subclass can no longer be built. The rule adds each, with what the
old base class did. One that the old class lacked raises `NotImplementedError`, as no old code can have called it.

The library also passes new keywords to methods that you may have overridden, such as `storage=` to a sampler's
`mark_update`. The override is made to accept them.""",
    example=Example(
        before="""\
from torchrl.data import RandomSampler


class Counting(RandomSampler):
    def mark_update(self, index):
        self.last = index
""",
        after="""\
from torchrl.data import RandomSampler


class Counting(RandomSampler):
    def mark_update(self, index, **_unused):
        self.last = index
""",
        source=("torchrl==0.3",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
