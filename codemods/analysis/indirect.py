"""Calls that do not name the function that they run, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.calls import call_of, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Partial, Use, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Defined
from rl_migrate.codemods.analysis.scopes import VARIABLES, FunctionNode

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

MAPS = ("map", "imap", "imap_unordered", "map_async", "filter")
"""As functions, or as the methods of a pool."""
TAKE_A_KEY = ("sorted", "min", "max")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def mapped_over(module: Module, function: ast.expr) -> tuple[ast.expr | None, ...]:
    """For `map(function, xs)` and its like: whose elements each parameter gets."""
    parent = module.parent(function)
    if isinstance(parent, ast.keyword) and parent.arg == "key" and isinstance(call := module.parent(parent), ast.Call):
        return tuple(call.args) if len(call.args) == 1 and module.imported_name(call.func) in TAKE_A_KEY else ()
    if not isinstance(parent, ast.Call) or parent.args[:1] != [function]:
        return ()
    name = module.imported_name(parent.func)
    if name == "reduce":
        return None, *parent.args[1:2]
    is_pools = isinstance(parent.func, ast.Attribute) and name != "map"  # Their third argument is a chunk size.
    return tuple(parent.args[1 : 2 if is_pools else None]) if name in MAPS else ()


def is_kept(module: Module, function: ast.expr) -> bool:
    """It goes into a variable, a table, a `partial` or one of the module's own functions."""
    parent = module.parent(function)
    call = module.parent(parent) if isinstance(parent, ast.keyword) else parent
    if not isinstance(call, ast.Call):
        return isinstance(parent, (ast.Dict, ast.List, ast.Tuple, ast.Assign, ast.AnnAssign, ast.IfExp, ast.arguments))
    name = module.imported_name(call.func)
    return call.func is not function and (name in ("partial", "dict", "append") or name in module.definitions)


def _joined(first: ast.Call, later: ast.Call) -> ast.Call:
    """The call that a `partial` makes when it is called."""
    return ast.Call(first.args[0], [*first.args[1:], *later.args], [*later.keywords, *first.keywords])


def _put_into_tables(module: Module) -> set[tuple[ast.AST, str]]:
    stores = (module.parent(each) for each in module.all(ast.Subscript) if type(each.ctx) is ast.Store)
    put = [each.value for each in stores if isinstance(each, ast.Assign)]
    put += [each for _, call in method_calls(module, "append", "setdefault") for each in call.args[-1:]]
    return {(module.index.scope_at[each].node, each.id) for each in put if type(each) is ast.Name}


class Indirect:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._joined = cache(_joined)
        self._put_into_tables = cache(_put_into_tables)
        self._held = cache(self._calls_of_held)
        self._decorators = cache(self._decorating)

    def uses(self, function: FunctionNode, modules: Iterable[Module]) -> list[Use]:
        """Its calls in these modules through a variable, a table or an instance."""
        ask = self._values.solver.ask
        found = (each for one in modules for each in ask(("indirect", one), self._uses, one, capped=False))
        return [each for each in found if type(each) is Use and each.function is function]

    def calls(self, module: Module) -> list[ast.Call]:
        """The calls with arguments of something that the code assigns, looks up or has just made."""
        return self._held(module)

    def choosers(self, cls: Class) -> Iterator[Module]:
        """The modules that may call the class without its name, as `AGENTS[name](env)` does."""
        project = self._values.project
        makers = (getattr(each, "func", each) for each in cls.node.decorator_list)
        if any(type(each) is Function for maker in makers for each in self._of(cls.module, maker)):
            yield cls.module
        for module, mention in project.mentions(cls.node.name):
            if isinstance(module.parent(mention), (ast.Dict, ast.Assign, ast.IfExp)):
                yield module
                statement = module.statement(mention)
                for table in getattr(statement, "targets", ()) if module.parent(statement) is module.tree else ():
                    yield from project.modules_with(table.id) if isinstance(table, ast.Name) else ()

    def runs(self, callee: Value) -> list[Function]:
        """The project's function that a call of the value runs, constructors aside."""
        if type(callee) is Instance and type(callee.of) is Class:
            classes = self._values.objects.classes
            if own := classes.special(callee, "__call__"):
                return own
            methods = classes.attribute(callee, "forward") if classes.is_network(callee) else ()
            return [each for each in methods if type(each) is Function]
        return [callee] if type(callee) is Function else []

    def registered(self, function: Function, parameter: ast.arg) -> Iterator[Value]:
        """What it decorates, if it puts that into a table. It may be made by the function around it."""
        if (function.node, parameter.arg) not in self._put_into_tables(function.module):
            return
        owners = (function.node, *function.module.ancestors(function.node))
        for name in [each.name for each in owners if isinstance(each, ast.FunctionDef)][:2]:
            for module, decorator in self._decorators(name):
                if any(type(each) is Function and each.node is function.node for each in self._of(module, decorator)):
                    yield from self._values.of_binding(module, module.index.binding_of[module.parent(decorator)])

    def _of(self, module: Module, node: ast.expr) -> frozenset[Value]:
        return self._values.objects.partial_answer(module, node)

    def _decorating(self, name: str) -> list[tuple[Module, ast.expr]]:
        found = ((module, call_of(module, each) or each) for module, each in self._values.project.mentions(name))
        return [
            (module, each)
            for module, each in found
            if isinstance(parent := module.parent(each), _DEFINITIONS) and each in parent.decorator_list
        ]

    def _uses(self, module: Module) -> Iterator[Use]:
        for call in self.calls(module):
            for callee in self._of(module, call.func):
                if type(callee) is Function or type(callee) is Instance:
                    yield from [Use(each.node, module, call, each.bound) for each in self.runs(callee)]
                elif type(callee) is Class:
                    constructors = self._values.attribute(callee, "__init__")
                    yield from (Use(each.node, module, call, True) for each in constructors if type(each) is Function)
                elif type(callee) is Partial and callee.module is module:
                    functions = (each for each in self._of(module, callee.node.args[0]) if type(each) is Function)
                    whole = self._joined(callee.node, call)
                    yield from (Use(each.node, module, whole, each.bound) for each in functions)

    def _calls_of_held(self, module: Module) -> list[ast.Call]:
        names = self._values.names

        def is_held(callee: ast.expr) -> bool:
            if isinstance(callee, ast.Name):
                own = [each.node for each in names.bindings(module, callee) if each]
                if not any(type(each) is ast.alias for each in own):
                    return any(isinstance(each, VARIABLES) for each in own)
                origins = names.origins(module, callee)
                return any(isinstance(each, Defined) and isinstance(each.binding.node, VARIABLES) for each in origins)
            return not isinstance(callee, ast.Attribute) or callee.attr in module.assigned_attributes

        return [call for call in module.all(ast.Call) if (call.args or call.keywords) and is_held(call.func)]
