"""Reading and editing a method's parameters, and the two ends of its body."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.functions import default_of, positional_parameters
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.scopes import FunctionNode
from rl_migrate.codemods.editing.edits import Edit
from rl_migrate.codemods.editing.lines import Lines, first_line
from rl_migrate.codemods.editing.statements import before


def parameters(node: FunctionNode) -> dict[str, ast.expr | None]:
    """Each named parameter after `self`, with its default."""
    named = [*positional_parameters(node), *node.args.kwonlyargs]
    return {each.arg: default_of(node, each) for each in named[_takes_self(node) :]}


def _takes_self(node: FunctionNode) -> bool:
    return "staticmethod" not in decorators(node) and bool(positional_parameters(node))


def has_instance(node: ast.FunctionDef) -> bool:
    """Its body has a name for the object."""
    return _takes_self(node) and "classmethod" not in decorators(node)


def self_name(node: ast.FunctionDef) -> str:
    return next((each.arg for each in positional_parameters(node)), "self")


def add_parameters(module: Module, node: ast.FunctionDef, new: Sequence[str], keyword_only: bool) -> Edit:
    """Add parameters behind the named ones, on lines of their own if those have them."""
    arguments, code, layout = node.args, module.document.code, Lines(module)
    named = [*positional_parameters(node), *filter(None, [arguments.vararg]), *arguments.kwonlyargs]
    needs_star = keyword_only and not arguments.vararg and not arguments.kwonlyargs
    texts, gap = ["*"] * needs_star + list(new), " "
    if not named:
        start = code.index(b"(", module.span(node)[0]) + 1
        return Edit(start, start, ", ".join(texts + [""] * bool(arguments.kwarg)))
    if 1 < len(named) == len({each.lineno for each in named}):
        lead = code[module.document.line_starts[named[-1].lineno - 1] : module.span(named[-1])[0]].decode()
        gap = layout.newline_of(node) + lead.removesuffix(lead.lstrip())
    default = default_of(node, named[-1]) if named[-1] is not arguments.vararg else None
    end = module.span(default or named[-1])[1]
    for _ in range(code[module.span(named[-1])[1] : module.span(default)[0]].count(b"(") if default else 0):
        end = code.index(b")", end) + 1
    if marker := re.match(rb"\s*,\s*/", code[end:]):
        end += marker.end()
    if comment := re.match(rb",[ \t]*#[^\r\n]*", code[end:]):
        end, gap = end + comment.end(), layout.newline + gap if gap == " " else gap
        return Edit(end, end, "".join(f"{gap}{text}," for text in texts))
    return Edit(end, end, "".join(f",{gap}{text}" for text in texts))


def at_start(module: Module, node: ast.FunctionDef, lines: Sequence[str]) -> Edit:
    """New statements behind the docstring, and above the comments of the first statement."""
    first, code, starts = statements(node)[0], module.document.code, module.document.line_starts
    edit, indent = before(module, first, lines), Lines(module).indent(first).encode()
    if code[starts[first.lineno - 1] : edit.start].strip():
        return edit
    line = first_line(first)
    while code.startswith(indent + b"#", starts[line - 2]):
        line -= 1
    return Edit(starts[line - 1] + len(indent), starts[line - 1] + len(indent), edit.change)


def at_end(module: Module, node: ast.FunctionDef, statement: str) -> Edit:
    layout, last = Lines(module), node.body[-1]
    end = module.span(last)[1] + len(layout.trailing_comment(last).encode())
    gap = "; " if last.lineno == node.lineno else layout.newline_of(last) + layout.indent(node.body[0])
    return Edit(end, end, gap + statement)


def above_methods(module: Module, cls: ast.ClassDef, lines: Sequence[str]) -> Edit:
    """New lines of a class's body, and an empty one, above its first method. A tab stands for one level."""
    layout, first = Lines(module), next(each for each in cls.body if isinstance(each, ast.FunctionDef))
    start = module.document.line_starts[first_line(first) - 1]
    indent = layout.indent(first)
    lines = [indent + each.replace("\t", indent.removeprefix(layout.indent(cls))) for each in lines]
    return Edit(start, start, layout.newline_of(first).join([*lines, "", ""]))


def statements(node: ast.FunctionDef) -> list[ast.stmt]:
    """The body without its docstring, unless that is all there is."""
    first = node.body[0]
    return (node.body[1:] if isinstance(first, ast.Expr) and string_of(first.value) is not None else []) or node.body


def is_abstract(node: ast.FunctionDef) -> bool:
    only, *others = statements(node)
    is_empty = isinstance(only, ast.Pass) or (isinstance(only, ast.Expr) and isinstance(only.value, ast.Constant))
    return not others and (isinstance(only, ast.Raise) or (is_empty and bool(node.decorator_list)))


def may_fall_off(body: Sequence[ast.stmt]) -> bool:
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return may_fall_off(last.body) or may_fall_off(last.orelse)
    if isinstance(last, ast.With):
        return may_fall_off(last.body)
    if isinstance(last, ast.Try):
        return may_fall_off(last.orelse or last.body) or any(may_fall_off(each.body) for each in last.handlers)
    if isinstance(last, ast.While) and isinstance(last.test, ast.Constant):
        return any(isinstance(each, ast.Break) for each in ast.walk(last))
    return not isinstance(last, ast.Return | ast.Raise)
