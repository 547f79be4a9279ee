"""Follows a value forwards, one expression at a time, to all that get it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.fixtures import passed_by_pytest
from rl_migrate.codemods.analysis.forward.arguments import Arguments
from rl_migrate.codemods.analysis.forward.holders import (
    ANY,
    AS_KEY,
    ENTERED,
    ESCAPES,
    RESULT,
    End,
    Holder,
    Next,
    Table,
    Uses,
    is_entry,
    may_select,
)
from rl_migrate.codemods.analysis.forward.stores import Steps, Stores
from rl_migrate.codemods.analysis.functions import default_of
from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models import containers
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.scopes import FUNCTIONS
from rl_migrate.codemods.analysis.values import Values

_MAX_NESTING = 5
_MAX_HOLDERS = 400


class Forward:
    def __init__(self, values: Values, stores: Stores | None = None) -> None:
        self._values = values
        self.stores = stores or Stores(values)
        self._arguments = Arguments(self._values, self.stores)
        self._edges: dict[Holder, tuple[Holder | End, ...]] = {}

    def uses(self, *starts: Holder, table: Table | None = None) -> Uses:
        found, seen = Uses(list(starts)), set(starts)
        for count, holder in enumerate(found.holders):
            following: Next | None = ["unknown"]
            if len(holder.steps) <= _MAX_NESTING and count < _MAX_HOLDERS:
                following = table(holder) if table else None
            for each in self.after(holder) if following is None else following:
                if isinstance(each, str):
                    found.ends.setdefault(holder, set()).add(each)
                    continue
                found.passed_on.add(holder)
                if each not in seen:
                    seen.add(each)
                    found.holders.append(each)
        return found

    def after(self, holder: Holder) -> Next:
        """The edges that leave one expression. Their order decides what a bounded walk reaches, so it is fixed."""
        if holder not in self._edges:
            self._edges[holder] = tuple(sorted(set(self._after(holder)), key=_place))
        return self._edges[holder]

    def _after(self, holder: Holder) -> Next:
        module, node, steps = holder
        if call := holder.call:
            return self._arguments.passed(holder, call)
        match parent := holder.parent:
            case ast.IfExp() | ast.BoolOp() | ast.Await() if node is not getattr(parent, "test", None):
                return [holder.at(parent)]
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                position = parts.index(node)
                is_counted = not isinstance(parent, ast.Set) and ast.Starred not in map(type, parts[:position])
                return [holder.at(parent, position if is_counted else ANY)]
            case ast.Dict(keys, entries):
                key = keys[entries.index(node)] if node in entries else node
                return [holder.at(parent, *([AS_KEY] if key is node else [string_of(key) or ANY] if key else []))]
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return [holder.at(parent, AS_KEY if node is getattr(parent, "key", None) else ANY)]
            case ast.Assign(targets):
                return [each for target in targets for each in self.stores.target(module, target, steps)]
            case ast.AnnAssign(target) | ast.NamedExpr(target) if node is parent.value:
                itself = [holder.at(parent)] if isinstance(parent, ast.NamedExpr) else []
                return [*itself, *self.stores.target(module, target, steps)]
            case ast.arguments() if isinstance(function := module.parent(parent), FUNCTIONS):
                named = (*parent.posonlyargs, *parent.args, *parent.kwonlyargs)
                return self.stores.target(module, next(e for e in named if default_of(function, e) is node), steps)
            case ast.Lambda():
                return [holder.at(parent, RESULT)]
            case ast.Return() | ast.Yield() | ast.YieldFrom():
                return self._handed_out(holder)
            case ast.withitem(_, target) if target:
                inner = steps[:-1] if steps[-1:] == (ENTERED,) else steps
                return ["used", *self.stores.target(module, target, inner)]
        return self._taken_apart(holder) if steps else ["used"]

    def _taken_apart(self, holder: Holder) -> Next:
        module, node, (*_, outer) = holder
        match parent := holder.parent:
            case ast.Call() if outer == RESULT:
                return [holder.opened(parent)]
            case ast.For(target) | ast.AsyncFor(target) | ast.comprehension(target) if node is parent.iter:
                return [] if is_entry(outer) else self.stores.target(module, target, holder.steps[:-1])
            case ast.Starred() if isinstance(around := module.parent(parent), ast.List | ast.Tuple | ast.Set):
                return [] if is_entry(outer) else [holder.opened(around, ANY)]
            case ast.BinOp(left) if string_of(left) is None:
                return [holder.opened(parent, ANY if isinstance(outer, int) else outer)]
            case ast.AugAssign(target):
                return self.stores.target(module, target, (*holder.steps[:-1], ANY))
            case ast.Subscript(owner, index) if node is owner and outer != AS_KEY:
                if not isinstance(parent.ctx, ast.Load):
                    return []
                if isinstance(index, ast.Slice):
                    return [holder.opened(parent, ANY)]
                return [holder.opened(parent)] * may_select(index, outer)
            case ast.Attribute(_, name) if call := call_of(module, parent):
                return _method_result(holder, name, call)
            case ast.Attribute() if isinstance(outer, int):  # A named tuple's fields are followed by name.
                return []
            case ast.Match():
                return ["unknown"]
        return ["used"]

    def _handed_out(self, holder: Holder) -> Iterator[Holder | End]:
        module, steps, function = holder.module, holder.steps, holder.module.index.scope_at[holder.node].node
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            yield "unknown"
            return
        kinds, owner = decorators(function), module.parent(function)
        if isinstance(holder.parent, ast.Yield) and "fixture" not in kinds:
            steps = (*steps, ENTERED if "contextmanager" in kinds else ANY)
        if "fixture" in kinds:
            yield from self._requested(function.name, steps)
        elif not isinstance(owner, ast.ClassDef):
            reads = list(self.stores.target(module, function, (*steps, RESULT)))
            yield from reads or ESCAPES
        elif kinds & {"property", "cached_property"}:
            yield from self.stores.attribute([Class(module, owner)], function.name, steps)
        else:
            uses = self._values.functions.uses(Function(module, function))
            for use in uses:
                yield (
                    Holder(use.module, use.call, steps)
                    if use.call and use.call in use.module.index.parents
                    else "unknown"
                )
            yield from () if uses else ESCAPES

    def _requested(self, fixture: str, steps: Steps) -> Iterator[Holder | End]:
        for module in self._values.project.modules_with(fixture):
            for parameter in (each for each in module.all(ast.arg) if each.arg == fixture):
                if self._is_from_pytest(module, parameter):
                    yield from self.stores.target(module, parameter, steps)

    def _is_from_pytest(self, module: Module, parameter: ast.arg) -> bool:
        test = module.parent(module.parent(parameter))
        assert isinstance(test, FUNCTIONS)
        return passed_by_pytest(self._values, Function(module, test), parameter.arg) is not None


def _place(edge: Holder | End) -> tuple[str, tuple[int, int], str]:
    return (
        ("", (0, 0), edge)
        if isinstance(edge, str)
        else (str(edge.module.file), edge.module.span(edge.node), str(edge.steps))
    )


def _method_result(holder: Holder, name: str, call: ast.Call) -> Next:
    outer = holder.steps[-1]
    if name in containers.KEEPS_ELEMENTS:
        return [holder.at(call)]
    if name in containers.GIVES_AN_ELEMENT and outer != AS_KEY:
        return [holder.opened(call)] * may_select(argument(call, 0) if is_entry(outer) else None, outer)
    if name == "items":
        return [holder.opened(call, int(outer != AS_KEY), ANY)]
    if name in ("keys", "values"):
        return [holder.opened(call, ANY)] * ((outer == AS_KEY) == (name == "keys"))
    return [] if name in containers.ADDS_AN_ELEMENT or name in containers.ADDS_ELEMENTS else ["used"]
