"""Statements that set an object up straight after the call that builds it, wherever that call stands."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.scopes import COMPREHENSIONS
from rl_migrate.codemods.editing.edits import Edit
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import after
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, context_of, is_plain

_RETURNS_ITSELF = ("to", "cuda", "cpu", "float", "double", "train", "eval", "requires_grad_")
_CONDITIONAL = (ast.Lambda, ast.IfExp, ast.BoolOp, ast.JoinedStr, *COMPREHENSIONS)
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return, ast.Expr)
# Above the layers of other rules' edits. On one statement, the highest layer writes the first line.
_NAMING, _FOLLOWING, _HOISTING = 100, 200, 10**12


@dataclass(frozen=True)
class Handle:
    module: Module
    statement: ast.stmt
    name: str
    """How the following statements refer to the object."""
    hoisting: tuple[Edit, ...] = ()
    """Give the object a name of its own before the statement. Rules share these edits, which are made once."""
    reorders: bool = False
    """The object is then built before calls that used to come first."""

    def followed_by(self, lines: Callable[[], Sequence[str]], rank: int = 0) -> tuple[Edit, ...]:
        """`lines` is asked once the edits of the call are made, so it may use what they took out."""
        gap = _gap(self.module, self.statement)
        if self.hoisting:
            span = self.module.span(self.statement)
            return (*self.hoisting, Edit(*span, lambda text: gap.join([*lines(), text]), _FOLLOWING - rank))
        end = after(self.module, self.statement, []).start
        return (Edit(end, end, lambda _: "".join(gap + line for line in lines()), -rank),)


def handle_of(context: Context, call: ast.Call, name: str) -> Handle | None:
    """None where no statement can follow, as in a lambda. `name` is for an object that has none."""
    known = context.shared(_handles)
    if call not in known:
        known[call] = _handle(context, call, name)
    return known[call]


def _handles(context: Context) -> dict[ast.Call, Handle | None]:
    return {}


def _handle(context: Context, call: ast.Call, name: str) -> Handle | None:
    module, statement = context.module, context.module.statement(call)
    around = list(itertools.takewhile(lambda each: each is not statement, module.ancestors(call)))
    if not isinstance(statement, _SIMPLE) or any(isinstance(each, _CONDITIONAL) for each in around):
        return None
    if last_name(call.func) == "__init__":
        owner = _self_of(module, call)
        return Handle(module, statement, owner) if owner and not around else None
    if isinstance(statement, ast.Assign | ast.AnnAssign) and all(_keeps_it(each) for each in around):
        target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        if is_plain(target):
            return Handle(module, statement, module.text(target))
    return None if is_dropped(module, call) else _hoisted(context, call, statement, name)


def is_dropped(module: Module, call: ast.Call) -> bool:
    return isinstance(module.parent(call), ast.Expr) and last_name(call.func) != "__init__"


def _self_of(module: Module, call: ast.Call) -> str | None:
    function = module.index.scope_at[call].node
    return function.args.args[0].arg if isinstance(function, ast.FunctionDef) and function.args.args else None


def _keeps_it(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr in _RETURNS_ITSELF
    method = node.func if isinstance(node, ast.Call) else None
    return isinstance(method, ast.Attribute) and method.attr in _RETURNS_ITSELF and isinstance(method.value, ast.Call)


def _hoisted(context: Context, call: ast.Call, statement: ast.stmt, wanted: str) -> Handle:
    module, built = context.module, [""]
    start, end = module.span(call)
    taken = {each.name for each in context.shared(_handles).values() if each and each.statement is statement}
    candidates = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
    name = next(each for each in candidates if each not in taken and fresh(context, each, call) == each)

    def lift(text: str) -> str:
        built[0] = text
        return name

    def assign(text: str) -> str:
        return f"{name} = {built[0]}{_gap(module, statement)}{text}"

    earlier = (each for each in ast.walk(statement) if isinstance(each, ast.Call | ast.NamedExpr))
    edits = Edit(start, end, lift, _NAMING), Edit(*module.span(statement), assign, _HOISTING - end)
    return Handle(module, statement, name, edits, any(module.span(each)[1] <= start for each in earlier))


def _gap(module: Module, statement: ast.stmt) -> str:
    lines = Lines(module)
    return lines.newline_of(statement) + lines.indent(statement) if lines.stands_alone(statement) else "; "


def sets_up_another(context: Context, call: ast.Call, module: Module, use: ast.AST, *bases: str) -> bool:
    """The use is on an object that another file has just built, so it says nothing of the one that `call` builds.

    An earlier run on that file alone leaves such uses.
    """
    if module is context.module or not isinstance(use, ast.Attribute):
        return False
    there, statement = context_of(context, module), module.statement(use)
    may_be_subclass = any(isinstance(each, Class) for each in values_at(context, call.func))
    for built in constructions(there, *bases):
        if built.is_partial or (may_be_subclass and last_name(built.node.func) == "__init__"):
            continue
        handle = handle_of(there, built.node, "built")
        if handle and handle.name == module.text(use.value) and statement in module.block(handle.statement):
            is_factory = any(isinstance(each, Function) for each in values_at(there, built.node.func))
            return not is_factory or handle.name == "self"
    return False
