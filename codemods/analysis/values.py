"""What an expression can hold, followed through the whole project. A variable's name plays no part."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cache

from rl_migrate.codemods.analysis.calls import argument, keyword_of, literal
from rl_migrate.codemods.analysis.classes import Classes
from rl_migrate.codemods.analysis.containers import Containers
from rl_migrate.codemods.analysis.functions import Functions
from rl_migrate.codemods.analysis.guards import guarded
from rl_migrate.codemods.analysis.indirect import Indirect
from rl_migrate.codemods.analysis.kinds import (
    NONE,
    Class,
    Constant,
    Container,
    ContainerMethod,
    Function,
    Instance,
    Member,
    Origin,
    Partial,
    Site,
    Super,
    Value,
)
from rl_migrate.codemods.analysis.models import gym_library, library
from rl_migrate.codemods.analysis.models.stepping import after_steps
from rl_migrate.codemods.analysis.models.tensordicts import TensorDicts
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, Defined, External, Names, OwnModule, Unknown
from rl_migrate.codemods.analysis.records import RECORDS, Records, is_row_type
from rl_migrate.codemods.analysis.scopes import COMPREHENSIONS, VARIABLES, Binding
from rl_migrate.codemods.analysis.solver import Solver, union
from rl_migrate.codemods.analysis.spreads import Spreads

_MAX_PATH_PARTS = 9
_LISTS = (ast.List, ast.ListComp, ast.Tuple)
_ONLY_UNKNOWN: frozenset[Value] = frozenset({UNKNOWN})


class Values:
    """An answer with `UNKNOWN` beside other values says "perhaps"; one without it is complete."""

    def __init__(self, names: Names, objects: Values | None = None) -> None:
        self.names = names
        self.objects = objects or self
        """Says what a callee, an owner or a holder is. The routes ask it, and carry what `self` answers."""
        self.project = names.project
        self.solver: Solver[Value] = Solver(UNKNOWN, keeps_large=objects is None)
        self._final = self.solver.final
        self._library_attribute = cache(library.attribute)
        self.classes = Classes(self)
        self.functions = Functions(self)
        self.containers = Containers(self)
        self.records = Records(self)
        self.spreads = Spreads(self)
        self.indirect = Indirect(self)
        self.tensordicts = TensorDicts(self)

    def of(self, module: Module, node: ast.expr) -> frozenset[Value]:
        return self._final.get(node) or self.partial_answer(module, node) or _ONLY_UNKNOWN

    def is_unknown(self, module: Module, node: ast.expr) -> bool:
        return self.of(module, node) - {NONE} <= {UNKNOWN}

    def partial_answer(self, module: Module, node: ast.expr) -> frozenset[Value]:
        """As `of`, but empty while a circular question has found nothing yet."""
        if (found := self._final.get(node)) is not None:
            return found
        if type(node) is ast.Name:
            if binding := self._sole_binding(module, node):
                found = self._final.get(binding) or self.solver.ask(binding, self._binding, module, binding)
                if binding in self._final:
                    self._final[node] = found
                return found
        elif type(node) is ast.Constant:
            found = self._final[node] = frozenset((self.constant(module, node),))
            return found
        elif type(node) is ast.Attribute and self.objects is self and (owners := self._final_owners(module, node)):
            # One question serves all the reads of `self.x` in a class, and all of `torch.zeros` in the project.
            found = self.solver.ask(key := (owners, node.attr), self._attribute_of, owners, node.attr)
            if key in self._final:
                self._final[node] = found
            return found
        return self.solver.ask(node, self._expression, module, node)

    def whole_answer(self, module: Module, node: ast.expr) -> frozenset[Value]:
        """As `partial_answer`, but final in the middle of another question too. For what names a class."""
        return self._final.get(node) or self.solver.whole(self.partial_answer, module, node)

    def _final_owners(self, module: Module, node: ast.Attribute) -> frozenset[Value] | None:
        if type(node.value) is ast.Name:
            self.partial_answer(module, node.value)
        return self._final.get(node.value)

    def _attribute_of(self, owners: frozenset[Value], name: str) -> frozenset[Value]:
        return union([self.attribute(owner, name) for owner in owners])

    def constant(self, module: Module, node: ast.Constant) -> Value:
        # 1.0 equals 1, and a set would keep whichever came first.
        return Constant(node.value, "float") if type(node.value) is float else Constant(node.value)

    def item_of(self, origin: Origin, key: object) -> Iterable[Value]:
        return _ONLY_UNKNOWN

    def is_final(self, module: Module, node: ast.expr) -> bool:
        return ((type(node) is ast.Name and self._sole_binding(module, node)) or node) in self._final

    def _sole_binding(self, module: Module, node: ast.Name) -> Binding | None:
        """Half of all expressions are a name that holds what one binding does, and need no question of their own."""
        if node.id in module.tested_or_stepped and module.may_be_narrowed(node):
            return None
        bindings = self.names.bindings(module, node)
        return bindings[0] if len(bindings) == 1 and bindings[0] and bindings[0].name != "*" else None

    def is_near(self, module: Module, node: ast.expr) -> bool:
        """It can be told without following anything: `self`, `super()`, a definition, an import, or a new instance."""
        if isinstance(node, ast.Call):
            return isinstance(node.func, ast.Name) and self.is_near(module, node.func)
        for binding in self.names.bindings(module, node) if isinstance(node, ast.Name) else ():
            parent = binding and module.parent(binding.node)
            if isinstance(parent, ast.arguments):
                return parent.args[:1] == [binding and binding.node] and isinstance(
                    module.parent(module.parent(parent)), ast.ClassDef
                )
            if binding and isinstance(binding.node, ast.Name):
                maker = (
                    parent.value.func if isinstance(parent, ast.Assign) and isinstance(parent.value, ast.Call) else None
                )
                makers = self.names.bindings(module, maker) if isinstance(maker, ast.Name) else [None]
                return all(each and isinstance(each.node, (ast.ClassDef, ast.alias)) for each in makers)
        return isinstance(node, ast.Name)

    def of_binding(self, module: Module, binding: Binding) -> frozenset[Value]:
        return self.solver.ask(binding, self._binding, module, binding)

    def attribute(self, value: Value, name: str) -> Iterable[Value]:
        if type(value) is Instance and type(value.of) is External:
            if value.of in RECORDS:
                return self.records.attribute(value, name)
            return (self._library_attribute(value.of.path, name, value),)
        if type(value) is Instance or type(value) is Class or type(value) is Super:
            return self.classes.attribute(value, name)
        if type(value) is External:
            return [External(f"{value.path}.{name}") if value.path.count(".") < _MAX_PATH_PARTS else UNKNOWN]
        if type(value) is OwnModule:
            return self._from_origins(self.names.member(value, name))
        if type(value) is Container:
            return [ContainerMethod(value, name)]
        return [] if value == NONE else [UNKNOWN]

    def result(self, callee: Value) -> Iterable[Value]:
        """What a call returns, whatever its arguments."""
        if type(callee) is Member:
            return [library.method_result(callee)]
        if type(callee) is Function:
            return self.functions.returned(callee)
        if type(callee) is External and gym_library.is_gym(callee.path):
            return [gym_library.result(callee.path, None)]
        if type(callee) is Class or type(callee) is External:
            return [Instance(callee)]
        if type(callee) is Partial:
            inner = self.objects.partial_answer(callee.module, callee.node.args[0])
            return self.solver.ask(callee, lambda: [value for each in inner for value in self.result(each)])
        if callee == NONE:
            return []
        return [UNKNOWN, *(value for each in self.indirect.runs(callee) for value in self.functions.returned(each))]

    def made_by(self, module: Module, factory: ast.expr) -> Iterable[Value]:
        """What a field's or a `defaultdict`'s factory gives."""
        if self.names.path(module, factory) in (*library.KEEPS_ELEMENTS, *library.MAKES_A_DICT):
            return [Container(module, factory)]
        return [value for each in self.objects.partial_answer(module, factory) for value in self.result(each)]

    def declared(
        self, module: Module, annotation: ast.AST | None, aliases: tuple[ast.AST, ...] = ()
    ) -> Iterator[Value]:
        """The instances that an annotation promises; none if it promises nothing of use."""
        annotation = module.quoted.types.get(annotation, annotation) if annotation else None
        if isinstance(annotation, ast.BinOp):
            yield from self.declared(module, annotation.left, aliases)
            yield from self.declared(module, annotation.right, aliases)
        elif isinstance(annotation, ast.Subscript):
            name = module.imported_name(annotation.value)
            parts = annotation.slice.elts if isinstance(annotation.slice, ast.Tuple) else [annotation.slice]
            if name in ("Optional", "Union", "Annotated", "Final", "ClassVar"):
                for part in parts[: 1 if name == "Annotated" else None]:
                    yield from self.declared(module, part, aliases)
            else:
                yield from self.declared(module, annotation.value, aliases)
        elif isinstance(annotation, (ast.Name, ast.Attribute)):
            for origin in self.names.origins(module, annotation):
                alias = origin.module.parent(origin.binding.node) if isinstance(origin, Defined) else None
                if isinstance(origin, Defined) and isinstance(alias, ast.Assign) and alias not in aliases:
                    yield from self.declared(origin.module, alias.value, (*aliases, alias))
            for value in self.whole_answer(module, annotation):
                is_vague = isinstance(value, External) and value.path.startswith(("typing", "collections", "builtins."))
                if isinstance(value, (Class, External)) and not is_vague:
                    yield Instance(value)

    def assigned(self, module: Module, target: ast.AST) -> Iterable[Value]:
        """What a statement stores in a name, attribute or item."""
        parent = module.parent(target)
        if isinstance(parent, (ast.Assign, ast.NamedExpr)):
            return self.partial_answer(module, parent.value)
        if isinstance(parent, ast.AnnAssign):
            found = self.partial_answer(module, parent.value) if parent.value else _ONLY_UNKNOWN
            return self.narrowed(found, module, parent.annotation)
        if isinstance(parent, (ast.For, ast.AsyncFor, ast.comprehension)):
            return union([*map(self.containers.iterated, self.partial_answer(module, parent.iter))])
        if isinstance(parent, (ast.Tuple, ast.List)):
            position = [each is target for each in parent.elts].index(True)
            position -= len(parent.elts) * any(isinstance(each, ast.Starred) for each in parent.elts[:position])
            return union([self.containers.item(whole, position) for whole in self.assigned(module, parent)])
        if isinstance(parent, ast.Starred):
            return [Container(module, parent)]
        if isinstance(parent, ast.AugAssign) and isinstance(parent.value, _LISTS) and isinstance(target, ast.expr):
            return [Container(module, target, "chain"), UNKNOWN]
        if isinstance(parent, ast.withitem):
            opened = parent.context_expr
            if isinstance(opened, ast.Call) and opened.args and self.names.path(module, opened.func) in library.LENDS:
                return self.partial_answer(module, opened.args[0])
            managers = self.objects.partial_answer(module, opened)
            return [each for one in managers for each in self._entered(one)]
        return _ONLY_UNKNOWN

    def _entered(self, manager: Value) -> Iterable[Value]:
        if type(manager) is Container and manager.form == "lent":
            return self.containers.iterated(manager._replace(form="plain"))
        return [each for way in self.attribute(manager, "__enter__") for each in self.result(way)]

    def narrowed(self, found: Iterable[Value], module: Module, annotation: ast.expr | None) -> frozenset[Value]:
        """The values, with what an annotation promises in place of `UNKNOWN`."""
        values = frozenset(found)
        promised = set(self.declared(module, annotation)) if annotation and UNKNOWN in values else None
        return values - _ONLY_UNKNOWN | promised if promised else values

    def _expression(self, module: Module, node: ast.expr) -> Iterable[Value]:
        if type(node) is ast.Attribute:
            return self._attribute_of(self.partial_answer(module, node.value), node.attr)
        if type(node) is ast.Name:
            return self._name(module, node)
        if type(node) is ast.Call:
            return union([self._call(module, node, callee) for callee in self.partial_answer(module, node.func)])
        if isinstance(node, ast.Subscript):
            return union([self._subscript(module, node, owner) for owner in self.partial_answer(module, node.value)])
        if isinstance(node, (ast.IfExp, ast.BoolOp)):
            choices = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
            return union([self.partial_answer(module, choice) for choice in choices])
        if isinstance(node, (ast.NamedExpr, ast.Await)):
            return self.partial_answer(module, node.value)
        if isinstance(node, (ast.List, ast.Tuple, ast.Set, ast.Dict, *COMPREHENSIONS)):
            return [Container(module, node)]
        if isinstance(node, ast.BinOp) and (isinstance(node.left, _LISTS) or _is_looped_over(module, node)):
            return [Container(module, node)]
        if isinstance(node, ast.Lambda):
            return [Function(module, node)]
        return [UNKNOWN]

    def _subscript(self, module: Module, node: ast.Subscript, owner: Value) -> Iterable[Value]:
        if (found := self.tensordicts.subscript(module, owner, node.slice)) is not None:
            return found
        if isinstance(node.slice, ast.Slice):
            return [Container(module, node) if isinstance(owner, Container) else UNKNOWN]
        return self.containers.item(owner, node.slice.value if isinstance(node.slice, ast.Constant) else None)

    def _name(self, module: Module, node: ast.Name) -> Iterable[Value]:
        bindings = self.names.bindings(module, node)
        variables = [each for each in bindings if each and isinstance(each.node, VARIABLES)]
        if len(variables) < len(bindings):
            return self._from_origins(self.names.origins(module, node))
        if isinstance(module.index.scope_at[node].node, ast.Lambda):
            variables = _before_rebinding(module, node, variables)
        if self.objects is not self or not module.may_be_narrowed(node):
            return union([self.of_binding(module, each) for each in variables])
        return union([after_steps(self, module, node, each, guarded(self, module, node, each)) for each in variables])

    def _call(self, module: Module, node: ast.Call, callee: Value) -> Iterable[Value]:
        if type(callee) is External:
            return self._library_call(module, node, callee)
        if type(callee) is ContainerMethod:
            return self.containers.method_result(callee, node, module)
        if type(callee) is Instance and is_row_type(callee):
            return [self.records.row(module, node)]
        found = self.tensordicts.call(module, node, callee) if type(callee) in (Member, Instance) else None
        return self.result(callee) if found is None else found

    def _library_call(self, module: Module, node: ast.Call, callee: External) -> Iterable[Value]:
        path = callee.path
        if path in library.RETURNS_ITS_ARGUMENT and len(node.args) > library.RETURNS_ITS_ARGUMENT[path]:
            return self.partial_answer(module, node.args[library.RETURNS_ITS_ARGUMENT[path]])
        if path in library.KEEPS_ELEMENTS or path in library.MAKES_A_DICT:
            return [Container(module, node)]
        if path in library.DECLARES_A_FIELD:  # Only a dataclass's constructor is followed to what else it may hold.
            return [*self._field_default(module, node), *[UNKNOWN] * (path != "dataclasses.field")]
        if path in library.ZIPS or path == "builtins.enumerate":
            return [Container(module, node, "zip" if path in library.ZIPS else "enumerate")]
        if path in library.CHAINS:
            return [Container(module, node, "chain")]
        if path in library.NAMESPACES or path in library.HOLDS_MODULES or path == library.MAKES_A_ROW_TYPE:
            return [Instance(callee, Site(module, node))]
        if path == "functools.reduce" and node.args:
            functions = self.objects.partial_answer(module, node.args[0])
            steps = [value for each in functions for value in self.result(each)]
            return [UNKNOWN, *steps, *(value for each in node.args[2:] for value in self.partial_answer(module, each))]
        if path == "numpy.random.choice" and len(node.args) == 1 and not keyword_of(node, "size"):
            lists = [each for each in self.partial_answer(module, node.args[0]) if type(each) is Container]
            if lists or not self.solver.nothing_more_comes():
                return [value for each in lists for value in self.containers.iterated(each)]
        if path == "builtins.map" and node.args:
            return [Container(module, node, "map")]
        is_best = path in ("builtins.min", "builtins.max") and len(node.args) == 1 and keyword_of(node, "key")
        if is_best or (path in ("builtins.next", "random.choice") and node.args):
            return union([*map(self.containers.iterated, self.partial_answer(module, node.args[0]))])
        if (found := self.tensordicts.call(module, node, callee)) is not None:
            return found
        if gym_library.is_gym(path):
            return [gym_library.result(path, Site(module, node))]
        if path == "functools.partial" and node.args:
            return [Partial(module, node)]
        if path == "builtins.super":
            owner = self.classes.around(module, node)
            return [Super(owner) if owner else UNKNOWN]
        return [UNKNOWN] if path.startswith("builtins.") else self.result(callee)

    def _field_default(self, module: Module, field: ast.Call) -> Iterable[Value]:
        if (factory := argument(field, None, "default_factory", "factory")) is None:
            default = argument(field, 0, "default")
            name = getattr(getattr(module.parent(field), "target", None), "id", "")
            is_assigned = any(isinstance(each.ctx, ast.Store) for each in module.attributes.get(name, ()))
            if default is None and is_assigned and literal(argument(field, None, "init")) is False:
                return ()  # It holds only what is assigned to it.
            return self.partial_answer(module, default) if default else _ONLY_UNKNOWN
        return self.made_by(module, factory)

    def _from_origins(self, origins: Iterable[External | OwnModule | Defined | Unknown]) -> Iterator[Value]:
        for origin in origins:
            if isinstance(origin, Defined):
                yield from self.of_binding(origin.module, origin.binding)
            else:
                yield origin

    def _binding(self, module: Module, binding: Binding) -> Iterable[Value]:
        node = binding.node
        if type(node) is ast.Name:
            return self.assigned(module, node)
        if type(node) is ast.arg:
            return self.narrowed(self.functions.parameter(module, node), module, node.annotation)
        if type(node) is ast.alias or node in module.copies.paths:
            return self._from_origins(self.names.origins_of(module, binding, binding.name))
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return [Function(module, node)]
        return [Class(module, node) if isinstance(node, ast.ClassDef) else UNKNOWN]


def _is_looped_over(module: Module, node: ast.BinOp) -> bool:
    """Most sums are of numbers and tensors, and following their operands is costly."""
    return isinstance(node.op, ast.Add) and getattr(module.parent(node), "iter", None) is node


def _before_rebinding(module: Module, read: ast.Name, bindings: list[Binding]) -> list[Binding]:
    """In `env = Batch([lambda: env])`, the lambda is there to be called before the name is bound again."""
    statement = module.statement(read)
    if not isinstance(statement, ast.Assign) or not isinstance(statement.value, ast.Call):
        return bindings
    rebinds = any(each.node in statement.targets for each in bindings)
    return [each for each in bindings if rebinds and module.span(each.node) < module.span(statement)[:1]] or bindings
