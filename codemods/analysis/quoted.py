"""Types written in strings and in `# type:` comments, indexed at their real places like any other code."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rl_migrate.codemods.project.syntax import try_parse

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.module import Module

_TYPE_COMMENT = re.compile(rb"#\s*type:\s+(?!ignore\b)([^#\s][^#\r\n]*)")
_GENERICS = {
    "Optional",
    "Union",
    "List",
    "Dict",
    "Set",
    "FrozenSet",
    "Tuple",
    "Type",
    "Callable",
    "Sequence",
    "Mapping",
}
_GENERICS |= {"Iterable", "Iterator", "DefaultDict", "Deque", "Generator", "list", "set", "tuple", "type"}


@dataclass
class Quoted:
    types: dict[ast.AST, ast.AST] = field(default_factory=dict)
    """A string, and the tree that it holds."""
    roots: set[ast.AST] = field(default_factory=set)
    """The trees of strings and comments."""
    unplaced_words: set[str] = field(default_factory=set)
    """Words of quoted types that cannot be edited in place."""


def index_quoted_types(module: Module) -> Quoted:
    quoted = Quoted()
    pending: list[ast.AST] = list(_type_expressions(module))
    for comment, match in module.comments(_TYPE_COMMENT):
        start, text = comment + match.start(1), match[1].decode()
        tree = _placed(module, text, start, "func_type" if "->" in text else "eval")
        if tree is not None:
            statement = _statement_at(module, start)
            module.index.add(tree, statement, module.index.scope_at[statement])
            quoted.roots.add(tree)
    while pending:
        node = pending.pop()
        if not isinstance(node, ast.Constant):
            pending += _parts(module, node)
        elif isinstance(node.value, str) and node not in quoted.types:
            span = module.string_span(node)
            tree = span and _placed(module, f"({node.value}\n)", span[0] - 1, "eval")
            if tree is None:
                quoted.unplaced_words.update(re.findall(r"\w+", node.value))
            else:
                module.index.add(tree, node, module.index.scope_at[node])
                quoted.types[node] = tree
                quoted.roots.add(tree)
                pending.append(tree)
    return quoted


def _type_expressions(module: Module) -> Iterator[ast.expr]:
    annotations = [node.annotation for node in module.all(ast.arg)]
    annotations += [node.returns for node in module.all(ast.FunctionDef)]
    annotations += [node.returns for node in module.all(ast.AsyncFunctionDef)]
    for assignment in module.all(ast.AnnAssign):
        annotations.append(assignment.annotation)
        if module.imported_name(assignment.annotation) == "TypeAlias":
            annotations.append(assignment.value)
    yield from filter(None, annotations)
    for subscript in module.all(ast.Subscript):
        if module.imported_name(subscript.value) in _GENERICS and _is_not_a_variable(module, subscript.value):
            yield subscript
    for call in () if module.document.words.isdisjoint(("cast", "TypeVar")) else module.all(ast.Call):
        name = module.imported_name(call.func)
        if name in ("cast", "TypeVar") and _is_not_a_variable(module, call.func):
            yield from call.args[:1] if name == "cast" else call.args[1:]
            yield from (keyword.value for keyword in call.keywords if keyword.arg == "bound")


def _is_not_a_variable(module: Module, node: ast.expr) -> bool:
    """The name is a builtin, or comes from one of the standard library's modules of types."""
    node = node.value if isinstance(node, ast.Attribute) else node
    if not isinstance(node, ast.Name):
        return False
    for scope in module.index.scope_at[node].visible(node.id):
        for binding in scope.bindings.get(node.id, ()):
            origin = getattr(module.parent(binding.node), "module", None) or getattr(binding.node, "name", "")
            return isinstance(binding.node, ast.alias) and origin.startswith(("typing", "collections"))
    return True


def _parts(module: Module, node: ast.AST) -> list[ast.expr]:
    """The parts of a type that are types themselves."""
    if isinstance(node, ast.Subscript):
        name = module.imported_name(node.value)
        if name == "Annotated" and isinstance(node.slice, ast.Tuple):
            return node.slice.elts[:1]
        return [] if name == "Literal" else [node.slice]
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    return node.elts if isinstance(node, (ast.Tuple, ast.List)) else []


def _placed(module: Module, text: str, offset: int, mode: str) -> ast.AST | None:
    """The tree of a text that stands at an offset of the file, with the file's lines and columns."""
    tree = try_parse(text, mode)
    if not isinstance(tree, (ast.Expression, ast.FunctionType)):
        return None
    line = module.document.line_of(offset)
    column = offset - module.document.line_starts[line - 1]
    for node in ast.walk(tree):
        if isinstance(node, (ast.Lambda, ast.NamedExpr, ast.comprehension)):
            return None
        place = vars(node)
        for line_field, column_field in (("lineno", "col_offset"), ("end_lineno", "end_col_offset")):
            if line_field in place:
                place[column_field] += column if place[line_field] == 1 else 0
                place[line_field] += line - 1
    if isinstance(tree, ast.Expression):
        return None if isinstance(tree.body, ast.Tuple) and text.startswith("(") else tree.body
    return tree


def _statement_at(module: Module, offset: int) -> ast.AST:
    """The last statement that starts before the offset."""
    statements = (node for kind, nodes in module.index.nodes.items() if issubclass(kind, ast.stmt) for node in nodes)
    earlier = [node for node in statements if module.span(node)[0] <= offset]
    return max(earlier, key=module.span, default=module.tree)
