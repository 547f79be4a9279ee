"""A parsed file, and questions about it that need no other file."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from rl_migrate.codemods.analysis.comments import comments_on
from rl_migrate.codemods.analysis.copies import take_out_copies
from rl_migrate.codemods.analysis.quoted import index_quoted_types
from rl_migrate.codemods.analysis.scopes import Binding, Index, Scope
from rl_migrate.codemods.project.document import WORD, Document
from rl_migrate.codemods.project.syntax import parse

Node = TypeVar("Node", bound=ast.AST)
Result = TypeVar("Result")
_STATEMENTS = {*ast.stmt.__subclasses__(), ast.ExceptHandler, ast.Module}
_DOCTEST_LINE = re.compile(r"^\s*(?:>>>|\.\.\.) (.*)", re.MULTILINE)


def last_name(node: ast.AST) -> str | None:
    """`c` of `a.b.c`."""
    if type(node) is ast.Attribute:
        return node.attr
    return node.id if type(node) is ast.Name else None


def string_of(node: ast.AST | None) -> str | None:
    return node.value if type(node) is ast.Constant and type(node.value) is str else None


def is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def root_of(node: ast.expr) -> ast.expr:
    """`a` of `a.b.c`."""
    while type(node) is ast.Attribute:
        node = node.value
    return node


def _attributes_by_ancestor(module: Module, name: str) -> dict[ast.AST, list[ast.Attribute]]:
    by_ancestor = defaultdict(list)
    for node in sorted(module.attributes.get(name, ()), key=module.span):
        for outer in module.ancestors(node):
            by_ancestor[outer].append(node)
    return by_ancestor


class Module:
    def __init__(self, file: Path, document: Document) -> None:
        self.file = file
        self.document = document
        self.span = document.span
        self.tree = parse(document)
        self.copies = take_out_copies(self.tree, document)
        self.index = Index(self.tree)
        self.parent: Callable[[ast.AST], ast.AST] = self.index.parents.__getitem__
        self.quoted = index_quoted_types(self)
        self.attributes = dict(self.index.attributes)
        self._shared: dict[object, Any] = {}

    def shared(self, compute: Callable[..., Result], *arguments: Hashable) -> Result:
        """`compute(self, *arguments)`, once for the module."""
        if (key := (compute, arguments)) not in self._shared:
            self._shared[key] = compute(self, *arguments)
        result: Result = self._shared[key]
        return result

    def all(self, kind: type[Node]) -> list[Node]:
        return self.index.nodes.get(kind, [])

    def attributes_in(self, outer: ast.AST, name: str) -> list[ast.Attribute]:
        """The uses of an attribute at any depth of a node, in the order of the text."""
        return self.shared(_attributes_by_ancestor, name).get(outer, [])

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node is not self.tree:
            node = self.index.parents[node]
            yield node

    def statement(self, node: ast.AST) -> ast.AST:
        """The node itself or the nearest statement or handler around it."""
        parents = self.index.parents
        while type(node) not in _STATEMENTS:
            node = parents[node]
        return node

    def block(self, statement: ast.AST) -> list[ast.stmt]:
        """The statement and its siblings."""
        fields = (value for _, value in ast.iter_fields(self.parent(statement)) if isinstance(value, list))
        return next(value for value in fields if statement in value)

    def text(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.document.code[start:end].decode(errors="replace")

    def string_span(self, node: ast.Constant) -> tuple[int, int] | None:
        """Where a string's value stands, unless escapes or concatenation make the source differ from it."""
        start, end = self.span(node)
        opening = re.match(rb"[ruRU]?('''|\"\"\"|'|\")", self.document.code[start : start + 4])
        if opening is None:
            return None
        start, end = start + opening.end(), end - len(opening[1])
        written = self.document.code[start:end].decode(errors="replace").replace("\r\n", "\n")
        return (start, end) if written == node.value else None

    def imported_name(self, node: ast.AST) -> str | None:
        """The last name of an expression, with an `as` undone. A cheap filter, and never proof."""
        return self._before_alias.get(node.id, node.id) if type(node) is ast.Name else last_name(node)

    def comments(self, pattern: re.Pattern[bytes]) -> Iterator[tuple[int, re.Match[bytes]]]:
        """Matches of the pattern in comments, each with the offset of its comment."""
        if lines := {self.document.line_of(match.start()) for match in pattern.finditer(self.document.code)}:
            for start, comment in comments_on(self.document, self.index, lines):
                yield from ((start, match) for match in pattern.finditer(comment))

    @cached_property
    def imports(self) -> list[Binding]:
        return [self.index.binding_of[alias] for alias in self.all(ast.alias)]

    @cached_property
    def strings(self) -> list[tuple[ast.Constant, str]]:
        return [(node, node.value) for node in self.all(ast.Constant) if type(node.value) is str]

    @cached_property
    def definitions(self) -> set[str]:
        """The names of its classes and functions, at any depth."""
        return {
            vars(node)["name"]
            for kind in (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
            for node in self.index.nodes.get(kind, ())
        }

    @cached_property
    def exits(self) -> dict[ast.AST, list[ast.AST]]:
        """The ways in which each function hands out a value."""
        by_function = defaultdict(list)
        for node in (*self.all(ast.Return), *self.all(ast.Yield), *self.all(ast.YieldFrom)):
            by_function[self.index.scope_at[node].node].append(node)
        return dict(by_function)

    @cached_property
    def assigned_attributes(self) -> frozenset[str]:
        return frozenset([node.attr for node in self.all(ast.Attribute) if type(node.ctx) is ast.Store])

    @cached_property
    def type_tests(self) -> dict[str, dict[Scope, list[ast.Call]]]:
        """The `isinstance` calls, by the variable that they test and the scope of their statement."""
        by_name: dict[str, dict[Scope, list[ast.Call]]] = defaultdict(dict)
        for node in self.index.reads.get("isinstance", ()):
            call = self.parent(node)
            if isinstance(call, ast.Call) and len(call.args) == 2 and isinstance(call.args[0], ast.Name):
                by_name[call.args[0].id].setdefault(self.index.scope_at[self.statement(call)], []).append(call)
        return dict(by_name)

    @cached_property
    def steps(self) -> dict[str, list[tuple[ast.Call, ast.Name]]]:
        """The calls `x.step(name)`, also through other calls as in `x.step(policy(name))`, by the variable."""
        by_name = defaultdict(list)
        for method in (*self.attributes.get("step", ()), *self.attributes.get("rand_step", ())):
            given = call = self.parent(method)
            while (
                isinstance(given, ast.Call)
                and len(given.args) == 1
                and (given is call or isinstance(given.func, ast.Name))
            ):
                given = given.args[0]
            if isinstance(call, ast.Call) and call.func is method and isinstance(given, ast.Name):
                by_name[given.id].append((call, given))
        return dict(by_name)

    @cached_property
    def tested_or_stepped(self) -> frozenset[str]:
        """The only variables that may be narrowed."""
        return frozenset({*self.type_tests, *self.steps})

    @cached_property
    def keywords(self) -> dict[str | None, list[ast.keyword]]:
        by_name = defaultdict(list)
        for node in self.all(ast.keyword):
            by_name[node.arg].append(node)
        return dict(by_name)

    def may_be_narrowed(self, read: ast.Name) -> bool:
        """Its value may depend on a test or a step before it."""
        scopes = self.type_tests.get(read.id)
        return read.id in self.steps or (scopes is not None and self.index.scope_at[self.statement(read)] in scopes)

    def mentions(self, name: str) -> list[ast.expr]:
        """Reads of the name, bare, aliased or as an attribute."""
        aliases = self._aliases.get(name, ())
        if not aliases and name not in self.attributes:
            return list(self.index.reads.get(name, ()))
        bare = [node for each in (name, *aliases) for node in self.index.reads.get(each, ())]
        return [*bare, *(node for node in self.attributes.get(name, ()) if isinstance(node.ctx, ast.Load))]

    @cached_property
    def postpones_annotations(self) -> bool:
        return self.file.suffix == ".pyi" or any(
            node.module == "__future__" and any(alias.name == "annotations" for alias in node.names)
            for node in self.all(ast.ImportFrom)
        )

    @cached_property
    def listed_exports(self) -> frozenset[str] | None:
        """The strings in statements about `__all__`."""
        bound = [binding.node for binding in self.index.top.bindings.get("__all__", ())]
        statements = {self.statement(node) for node in (*bound, *self.index.reads.get("__all__", ()))}
        names = (string_of(node) for statement in statements for node in ast.walk(statement))
        return frozenset(filter(None, names)) if bound else None

    @cached_property
    def looks_up_names(self) -> bool:
        """It can reach its own globals by a computed name."""
        return any(name in self.index.reads for name in ("eval", "exec", "globals")) or any(
            isinstance(lookup := self.parent(node), ast.Subscript) and last_name(lookup.value) == "modules"
            for node in self.index.reads.get("__name__", ())
        )

    @cached_property
    def unseen_uses(self) -> frozenset[str]:
        """Words in text that may run, but that no rule edits: magics, doctests, strings for `eval`."""
        words = set(WORD.findall(self.document.passed_over)) | self.quoted.unplaced_words
        words |= self.copies.reads & self.index.top.bindings.keys()
        for node, text in self.strings:
            if ">>>" in text:
                lines = _DOCTEST_LINE.findall(text)
                own = {word for line in lines if "import " in line for word in WORD.findall(line)}
                words |= {word for line in lines for word in WORD.findall(line)} - own
            elif self.looks_up_names and node not in self.quoted.types and not isinstance(self.parent(node), ast.Expr):
                words.update(WORD.findall(text))
        return frozenset(words)

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        by_original: dict[str, list[str]] = defaultdict(list)
        for alias, original in self._before_alias.items():
            by_original[original] += [] if alias == original else [alias]
        return dict(by_original)

    @cached_property
    def _before_alias(self) -> dict[str, str]:
        paths = {alias.asname: alias.name for alias in self.all(ast.alias) if alias.asname}
        paths.update({vars(node)["name"]: path for node, path in self.copies.paths.items()})
        return {name: path.rpartition(".")[2] for name, path in paths.items()}
