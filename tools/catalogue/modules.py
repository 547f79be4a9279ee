"""The names that one module binds, read from its source."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tools.catalogue.callables import Class, Function, FunctionNode, dotted, read_class, read_function


@dataclass(frozen=True)
class Import:
    module: str
    name: str | None


@dataclass(frozen=True)
class Alias:
    target: str


@dataclass(frozen=True)
class Value:
    references: tuple[str, ...] = ()
    """The names in a tuple, which may serve as a class's bases."""


@dataclass(frozen=True)
class Lazy:
    """A name that the module's `__getattr__` serves."""


Binding = Import | Alias | Value | Lazy | Class | Function


@dataclass
class Module:
    name: str
    is_package: bool = False
    is_compiled: bool = False
    bindings: dict[str, Binding] = field(default_factory=dict)
    star_imports: list[str] = field(default_factory=list)
    listed: list[str] | None = None
    """`__all__`."""
    stands_for: str | None = None
    """The module to which `__getattr__` passes every name."""
    submodule_aliases: dict[str, str] = field(default_factory=dict)
    """Submodules that exist only as entries of `sys.modules`, with the submodule that each stands for."""


def read_module(name: str, source: bytes, *, is_package: bool) -> Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # invalid escapes in old docstrings
        tree = ast.parse(source)
    reader = _Reader(Module(name, is_package))
    reader.read(tree.body)
    for lazy_name in reader.lazy_names():
        reader.module.bindings.setdefault(lazy_name, Lazy())
    reader.module.stands_for = reader.delegate()
    return reader.module


class _Reader:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._functions: dict[str, list[FunctionNode]] = {}
        self._values: dict[str, ast.expr] = {}

    def read(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._read_statement(statement)

    def lazy_names(self) -> Iterator[str]:
        hook: ast.AST | None = self._values.get("__getattr__") or self._functions.get("__getattr__", [None])[-1]
        if hook is None:
            return
        tables = [self._values.get(each.id) for each in _serving(hook) if isinstance(each, ast.Name)]
        for root in filter(None, [hook, *tables]):
            for node in _serving(root):
                match node:
                    case ast.Dict(keys=keys):
                        yield from _identifiers([key for key in keys if key])
                    case ast.Set(elts=elements):
                        yield from _identifiers(elements)
                    case ast.Compare(comparators=[ast.Tuple(elts=elements) | ast.List(elts=elements)]):
                        yield from _identifiers(elements)
                    case ast.Compare(comparators=elements):
                        yield from _identifiers(elements)
        yield from self.module.listed or ()

    def delegate(self) -> str | None:
        match self._functions.get("__getattr__"):
            case [ast.FunctionDef(body=[ast.Return(value=ast.Call(func=ast.Name(id="getattr"), args=[owner, _]))])]:
                binding = self.module.bindings.get(dotted(owner) or "")
                if isinstance(binding, Import):
                    return ".".join(filter(None, [binding.module, binding.name]))
        return None

    def _read_statement(self, statement: ast.stmt) -> None:
        bindings = self.module.bindings
        match statement:
            case ast.ClassDef(name=name):
                bindings[name] = read_class(statement)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                self._functions.setdefault(name, []).append(statement)
                bindings[name] = read_function(self._functions[name])
            case ast.Import(names=aliases):
                for alias in aliases:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    bindings[alias.asname or module] = Import(module, None)
            case ast.ImportFrom():
                self._read_import_from(statement)
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, value)
            case ast.AugAssign(target=ast.Name(id="__all__"), value=value):
                self.module.listed = [*(self.module.listed or ()), *_identifiers(list(ast.walk(value)))]
            case ast.Delete(targets=targets):
                for target in targets:
                    bindings.pop(dotted(target) or "", None)
            case ast.If(test=test, body=body, orelse=otherwise):
                self.read(otherwise)
                if not ast.unparse(test).endswith(("TYPE_CHECKING", "'__main__'")):
                    self.read(body)
            case ast.Try():
                # Handlers hold fallbacks, so what the body binds wins.
                for handler in statement.handlers:
                    self.read(handler.body)
                self.read(statement.body + statement.orelse + statement.finalbody)
            case ast.With(body=body):
                self.read(body)

    def _read_import_from(self, statement: ast.ImportFrom) -> None:
        parts = self.module.name.split(".")
        anchor = parts[: len(parts) - statement.level + self.module.is_package] if statement.level else []
        source = ".".join([*anchor, *filter(None, [statement.module])])
        for alias in statement.names:
            if alias.name == "*":
                self.module.star_imports.append(source)
            else:
                self.module.bindings[alias.asname or alias.name] = Import(source, alias.name)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        match target:
            case ast.Name(id="__all__"):
                self.module.listed = list(_identifiers(list(ast.walk(value))))
            case ast.Name(id=name):
                self._values[name] = value
                aliased = dotted(value)
                if aliased is None:
                    elements = value.elts if isinstance(value, ast.Tuple) else []
                    self.module.bindings[name] = Value(tuple(filter(None, map(dotted, elements))))
                elif aliased != name:
                    self.module.bindings[name] = Alias(aliased)
            case ast.Subscript(slice=ast.JoinedStr(values=[_, ast.Constant(value=str(suffix))])):
                if dotted(target.value) == "sys.modules" and isinstance(value, ast.Name):
                    self.module.submodule_aliases[self.module.name + suffix] = f"{self.module.name}.{value.id}"
            case ast.Tuple(elts=elements):
                for element in elements:
                    self._assign(element, ast.Constant(None))


def _serving(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a `__getattr__`, without the branches that only say why a name is gone."""
    match node:
        case ast.If(test=ast.Compare(ops=[ast.In() | ast.Eq()]), body=[*_, ast.Raise()], orelse=otherwise):
            children: Iterable[ast.AST] = otherwise
        case _:
            children = ast.iter_child_nodes(node)
            yield node
    for child in children:
        yield from _serving(child)


def _identifiers(nodes: list[ast.expr] | list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
            yield node.value
