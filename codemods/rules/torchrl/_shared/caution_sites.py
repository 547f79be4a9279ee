"""Finding the uses that the catalogue has a caution on: calls, members, subclasses, overrides and type tests."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import call_of, literal
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.invocations import invocations, members_at_stake
from rl_migrate.codemods.rules.torchrl._shared.members import assigns, lenders
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.receivers import PASSED_AROUND, may_be_unknown, values_at
from rl_migrate.codemods.rules.torchrl._shared.relevance import matters
from rl_migrate.codemods.rules.torchrl._shared.sites import per_file
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Caution
from rl_migrate.compat.catalogue.behaviour import uniquely_named

_BOX = "torchrl.data.tensor_specs.Box"


class Use(NamedTuple):
    at: ast.AST
    path: str
    """The path by which it reaches the library. Empty for an object that is out of sight."""
    row: Caution


@per_file
def cautioned(context: Context) -> Iterator[Use]:
    finders = (_calls, _subclasses, _overrides, _type_tests, _members)
    seen = dict.fromkeys(use for find in finders for use in find(context))
    for at, path, row in (*seen, *_on_unknown_objects(context, {use.at for use in seen})):
        modules = context.names.project.modules_with(row.unless_member) if row.unless_member else ()
        is_chosen = any(row.unless_member in module.attributes for module in modules)
        if not is_chosen and (not isinstance(at, ast.Call) or matters(context, at, row)):
            yield Use(at, path, row)


def rows_for(path: str, use: str, member: str | None = None) -> list[Caution]:
    rows = catalogue.cautions(path, of_any_rule=True) if is_catalogued(path) else ()
    return [row for row in rows if row.use == use and row.member == member]


def is_hit(row: Caution, passed: Collection[str | None]) -> bool:
    has_one = not row.with_keywords or any(name in passed for name in row.with_keywords)
    return has_one and not any(name in passed for name in row.without_keywords)


def _calls(context: Context) -> Iterator[Use]:
    for call in context.shared(invocations):
        for callee in call.callees:
            for row in rows_for(callee.path, "call", callee.method):
                given = dict(zip(row.parameters, call.node.args[callee.skip :], strict=False))
                given |= {each.arg: each.value for each in call.node.keywords if each.arg}
                passed = [name for name, value in given.items() if repr(literal(value)) not in row.unset]
                # A call through the project's `**kwargs` counts where they are passed on, unless a keyword decides.
                if is_hit(row, passed) and (callee.taken is None or row.with_keywords):
                    yield Use(call.node, callee.path, row)


def _subclasses(context: Context) -> Iterator[Use]:
    for node in context.module.all(ast.ClassDef):
        for base in node.bases if all(each.arg != "metaclass" for each in node.keywords) else ():
            paths = sorted(each.path for each in values_at(context, base) if isinstance(each, External))
            yield from (Use(base, path, row) for path in paths for row in rows_for(path, "subclass"))


def _overrides(context: Context) -> Iterator[Use]:
    module = context.module
    for node in module.all(ast.FunctionDef):
        if node.name in catalogue.cautioned_members() and isinstance(owner := module.parent(node), ast.ClassDef):
            for path in context.values.classes.library_bases(Class(module, owner)):
                yield from (Use(node, path, row) for row in rows_for(path, "override", node.name))


def _type_tests(context: Context) -> Iterator[Use]:
    """A class in an `isinstance`, beside `type(x)`, or as the key of a table in a module that asks for types."""
    module = context.module
    asked = [each for word in ("type", "__class__") for each in module.mentions(word)]
    tests = {test for each in asked for test in module.ancestors(each) if isinstance(test, ast.Compare)}
    sides = [side for test in tests for side in (test.left, *test.comparators)]
    for side in (*sides, *(key for table in module.all(ast.Dict) if asked for key in table.keys if key)):
        for node, path in _classes(context, side):
            yield from (Use(node, path, row) for row in rows_for(path, "exact type"))
    for call in library_calls(context, "builtins.isinstance"):
        paths = [path for given in call.args[1:] for _, path in _classes(context, given)]
        uses = [Use(call, path, row) for path in paths for row in rows_for(path, "instance test")]
        # The classes of a row only trade instances, so a test for several of them gives what it gave.
        yield from uses if len({catalogue.canonical(use.path) for use in uses}) == 1 else ()


def _classes(context: Context, node: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    for part in getattr(node, "elts", [node]):
        if (last_name(part) or "")[:1].isupper() and (path := context.names.path(context.module, part)):
            yield part, path


def _members(context: Context) -> Iterator[Use]:
    module = context.module
    for name in sorted(members_at_stake(context) & module.attributes.keys()):
        for node in module.attributes[name]:
            following, owners = _following(module.parent(node)), values_at(context, node.value)
            for path in sorted({path for owner in owners for path in lenders(context, owner, name)}):
                rows = rows_for(path, "read", name)
                if edited := [row for row in rows if row.new_member or row.becomes]:
                    # An assignment must follow too. A read may also give something else under its new name.
                    rows = [row for row in rows if row in edited or (row.silent and isinstance(node.ctx, ast.Load))]
                elif not isinstance(node.ctx, ast.Load):
                    rows = rows_for(path, "assignment", name)
                elif rows and any(assigns(context, owner, name) for owner in owners):
                    continue
                yield from (Use(node, path, row) for row in rows if following not in row.harmless_members)


def _following(parent: ast.AST) -> str | None:
    """What is done with a value at once, in the words of `harmless_members`."""
    if isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Constant) and parent.slice.value is ...:
        return "[...]"
    return "arithmetic" if isinstance(parent, ast.BinOp | ast.Compare) else last_name(parent)


def _on_unknown_objects(context: Context, seen: set[ast.AST]) -> Iterator[Use]:
    module = context.module
    for row in _likely_rows():
        for node in module.attributes.get(row.member or "", ()):
            at = call_of(module, node) if row.use == "call" else node
            is_suspect = stands_out(node, row) or context.versions.crosses(row.package, row.changed) == "yes"
            if at and at not in seen and is_suspect and may_be_unknown(context.values, module, node.value):
                seen.add(at)
                yield Use(at, "", row)


def stands_out(node: ast.AST, row: Caution) -> bool:
    """The syntax alone shows the class, as in `x.space.minimum`."""
    is_box = isinstance(node, ast.Attribute) and last_name(node.value) == "space" and row in catalogue.cautions(_BOX)
    return row.unique_name or is_box


@cache
def _likely_rows() -> list[Caution]:
    paths = (*PASSED_AROUND, "torchrl.objectives.PPOLoss", _BOX)
    rows = (row for path in paths for row in catalogue.cautions(path, of_any_rule=True))
    return list(dict.fromkeys([*rows, *uniquely_named()]))
