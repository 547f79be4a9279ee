"""The operations of which tests of a version are made."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from packaging.version import Version

from rl_migrate.codemods.analysis.names import UNKNOWN

_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, whole: item in whole,
    ast.NotIn: lambda item, whole: item not in whole,
}
_BUILTINS = {f"builtins.{each.__name__}": each for each in (bool, float, int, len, list, str, tuple)}
_PARSERS = ("Version", "LooseVersion", "StrictVersion", "NumpyVersion", "TorchVersion", "parse_version")
_STRING_METHODS = ("split", "rsplit", "partition", "startswith", "endswith", "strip", "replace", "join", "isdigit")


class PythonVersion(NamedTuple):
    major: int
    minor: int
    micro: int = 0


class Distribution(str):
    """A version that is also its own `version`, as that of a distribution in `pkg_resources`."""


class Release(str):
    """A parsed version. It compares with strings and tuples too, as torch's does."""

    __hash__ = str.__hash__

    def _against(self, other: object) -> int:
        own, theirs = Version(self), Version(".".join(map(str, other)) if isinstance(other, tuple) else str(other))
        return (own > theirs) - (own < theirs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str | tuple) and bool(applied(self._against, other) == 0)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: object) -> bool:
        return self._against(other) < 0

    def __le__(self, other: object) -> bool:
        return self._against(other) <= 0

    def __gt__(self, other: object) -> bool:
        return self._against(other) > 0

    def __ge__(self, other: object) -> bool:
        return self._against(other) >= 0


def applied(function: Any, *values: Any) -> Any:
    if function is UNKNOWN or any(each is UNKNOWN for each in values):
        return UNKNOWN
    try:
        return function(*values)
    except (TypeError, ValueError, LookupError, ArithmeticError):
        return UNKNOWN


def function(path: str) -> Any:
    is_parser = path.rpartition(".")[2] in _PARSERS or path.endswith("version.parse")
    return (lambda text: Release(Version(text))) if is_parser else _BUILTINS.get(path, UNKNOWN)


def attribute(owner: object, name: str) -> Any:
    if isinstance(owner, Release) and name in ("major", "minor", "micro", "release", "base_version", "public"):
        return getattr(Version(owner), name)
    if isinstance(owner, Distribution) and name == "version":
        return str(owner)
    if isinstance(owner, PythonVersion) and name in owner._fields:
        return getattr(owner, name)
    return getattr(owner, name) if isinstance(owner, str) and name in _STRING_METHODS else UNKNOWN


def operation_of(node: ast.AST) -> tuple[Any, Sequence[ast.AST | None]]:
    """The function that an expression stands for, and its operands."""
    match node:
        case ast.Compare(left, kinds, rest):
            tests = [_COMPARISONS[type(each)] for each in kinds]
            return lambda *each: all(test(*each[at : at + 2]) for at, test in enumerate(tests)), [left, *rest]
        case ast.Tuple(items):
            return lambda *each: each, items
        case ast.List(items) | ast.Set(items):
            return lambda *each: list(each), items
        case ast.Subscript(whole, index):
            return operator.getitem, [whole, index]
        case ast.Slice(lower, upper, step):
            return slice, [lower, upper, step]
        case ast.UnaryOp(ast.USub(), operand):
            return operator.neg, [operand]
        case ast.BinOp(left, ast.Add(), right):
            return operator.add, [left, right]
        case ast.BinOp(left, ast.Mult(), right):
            return lambda one, other: float(one) * float(other), [left, right]
    return UNKNOWN, [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]


def is_within(release: str, low: str | None, high: str | None) -> bool:
    return (low is None or Release(release) >= low) and (high is None or Release(release) < high)
