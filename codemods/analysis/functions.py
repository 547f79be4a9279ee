"""Parameters and results, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.scopes import FUNCTIONS, FunctionNode

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values


def positional_parameters(node: FunctionNode) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args]


class Functions:
    def __init__(self, values: Values) -> None:
        self._values = values

    def returned(self, function: Function) -> Iterable[Value]:
        return self._values.solver.ask(("returned", function.node), lambda: self._returned(function))

    def parameter(self, module: Module, parameter: ast.arg) -> Iterator[Value]:
        node = module.parent(module.parent(parameter))
        assert isinstance(node, FUNCTIONS)
        owner, kinds = module.parent(node), decorators(node)
        if parameter in (node.args.vararg, node.args.kwarg):
            yield UNKNOWN
        elif (
            isinstance(owner, ast.ClassDef)
            and "staticmethod" not in kinds
            and positional_parameters(node)[:1] == [parameter]
        ):
            yield Class(module, owner) if "classmethod" in kinds else Instance(Class(module, owner))
        elif fixtures := self._fixtures(Function(module, node), parameter.arg):
            for fixture in fixtures:
                yield from self._handed_out(fixture, (ast.Return, ast.Yield))
        else:
            yield from self._arguments(Function(module, node), parameter)

    def uses(self, function: Function) -> Iterator[tuple[Module, ast.Call | None, bool]]:
        """Each call of the function, and whether it is bound there. No call stands for a use out of sight."""
        node, owner = function.node, function.module.parent(function.node)
        if isinstance(node, ast.Lambda):
            yield function.module, None, False
            return
        is_constructor = node.name == "__init__" and isinstance(owner, ast.ClassDef)
        words = [node.name]
        if is_constructor and isinstance(owner, ast.ClassDef):
            words = [each.node.name for each in self._values.classes.subclasses(Class(function.module, owner))]
        for module in dict.fromkeys(each for word in words for each in self._values.project.modules_with(word)):
            for mention in (each for word in dict.fromkeys([*words, node.name]) for each in module.mentions(word)):
                call = module.parent(mention)
                is_called = isinstance(call, ast.Call) and call.func is mention
                for value in self._values.partial_answer(module, mention):
                    is_class = isinstance(value, Class) and is_constructor and is_called
                    for callee in self._values.attribute(value, "__init__") if is_class else [value]:
                        if isinstance(callee, Function) and callee.node is node:
                            yield (
                                module,
                                call if is_called and isinstance(call, ast.Call) else None,
                                is_class or callee.bound,
                            )

    def _returned(self, function: Function) -> Iterable[Value]:
        if isinstance(function.node, ast.Lambda):
            return self._values.partial_answer(function.module, function.node.body)
        if self._exits(function, (ast.Yield, ast.YieldFrom)):
            return [UNKNOWN]
        return self._values.narrowed(self._handed_out(function, (ast.Return,)), function.module, function.node.returns)

    def _handed_out(self, function: Function, kinds: tuple[type[ast.AST], ...]) -> Iterable[Value]:
        results = [value for node in self._exits(function, kinds) if (value := getattr(node, "value", None))]
        if not results:
            return [UNKNOWN]
        return [value for result in results for value in self._values.partial_answer(function.module, result)]

    @staticmethod
    def _exits(function: Function, kinds: tuple[type[ast.AST], ...]) -> list[ast.AST]:
        index = function.module.index
        return [
            node for kind in kinds for node in function.module.all(kind) if index.scope_at[node].node is function.node
        ]

    def _arguments(self, function: Function, parameter: ast.arg) -> Iterator[Value]:
        arguments, positional = function.node.args, positional_parameters(function.node)
        defaults: dict[ast.arg, ast.expr | None] = dict(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
        defaults.update(zip(reversed(positional), reversed(arguments.defaults), strict=False))
        uses = list(self.uses(function))
        takes_default = not uses
        for module, call, is_bound in uses:
            given = _argument(call, parameter, positional[is_bound:]) if call else None
            if given is not None:
                yield from self._values.partial_answer(module, given)
                continue
            takes_default = True
            if call is None or _has_stars(call):
                yield UNKNOWN
        if takes_default and (default := defaults.get(parameter)):
            yield from self._values.partial_answer(function.module, default)
        if not uses:
            yield UNKNOWN

    def _fixtures(self, function: Function, name: str) -> list[Function]:
        """The nearest pytest fixtures of that name, for a test or another fixture."""
        if not getattr(function.node, "name", "").startswith("test") and "fixture" not in decorators(function.node):
            return []
        project, own = self._values.project, function.module
        for module in (own, *(project.module_at(folder / "conftest") for folder in own.file.parents)):
            if module is not None:
                nodes = [
                    node for node in module.all(ast.FunctionDef) if node.name == name and node is not function.node
                ]
                if found := [Function(module, node) for node in nodes if "fixture" in decorators(node)]:
                    return found
        return []


def _argument(call: ast.Call, parameter: ast.arg, positional: list[ast.arg]) -> ast.expr | None:
    for argument, receiver in zip(call.args, positional, strict=False):
        if isinstance(argument, ast.Starred):
            break
        if receiver is parameter:
            return argument
    return next((keyword.value for keyword in call.keywords if keyword.arg == parameter.arg), None)


def _has_stars(call: ast.Call) -> bool:
    return any(isinstance(each, ast.Starred) for each in call.args) or any(each.arg is None for each in call.keywords)
