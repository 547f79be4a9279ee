"""Following a key forwards, through variables, containers and calls, to the places that use it."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.functions import positional_parameters
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Partial, Value
from rl_migrate.codemods.analysis.models.library import DECLARES_A_FIELD, KEEPS_ELEMENTS, MAKES_A_DICT, NAMESPACES
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import Defined, External
from rl_migrate.codemods.analysis.records import is_record
from rl_migrate.codemods.analysis.scopes import FUNCTIONS
from rl_migrate.codemods.analysis.values import Values

AS_KEY = "<key>"
ANY = "<any>"
Step = int | str
"""How a container holds something: at a position, under a name, `AS_KEY` of a dict, or at `ANY` place."""

_MAX_DEPTH = 4
_MAX_POSITION = 30
_FACTORIES = ("default_factory", "factory")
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


@dataclass(frozen=True)
class _Slot:
    """The position or keyword at which a call passes what holds the key."""

    place: Step
    steps: tuple[Step, ...]

    def shifted(self, by: int) -> _Slot:
        return replace(self, place=self.place + by) if isinstance(self.place, int) else self


class KeyFlow:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._names = values.names

    def uses(self, start: Carrier) -> list[Carrier]:
        """The carriers that hand the key on no further."""
        seen, ends = [start], []
        for carrier in seen:
            following = self._next(carrier) if len(carrier.steps) <= _MAX_DEPTH else []
            if following is None or self._must_stay_text(carrier):
                ends.append(carrier)
            seen += [each for each in dict.fromkeys(following or ()) if each not in seen]
        return ends

    def _must_stay_text(self, carrier: Carrier) -> bool:
        """It goes on, but cannot become a tuple here: an enum's member, or what a flag can replace."""
        module, parent = carrier.module, carrier.parent
        if isinstance(parent, ast.Assign) and isinstance(owner := module.parent(parent), ast.ClassDef):
            return self._is_enum(Class(module, owner))
        return _flag_name(module, parent) is not None

    def _is_enum(self, cls: Class) -> bool:
        return any(each.startswith("enum.") for each in self._values.classes.library_bases(cls))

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
        if isinstance(parent, ast.Attribute) and parent.attr == "value" and isinstance(node, ast.Attribute):
            owners = self._values.of(carrier.module, node.value)
            if any(isinstance(each, Class) and self._is_enum(each) for each in owners):
                return [carrier.at(parent)]
        if isinstance(parent, ast.Starred) and steps and isinstance(carrier.module.parent(parent), ast.Call):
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
        if records := set(filter(is_record, owners)):
            return self._record_reads(records, target.attr, steps) or None
        if not classes or (target.attr in KEY_LISTS and any(map(self._values.tensordicts.sort, owners))):
            return None
        return self._reads_on(classes, target.attr, steps)

    def _reads_on(self, classes: list[Class], name: str, steps: tuple[Step, ...]) -> list[Carrier]:
        return [
            Carrier(where, node, steps)
            for where, node in self._names.project.mentions(name)
            if isinstance(node, ast.Attribute) and self._is_on(where, node, classes)
        ]

    def _record_reads(self, records: Set[Value], name: str, steps: tuple[Step, ...]) -> list[Carrier]:
        return [
            Carrier(where, node, steps)
            for where, node in self._names.project.mentions(name)
            if isinstance(node, ast.Attribute) and not records.isdisjoint(self._values.of(where, node.value))
        ]

    def _is_on(self, module: Module, node: ast.Attribute, owners: list[Class]) -> bool:
        classes = self._values.classes
        family = {each for owner in owners for each in (*classes.lineage(owner), *classes.subclasses(owner))}
        return any(_class_of(each) in family for each in self._values.of(module, node.value))

    def _returned(self, carrier: Carrier) -> list[Carrier] | None:
        owner = carrier.module.index.scope_at[carrier.node].node
        if isinstance(owner, ast.Lambda) and (field := self._field(carrier.module, owner, *_FACTORIES)):
            return [carrier.at(field)]
        uses = self._values.functions.uses(Function(carrier.module, owner)) if isinstance(owner, FUNCTIONS) else []
        calls = [(use.module, use.call) for use in uses if use.call and use.call in use.module.index.parents]
        return [Carrier(where, call, carrier.steps) for where, call in calls] or None

    def _field(self, module: Module, given: ast.expr, *keywords: str) -> ast.Call | None:
        keyword = module.parent(given)
        call = module.parent(keyword) if isinstance(keyword, ast.keyword) and keyword.arg in keywords else None
        return call if isinstance(call, ast.Call) and self._names.path(module, call.func) in DECLARES_A_FIELD else None

    def _passed(self, carrier: Carrier) -> list[Carrier] | None:
        module, node, parent, steps = carrier.module, carrier.node, carrier.parent, carrier.steps
        call = module.parent(parent) if isinstance(parent, ast.keyword | ast.Starred) else parent
        if not isinstance(call, ast.Call):
            return None
        path, method = self._names.path(module, call.func), getattr(call.func, "attr", None)
        if isinstance(parent, ast.Starred):
            return self._received(carrier, call)
        if flag := _flag_name(module, parent):
            return self._record_reads({Instance(External("argparse.Namespace"))}, flag, steps) or None
        if path in NAMESPACES and isinstance(parent, ast.keyword) and parent.arg:
            return self._record_reads(self._values.of(module, call), parent.arg, steps) or None
        if path in MAKES_A_DICT:
            return [carrier.at(call, *filter(None, [getattr(parent, "arg", None)]))]
        if steps and (path in KEEPS_ELEMENTS or method == "union"):
            return [Carrier(module, call, (*steps[:-1], ANY))]
        if steps and path in ("builtins.zip", "builtins.enumerate") and node in call.args:
            return [Carrier(module, call, (*steps[:-1], call.args.index(node) + path.endswith("enumerate"), ANY))]
        if path in ("copy.copy", "copy.deepcopy") or self._field(module, node, "default"):
            return [carrier.at(call)]
        if method == "parametrize" and steps and isinstance(test := module.parent(call), ast.FunctionDef):
            return self._parametrized(carrier, call, test)
        if (
            isinstance(call.func, ast.Attribute)
            and method in ("append", "extend")
            and isinstance(call.func.value, ast.Name)
        ):
            return self._appended(replace(carrier, steps=steps[:-1] if method == "extend" else steps), call.func.value)
        return self._received(carrier, call)

    def _received(self, carrier: Carrier, call: ast.Call) -> list[Carrier] | None:
        """Where an argument arrives: in a parameter, or in a field."""
        module, callee, slot = carrier.module, call.func, _slot(carrier, call)
        if slot is None:
            return None
        if self._names.path(module, callee) == "functools.partial" and call.args:
            callee, slot = call.args[0], slot.shifted(-1)
        found = [each for one in self._values.of(module, callee) for each in self._arrivals(module, call, one, slot)]
        return [one for each in found for one in each or ()] if found and None not in found else None

    def _arrivals(self, module: Module, call: ast.Call, callee: Value, slot: _Slot) -> Iterator[list[Carrier] | None]:
        if isinstance(callee, Partial):
            later = slot.shifted(len(callee.node.args) - 1)
            for inner in self._values.of(callee.module, callee.node.args[0]):
                yield from [None] if isinstance(inner, Partial) else self._arrivals(module, call, inner, later)
        elif (fields := self._values.records.fields(callee)) and not any(self._functions(callee)):
            names = fields[slot.place : slot.place + 1] if isinstance(slot.place, int) else [slot.place]
            if not names or names[0] not in fields:
                yield None
            elif isinstance(callee, Class):
                yield self._reads_on([callee], names[0], slot.steps) or None
            else:
                yield self._record_reads(self._values.of(module, call), names[0], slot.steps) or None
        else:
            for function in self._functions(callee):
                arrival = _parameter(function, slot)
                yield arrival and self._bound(function.module, *arrival)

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
        constructors = self._values.attribute(callee, "__init__") if isinstance(callee, Class) else ()
        yield from (each._replace(bound=True) for each in constructors if isinstance(each, Function))
        yield from self._values.indirect.runs(callee)


KEY_LISTS = ("in_keys", "out_keys", "keys_in", "keys_out")


def _class_of(value: Value) -> Class | None:
    cls = value.of if isinstance(value, Instance) else value
    return cls if isinstance(cls, Class) else None


def _defaulted(arguments: ast.arguments, default: ast.expr) -> ast.arg:
    if default in arguments.kw_defaults:
        return arguments.kwonlyargs[arguments.kw_defaults.index(default)]
    return [*arguments.posonlyargs, *arguments.args][arguments.defaults.index(default) - len(arguments.defaults)]


def _slot(carrier: Carrier, call: ast.Call) -> _Slot | None:
    parent, steps = carrier.parent, carrier.steps
    if isinstance(parent, ast.keyword):
        if parent.arg:
            return _Slot(parent.arg, steps)
        return _Slot(steps[-1], steps[:-1]) if steps and str(steps[-1]).isidentifier() else None
    position = call.args.index(parent if isinstance(parent, ast.Starred) else carrier.node)
    if any(isinstance(each, ast.Starred) for each in call.args[:position]):
        return None
    if not isinstance(parent, ast.Starred):
        return _Slot(position, steps)
    return _Slot(position + steps[-1], steps[:-1]) if isinstance(steps[-1], int) else None


def _parameter(function: Function, slot: _Slot) -> tuple[ast.arg, tuple[Step, ...]] | None:
    arguments, place = function.node.args, slot.place
    if isinstance(place, int):
        named = positional_parameters(function.node)[function.bound :]
        if 0 <= place < len(named):
            return named[place], slot.steps
        is_extra = arguments.vararg and len(named) <= place < _MAX_POSITION
        return (arguments.vararg, (*slot.steps, place - len(named))) if is_extra and arguments.vararg else None
    own = next((each for each in (*arguments.args, *arguments.kwonlyargs) if each.arg == place), None)
    return (own, slot.steps) if own else (arguments.kwarg, (*slot.steps, place)) if arguments.kwarg else None


def _flag_name(module: Module, keyword: ast.AST) -> str | None:
    """For the `default` of argparse's `add_argument`: the attribute that gets it."""
    call = module.parent(keyword) if isinstance(keyword, ast.keyword) and keyword.arg == "default" else None
    if not isinstance(call, ast.Call) or getattr(call.func, "attr", None) != "add_argument":
        return None
    flags = sorted(filter(None, map(string_of, call.args)), key=lambda each: not each.startswith("--"))
    named = keyword_of(call, "dest")
    return string_of(named.value) if named else flags[0].lstrip("-").replace("-", "_") if flags else None


def _is_sorted_out(choice: ast.IfExp | ast.BoolOp, node: ast.expr) -> bool:
    """The last `key` of `("next", key) if key in (...) else key`."""
    if not isinstance(choice, ast.IfExp) or not isinstance(choice.body, ast.Tuple) or node is not choice.orelse:
        return False
    return isinstance(choice.test, ast.Compare) and ast.dump(choice.body.elts[-1]) == ast.dump(node)
