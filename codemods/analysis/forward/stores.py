"""From a store in a variable, an attribute or a container to the expressions that read it."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from rl_migrate.codemods.analysis.forward.holders import ANY, AS_KEY, ESCAPES, USED, End, Holder, Step, is_entry
from rl_migrate.codemods.analysis.kinds import NONE, Class, Container, Instance, Value
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, Defined, Names
from rl_migrate.codemods.analysis.records import is_record
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.analysis.values import Values

Steps = tuple[Step, ...]
_DISPLAYS = (ast.List, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.Call)


class Stores:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._names = values.names
        self._variable_reads = cache(self._reads_of_variable)
        self._attribute_reads = cache(self._reads_of_attribute)

    def target(self, module: Module, target: ast.AST, steps: Steps) -> Iterator[Holder | End]:
        if isinstance(target, ast.Tuple | ast.List):
            yield from self._unpacked(module, target.elts, steps) if steps else USED
        elif isinstance(target, ast.Attribute):
            yield from self.attribute(self._values.of(module, target.value), target.attr, steps)
        elif isinstance(target, ast.Subscript):
            is_slice = isinstance(target.slice, ast.Slice)
            inner = (*steps[:-1], ANY) if is_slice else (*steps, string_of(target.slice) or ANY)
            yield from self.container(module, target.value, inner)
        else:
            yield from self.variable(module, module.index.binding_of[target], steps)

    def variable(self, module: Module, binding: Binding, steps: Steps) -> Iterator[Holder | End]:
        scope = binding.scope
        yield from (Holder(where, each, steps) for where, each in self._variable_reads(module, binding))
        for later in scope.bindings.get(binding.name, ()):  # `x += y` reads `x`, and keeps the elements of a list.
            if later is not binding and isinstance(module.parent(later.node), ast.AugAssign):
                reads = self._names.uses(module, later)
                yield from [Holder(module, each, steps) for each in reads] if steps else USED
        if isinstance(scope.node, ast.ClassDef):
            yield from self.attribute([Class(module, scope.node)], binding.name, steps)
        elif scope.kind == "module":
            yield from ESCAPES if module.looks_up_names else ()
        elif any(module.index.scope_at[each] is scope for each in module.index.reads.get("locals", ())):
            yield "unknown"

    def attribute(self, owners: Collection[Value], name: str, steps: Steps) -> Iterator[Holder | End]:
        """A read on an object that may be anything is not followed, but leaves the answer open."""
        family: set[object] = set()
        for owner in set(owners) - {NONE}:
            if cls := class_of(owner):
                relatives = (*self._values.classes.lineage(cls), *self._values.classes.subclasses(cls))
                family.update(each for each in relatives if isinstance(each, Class))
            elif is_record(owner):
                family.add(owner)
            else:
                yield "unknown" if owner is UNKNOWN else "library"
        is_read = False
        for module, read, owners_there in self._attribute_reads(name) if family else ():
            if not family.isdisjoint(owners_there):
                is_read = True
                yield Holder(module, read, steps)
            elif UNKNOWN in owners_there:
                yield "unknown"
        if family and not is_read and not all(map(self._values.records.is_row, owners)):
            yield "unknown"  # It is there for a library, or is read by a computed name.

    def container(self, module: Module, node: ast.expr, steps: Steps) -> Iterator[Holder | End]:
        """The value is put into what `node` holds. `steps` end with its place there."""
        held = self._values.of(module, node) - {NONE}
        for each in held:
            if not isinstance(each, Container):
                yield "unknown" if each is UNKNOWN or class_of(each) else "library"
            elif isinstance(each.node, _DISPLAYS):
                yield Holder(each.module, each.node, steps)
        if not any(isinstance(each, Container) or each is UNKNOWN for each in held):
            return
        if isinstance(node, ast.Name):
            for binding in filter(None, self._names.bindings(module, node)):
                yield from self.variable(module, binding, steps)
        elif isinstance(node, ast.Attribute | ast.Subscript):
            yield from self.target(module, node, steps)

    def _unpacked(self, module: Module, parts: list[ast.expr], steps: Steps) -> Iterator[Holder | End]:
        outer, is_shifted = steps[-1], False
        for position, part in enumerate(parts if not is_entry(outer) else ()):
            is_shifted |= isinstance(part, ast.Starred)
            if outer in (position, ANY, AS_KEY) or (is_shifted and isinstance(outer, int) and outer >= position - 1):
                if isinstance(part, ast.Starred):
                    yield from self.target(module, part.value, (*steps[:-1], ANY))
                else:
                    yield from self.target(module, part, steps[:-1])

    def _reads_of_variable(self, module: Module, binding: Binding) -> list[tuple[Module, ast.expr]]:
        reads: list[tuple[Module, ast.expr]] = [(module, each) for each in self._names.uses(module, binding)]
        if binding.scope.kind == "module":
            mentions = self._names.shared(_mentions_by_definition, binding.name).get(Defined(module, binding), ())
            reads += [(where, node) for where, node in mentions if where is not module]
        return reads

    def _reads_of_attribute(self, name: str) -> list[tuple[Module, ast.expr, set[Value]]]:
        """Each with the classes and records that it may be read on."""
        return [
            (module, read, {class_of(each) or each for each in self._values.of(module, owner)})
            for module, read, owner in self._reads(name)
        ]

    def _reads(self, name: str) -> Iterator[tuple[Module, ast.expr, ast.expr]]:
        """Each `x.name` and `getattr(x, "name")`, with its `x`."""
        for module in self._names.project.modules_with(name):
            for node in module.attributes.get(name, ()):
                if isinstance(node.ctx, ast.Load):
                    yield module, node, node.value
            for call in map(module.parent, module.index.reads.get("getattr", ())):
                if isinstance(call, ast.Call) and list(map(string_of, call.args[1:2])) == [name]:
                    yield module, call, call.args[0]


def _mentions_by_definition(names: Names, name: str) -> dict[object, list[tuple[Module, ast.expr]]]:
    """Scripts share the names of their globals, so each mention is resolved once for all of them."""
    found: dict[object, list[tuple[Module, ast.expr]]] = defaultdict(list)
    for module, node in names.project.mentions(name):
        for origin in names.origins(module, node):
            found[origin].append((module, node))
    return found


def class_of(value: Value) -> Class | None:
    cls = value.of if isinstance(value, Instance) else value
    return cls if isinstance(cls, Class) else None
