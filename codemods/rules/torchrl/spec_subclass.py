"""Calling a subclass of `Bounded` or `Unbounded` now returns the plain class, because of their metaclass."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.rules._shared.spelling import is_shadowed
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.path_changes import crosses
from rl_migrate.compat import catalogue

_BASES = ("torchrl.data.Bounded", "torchrl.data.Unbounded")
_ROW = next(row for row in catalogue.cautions(_BASES[0]) if row.use == "subclass")
_MESSAGE = (
    f"Since torchrl {_ROW.changed}, the metaclass of `Bounded` and `Unbounded` turns each instance into the plain "
    "class, without the subclass's methods. A metaclass that leaves that out keeps them."
)
_METACLASS = (
    "class {name}(type({base})):",
    "{level}def __call__(cls, *args, **kwargs):",
    "{level}{level}return type.__call__(cls, *args, **kwargs)  # keeps the subclass",
)


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for node in module.tree.body:
        match node:
            case ast.ClassDef(bases=[base], keywords=[], decorator_list=[]):
                path = context.names.path(module, base) or ""
                is_spec = any(derives(path, spec) for spec in _BASES) and not is_shadowed(context, "type", base)
                if is_spec and (is_old := crosses(path, _ROW.package, _ROW.changed, context.versions)) != "no":
                    yield suspect(base, is_old, _MESSAGE, _with_metaclass(context, node))


def _with_metaclass(context: Context, node: ast.ClassDef) -> Fix:
    module, layout, base = context.module, Lines(context.module), node.bases[0]
    name, written = fresh(context, f"_{node.name}Meta", base), [""]
    level = layout.indent(node.body[0]) or "    "

    def add_keyword(text: str) -> str:
        written[0] = text
        return f"{text}, metaclass={name}"

    def prepend(text: str) -> str:
        lines = (each.format(name=name, base=written[0], level=level) for each in _METACLASS)
        return layout.newline_of(node).join([*lines, "", "", text])

    # Around the whole header, so that the base has its new name by then.
    header = Edit(module.span(node)[0], module.span(base)[1], prepend)
    return Fix((changing(module, base, add_keyword), header))


RULE = Rule(
    name="torchrl-spec-subclass",
    summary="Keep the instances of a subclass of `Bounded` or `Unbounded` in that subclass.",
    description="""\
Today's metaclass of these specs replaces the class of each new instance, so a subclass loses its methods. The rule
gives the subclass a metaclass that does not. A subclass that is nested, decorated or has several bases is reported by
`torchrl-behaviour`.""",
    gate=(Target(_ROW.package, _ROW.changed),),
    example=Example(
        before="""\
from torchrl.data import BoundedTensorSpec


class Angle(BoundedTensorSpec):
    def degrees(self): ...
""",
        after="""\
from torchrl.data import Bounded


class _AngleMeta(type(Bounded)):
    def __call__(cls, *args, **kwargs):
        return type.__call__(cls, *args, **kwargs)  # keeps the subclass


class Angle(Bounded, metaclass=_AngleMeta):
    def degrees(self): ...
""",
        source=("torchrl==0.5",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
