"""Whether something takes `|`. `Optional` accepts any callable, while `|` needs a real type."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Iterable
from enum import IntEnum

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Defined, External, Names, Origin
from rl_migrate.compat import catalogue


class Takes(IntEnum):
    NO = 0
    PERHAPS = 1
    YES = 2


_FACTORY_MODULES = {"multiprocessing", "multiprocessing.dummy", "multiprocess", "torch.multiprocessing"}
_CLASSES_AMONG_FACTORIES = {"Process", "ProcessError", "TimeoutError", "ProcessContext", "SpawnContext"}
_FUNCTIONS = {
    *("threading.Lock", "threading.RLock", "tempfile.NamedTemporaryFile", "tempfile.TemporaryFile"),
    *("multiprocessing.connection.Pipe", "multiprocessing.connection.Client", "xml.etree.ElementTree.SubElement"),
    *(f"multiprocessing.sharedctypes.{name}" for name in ("Array", "RawArray", "RawValue", "Value")),
    *("torch.tensor", "numpy.array", "typing.NamedTuple", "typing.TypedDict", "collections.namedtuple"),
}
_LOWER_CASE_CLASSES = {
    *("array.array", "collections.defaultdict", "collections.deque", "functools.partial", "socket.socket"),
    *(f"datetime.{name}" for name in ("date", "datetime", "time", "timedelta", "timezone", "tzinfo")),
    *(f"torch.{name}" for name in ("device", "dtype", "layout", "memory_format")),
    *(f"numpy.{name}" for name in ("bool_", "dtype", "floating", "generic", "integer", "ndarray", "number")),
    *(f"numpy.{kind}{bits}" for kind in ("float", "int", "uint") for bits in (8, 16, 32, 64)),
}
# In these packages, a name in CapWords is a class or a typing alias, but for the exceptions above.
_CONVENTIONAL = sys.stdlib_module_names | {"gym", "gymnasium", "numpy", "omegaconf", "torch", "typing_extensions"}
_MAKES_A_TYPE = {"TypeVar", "NewType", "NamedTuple", "TypedDict", "namedtuple", "type", "Enum"}


def takes_bar(names: Names, module: Module, node: ast.AST, seen: tuple[ast.AST, ...] = ()) -> Takes:
    if node in seen:
        return Takes.YES
    seen = (*seen, node)
    if isinstance(node, ast.Subscript):
        return takes_bar(names, module, node.value, seen)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return Takes.YES
    if isinstance(node, ast.Call):
        return Takes.YES if module.imported_name(node.func) in _MAKES_A_TYPE else Takes.PERHAPS
    if isinstance(node, ast.Name | ast.Attribute):
        return _least(_origin(names, origin, seen) for origin in names.origins(module, node))
    return Takes.NO


def _least(answers: Iterable[Takes]) -> Takes:
    return min(answers, default=Takes.PERHAPS)


def _origin(names: Names, origin: Origin, seen: tuple[ast.AST, ...]) -> Takes:
    if isinstance(origin, External):
        return _external(origin.path)
    if not isinstance(origin, Defined):
        return Takes.PERHAPS
    node = origin.binding.node
    statement = origin.module.parent(node)
    if isinstance(node, ast.ClassDef) or type(node).__name__ == "TypeVar" or type(statement).__name__ == "TypeAlias":
        return Takes.YES
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return Takes.NO
    if isinstance(statement, ast.AnnAssign) and seen[-1] in ast.walk(statement.annotation):
        return Takes.NO  # in `date: Optional[date] = None`, the name already holds the default
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
        if isinstance(statement.value, ast.Constant) and statement.value.value is None:
            return Takes.PERHAPS  # the stand-in for a class of a package that may be missing
        return takes_bar(names, origin.module, statement.value, seen)
    return Takes.PERHAPS


def _external(path: str) -> Takes:
    owner, _, name = path.rpartition(".")
    package = path.partition(".")[0]
    if owner == "builtins":
        return Takes.YES if isinstance(getattr(builtins, name, None), type) else Takes.NO
    if path in _FUNCTIONS or not owner or (owner in _FACTORY_MODULES and name not in _CLASSES_AMONG_FACTORIES):
        return Takes.NO
    is_conventional = package in _CONVENTIONAL or package in catalogue.PACKAGES
    return (
        Takes.YES
        if path in _LOWER_CASE_CLASSES or (is_conventional and name.lstrip("_")[:1].isupper())
        else Takes.PERHAPS
    )
