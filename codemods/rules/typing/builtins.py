"""`typing.Dict` and its kin become the classes that they stand for."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.rules._shared.spelling import respell
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.typing._shared.homes import CLASSES
from rl_migrate.codemods.rules.typing._shared.uses import comes_through_project, type_uses


def check(context: Context) -> Iterator[Proposal]:
    if not context.versions.has_python(9):
        return
    for use in context.shared(type_uses):
        if use.name in CLASSES and use.role in ("lazy", "evaluated") and not comes_through_project(context, use.node):
            new = CLASSES[use.name]
            message = f"typing.{use.name} is {new.removeprefix('builtins.')} since Python 3.9"
            yield Proposal(use.node, "fix", message, respell(context, use.node, f"typing.{use.name}", new))


RULE = Rule(
    name="typing-builtins",
    summary="Write `dict`, `list` and their kin for `typing.Dict` and `typing.List`.",
    description="""\
Rewrites annotations (also quoted ones and type comments), aliases, base classes, `cast` and `isinstance`. Where the
builtin's name is taken, it writes `builtins.dict`.

It leaves a name that may not be typing's, such as one that a later import can rebind, and a use as an object:
`{Dict: ...}`, `get_args(Dict[str, None])`, or an annotation of a form that the project compares annotations with. For
Python before 3.11, it also leaves a `List["Node"]` that `get_type_hints` may resolve.""",
    gate=(Target("python", "3.9"),),
    example=Example(
        before="""\
from typing import Dict, List


def returns(episodes: Dict[str, "List[float]"], list=None):
    return isinstance(episodes, Dict)
""",
        after="""\
def returns(episodes: dict[str, "list[float]"], list=None):
    return isinstance(episodes, dict)
""",
    ),
    check=check,
)
