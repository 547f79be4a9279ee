"""Parameters and results, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rl_migrate.codemods.analysis.calls import call_of, has_stars, known_argument
from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.fixtures import passed_by_pytest
from rl_migrate.codemods.analysis.indirect import is_kept, mapped_over
from rl_migrate.codemods.analysis.kinds import Class, Container, Function, Instance, Use, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.scopes import FUNCTIONS, VARIABLES, FunctionNode
from rl_migrate.codemods.analysis.solver import union

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

# To find the calls of a method, each receiver of that name must be followed. For a name such as `to` that is the whole
# project, so past this count only those are that are quick to tell, or stand in a file that names the class.
_MAX_RECEIVERS = 60
_RUN_BY_A_CALL = ("__call__", "forward")


def positional_parameters(node: FunctionNode) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args]


def given_for(call: ast.Call, function: FunctionNode, parameter: ast.arg, bound: bool) -> ast.expr | None:
    return known_argument(call, _position(function, parameter, bound), parameter.arg)


def _position(function: FunctionNode, parameter: ast.arg, bound: bool) -> int | None:
    positional = positional_parameters(function)[bound:]
    return positional.index(parameter) if parameter in positional else None


def default_of(function: FunctionNode, parameter: ast.arg) -> ast.expr | None:
    arguments = function.args
    if parameter in arguments.kwonlyargs:
        return arguments.kw_defaults[arguments.kwonlyargs.index(parameter)]
    return dict(zip(positional_parameters(function)[::-1], arguments.defaults[::-1], strict=False)).get(parameter)


class Functions:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._is_common = cache(self._has_many_receivers)
        self._mentions = cache(self._followed)
        self._later_calls = cache(self._later_call)

    def returned(self, function: Function) -> Iterable[Value]:
        return self._values.solver.ask(("returned", function.node), self._returned, function)

    def parameter(self, module: Module, parameter: ast.arg) -> Iterable[Value]:
        node = module.parent(module.parent(parameter))
        assert isinstance(node, FUNCTIONS)
        if parameter in (node.args.vararg, node.args.kwarg):
            return [Container(module, parameter), *[UNKNOWN] * (parameter is node.args.kwarg)]
        function, owner, named = Function(module, node), module.parent(node), positional_parameters(node)
        position = named.index(parameter) if parameter in named else None
        if position == 0 and isinstance(owner, ast.ClassDef) and "staticmethod" not in (kinds := decorators(node)):
            return [Class(module, owner) if "classmethod" in kinds else Instance(Class(module, owner))]
        if position == 0 and (receivers := self._as_a_method(function)) is not None:
            return receivers
        if position is not None and (passed := self._values.tensordicts.parameter(function, position)) is not None:
            return passed
        if (passed := passed_by_pytest(self._values, function, parameter.arg)) is not None:
            return passed
        if position == 1 and isinstance(owner, ast.ClassDef) and "setter" in decorators(node):
            stores = self._values.objects.classes.stores(Class(module, owner), vars(node)["name"])
            return [UNKNOWN, *(value for each in stores for value in self._values.assigned(*each))]
        found = self._arguments(function, parameter)
        if position == isinstance(owner, ast.ClassDef):
            found.update(self._values.indirect.registered(function, parameter))
        return found

    def elements(self, module: Module, node: ast.arg | ast.FunctionDef, key: object) -> Iterable[Value]:
        """What a generator yields, or what arrives in `*args` or `**kwargs`."""
        if isinstance(node, ast.FunctionDef):
            return self._yielded(Function(module, node))
        function = module.parent(module.parent(node))
        assert isinstance(function, FUNCTIONS)
        named = len(positional_parameters(function))
        if node is function.args.kwarg:
            is_taken = any(each.arg == key for each in (*function.args.args, *function.args.kwonlyargs))
            if not isinstance(key, str) or is_taken:
                return [UNKNOWN]
            uses = self._values.objects.functions.uses(Function(module, function))
            return [UNKNOWN, *(value for use in uses for value in self._given(module, use, None, key))]
        uses = self._values.objects.functions.uses(Function(module, function))
        if isinstance(key, int) and key >= 0 and any(use.call for use in uses):
            calls = [use for use in uses if use.call]
            return [value for use in calls for value in self._given(module, use, max(named - use.bound, 0) + key, None)]
        if isinstance(key, int) and key >= 0 and not self._values.solver.nothing_more_comes():
            return []
        given = [(use.module, each) for use in uses if use.call for each in use.call.args[max(named - use.bound, 0) :]]
        if not given and self._values.solver.nothing_more_comes():
            return [UNKNOWN]
        return [value for where, each in given for value in self._values.partial_answer(where, each)]

    def uses(self, function: Function) -> frozenset[Use]:
        """The calls of a function. A use without a call hands it to code that is out of sight."""
        found = self._values.solver.ask(("own uses", function.node), self._own_uses, function, capped=False)
        return cast("frozenset[Use]", found)

    def _own_uses(self, function: Function) -> list[Use]:
        module, node, ask = function.module, function.node, self._values.solver.ask
        if isinstance(node, ast.Lambda):
            later = self._values.indirect.uses(node, [module]) if is_kept(module, node) else []
            is_open = not self._is_only_called(module, node)
            return [*[Use(node, module, None, False, mapped_over(module, node))] * is_open, *later]
        owner, scope = module.parent(node), module.index.scope_at[node]
        if not decorators(node).isdisjoint(("property", "cached_property", "setter", "deleter")):
            return []
        if node.name == "__init__" and isinstance(owner, ast.ClassDef):
            found = ask(("uses", node), self._constructor_uses, node, Class(module, owner), capped=False)
        elif scope.kind == "function":
            found = ask(
                ("uses", node), lambda: self._uses((module, each) for each in module.mentions(node.name)), capped=False
            )
        else:  # one question serves all the methods of a name
            found = ask(("uses", node.name), self._uses_by_name, node.name, capped=False)
        own = [each for each in found if type(each) is Use and each.function is node]
        if holders := self._holders(function, own):
            own += self._values.indirect.uses(node, holders)
        is_complete = scope.kind == "function" or node.name == "__init__" or not self._is_common(node.name)
        is_complete = is_complete and node.name not in _RUN_BY_A_CALL
        return own if is_complete else [*own, Use(node, module, None, False)]

    def _is_only_called(self, module: Module, node: ast.Lambda) -> bool:
        """It is given a name, and the project does nothing with that name but call it in this module."""
        parent = module.parent(node)
        targets = parent.targets if isinstance(parent, ast.Assign) else []
        if len(targets) != 1 or not isinstance(targets[0], ast.Name):
            return False
        binding = module.index.binding_of[targets[0]]
        is_shared = binding.scope.kind != "function" and len(self._values.project.files_with(binding.name)) > 1
        calls = [call_of(module, each) for each in self._values.names.uses(module, binding)]
        are_seen = all(each and (each.args or each.keywords) for each in calls)
        return are_seen and not is_shared and binding.scope.kind != "class"

    def _holders(self, function: Function, named: list[Use]) -> Iterable[Module]:
        """The modules that may call it without its name: those that take it as a value, or name its class."""
        owner = function.module.parent(function.node)
        if (name := getattr(function.node, "name", "")) in _RUN_BY_A_CALL and isinstance(owner, ast.ClassDef):
            is_followed = self._values.classes.special(Instance(Class(function.module, owner)), name)
            return self._values.project.modules_with(owner.name) if is_followed else ()
        return {each.module for each in named if each.is_kept}

    def _as_a_method(self, function: Function) -> list[Value] | None:
        """The first argument of a function that a class takes, as in `_reset = reset`. None if no class does."""
        node, values = function.node, self._values
        if not isinstance(node, ast.FunctionDef) or function.module.parent(node) is not function.module.tree:
            return None
        mentions = values.project.mentions(node.name)
        takers = {mention: _class_that_takes(module, mention) for module, mention in mentions}
        own = [each for each in mentions if any(takers.values()) and function in values.objects.partial_answer(*each)]
        if not any(takers[mention] for _, mention in own):
            return None
        found: list[Value] = []
        for module, mention in own:
            if taker := takers[mention]:
                found.append(Instance(taker))
            elif (call := call_of(module, mention)) and call.args:
                found += values.partial_answer(module, call.args[0])
            else:
                found.append(UNKNOWN)
        return found

    def _has_many_receivers(self, name: str) -> bool:
        return sum(isinstance(each, ast.Attribute) for _, each in self._values.project.mentions(name)) > _MAX_RECEIVERS

    def _uses_by_name(self, name: str) -> Iterator[Use]:
        return self._uses(self._mentions(name))

    def _followed(self, name: str) -> list[tuple[Module, ast.expr]]:
        mentions = [each for each in self._values.project.mentions(name) if not self._only_passes_on(*each)]
        if not self._is_common(name):
            return mentions
        homes = self._homes(name)
        if sum(module.file in homes for module, _ in mentions) > _MAX_RECEIVERS:
            homes = set()
        is_near = self._values.is_near
        return [
            (module, each)
            for module, each in mentions
            if module.file in homes or is_near(module, getattr(each, "value", each))
        ]

    def _homes(self, method: str) -> set[Path]:
        """The files that name a class with such a method."""
        project = self._values.project
        classes = (each for module in project.modules_with(method) for each in _classes_with(module, method))
        return {file for each in classes for file in project.files_with(each.name)}

    def _only_passes_on(self, module: Module, mention: ast.expr) -> bool:
        """A variable that is not called. If it holds the function, it has it from another mention."""
        if not isinstance(mention, ast.Name) or call_of(module, mention):
            return False
        scopes = module.index.scope_at[mention].visible(mention.id)
        bindings = next((each.bindings[mention.id] for each in scopes if mention.id in each.bindings), [])
        return bool(bindings) and all(isinstance(each.node, VARIABLES) for each in bindings)

    def _uses(self, mentions: Iterable[tuple[Module, ast.expr]]) -> Iterator[Use]:
        for module, mention in mentions:
            call = call_of(module, mention) or self._later_calls(module, mention)
            for value in self._values.partial_answer(module, mention):
                if type(value) is Function:
                    over = () if call else mapped_over(module, mention)
                    yield Use(value.node, module, call, value.bound, over, is_kept(module, mention))
                elif type(value) is Class and call is not None:
                    constructors = self._values.attribute(value, "__init__")
                    yield from (Use(each.node, module, call, True) for each in constructors if type(each) is Function)

    def _later_call(self, module: Module, mention: ast.expr) -> ast.Call | None:
        """The call that `partial(f, a)` or `Process(target=f, args=(a,))` will make."""
        parent = module.parent(mention)
        if isinstance(parent, ast.Call) and parent.args[:1] == [mention]:
            if module.imported_name(parent.func) in ("partial", "submit"):
                return ast.Call(mention, parent.args[1:], [*parent.keywords, ast.keyword(None, mention)])
        elif getattr(parent, "arg", None) == "target" and isinstance(outer := module.parent(parent), ast.Call):
            given = next((each.value for each in outer.keywords if each.arg == "args"), None)
            for binding in self._values.names.bindings(module, given) if isinstance(given, ast.Name) else ():
                given = getattr(module.parent(binding.node), "value", None) if binding else None
            return ast.Call(mention, given.elts, []) if isinstance(given, (ast.Tuple, ast.List)) else None
        return None

    def _constructor_uses(self, node: FunctionNode, base: Class) -> Iterator[Use]:
        yield from self._uses(self._constructions(base))
        indirect, family = self._values.indirect, self._values.classes.subclasses(base)
        yield from indirect.uses(node, {module for cls in family for module in indirect.choosers(cls)})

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
            kinds = decorators(function.node) - {"staticmethod", "classmethod"}
            if not isinstance(function.node, ast.FunctionDef) or kinds - {"contextmanager"}:
                return [UNKNOWN]
            return [Container(function.module, function.node, "lent" if kinds else "plain")]
        return self._values.narrowed(self.handed_out(function, (ast.Return,)), function.module, function.node.returns)

    def _yielded(self, generator: Function) -> Iterator[Value]:
        values, inner = self._values, self._exits(generator, (ast.YieldFrom,))
        for source in (each for one in inner for each in values.partial_answer(generator.module, vars(one)["value"])):
            yield from values.containers.iterated(source)
        if not inner or self._exits(generator, (ast.Yield,)):
            yield from self.handed_out(generator, (ast.Yield,))

    def handed_out(self, function: Function, kinds: tuple[type[ast.AST], ...]) -> Iterable[Value]:
        results = [value for node in self._exits(function, kinds) if (value := getattr(node, "value", None))]
        if not results:
            return [UNKNOWN]
        return union([self._values.partial_answer(function.module, each) for each in results])

    @staticmethod
    def _exits(function: Function, kinds: tuple[type[ast.AST], ...]) -> list[ast.AST]:
        return [node for node in function.module.exits.get(function.node, ()) if isinstance(node, kinds)]

    def _arguments(self, function: Function, parameter: ast.arg) -> set[Value]:
        uses = self._values.objects.functions.uses(function)
        takes_default = not uses and self._values.solver.nothing_more_comes()
        found: set[Value] = {UNKNOWN} if takes_default else set()
        positions = [_position(function.node, parameter, bound) for bound in (False, True)]
        for use in uses:
            given = known_argument(use.call, positions[use.bound], parameter.arg) if use.call else None
            if given is not None:
                found |= self._values.partial_answer(use.module, given)
                continue
            takes_default = True
            if use.call is None or has_stars(use.call):
                found |= {UNKNOWN, *self._unspelled(use, function, parameter)}
        if takes_default and (default := default_of(function.node, parameter)):
            found |= self._values.partial_answer(function.module, default)
        return found

    def _given(self, module: Module, use: Use, position: int | None, name: str | None) -> Iterable[Value]:
        if use.call is None or (has_stars(use.call) and self._is_from_a_base(module, use, use.call)):
            plain = use.call and known_argument(use.call, position, name or "")
            return self._values.partial_answer(use.module, plain) if plain else [UNKNOWN]
        return self._values.spreads.given(use.module, use.call, position, name)

    def _is_from_a_base(self, module: Module, use: Use, call: ast.Call) -> bool:
        """A base class that hands on `**kwargs` would give each subclass those of all the others."""
        classes = self._values.objects.classes
        callee = classes.around(module, use.function)
        caller = classes.around(use.module, call.func) if callee else None
        return callee is not None and caller in classes.lineage(callee)[1:]

    def _unspelled(self, use: Use, function: Function, parameter: ast.arg) -> Iterable[Value]:
        values, positional = self._values, positional_parameters(function.node)[use.bound :]
        if use.call:
            return self._given(function.module, use, _position(function.node, parameter, use.bound), parameter.arg)
        source = dict(zip(positional, use.over, strict=False)).get(parameter)
        sources = values.partial_answer(use.module, source) if source else ()
        return [value for each in sources for value in values.containers.iterated(each)]


def _classes_with(module: Module, method: str) -> Iterator[ast.ClassDef]:
    return (each for each in module.all(ast.ClassDef) if method in module.index.scope_of[each].bindings)


def _class_that_takes(module: Module, mention: ast.expr) -> Class | None:
    statement = module.parent(mention)
    owner = module.parent(statement) if type(statement) is ast.Assign else None
    return Class(module, owner) if isinstance(owner, ast.ClassDef) else None
