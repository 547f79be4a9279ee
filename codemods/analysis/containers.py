"""The elements of lists, tuples, sets and dicts, for the value analysis."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import (
    NONE,
    Class,
    Container,
    ContainerMethod,
    Form,
    Instance,
    Origin,
    Site,
    Value,
)
from rl_migrate.codemods.analysis.models import containers, library
from rl_migrate.codemods.analysis.models.gym_library import is_gym, is_registry
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.analysis.solver import union

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

_ROWS: dict[Form, Form] = {"items": "pair", "zip": "zipped", "enumerate": "numbered"}
_DICTS = {path.rpartition(".")[2] for path in library.MAKES_A_DICT}
_ADDING = (*containers.ADDS_AN_ELEMENT, *containers.ADDS_ELEMENTS)
_SEQUENCES = {ast.List, ast.ListComp, ast.Tuple, ast.Subscript, ast.Starred}
_MAX_CHANGES = 30
Shape = Literal["list", "dict", "other"]
Change = tuple[ast.expr, ast.Call | ast.Subscript]


def is_dict(container: Container) -> bool:
    node = container.node
    if container.form != "plain" or type(node) in _SEQUENCES:
        return False
    if type(node) is ast.arg:
        return node is getattr(container.module.parent(node), "kwarg", None)
    maker = node.func if type(node) is ast.Call else node  # A field's factory stands for what it makes.
    return type(node) in (ast.Dict, ast.DictComp) or container.module.imported_name(maker) in _DICTS


class Containers:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._changes = cache(self._possible_changes)

    def iterated(self, value: Value) -> Iterable[Value]:
        if type(value) is Container:
            return [UNKNOWN] if is_dict(value) else self._values.solver.ask((value, None), self._held, value, None)
        if type(value) is Instance and self._values.objects.classes.special(value, "__iter__"):
            # Rows, as a view of a mapping yields them, cost much to follow.
            yielded = self._values.solver.ask(("iterated", value), self._yielded, value)
            return [UNKNOWN, *(each for each in yielded if type(each) is Instance)]
        return self.item(value, None)

    def item(self, value: Value, key: object) -> Iterable[Value]:
        """What stands at a constant index or key; with None, at any."""
        if type(value) is Container:
            return self._values.solver.ask((value, key), self._held, value, key)
        if type(value) is Origin:
            return self._values.item_of(value, key)
        if not isinstance(key, str) and (found := self._values.tensordicts.element(value)) is not None:
            return found
        if type(value) is Instance and (found := self._of_instance(value, key)) is not None:
            return found
        outside = value.of if isinstance(value, Instance) else value
        if isinstance(outside, External):
            return [library.item(outside.path, key) if value is not outside or is_registry(outside.path) else UNKNOWN]
        return [] if value == NONE else [UNKNOWN]

    def _held(self, container: Container, key: object) -> Iterable[Value]:
        if container.form != "plain":
            return self._derived(container, key)
        return union([*self._initial(container, key), *self._added(container, key)])

    def method_result(self, method: ContainerMethod, call: ast.Call, module: Module) -> Iterable[Value]:
        container, first = method.of, call.args[0] if call.args else None
        if method.name in ("values", "items"):
            return [container._replace(form="values" if method.name == "values" else "items")]
        if method.name in containers.GIVES_AN_ELEMENT:
            key = first.value if isinstance(first, ast.Constant) and is_dict(container) else None
            defaults = [self._values.partial_answer(module, each) for each in call.args[1:]]
            return union([self.item(container, key), *defaults])
        return [container if method.name == "copy" else UNKNOWN]

    def stores_at(self, container: Container, key: str) -> list[ast.Subscript]:
        """The assignments to a key that they spell out."""
        return [
            change
            for holder, change in self._changes(container, key)
            if isinstance(change, ast.Subscript)
            and string_of(change.slice) == key
            and container in self._values.objects.partial_answer(container.module, holder)
        ]

    def _of_instance(self, instance: Instance, key: object) -> Iterable[Value] | None:
        values, site = self._values, instance.site
        if values.objects.records.is_row(instance):
            return values.records.item(instance, key)
        if isinstance(instance.of, Class):
            # By name, it may hold things of all kinds, and the method does not tell its callers apart.
            getters = values.objects.classes.special(instance, "__getitem__") if not isinstance(key, str) else []
            return [UNKNOWN, *(value for each in getters for value in values.functions.returned(each))]
        if instance.of.path not in library.HOLDS_MODULES or site is None or not site.call.args:
            return None
        return values.solver.ask(("held", instance, key), self._held_by, site, key)

    def _held_by(self, site: Site, key: object) -> Iterable[Value]:
        given = self._values.partial_answer(site.module, site.call.args[0])
        found = [value for each in given for value in self.item(each, key)]
        is_whole = isinstance(key, str) and (found or not self._values.solver.nothing_more_comes())
        return found if is_whole else [UNKNOWN, *found]  # It may be given more later.

    def _yielded(self, instance: Instance) -> Iterator[Value]:
        values = self._values
        for method in values.objects.classes.special(instance, "__iter__"):
            for iterator in values.functions.returned(method):
                steps = values.objects.classes.special(iterator, "__next__") if type(iterator) is Instance else []
                yield from (value for each in steps for value in values.functions.returned(each))
                yield from self.iterated(iterator)

    def _chained(self, module: Module, node: ast.AST) -> Iterator[Value]:
        """The sequences in `chain(a, b)`, `filter(f, a)` and `a += b`."""
        values = self._values
        if isinstance(node, ast.Call):
            parts = node.args[module.imported_name(node.func) == "filter" :]
        else:
            parts = [vars(module.parent(node))["value"]]
            binding = module.index.binding_of.get(node)
            for earlier in binding.scope.bindings[binding.name] if binding else ():
                yield from (each for each in values.of_binding(module, earlier) if type(each) is Container)
        yield from (value for each in parts for value in values.partial_answer(module, each))

    def _derived(self, container: Container, key: object) -> Iterable[Value]:
        form, node = container.form, container.node
        if form == "chain":
            return union([*map(self.iterated, set(self._chained(container.module, node)))])
        if form in _ROWS:
            return [container._replace(form=_ROWS[form])]
        if form == "map" and isinstance(node, ast.Call):
            functions = self._values.objects.partial_answer(container.module, node.args[0])
            return [value for each in functions for value in self._mapped(each)]
        if form == "values" or (form == "pair" and key == 1):
            return self.item(container._replace(form="plain"), None)
        if form == "pair" or not isinstance(node, ast.Call) or not isinstance(key, int):
            return [UNKNOWN]
        position = key - (form == "numbered")
        if not 0 <= position < len(node.args) or any(isinstance(each, ast.Starred) for each in node.args):
            return [UNKNOWN]
        return union([*map(self.iterated, self._values.partial_answer(container.module, node.args[position]))])

    def _mapped(self, function: Value) -> Iterable[Value]:
        """What most functions of a library return depends on their arguments."""
        is_opaque = isinstance(function, External) and not is_gym(function.path)
        return [UNKNOWN] if is_opaque else self._values.result(function)

    def _initial(self, container: Container, key: object) -> Iterator[Iterable[Value]]:
        node, direct, spread = container.node, [], []
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            spread = [each.value for each in node.elts if isinstance(each, ast.Starred)]
            direct = [each for each in node.elts if not isinstance(each, ast.Starred)]
            if isinstance(key, int) and not spread and not isinstance(node, ast.Set):
                direct = direct[key : key + 1 or None]
        elif isinstance(node, ast.Dict):
            pairs = list(zip(node.keys, node.values, strict=True))
            spread = [value for name, value in pairs if name is None]
            direct = [value for name, value in pairs if name is not None and _may_be(name, key)]
        elif isinstance(node, ast.Call):
            has_factory = container.module.imported_name(node.func) == "defaultdict"
            for factory in node.args[:has_factory]:
                yield self._values.made_by(container.module, factory)
            spread = [*node.args[has_factory:][:1], *(each.value for each in node.keywords if each.arg is None)]
            direct = [
                each.value for each in node.keywords if is_dict(container) and each.arg and key in (None, each.arg)
            ]
        elif isinstance(node, ast.Subscript):
            spread = [node.value]
        elif isinstance(node, ast.BinOp):
            spread = [node.left] if isinstance(node.op, ast.Mult) else [node.left, node.right]
        elif isinstance(node, (ast.arg, ast.FunctionDef)):
            yield self._values.functions.elements(container.module, node, key)
        elif isinstance(node, ast.Starred):
            yield self._rest(container.module, node, key)
        elif isinstance(node, ast.DictComp):
            direct = [node.value]
        elif isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp)):
            direct = [node.elt]
        yield from (self._values.partial_answer(container.module, each) for each in direct)
        sources = union([self._values.partial_answer(container.module, each) for each in spread])
        yield from (
            (self._taken_from(each, key) for each in sources) if is_dict(container) else map(self.iterated, sources)
        )

    def _rest(self, module: Module, starred: ast.Starred, key: object) -> Iterator[Value]:
        """What `*rest` takes. A tuple may hold other kinds of thing beside it."""
        target = module.parent(starred)
        before = vars(target)["elts"].index(starred)
        after = len(vars(target)["elts"]) - before - 1
        for whole in self._values.assigned(module, target):
            parts = getattr(whole.node, "elts", None) if type(whole) is Container and whole.form == "plain" else None
            if not parts or any(isinstance(each, ast.Starred) for each in parts):
                yield from self.iterated(whole)
                continue
            places = range(before, len(parts) - after)
            for place in places[key : key + 1 or None] if isinstance(key, int) else places:
                yield from self.item(whole, place)

    def _taken_from(self, source: Value, key: object) -> Iterable[Value]:
        """A dict is made of a mapping, or of pairs."""
        if type(source) is not Container or is_dict(source):
            return self.item(source, key)
        found: list[Value] = []
        for pair in self.iterated(source):
            parts = getattr(pair.node, "elts", []) if type(pair) is Container else []
            if key is not None and not (parts and isinstance(parts[0], ast.Constant)):
                found.append(UNKNOWN)
            elif not parts or _may_be(parts[0], key):
                found += self.item(pair, 1)
        return found

    def _added(self, container: Container, key: object) -> Iterator[Iterable[Value]]:
        """What is put into the container later."""
        if isinstance(container.node, (ast.Tuple, ast.GeneratorExp, ast.arg, ast.FunctionDef)):
            return
        values = self._values
        for module, change in self._changed(container, key):
            if not isinstance(change, ast.Call):
                yield values.assigned(module, change) if change else [UNKNOWN]
                continue
            for keyword in (each for each in change.keywords if each.arg and key in (None, each.arg)):
                yield values.partial_answer(module, keyword.value)
            given = values.partial_answer(module, change.args[-1]) if change.args else ()
            adds_several = last_name(change.func) in containers.ADDS_ELEMENTS
            yield from [self.item(each, None) for each in given] if adds_several else [given]

    def _changed(self, container: Container, key: object) -> Iterator[tuple[Module, ast.Call | ast.Subscript | None]]:
        """The changes in the module that made it. None would stand for one that is out of sight."""
        module, held_by = container.module, self._values.objects.partial_answer
        return (
            (module, change) for holder, change in self._changes(container, key) if container in held_by(module, holder)
        )

    def _possible_changes(self, container: Container, key: object) -> list[Change]:
        """In a module with many, only those through the name that first holds it, unless it gets another name."""
        module, shape = container.module, shape_of(container)
        statement = module.statement(container.node)
        if (
            len(module.shared(_all_changes)) <= _MAX_CHANGES
            or (names := module.shared(_only_holders, statement)) is None
        ):
            return module.shared(_changes_to, shape, key)
        by_name = module.shared(_changes_by_name)
        return [each for name in names for each in by_name.get(name, ()) if can_change(shape, each[1], key)]


def _only_holders(module: Module, statement: ast.AST) -> list[str] | None:
    """The names that a statement assigns to. None if what they hold may get another."""
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", statement)]
    holders = (last_name(each) for target in targets if isinstance(target, ast.expr) for each in ast.walk(target))
    names = list(dict.fromkeys(filter(None, holders)))
    return None if any(module.shared(_is_renamed, name) for name in names) else names


def _is_renamed(module: Module, name: str) -> bool:
    """What the name holds is assigned, returned or passed to one of the module's functions."""
    for parent in map(module.parent, module.mentions(name)):
        call = module.parent(parent) if isinstance(parent, ast.keyword) else parent
        is_passed = isinstance(call, ast.Call) and last_name(call.func) in module.definitions
        if is_passed or isinstance(parent, ast.Assign | ast.Return):
            return True
    return False


def change_at(module: Module, holder: ast.expr) -> ast.Call | ast.Subscript | None:
    """The store into what the expression holds, or the call of its method that adds to it."""
    parent = module.parent(holder)
    if isinstance(parent, ast.Subscript):
        return parent if parent.value is holder and isinstance(parent.ctx, ast.Store) else None
    call = call_of(module, parent) if getattr(parent, "attr", "") in _ADDING else None
    return call if call and (call.args or call.keywords) else None


def _all_changes(module: Module) -> list[Change]:
    calls = ((method.value, module.parent(method)) for name in _ADDING for method in module.attributes.get(name, ()))
    stores = ((each.value, each) for each in module.all(ast.Subscript) if type(each.ctx) is ast.Store)
    return [*((holder, call) for holder, call in calls if isinstance(call, ast.Call) and call.args), *stores]


def _changes_to(module: Module, shape: Shape, key: object) -> list[Change]:
    return [each for each in module.shared(_all_changes) if can_change(shape, each[1], key)]


def _changes_by_name(module: Module) -> dict[str | None, list[Change]]:
    by_name = defaultdict(list)
    for holder, change in module.shared(_all_changes):
        by_name[last_name(_outermost(holder))].append((holder, change))
    return by_name


def shape_of(container: Container) -> Shape:
    if isinstance(container.node, (ast.List, ast.ListComp, ast.BinOp)):
        return "list"
    return "dict" if is_dict(container) else "other"


def can_change(shape: Shape, change: ast.Call | ast.Subscript, key: object) -> bool:
    """Most changes in a module are of another type of container, and following each holder is costly."""
    if isinstance(change, ast.Subscript):
        is_by_name = string_of(change.slice) is not None or isinstance(change.slice, (ast.Tuple, ast.JoinedStr))
        return _may_be(change.slice, key) and not (shape == "list" and is_by_name)
    return shape != ("dict" if last_name(change.func) in containers.OF_SEQUENCES else "list")


def _outermost(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Subscript):
        node = node.value
    return node


def _may_be(node: ast.expr, key: object) -> bool:
    return key is None or not isinstance(node, ast.Constant) or node.value == key
