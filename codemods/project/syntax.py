"""Parsing, with causes that a user can act on."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from collections import Counter
from typing import NamedTuple, cast

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document
from rl_migrate.codemods.project.limits import TOO_DEEP, check_code, first_line_too_deep

_PYTHON_2 = re.compile(
    r"Missing parentheses in call|leading zeros|exception types must be|<>|`.+`|\bur['\"]|\braise \w+,"
)
_NEWER_SYNTAX = re.compile(r"^\s*(type \w+.*=|(async def|def|class) \w+\[|except\s*\*|lazy \w)|\b[rR]?[fFtT][rR]?['\"]")


class Fault(NamedTuple):
    cause: str
    line: int
    column: int


def try_parse(text: str, mode: str = "exec") -> ast.AST | Fault:
    return cast("ast.AST | Fault", _compiled(text, mode, ast.PyCF_ONLY_AST))


def compiler_fault(code: bytes) -> str | None:
    result = _compiled(code.decode(), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)  # As in a notebook.
    return result.cause if isinstance(result, Fault) else None


def _compiled(text: str, mode: str, flags: int) -> object:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The user's invalid escapes are not ours to print.
            return compile(text, "<unknown>", mode, flags, dont_inherit=True, optimize=0)
    except (SyntaxError, ValueError) as error:
        if "\0" in text:
            return Fault("it holds a NUL byte", text.count("\n", 0, text.index("\0")) + 1, 1)
        if not isinstance(error, SyntaxError):
            return Fault(str(error), 1, 1)
        cause = error.msg.partition(". Did you mean ")[0] + _hint(error)
        return Fault(cause, error.lineno or 1, max(error.offset or 1, 1))
    except RecursionError:
        return Fault(TOO_DEEP, 1, 1)
    except MemoryError:  # Also how the parser says that its own stack is full.
        return Fault("it is nested too deeply or too large for Python's parser", 1, 1)


def parse(document: Document) -> ast.Module:
    check_code(document.code)
    tree = try_parse(document.code.decode())
    if isinstance(tree, ast.Module) and (line := first_line_too_deep(tree, document.line_starts)):
        tree = Fault(TOO_DEEP, line, 1)
    if isinstance(tree, Fault):
        starts = document.line_starts
        position = document.locate(starts[min(tree.line, len(starts)) - 1])
        raise UnreadableError(tree.cause, position.line, tree.column, position.cell)
    assert isinstance(tree, ast.Module)
    return tree


def check_compiles(result: Document, original: Document) -> None:
    """Raises UnreadableError. The parser alone lets a repeated keyword or parameter through."""
    fault = compiler_fault(result.code)
    if fault is None:
        return
    # Where the compiler refuses the original too, its first complaint may hide one that is new.
    tree = parse(result)
    if compiler_fault(original.code) is None:
        raise UnreadableError(fault)
    if repeated := _repeated_names(tree) - _repeated_names(parse(original)):
        raise UnreadableError(f"keyword or parameter repeated: {min(repeated)}")


def _repeated_names(tree: ast.Module) -> Counter[str]:
    repeated: Counter[str] = Counter()
    for node in ast.walk(tree):
        named = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.keyword | ast.arg))
        names = Counter(each.arg for each in named if each.arg)
        repeated += names - Counter(set(names))
    return repeated


def _hint(error: SyntaxError) -> str:
    line = error.text or ""
    if _PYTHON_2.search(error.msg) or _PYTHON_2.search(line):
        return "; this looks like Python 2, so convert it to Python 3 first"
    if _NEWER_SYNTAX.search(line):
        host = "{}.{}".format(*sys.version_info)
        return f"; if this is syntax newer than Python {host}, run rl-migrate on a newer interpreter"
    return ""
