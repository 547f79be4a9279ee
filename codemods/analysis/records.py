"""Objects that hold just what they are given: namespaces and named tuples, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.calls import argument, keyword_of
from rl_migrate.codemods.analysis.classes import Lineage
from rl_migrate.codemods.analysis.kinds import Class, Instance, Site, Value
from rl_migrate.codemods.analysis.models import library
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

_ROW = External("collections.namedtuple.<row>")
_ROW_TYPE = External(library.MAKES_A_ROW_TYPE)
RECORDS = frozenset({_ROW, *map(External, library.NAMESPACES)})


def is_record(value: Value) -> bool:
    return type(value) is Instance and value.of in RECORDS


def is_row_type(value: Value) -> bool:
    return type(value) is Instance and value.of == _ROW_TYPE


class Records:
    def __init__(self, values: Values) -> None:
        self._values = values

    def row(self, module: Module, call: ast.Call) -> Instance:
        return Instance(_ROW, Site(module, call))

    def fields(self, maker: Value) -> list[str]:
        """The names that a call gives its positional arguments: that of a named tuple's or a dataclass's type."""
        if isinstance(maker, Class):
            return self._values.objects.classes.fields(maker)
        if not isinstance(maker, Instance) or not is_row_type(maker) or maker.site is None:
            return []
        given = argument(maker.site.call, 1, "field_names")
        if isinstance(given, (ast.List, ast.Tuple)):
            return [string_of(each) or "" for each in given.elts]
        return (string_of(given) or "").replace(",", " ").split()

    def attribute(self, record: Instance, name: str) -> Iterable[Value]:
        return self._values.solver.ask((record, name), self._attribute, record, name)

    def copied_into(self, cls: Class) -> list[tuple[Module, ast.expr]]:
        """The mappings whose entries its constructors make attributes of."""
        return self._values.objects.classes.from_lineage(_copies, cls)

    def copied(self, cls: Class, name: str) -> Iterator[Value]:
        for module, mapping in self.copied_into(cls):
            if isinstance(mapping, ast.Call) and last_name(mapping.func) == "locals":
                scope = module.index.scope_at[module.statement(mapping)]
                for binding in scope.bindings.get(name, ()):
                    yield from self._values.of_binding(module, binding) if isinstance(binding.node, ast.arg) else ()
            else:
                yield from self._values.spreads.entries(module, mapping, name)

    def is_row(self, value: Value) -> bool:
        if not isinstance(value, Instance):
            return False
        if isinstance(value.of, Class):
            return "typing.NamedTuple" in self._values.objects.classes.library_bases(value.of)
        return value.of == _ROW

    def item(self, row: Instance, key: object) -> Iterable[Value]:
        """Its fields are of different kinds, so only a known position counts."""
        if not isinstance(key, int):
            return [UNKNOWN]
        names = [name for fields in self._layouts(row) for name in fields[key : key + 1 or None] or [""]]
        return [value for name in names for value in (self._values.attribute(row, name) if name else [UNKNOWN])]

    def _layouts(self, row: Instance) -> list[list[str]]:
        makers = self._values.objects.partial_answer(row.site.module, row.site.call.func) if row.site else [row.of]
        return [self.fields(each) for each in makers]

    def _attribute(self, record: Instance, name: str) -> Iterator[Value]:
        values = self._values
        if record.site is None:
            yield UNKNOWN
        elif record.of == _ROW:
            for fields in self._layouts(record):
                position = fields.index(name) if name in fields else None
                yield from values.spreads.given(record.site.module, record.site.call, position, name)
            return
        else:
            module, call = record.site.module, record.site.call
            yield from values.spreads.given(module, call, None, name)
            for source in call.args[:1] if not keyword_of(call, name) else ():
                yield from values.spreads.entries(module, source, name)
        for module, target in values.objects.classes.stores_of(name):
            if record in values.objects.partial_answer(module, target.value):
                yield from values.assigned(module, target)


def _copies(lineage: Lineage) -> list[tuple[Module, ast.expr]]:
    bases = (base for base in lineage if type(base) is Class)
    return [(base.module, each) for base in bases for each in base.module.shared(_own_copies, base.node)]


def _own_copies(module: Module, cls: ast.ClassDef) -> list[ast.expr]:
    """`x` of `self.__dict__.update(x)`, and of `for name, value in x.items(): setattr(self, name, value)`."""
    found = []
    for binding in module.index.scope_of[cls].bindings.get("__init__", ()):
        method = binding.node
        this = method.args.args[0].arg if isinstance(method, ast.FunctionDef) and method.args.args else None
        for read in (*module.attributes.get("__dict__", ()), *module.mentions("vars"), *module.mentions("setattr")):
            statement = module.statement(read)
            call = statement.value if isinstance(statement, ast.Expr) else None
            if module.index.scope_at[statement].node is not method or not isinstance(call, ast.Call):
                continue
            if ast.unparse(call.func) in (f"{this}.__dict__.update", f"vars({this}).update"):
                found += [*call.args, *(each.value for each in call.keywords if each.arg is None)]
            elif isinstance(loop := module.parent(statement), ast.For) and isinstance(loop.iter, ast.Call):
                view, names = loop.iter.func, ", ".join(map(ast.unparse, getattr(loop.target, "elts", ())))
                if isinstance(view, ast.Attribute) and ast.unparse(call) == f"setattr({this}, {names})":
                    found.append(view.value)
    return found
