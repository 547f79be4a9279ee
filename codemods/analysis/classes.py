"""Base classes, methods and attributes, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from rl_migrate.codemods.analysis.calls import call_of, has_stars, known_argument
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Member, Super, Value
from rl_migrate.codemods.analysis.models import library
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import UNKNOWN, Defined, External, Unknown
from rl_migrate.codemods.analysis.scopes import FunctionNode

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

Result = TypeVar("Result")
Lineage = list[Class | External | Unknown]
_MAX_FILES = 5
_MAX_WRAPPINGS = 3
_GENERATE_A_CONSTRUCTOR = ("dataclass", "tensorclass", "define", "frozen", "attrs", "s")
_COPY_A_RECORD = ("replace", "_replace", "type", "__class__", "setattr")
_EMPTY_BASES = {"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"}


def decorators(node: FunctionNode | ast.ClassDef) -> set[str | None]:
    if not (nodes := getattr(node, "decorator_list", None)):
        return set()
    return {last_name(each.func if isinstance(each, ast.Call) else each) for each in nodes}


class Classes:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._derived: dict[Hashable, Any] = {}
        self._lineages: dict[ast.ClassDef, Lineage] = {}
        self._givers = cache(self._calls_that_give)
        self._classes_of = cache(_classes_of)
        self.stores_of = cache(self._stores_of)

    def around(self, module: Module, node: ast.AST) -> Class | None:
        return next((Class(module, each) for each in module.ancestors(node) if type(each) is ast.ClassDef), None)

    def lineage(self, cls: Class, below: tuple[Class, ...] = ()) -> Lineage:
        """The class and its bases in the order of look-up, up to the first classes outside the project."""
        if cls.node in self._lineages:
            return self._lineages[cls.node]
        for base in [] if below else reversed(self._first_bases(cls)):  # From the top, so that no recursion is deep.
            self.lineage(base, (cls,))
        order, is_settled = self._lineage(cls, below)
        if is_settled:
            self._lineages[cls.node] = order
        return order

    def _first_bases(self, cls: Class) -> list[Class]:
        """Its first base, that one's, and so on, as far as they are plain names without a lineage so far."""
        found = {cls: None}
        while cls.node.bases and cls.node not in self._lineages:
            origin, *others = self._values.names.origins(cls.module, cls.node.bases[0])
            if others or not isinstance(origin, Defined) or not isinstance(origin.binding.node, ast.ClassDef):
                break
            if (cls := Class(origin.module, origin.binding.node)) in found:
                break
            found[cls] = None
        return list(found)[1:]

    def _lineage(self, cls: Class, below: tuple[Class, ...]) -> tuple[Lineage, bool]:
        order: Lineage = [cls]
        is_settled = True
        for node in cls.node.bases:
            plain = node.value if isinstance(node, ast.Subscript) else node
            bases = self._values.whole_answer(cls.module, plain)
            is_settled &= self._values.is_final(cls.module, plain) or self._is_spelled_out(cls.module, plain, bases)
            for base in sorted(bases, key=_stable_order):
                if isinstance(base, Class):
                    order += [] if base in (cls, *below) else self.lineage(base, (cls, *below))
                    is_settled &= base.node in self._lineages
                elif not isinstance(base, External):
                    order.append(UNKNOWN)
                elif base.path not in _EMPTY_BASES:
                    order.append(base)
        return list(dict.fromkeys(reversed(order)))[::-1], is_settled

    def _is_spelled_out(self, module: Module, base: ast.expr, found: frozenset[Value]) -> bool:
        """The base can only be one class, and the solver has found it, so its answer will not grow."""
        return len(found) == 1 and [
            isinstance(each, External) or (isinstance(each, Defined) and isinstance(each.binding.node, ast.ClassDef))
            for each in self._values.names.origins(module, base)
        ] == [True]

    def library_bases(self, cls: Class | External) -> list[str]:
        """Not to be changed."""
        return [cls.path] if isinstance(cls, External) else self.from_lineage(_library_bases, cls)

    def from_lineage(self, compute: Callable[..., Result], cls: Class, *arguments: Hashable) -> Result:
        """`compute(lineage, *arguments)`, which is kept once the lineage is settled."""
        if (key := (compute, cls.node, arguments)) in self._derived:
            result: Result = self._derived[key]
        else:
            result = compute(self.lineage(cls), *arguments)
            if cls.node in self._lineages:
                self._derived[key] = result
        return result

    def is_network(self, value: Value) -> bool:
        """An instance of the project's own subclass of a torch module. To call it runs `forward`."""
        if type(value) is not Instance or type(value.of) is not Class:
            return False
        return any(base.startswith("torch.nn.") for base in self.library_bases(value.of))

    def subclasses(self, cls: Class) -> frozenset[Class]:
        """The class and all below it in the project."""
        solver, key = self._values.solver, ("subclasses", cls)
        found = solver.final.get(key) or solver.whole(lambda: solver.ask(key, self._subclasses, cls, capped=False))
        return cast("frozenset[Class]", found)

    def _subclasses(self, top: Class) -> Iterable[Value]:
        found: set[Value] = {top}
        pending = list(found)
        for cls in pending:
            children = self._values.solver.ask(("children", cls), self._children, cls, capped=False) - found
            found |= children
            pending += children
        return found

    def _children(self, cls: Class) -> Iterator[Class]:
        for module in self._values.project.modules_with(cls.node.name):
            for mention in module.mentions(cls.node.name):
                node = module.parent(mention)
                node = module.parent(node) if isinstance(node, ast.Subscript) else node
                if isinstance(node, ast.ClassDef) and cls in self._values.partial_answer(module, mention):
                    yield Class(module, node)

    def attribute(self, owner: Class | Instance | Super, name: str) -> Iterable[Value]:
        cls = owner if isinstance(owner, Class) else owner.of
        if isinstance(cls, External):
            return [library.attribute(cls.path, name, owner if type(owner) is Instance else Instance(cls))]
        return self._values.solver.ask((owner, name), self._attribute, owner, cls, name)

    def _attribute(self, owner: Class | Instance | Super, cls: Class, name: str) -> Iterator[Value]:
        known = self._values.objects.classes
        candidates = known.stores_of(name) if isinstance(owner, Instance) else []
        stores = known.stores(cls, name) if candidates else []
        for module, target in stores:
            yield from self._values.assigned(module, target)
        if isinstance(owner, Instance):
            yield from self._values.records.copied(cls, name)
        inherited: list[Value] = []
        for base in known.lineage(cls)[isinstance(owner, Super) :]:
            if isinstance(base, Class):
                if bindings := base.module.index.scope_of[base.node].bindings.get(name):
                    is_field = isinstance(owner, Instance) and name in known.fields(base)
                    for binding in bindings:
                        found = self._values.of_binding(base.module, binding)
                        is_bare = is_field and getattr(base.module.parent(binding.node), "value", 0) is None
                        for value in found - {UNKNOWN} if is_bare and known._is_made_in_sight(base) else found:
                            for each in known._implementations(cls, value, name) or [value]:
                                yield from self._bound(each, owner)
                    if is_field:
                        yield from self._values.solver.ask(("field", base, name), self._given_for, base, name)
                    break
                if name == "__init__" and _has_generated_constructor(base.node):
                    inherited.append(UNKNOWN)
                    break
            elif isinstance(base, Unknown):
                inherited.append(UNKNOWN)
            elif isinstance(owner, Class):
                inherited.append(Member(base.path, name, None))
            else:
                inherited.append(library.attribute(base.path, name, Instance(cls)))
        else:
            inherited = inherited or [UNKNOWN]
        if inherited and not stores and (not candidates or self._values.solver.nothing_more_comes()):
            yield from inherited

    def special(self, instance: Instance, name: str) -> list[Function]:
        """The project's own method that Python calls for an operator."""
        return self.from_lineage(self._special, instance.of, name) if type(instance.of) is Class else []

    def _special(self, lineage: Lineage, name: str) -> list[Function]:
        for base in lineage:
            if isinstance(base, Class) and (bindings := base.module.index.scope_of[base.node].bindings.get(name)):
                nodes = (each.node for each in bindings if isinstance(each.node, ast.FunctionDef))
                return [Function(base.module, each, True) for each in nodes if not self._serves_many(base, each)]
        return []

    def _serves_many(self, cls: Class, method: ast.FunctionDef) -> bool:
        """Instances are not told apart, so the operator would give each caller what all of them get."""
        project, name = self._values.project, cls.node.name
        if len(project.files_with(name)) > _MAX_FILES:
            return True
        return bool(method.args.vararg or method.args.kwarg) and len(project.mentions(name)) > _MAX_WRAPPINGS

    def fields(self, cls: Class) -> list[str]:
        """The parameters of the constructor that a dataclass or a named tuple is given."""
        return self.from_lineage(_fields, cls)

    def _is_made_in_sight(self, record: Class) -> bool:
        """Only calls that name the class give its fields their values."""
        mentions = self._values.project.mentions(record.node.name)
        has_copies = any(each.mentions(word) for each, _ in mentions for word in _COPY_A_RECORD)
        has_copies = has_copies or bool(record.module.mentions("cls"))
        return bool(mentions) and not has_copies and all(call_of(*each) for each in mentions)

    def _given_for(self, base: Class, field: str) -> Iterator[Value]:
        objects = self._values.objects
        for cls in objects.classes.subclasses(base):
            position = fields.index(field) if field in (fields := objects.classes.fields(cls)) else None
            for module, call in self._givers(cls.node.name, position, field):
                if cls in objects.partial_answer(module, call.func):
                    yield from self._values.spreads.given(module, call, position, field)

    def _calls_that_give(self, name: str, position: int | None, field: str) -> list[tuple[Module, ast.Call]]:
        calls = ((module, call_of(module, each)) for module, each in self._values.project.mentions(name))
        return [
            (module, call)
            for module, call in calls
            if call and (known_argument(call, position, field) or has_stars(call))
        ]

    def _implementations(self, cls: Class, method: Value, name: str) -> list[Value]:
        """An abstract method stands for those of the subclasses."""
        if not isinstance(method, Function) or not _is_abstract(method.node):
            return []
        scopes = ((each.module, each.module.index.scope_of[each.node]) for each in self.subclasses(cls))
        nodes = ((module, binding.node) for module, scope in scopes for binding in scope.bindings.get(name, ()))
        functions = (Function(module, node) for module, node in nodes if isinstance(node, ast.FunctionDef))
        return [each for each in functions if each.node is not method.node]

    def _bound(self, value: Value, owner: Class | Instance | Super) -> Iterable[Value]:
        if not isinstance(value, Function):
            return [value]
        kinds = decorators(value.node)
        if kinds & {"setter", "deleter"}:
            return []
        if kinds & {"property", "cached_property"}:
            return self._values.functions.returned(value)
        is_bound = "classmethod" in kinds or ("staticmethod" not in kinds and not isinstance(owner, Class))
        return [Function(value.module, value.node, is_bound)]

    def _stores_of(self, name: str) -> list[tuple[Module, ast.Attribute]]:
        modules = (each for each in self._values.project.modules_with(name) if name in each.assigned_attributes)
        nodes = ((module, node) for module in modules for node in module.attributes[name])
        return [(module, node) for module, node in nodes if isinstance(node.ctx, ast.Store)]

    def stores(self, cls: Class, name: str) -> list[tuple[Module, ast.Attribute]]:
        """The assignments that are made on instances of the class, its bases or its subclasses."""
        stores = self.stores_of(name)
        family = self.subclasses(cls).union(self.lineage(cls)) if stores else frozenset()
        held_by, classes_of = self._values.partial_answer, self._classes_of
        return [
            (module, node) for module, node in stores if not family.isdisjoint(classes_of(held_by(module, node.value)))
        ]


def _classes_of(values: frozenset[Value]) -> set[Class]:
    return {each.of for each in values if type(each) is Instance and type(each.of) is Class}


def _is_abstract(method: FunctionNode) -> bool:
    last = None if isinstance(method, ast.Lambda) else method.body[-1]
    if isinstance(last, ast.Raise) and last.exc and not isinstance(method, ast.Lambda):
        is_alone = len(method.body) == 1 + (ast.get_docstring(method, clean=False) is not None)
        if is_alone and last_name(getattr(last.exc, "func", last.exc)) == "NotImplementedError":
            return True
    is_empty = not isinstance(method, ast.Lambda) and all(
        isinstance(each, ast.Pass) or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        for each in method.body
    )
    return (is_empty and vars(method)["name"] != "__init__") or "abstractmethod" in decorators(method)


def _has_generated_constructor(node: ast.ClassDef) -> bool:
    keywords = (ast.unparse(keyword) for each in node.decorator_list for keyword in getattr(each, "keywords", ()))
    return not decorators(node).isdisjoint(_GENERATE_A_CONSTRUCTOR) and "init=False" not in keywords


def _library_bases(lineage: Lineage) -> list[str]:
    return [base.path for base in lineage if type(base) is External]


def _fields(lineage: Lineage) -> list[str]:
    bases = (base for base in reversed(lineage) if type(base) is Class)
    return list(dict.fromkeys(name for base in bases for name in base.module.shared(_own_fields, base.node)))


def _own_fields(_: Module, node: ast.ClassDef) -> list[str]:
    if "dataclass" not in decorators(node) and "NamedTuple" not in map(last_name, node.bases):
        return []
    declared = (each for each in node.body if isinstance(each, ast.AnnAssign))
    return [ast.unparse(each.target) for each in declared if "ClassVar" not in ast.unparse(each.annotation)]


def _stable_order(value: Value) -> str:
    if isinstance(value, Class):
        return f"{value.module.file}:{value.node.lineno}"
    return value.path if isinstance(value, External) else ""
