"""Lets `type(space) is Box` hold for a space of gymnasium, whose class the gym shim's can only equal."""

from __future__ import annotations

import ast
import re

_CLASSES = ("Box", "Dict", "Discrete", "Graph", "MultiBinary", "MultiDiscrete", "Sequence", "Text", "Tuple")
_ASKS_FOR_A_CLASS = re.compile(rb"\btype\s*\(|\.__class__\b")
_IS = re.compile(rb"\bis\b")


def with_equal_space_classes(source: ast.Module | bytes, data: bytes, file: str) -> ast.Module | bytes:
    """`is` becomes `==`, which says the same of any other two classes. `data` is the file's code."""
    if b"spaces" not in data or not (_ASKS_FOR_A_CLASS.search(data) and _IS.search(data)):
        return source
    tree = source if isinstance(source, ast.Module) else ast.parse(source, file)
    for test in (each for each in ast.walk(tree) if isinstance(each, ast.Compare)):
        names = (getattr(each, "attr", getattr(each, "id", "")) for each in (test.left, *test.comparators))
        if isinstance(test.ops[0], ast.Is | ast.IsNot) and len(test.ops) == 1 and set(names) & set(_CLASSES):
            sides = (test.left, test.comparators[0])
            if not any(isinstance(each, ast.Constant) for each in sides):
                test.ops = [ast.Eq() if isinstance(test.ops[0], ast.Is) else ast.NotEq()]
    return tree
