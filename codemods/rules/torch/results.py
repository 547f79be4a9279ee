"""Calls of torch whose result differs for some values, and that no plain edit keeps."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, keyword_of, literal
from rl_migrate.codemods.rules._shared.numeric.change import may_need_variables
from rl_migrate.codemods.rules._shared.numeric.listed import Listed, Test, as_list, changes_of, unchecked_calls
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_CHANGES = changes_of("torch-results")


def check(context: Context) -> Iterator[Suspect]:
    return unchecked_calls(context, _CHANGES, _TESTS)


def _has_dimension(context: Context, listed: Listed) -> bool:
    return len(listed.operands) > 1 or keyword_of(listed.call, "dim") is not None


def _may_have_kept_it(context: Context, listed: Listed) -> bool:
    is_stated = keyword_of(listed.call, "keepdim") or len(listed.operands) > 2
    return _has_dimension(context, listed) and not is_stated and may_need_variables(context)


def _may_be_swapped(context: Context, listed: Listed) -> bool:
    first = len(listed.call.args) - len(listed.operands) + 1
    low, high = argument(listed.call, first, "min"), argument(listed.call, first + 1, "max")
    bounds = [each for each in map(literal, (low, high)) if isinstance(each, int | float)]
    return bool(low and high) and (len(bounds) < 2 or bounds[0] > bounds[1])


def _may_give_an_epoch(context: Context, listed: Listed) -> bool:
    if not context.names.project.has_any("lr_scheduler") or not argument(listed.call, 0, "epoch"):
        return False
    makers = context.graph.calls(context.module, listed.operands[0])
    paths = [context.names.path(module, maker.func) or "" for module, maker in makers]
    return any(".lr_scheduler." in path and "Plateau" not in path for path in paths)


_TESTS: dict[str, Test] = {
    "seeded": lambda context, _: context.names.project.has_any("manual_seed"),
    "kept dimension": _may_have_kept_it,
    "swapped bounds": _may_be_swapped,
    "epoch": _may_give_an_epoch,
}
_EXAMPLE = """\
import torch

action = torch.zeros(4).argmax()
"""

RULE = Rule(
    name="torch-results",
    summary="List the calls of torch whose result differs for some values, such as `argmax` of equal ones.",
    description=f"""\
Only a run shows whether such a call meets those values, so each is an unchecked site.

{as_list(_CHANGES)}""",
    gate=(min(_CHANGES, key=lambda change: change.row.release).target,),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torch==1.4",)),
    check=check,
    needs_any=("torch",),
)
