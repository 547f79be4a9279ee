"""Editing a method's parameters and the start of its body."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import before


def parameters(node: ast.FunctionDef) -> dict[str, ast.expr | None]:
    """Each named parameter after `self`, with its default."""
    positional = [*node.args.posonlyargs, *node.args.args]
    defaults = [None] * (len(positional) - len(node.args.defaults)) + list(node.args.defaults)
    pairs = [*zip(positional, defaults, strict=True), *zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)]
    return {each.arg: default for each, default in pairs[takes_self(node) :]}


def takes_self(node: ast.FunctionDef) -> bool:
    return "staticmethod" not in decorators(node) and bool(node.args.posonlyargs or node.args.args)


def has_instance(node: ast.FunctionDef) -> bool:
    """Its body has a name for the object."""
    return takes_self(node) and "classmethod" not in decorators(node)


def self_name(node: ast.FunctionDef) -> str:
    return next((each.arg for each in (*node.args.posonlyargs, *node.args.args)), "self")


def add_parameters(module: Module, node: ast.FunctionDef, new: Sequence[str], keyword_only: bool) -> Edit:
    """Add parameters behind the named ones, on lines of their own if those have them."""
    arguments = node.args
    named = [*arguments.posonlyargs, *arguments.args, *filter(None, [arguments.vararg]), *arguments.kwonlyargs]
    needs_star = keyword_only and not arguments.vararg and not arguments.kwonlyargs
    starts = [each.lineno for each in named]
    gap = " "
    if len(starts) > 1 and len(set(starts)) == len(starts):
        line = module.document.line_starts[starts[-1] - 1]
        gap = Lines(module).newline_of(node) + re.sub(
            r"\S.*", "", module.document.code[line : module.span(named[-1])[0]].decode() + "x"
        )
    texts = ["*"] * needs_star + list(new)
    if not named:
        start = module.document.code.index(b"(", module.span(node)[0]) + 1
        return Edit(start, start, ", ".join(texts + [""] * bool(arguments.kwarg)))
    last = max(
        [*named, *arguments.defaults, *filter(None, arguments.kw_defaults)], key=lambda each: module.span(each)[1]
    )
    end, code = module.span(last)[1], module.document.code
    opened = code[module.span(named[-1])[1] : module.span(last)[0]].count(b"(") if last is not named[-1] else 0
    for _ in range(opened):
        end = code.index(b")", end) + 1
    if marker := re.match(rb"\s*,\s*/", code[end:]):
        end += marker.end()
    if comment := re.match(rb",[ \t]*#[^\r\n]*", code[end:]):
        return Edit(
            end + comment.end(),
            end + comment.end(),
            "".join(f"{gap if gap != ' ' else Lines(module).newline + gap}{text}," for text in texts),
        )
    return Edit(end, end, "".join(f",{gap}{text}" for text in texts))


def at_start(module: Module, node: ast.FunctionDef, lines: Sequence[str]) -> Edit:
    """New statements behind the docstring, and above the comments of the first statement."""
    first = statements(node)[0]
    edit = before(module, first, lines)
    line, starts = (
        min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))),
        module.document.line_starts,
    )
    if not module.document.code[starts[first.lineno - 1] : edit.start].strip():
        while module.document.code[starts[line - 2] : starts[line - 1]].startswith(
            Lines(module).indent(first).encode() + b"#"
        ):
            line -= 1
        start = starts[line - 1] + len(Lines(module).indent(first))
        return Edit(start, start, edit.change)
    return edit


def above_method(module: Module, node: ast.FunctionDef, lines: Sequence[str]) -> Edit:
    """New lines of a class's body, and an empty one, above a method and its decorators."""
    layout = Lines(module)
    start = module.document.line_starts[min([node.lineno, *(each.lineno for each in node.decorator_list)]) - 1]
    return Edit(start, start, layout.newline_of(node).join([*(layout.indent(node) + each for each in lines), "", ""]))


def statements(node: ast.FunctionDef) -> list[ast.stmt]:
    """The body without its docstring, unless that is all there is."""
    first = node.body[0]
    return (node.body[1:] if isinstance(first, ast.Expr) and string_of(first.value) is not None else []) or node.body


def is_abstract(node: ast.FunctionDef) -> bool:
    only = statements(node)
    is_empty = isinstance(only[0], ast.Pass) or (
        isinstance(only[0], ast.Expr) and isinstance(only[0].value, ast.Constant)
    )
    return len(only) == 1 and (isinstance(only[0], ast.Raise) or (is_empty and bool(node.decorator_list)))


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
