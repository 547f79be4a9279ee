"""Bounded normal distributions, which measured `loc` from the middle of their range until torchrl 0.5.0."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.chosen_classes import choices_by_branch
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import callees_of, invocations
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at, project_calls
from rl_migrate.compat.catalogue.changes import change

_TANH, _TRUNCATED = "torchrl.modules.TanhNormal", "torchrl.modules.TruncatedNormal"
_ROW, _BY_DEFAULT = change("torchrl-range-centre"), change("torchrl-range-centre", "by-default")
_EXAMPLE = """\
from torchrl.modules import TruncatedNormal

throttle = TruncatedNormal(loc, scale, low=0.0, high=4.0, tanh_loc=False)
"""

_Given = Mapping[str | None, tuple[Module, ast.expr]]


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for call in context.shared(invocations):
        node = call.node
        given: dict[str | None, tuple[Module, ast.expr]] = {each.arg: (module, each.value) for each in node.keywords}
        given.update((name, (module, each)) for name, each in zip(("min", "max"), node.args[3:], strict=False))
        yield from _reported(context, node, [each.path for each in call.callees if not each.method], given)
        for _, chosen, options in choices_by_branch(context, node):
            for owner, made in made_at(context, options)[:1] if options else ():
                paths = [each.path for each in callees_of(context, chosen)[0]]
                yield from _reported(context, chosen, paths, _entries(owner, made))


def _entries(module: Module, node: ast.expr) -> _Given:
    if isinstance(node, ast.Dict):
        return {string_of(key): (module, value) for key, value in zip(node.keys, node.values, strict=True)}
    return {each.arg: (module, each.value) for each in getattr(node, "keywords", ())}


def _reported(context: Context, at: ast.expr, paths: list[str], given: _Given) -> Iterator[Suspect]:
    path = next((base for base in (_TRUNCATED, _TANH) if any(derives(each, base) for each in paths)), None)
    if path is None or (path == _TANH and "tanh_loc" in given and literal(given["tanh_loc"][1]) is True):
        return
    answer = crosses(context, _BY_DEFAULT if path == _TANH and "tanh_loc" not in given else _ROW)
    low, high = given.get("min") or given.get("low"), given.get("max") or given.get("high")
    bounds = _number(context, *low) if low else -1.0, _number(context, *high) if high else 1.0
    if context.shared(_has_off_centre_actions) if None in bounds else _is_off_centre(*bounds):
        yield suspect(at, answer, _ROW.message.format(name=path.rpartition(".")[2]), None)


def _number(context: Context, module: Module, node: ast.expr | None) -> float | None:
    found = [literal(each) for _, each in made_at(context, node, module)] if node else []
    return found[0] if len(found) == 1 and isinstance(found[0], int | float) else None


def _is_off_centre(low: float | None, high: float | None) -> bool:
    return low is not None and high is not None and low != -high


def _has_off_centre_actions(context: Context) -> bool:
    """Bounds that are not written out mostly come from an action spec."""
    for module, call in project_calls(context.names.project, *_ROW.names["specs"]):
        use = module.parent(call)
        name = last_name(use.targets[0]) if isinstance(use, ast.Assign) else getattr(use, "arg", None)
        bounds = argument(call, 0, "minimum", "low"), argument(call, 1, "maximum", "high")
        if name in ("action", "action_spec") and _is_off_centre(*(_number(context, module, each) for each in bounds)):
            return True
    return False


RULE = Rule(
    name="torchrl-range-centre",
    summary="Report a `TanhNormal` or `TruncatedNormal` whose range is not centred on zero.",
    description="""\
Both used to add the middle of the range to `loc`. Today `TanhNormal` does so only with `tanh_loc=True`, and
`TruncatedNormal` never. The rule reports bounds that are written out and off centre. It reports computed bounds only
where the project builds such an action spec, so check those of other libraries' envs yourself.

Once you have added the middle, silence the finding with an ignore comment or raise the pin.""",
    gate=crossing(_ROW),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.4",)),
    check=check,
    needs_any=("TanhNormal", "TruncatedNormal"),
)
