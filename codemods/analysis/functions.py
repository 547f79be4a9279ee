"""Parameters and results, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.kinds import Class, Container, Function, Instance, Use, Value
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.scopes import FUNCTIONS, FunctionNode

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

_FIXTURE_REFERENCES = ("fixture_ref", "lazy_fixture", "lf")
# To find the calls of a method, each receiver of that name must be followed. For a name such as `to` that is the whole
# project, so past this count only the receivers that are quick to tell are.
_MAX_RECEIVERS = 60


def positional_parameters(node: FunctionNode) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args]


class Functions:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._is_common = cache(self._has_many_receivers)
        self._later_calls: dict[ast.expr, ast.Call | None] = {}

    def returned(self, function: Function) -> Iterable[Value]:
        return self._values.solver.ask(("returned", function.node), lambda: self._returned(function))

    def parameter(self, module: Module, parameter: ast.arg) -> Iterator[Value]:
        node = module.parent(module.parent(parameter))
        assert isinstance(node, FUNCTIONS)
        owner, kinds = module.parent(node), decorators(node)
        if parameter in (node.args.vararg, node.args.kwarg):
            yield Container(module, parameter) if parameter is node.args.vararg else UNKNOWN
        elif (
            isinstance(owner, ast.ClassDef)
            and "staticmethod" not in kinds
            and positional_parameters(node)[:1] == [parameter]
        ):
            yield Class(module, owner) if "classmethod" in kinds else Instance(Class(module, owner))
        elif (
            parameter in (named := positional_parameters(node))
            and (passed := self._values.tensordicts.parameter(Function(module, node), named.index(parameter)))
            is not None
        ):
            yield from passed
        elif (cases := _parametrized(module, node, parameter.arg)) is not None:
            yield from (value for case in cases for value in self._case(Function(module, node), case))
        elif fixtures := self._fixtures(Function(module, node), parameter.arg):
            for fixture in fixtures:
                yield from self._handed_out(fixture, (ast.Return, ast.Yield))
        else:
            yield from self._arguments(Function(module, node), parameter)

    def elements(self, module: Module, node: ast.arg | ast.FunctionDef) -> Iterable[Value]:
        """What a generator yields, or what arrives in `*args`."""
        if isinstance(node, ast.FunctionDef):
            generator = Function(module, node)
            return [UNKNOWN] if self._exits(generator, (ast.YieldFrom,)) else self._handed_out(generator, (ast.Yield,))
        function = module.parent(module.parent(node))
        assert isinstance(function, FUNCTIONS)
        uses, named = self.uses(Function(module, function)), len(positional_parameters(function))
        given = [(use.module, each) for use in uses if use.call for each in use.call.args[max(named - use.bound, 0) :]]
        if not given and self._values.solver.nothing_more_comes():
            return [UNKNOWN]
        return [value for where, each in given for value in self._values.partial_answer(where, each)]

    def uses(self, function: Function) -> list[Use]:
        """The calls of a function. A use without a call hands it to code that is out of sight."""
        module, node, ask = function.module, function.node, self._values.solver.ask
        if isinstance(node, ast.Lambda):
            return [Use(node, module, None, False)]
        owner, scope = module.parent(node), module.index.scope_at[node]
        if node.name == "__init__" and isinstance(owner, ast.ClassDef):
            found = ask(("uses", node), lambda: self._uses(self._constructions(Class(module, owner))), capped=False)
        elif scope.kind == "function":
            found = ask(
                ("uses", node), lambda: self._uses((module, each) for each in module.mentions(node.name)), capped=False
            )
        else:  # one question serves all the methods of a name
            found = ask(("uses", node.name), lambda: self._uses(self._followed(node.name)), capped=False)
        own = [each for each in found if isinstance(each, Use) and each.function is node]
        is_complete = scope.kind == "function" or node.name == "__init__" or not self._is_common(node.name)
        return own if is_complete else [*own, Use(node, module, None, False)]

    def _has_many_receivers(self, name: str) -> bool:
        return sum(isinstance(each, ast.Attribute) for _, each in self._values.project.mentions(name)) > _MAX_RECEIVERS

    def _followed(self, name: str) -> Iterable[tuple[Module, ast.expr]]:
        mentions = self._values.project.mentions(name)
        if not self._is_common(name):
            return mentions
        return [
            (module, each) for module, each in mentions if self._values.is_near(module, getattr(each, "value", each))
        ]

    def _uses(self, mentions: Iterable[tuple[Module, ast.expr]]) -> Iterator[Use]:
        for module, mention in mentions:
            parent = module.parent(mention)
            call = (
                parent if isinstance(parent, ast.Call) and parent.func is mention else self._later_call(module, mention)
            )
            for value in self._values.partial_answer(module, mention):
                builds = isinstance(value, Class) and call is not None
                for callee in self._values.attribute(value, "__init__") if builds else [value]:
                    if isinstance(callee, Function):
                        yield Use(callee.node, module, call, builds or callee.bound)

    def _later_call(self, module: Module, mention: ast.expr) -> ast.Call | None:
        """The call that `partial(f, a)` or `Process(target=f, args=(a,))` will make."""
        if mention not in self._later_calls:
            parent, call = module.parent(mention), None
            if (
                isinstance(parent, ast.Call)
                and parent.args[:1] == [mention]
                and module.imported_name(parent.func) in ("partial", "submit")
            ):
                call = ast.Call(mention, parent.args[1:], [*parent.keywords, ast.keyword(None, mention)])
            elif (
                isinstance(parent, ast.keyword)
                and parent.arg == "target"
                and isinstance(outer := module.parent(parent), ast.Call)
            ):
                given = next((each.value for each in outer.keywords if each.arg == "args"), None)
                for binding in self._values.names.bindings(module, given) if isinstance(given, ast.Name) else ():
                    given = getattr(module.parent(binding.node), "value", None) if binding else None
                call = ast.Call(mention, given.elts, []) if isinstance(given, ast.Tuple | ast.List) else None
            self._later_calls[mention] = call
        return self._later_calls[mention]

    def _constructions(self, base: Class) -> Iterator[tuple[Module, ast.expr]]:
        """The expressions that could lead to a class's constructor, going by their text."""
        for cls in self._values.classes.subclasses(base):
            yield from self._values.project.mentions(cls.node.name)
            inner = (*cls.module.mentions("__init__"), *cls.module.mentions("cls"))
            yield from (
                (cls.module, each) for each in inner if cls.node.lineno <= each.lineno <= (cls.node.end_lineno or 0)
            )

    def _returned(self, function: Function) -> Iterable[Value]:
        if isinstance(function.node, ast.Lambda):
            return self._values.partial_answer(function.module, function.node.body)
        if self._exits(function, (ast.Yield, ast.YieldFrom)):
            is_plain = isinstance(function.node, ast.FunctionDef) and not function.node.decorator_list
            return [
                Container(function.module, function.node)
                if is_plain and isinstance(function.node, ast.FunctionDef)
                else UNKNOWN
            ]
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
        uses = self.uses(function)
        is_unused = not uses and self._values.solver.nothing_more_comes()
        takes_default = is_unused
        for use in uses:
            module, call = use.module, use.call
            given = _argument(call, parameter, positional[use.bound :]) if call else None
            if given is not None:
                yield from self._values.partial_answer(module, given)
                continue
            takes_default = True
            if call is None or has_stars(call):
                yield UNKNOWN
        if takes_default and (default := defaults.get(parameter)):
            yield from self._values.partial_answer(function.module, default)
        if is_unused:
            yield UNKNOWN

    def _case(self, test: Function, case: ast.expr | None) -> Iterable[Value]:
        if isinstance(case, ast.Call) and case.args and test.module.imported_name(case.func) in _FIXTURE_REFERENCES:
            fixtures = self._fixtures(test, string_of(case.args[0]) or last_name(case.args[0]) or "")
            handed_out = [value for each in fixtures for value in self._handed_out(each, (ast.Return, ast.Yield))]
            return handed_out if fixtures else [UNKNOWN]
        return self._values.partial_answer(test.module, case) if case else [UNKNOWN]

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


def _parametrized(module: Module, test: FunctionNode, name: str) -> list[ast.expr | None] | None:
    """What pytest's `parametrize` passes for a parameter. None among them stands for a case that cannot be read."""
    for call in getattr(test, "decorator_list", ()):
        if isinstance(call, ast.Call) and module.imported_name(call.func) == "parametrize" and len(call.args) > 1:
            names = (string_of(call.args[0]) or "").replace(",", " ").split()
            if name in names and not any(each.arg == "indirect" for each in call.keywords):
                rows = getattr(call.args[1], "elts", [None])
                return (
                    rows
                    if len(names) == 1
                    else [getattr(row, "elts", [None] * len(names))[names.index(name)] for row in rows]
                )
    return None


def _argument(call: ast.Call, parameter: ast.arg, positional: list[ast.arg]) -> ast.expr | None:
    for argument, receiver in zip(call.args, positional, strict=False):
        if isinstance(argument, ast.Starred):
            break
        if receiver is parameter:
            return argument
    return next((keyword.value for keyword in call.keywords if keyword.arg == parameter.arg), None)
