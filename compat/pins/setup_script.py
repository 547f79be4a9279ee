"""The strings that a setup.py passes to `setup()`, found without running it."""

from __future__ import annotations

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator

from rl_migrate.compat.pins.limits import MOST_CODE_BYTES, too_large


class SetupScript:
    def __init__(self, text: str) -> None:
        """Raises ValueError."""
        if len(text) > MOST_CODE_BYTES:
            raise ValueError(too_large(len(text), MOST_CODE_BYTES))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Of invalid escapes.
                tree = ast.parse(text)
        except SyntaxError as error:
            raise ValueError(f"line {error.lineno or 1}: {error.msg}") from None
        except MemoryError:  # How the parser says that its own stack is full.
            raise ValueError("it is nested too deeply") from None
        self._values: dict[str, list[ast.expr]] = defaultdict(list)
        self._arguments: dict[str, list[ast.expr]] = defaultdict(list)
        for node in ast.walk(tree):
            self._record(node)

    def strings(self, argument: str) -> list[tuple[str, int]]:
        """Each string that may reach the argument, on any branch, with its line."""
        found = set()
        pending, followed = list(self._arguments[argument]), set()
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Name):
                if node.id not in followed:
                    followed.add(node.id)
                    pending += self._values[node.id]
            elif (text := self._text(node)) is not None:
                found.add((node.lineno, text))
            else:
                pending += _parts(node)
        return [(text, line) for line, text in sorted(found)]

    def _record(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._bind(target, value)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.AugAssign(target, _, value):
                self._bind(target, value)
            case ast.Call(ast.Attribute(target, "append" | "extend" | "insert" | "update" | "add"), arguments):
                for value in arguments:
                    self._bind(target, value)
            case ast.withitem(value, ast.expr() as target):
                self._bind(target, value)
            case ast.FunctionDef(name):
                self._values[name] += [end.value for end in ast.walk(node) if isinstance(end, ast.Return) and end.value]
            case ast.keyword(str() as name, value):
                self._arguments[name].append(value)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant):
                        self._arguments[str(key.value)].append(value)

    def _bind(self, target: ast.expr, value: ast.expr) -> None:
        match target:
            case ast.Name(name):
                self._values[name].append(value)
            case ast.Subscript(container, key):
                self._bind(container, value)
                if isinstance(key, ast.Constant):
                    self._arguments[str(key.value)].append(value)

    def _text(self, node: ast.expr, depth: int = 0) -> str | None:
        """The value of a string that is built from literals and from variables that are set once."""
        if depth > 8:
            return None
        match node:
            case ast.Constant(str() as text):
                return text
            case ast.Name(name) if len(self._values[name]) == 1:
                pieces = self._values[name]
            case ast.FormattedValue(value):
                pieces = [value]
            case ast.JoinedStr(values):
                pieces = values
            case ast.BinOp(left, ast.Add(), right):
                pieces = [left, right]
            case _:
                return None
        texts = [self._text(piece, depth + 1) for piece in pieces]
        return None if None in texts else "".join(filter(None, texts))


def _parts(node: ast.expr) -> Iterator[ast.expr]:
    """The expressions whose strings may end up in the value of this one."""
    match node:
        case ast.Dict(_, values):
            yield from values
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise)
        case ast.ListComp(element, loops) | ast.GeneratorExp(element, loops) | ast.SetComp(element, loops):
            yield from (element, *(loop.iter for loop in loops))
        case ast.Call(function, arguments, keywords):
            yield from (function, *arguments, *(keyword.value for keyword in keywords))
        case ast.JoinedStr() | ast.BinOp(ast.Constant(str()), ast.Add() | ast.Mod()):
            pass  # Half of a requirement would be misread.
        case _:
            yield from (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
