"""Following a key forwards, through variables, containers and calls, to the places that use it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rl_migrate.codemods.analysis.functions import positional_parameters
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Value
from rl_migrate.codemods.analysis.library import KEEPS_ELEMENTS
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import Defined
from rl_migrate.codemods.analysis.scopes import FUNCTIONS, FunctionNode
from rl_migrate.codemods.analysis.values import Values

AS_KEY = "<key>"
ANY = "<any>"
Step = int | str
"""How a container holds something: at a position, under a name, `AS_KEY` of a dict, or at `ANY` place."""

_MAX_DEPTH = 4
_SAME_ELEMENTS = ("union", "copy", "difference", "intersection")


@dataclass(frozen=True)
class Carrier:
    """An expression that is the key, or with `steps` holds it. The outermost container comes last."""

    module: Module
    node: ast.expr
    steps: tuple[Step, ...] = ()

    def at(self, node: ast.expr, *steps: Step) -> Carrier:
        return Carrier(self.module, node, (*self.steps, *steps))

    @property
    def parent(self) -> ast.AST:
        return self.module.parent(self.node)


class KeyFlow:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._names = values.names

    def uses(self, start: Carrier) -> list[Carrier]:
        """The carriers that hand the key on no further."""
        seen, ends = [start], []
        for carrier in seen:
            following = self._next(carrier) if len(carrier.steps) <= _MAX_DEPTH else []
            if following is None:
                ends.append(carrier)
            seen += [each for each in dict.fromkeys(following or ()) if each not in seen]
        return ends

    def _next(self, carrier: Carrier) -> list[Carrier] | None:
        node, parent, steps = carrier.node, carrier.parent, carrier.steps
        if isinstance(parent, ast.IfExp | ast.BoolOp):
            return [] if node is getattr(parent, "test", None) or _is_sorted_out(parent, node) else [carrier.at(parent)]
        if isinstance(parent, ast.Tuple) and string_of(parent.elts[0]) in ("next", "collector"):
            return []
        if isinstance(parent, ast.List | ast.Tuple | ast.Set):
            return [carrier.at(parent, parent.elts.index(node))]
        if isinstance(parent, ast.Dict):
            key = parent.keys[parent.values.index(node)] if node in parent.values else node
            return [carrier.at(parent, *([AS_KEY] if key is node else [string_of(key) or ANY] if key else []))]
        if isinstance(parent, ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp):
            return [carrier.at(parent, AS_KEY if node is getattr(parent, "key", None) else ANY)]
        if isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr | ast.AugAssign) and node is parent.value:
            targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
            bound = [self._bound(carrier.module, each, steps) for each in targets]
            return None if None in bound else [one for each in bound for one in each or ()]
        if isinstance(parent, ast.arguments):
            return self._bound(carrier.module, _defaulted(parent, node), steps)
        if isinstance(parent, ast.Return | ast.Lambda):
            return self._returned(carrier)
        if isinstance(parent, ast.Call | ast.keyword) and node is not getattr(parent, "func", None):
            return self._passed(carrier)
        return self._taken_apart(carrier) if steps else None

    def _taken_apart(self, carrier: Carrier) -> list[Carrier] | None:
        module, node, parent, (*inner, outer) = carrier.module, carrier.node, carrier.parent, carrier.steps
        is_value = isinstance(outer, str) and outer not in (ANY, AS_KEY)
        if isinstance(parent, ast.For | ast.comprehension) and node is parent.iter:
            return [] if is_value else self._bound(module, parent.target, tuple(inner))
        if isinstance(parent, ast.Starred) and isinstance(
            around := module.parent(parent), ast.List | ast.Tuple | ast.Set
        ):
            return [Carrier(module, around, (*inner, ANY))]
        if isinstance(parent, ast.BinOp):
            return [Carrier(module, parent, (*inner, ANY))]
        if isinstance(parent, ast.Subscript) and node is parent.value:
            if isinstance(parent.slice, ast.Slice):
                return [Carrier(module, parent, (*inner, ANY))]
            index = parent.slice.value if isinstance(parent.slice, ast.Constant) else outer
            return None if outer == AS_KEY else [Carrier(module, parent, tuple(inner))] * (outer in (index, ANY))
        if isinstance(parent, ast.Attribute) and isinstance(call := module.parent(parent), ast.Call):
            if parent.attr in _SAME_ELEMENTS:
                return [carrier.at(call)]
            if parent.attr == "items":
                return [Carrier(module, call, (*inner, int(outer != AS_KEY), ANY))]
            if parent.attr in ("keys", "values"):
                return [Carrier(module, call, (*inner, ANY))] * ((outer == AS_KEY) == (parent.attr == "keys"))
            return [] if parent.attr in ("append", "extend", "add", "update") else None
        return None

    def _bound(self, module: Module, target: ast.AST, steps: tuple[Step, ...]) -> list[Carrier] | None:
        if isinstance(target, ast.Tuple | ast.List) and steps:
            parts = [each for at, each in enumerate(target.elts) if steps[-1] in (at, ANY)]
            return [one for each in parts for one in self._bound(module, each, steps[:-1]) or ()]
        if isinstance(target, ast.Attribute):
            return self._attribute_reads(module, target, steps)
        if not isinstance(target, ast.Name | ast.arg):
            return None
        binding = module.index.binding_of[target]
        reads: list[tuple[Module, ast.expr]] = [(module, each) for each in self._names.uses(module, binding)]
        for where, node in self._names.project.mentions(binding.name) if binding.scope.kind != "function" else ():
            if isinstance(binding.scope.node, ast.ClassDef) and isinstance(node, ast.Attribute):
                reads += [(where, node)] * self._is_on(where, node, [Class(module, binding.scope.node)])
            elif where is not module and Defined(module, binding) in self._names.origins(where, node):
                reads.append((where, node))
        return [Carrier(where, node, steps) for where, node in reads]

    def _attribute_reads(self, module: Module, target: ast.Attribute, steps: tuple[Step, ...]) -> list[Carrier] | None:
        owners = self._values.of(module, target.value)
        classes = [each for each in map(_class_of, owners) if each]
        if not classes or (target.attr in KEY_LISTS and any(map(self._values.tensordicts.sort, owners))):
            return None
        reads = [(where, node) for where, node in self._names.project.mentions(target.attr)]
        return [
            Carrier(where, node, steps)
            for where, node in reads
            if isinstance(node, ast.Attribute) and self._is_on(where, node, classes)
        ]

    def _is_on(self, module: Module, node: ast.Attribute, owners: list[Class]) -> bool:
        classes = self._values.classes
        family = {each for owner in owners for each in (*classes.lineage(owner), *classes.subclasses(owner))}
        return any(_class_of(each) in family for each in self._values.of(module, node.value))

    def _returned(self, carrier: Carrier) -> list[Carrier] | None:
        owner = carrier.module.index.scope_at[carrier.node].node
        uses = self._values.functions.uses(Function(carrier.module, owner)) if isinstance(owner, FUNCTIONS) else []
        calls = [(use.module, use.call) for use in uses if use.call and use.call in use.module.index.parents]
        return [Carrier(where, call, carrier.steps) for where, call in calls] or None

    def _passed(self, carrier: Carrier) -> list[Carrier] | None:
        module, node, parent, steps = carrier.module, carrier.node, carrier.parent, carrier.steps
        call = module.parent(parent) if isinstance(parent, ast.keyword) else parent
        if not isinstance(call, ast.Call):
            return None
        path, method = self._names.path(module, call.func), getattr(call.func, "attr", None)
        if path == "builtins.dict":
            return [carrier.at(call, *filter(None, [getattr(parent, "arg", None)]))]
        if steps and (path in KEEPS_ELEMENTS or method == "union"):
            return [Carrier(module, call, (*steps[:-1], ANY))]
        if steps and path in ("builtins.zip", "builtins.enumerate") and node in call.args:
            return [Carrier(module, call, (*steps[:-1], call.args.index(node) + path.endswith("enumerate"), ANY))]
        if path in ("copy.copy", "copy.deepcopy"):
            return [carrier.at(call)]
        if method == "parametrize" and steps and isinstance(test := module.parent(call), ast.FunctionDef):
            return self._parametrized(carrier, call, test)
        if (
            isinstance(call.func, ast.Attribute)
            and method in ("append", "extend")
            and isinstance(call.func.value, ast.Name)
        ):
            return self._appended(replace(carrier, steps=steps[:-1] if method == "extend" else steps), call.func.value)
        functions = [one for each in self._values.of(module, call.func) for one in self._functions(each)]
        parameters = [(each.module, _parameter(each, call, node)) for each in functions]
        if not functions or not all(parameter for _, parameter in parameters):
            return None
        return [one for where, each in parameters if each for one in self._bound(where, each, steps) or ()]

    def _appended(self, carrier: Carrier, holder: ast.Name) -> list[Carrier] | None:
        module = carrier.module
        if any(self._values.tensordicts.sort(each) for each in self._values.of(module, holder)):
            return None
        bindings = filter(None, self._names.bindings(module, holder))
        return [one for each in bindings for one in self._bound(module, each.node, (*carrier.steps, ANY)) or ()]

    def _parametrized(self, carrier: Carrier, call: ast.Call, test: ast.FunctionDef) -> list[Carrier] | None:
        names, steps = (string_of(call.args[0]) or "").replace(",", " ").split(), carrier.steps[:-1]
        if len(names) > 1 and steps and isinstance(steps[-1], int):
            names, steps = names[steps[-1] : steps[-1] + 1], steps[:-1]
        parameter = next((each for each in test.args.args if [each.arg] == names), None)
        return self._bound(carrier.module, parameter, steps) if parameter else None

    def _functions(self, callee: Value) -> Iterator[Function]:
        for each in self._values.attribute(callee, "__init__") if isinstance(callee, Class) else [callee]:
            if isinstance(each, Function):
                yield each._replace(bound=True) if isinstance(callee, Class) else each


KEY_LISTS = ("in_keys", "out_keys", "keys_in", "keys_out")


def _class_of(value: Value) -> Class | None:
    cls = value.of if isinstance(value, Instance) else value
    return cls if isinstance(cls, Class) else None


def _defaulted(arguments: ast.arguments, default: ast.expr) -> ast.arg:
    if default in arguments.kw_defaults:
        return arguments.kwonlyargs[arguments.kw_defaults.index(default)]
    return [*arguments.posonlyargs, *arguments.args][arguments.defaults.index(default) - len(arguments.defaults)]


def _parameter(function: Function, call: ast.Call, argument: ast.expr) -> ast.arg | None:
    node: FunctionNode = function.node
    if argument in call.args:
        return next(iter(positional_parameters(node)[function.bound + call.args.index(argument) :]), None)
    name = next(each.arg for each in call.keywords if each.value is argument)
    return next((each for each in (*node.args.args, *node.args.kwonlyargs) if each.arg == name), None)


def _is_sorted_out(choice: ast.IfExp | ast.BoolOp, node: ast.expr) -> bool:
    """The last `key` of `("next", key) if key in (...) else key`."""
    if not isinstance(choice, ast.IfExp) or not isinstance(choice.body, ast.Tuple) or node is not choice.orelse:
        return False
    return isinstance(choice.test, ast.Compare) and ast.dump(choice.body.elts[-1]) == ast.dump(node)
