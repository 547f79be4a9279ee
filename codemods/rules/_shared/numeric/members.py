"""The methods and keywords that the catalogue lists as dropped by numpy or torch."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, literal, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Member
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import dropping
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.numeric.change import OTHER_OBJECT
from rl_migrate.codemods.rules._shared.numeric.dropped import dropped_by, message_of
from rl_migrate.codemods.rules._shared.numeric.operands import is_from
from rl_migrate.codemods.rules._shared.numeric.writing import as_function, defines, qualified
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Proposal, Suspect, answer_of
from rl_migrate.compat.catalogue.numeric import DroppedKeyword, DroppedName, dropped_keywords


def method_proposals(context: Context, package: str) -> Iterator[Suspect]:
    for row in dropped_by(package, context.versions.targets[package], methods=True).values():
        if row.rule:
            continue
        if row.is_common:
            yield from _reads(context, row)
            continue
        for method, call in method_calls(context.module, row.name):
            is_affected = is_from(context, package, method.value)
            if is_affected is False or (is_affected is None and _is_a_namesake(context, method)):
                continue
            fix = _method_fix(context, row, method, call)
            site = Suspect(method, answer_of([is_affected]), message_of(row), fix, doubt=OTHER_OBJECT)
            is_misfit = row.only_literals and any(literal(given) is ... for given in call.args)
            if not is_affected and (is_misfit or defines(context.names, row.name)):  # The call shows no old form.
                site = replace(site, is_ordinary=True, is_old=context.versions.crosses(package, row.dropped))
            yield site


def _reads(context: Context, row: DroppedName) -> Iterator[Suspect]:
    """Of a member whose name other objects have too, such as `rename`."""
    for node in context.module.attributes.get(row.name, ()):
        if context.names.path(context.module, node) or context.versions.crosses(row.package, row.dropped) == "no":
            continue
        if (is_affected := is_from(context, row.package, node.value)) is not False:
            yield Suspect(node, answer_of([is_affected]), message_of(row), is_ordinary=True, doubt=OTHER_OBJECT)


def _is_a_namesake(context: Context, method: ast.Attribute) -> bool:
    """A dtype still has `newbyteorder`, and each `linalg` its `eig`."""
    makers = (origin.node for origin in context.graph.known_origins(context.module, method.value))
    return any(last_name(getattr(node, "func", node)) in ("dtype", "linalg") for node in (method.value, *makers))


def _method_fix(context: Context, row: DroppedName, method: ast.Attribute, call: ast.Call) -> Fix | None:
    if row.new is None:
        return None
    if row.new.rpartition(".")[0] == row.old.rpartition(".")[0]:
        return Fix((rename_attribute(context, method, row.new.rpartition(".")[2]),))
    function, needs = qualified(context, row.new, call)
    return Fix((reshape(context.module, call, partial(as_function, function)),), needs.needs)


def keyword_proposals(context: Context, package: str) -> Iterator[Proposal]:
    module = context.module
    for row in (row for row in dropped_keywords(package) if context.versions.targets[package] >= row.dropped):
        calls = {module.parent(keyword) for keyword in module.keywords.get(row.old, ())}
        if row.position is not None and not row.new:
            calls.update(call for _, call in method_calls(module, "__init__") if len(call.args) > row.position)
        for call in calls:
            if isinstance(call, ast.Call) and (skipped := _skipped(context, row, call)) is not None:
                yield from _keyword_proposal(context, row, call, skipped)


def _skipped(context: Context, row: DroppedKeyword, call: ast.Call) -> int | None:
    """How many arguments stand before the callee's own; None if the call leads elsewhere."""
    values, found = context.values, set()
    for value in values.of(context.module, call.func):
        for callee in values.attribute(value, "__init__") if isinstance(value, Class) else [value]:
            if isinstance(callee, Member) and callee.name == "__init__" and callee.owner in row.callees:
                found.add(int(callee.receiver is None and callee is value))
            elif isinstance(callee, External) and callee.path.removesuffix(".__init__") in row.callees:
                found.add(int(callee.path not in row.callees))
            else:
                return None
    return found.pop() if len(found) == 1 else None


def _keyword_proposal(context: Context, row: DroppedKeyword, call: ast.Call, skipped: int) -> Iterator[Proposal]:
    module, keyword = context.module, keyword_of(call, row.old)
    position = None if row.position is None else row.position + skipped
    message = f"The argument {row.old} went in {row.package} {row.dropped.major}.{row.dropped.minor}."
    if keyword and row.new:
        start = module.span(keyword)[0]
        if keyword is call.keywords[0] and len(call.args) == position and not has_stars(call):
            edit = Edit(*module.span(keyword), lambda text: text.partition("=")[2].lstrip())
            yield Proposal(keyword, "fix", f"{message} Every release takes it by position.", Fix((edit,)))
        else:
            edit = Edit(start, start + len(row.old), row.new)
            yield Proposal(keyword, "fix", f"{message} It is {row.new}.", Fix((edit,)), requires=row.requires)
    elif keyword and row.advice:
        yield Proposal(keyword, "manual", f"{message} {row.advice}")
    elif keyword or (position is not None and len(call.args) == position + 1):
        value = keyword.value if keyword else call.args[-1]
        edit = (
            dropping(module, call, row.old)
            if keyword
            else reshape(module, call, lambda items: items.remove(len(call.args) - 1))
        )
        differs = row.lost is not None and literal(value) not in (False, None)
        if _is_read_back(context, row, call):
            yield Proposal(value, "manual", f"{message} This class reads self.{row.old}, and must now set it itself.")
        elif not isinstance(value, ast.Starred):
            yield Proposal(value, "fix", f"{message} {row.lost}" if differs else message, Fix((edit,)), differs)


def _is_read_back(context: Context, row: DroppedKeyword, call: ast.Call) -> bool:
    """The call makes an object of the project's class, which counts on its base class to keep the argument."""
    values, module = context.values, context.module
    owners = [each for each in values.of(module, call.func) if isinstance(each, Class)]
    if getattr(call.func, "attr", "") == "__init__" and (around := values.classes.around(module, call)):
        owners.append(around)
    return any(
        not values.classes.stores(owner, row.old)
        and any(isinstance(each, ast.Attribute) and each.attr == row.old for each in ast.walk(owner.node))
        for owner in owners
    )
