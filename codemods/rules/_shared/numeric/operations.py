"""What the operations of torch and numpy give on today's releases: the library, the rank and the dtype."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.compat.catalogue.numeric import Dtype, dtypes_by_name, operations

Library = Literal["torch", "numpy", "python", "other"]
_MAX_RANK = 6


class Array(NamedTuple):
    """A tensor, an array, or a Python number or list of them. None is "not known"."""

    library: Library | None = None
    rank: int = 0
    """At least."""
    exact: bool = False
    dtype: Dtype | None = None
    learned: bool = False
    """It is known to carry a gradient."""
    is_data: bool = False
    """It is known to come from `.data`, and so was a plain tensor and no Variable."""

    def has_rank(self, rank: int) -> bool:
        return self.exact and self.rank == rank

    def may_be(self, library: Library, *dtypes: Dtype) -> bool:
        """What is known does not rule it out."""
        return self.library in (None, library) and (not dtypes or self.dtype in (None, *dtypes))

    @property
    def is_array(self) -> bool:
        return self.library in ("torch", "numpy")

    @property
    def is_float(self) -> bool:
        return self.dtype in ("float32", "float64")

    def ranked(self, rank: int, exact: bool | None = None) -> Array:
        is_exact = self.exact if exact is None else exact
        return self._replace(rank=min(max(rank, 0), _MAX_RANK), exact=is_exact and 0 <= rank <= _MAX_RANK)


NOTHING_KNOWN = Array()
COUNT = Array("python", 0, True, "int")
NAMES = operations()
_NO_NUMBER = Array("other")
_DEVICE = Array("python", _MAX_RANK, True, "bool", True)
"""Stands for `torch.device(...)`, which tells `x.to(device)` from `x.to(dtype)`."""
_DTYPES, _NUMBER_FROM = dtypes_by_name("dtypes"), dtypes_by_name("numbers")
_NUMBERS = {bool: COUNT._replace(dtype="bool"), int: COUNT, float: COUNT._replace(dtype="float64")}
_NO_NUMBERS = (ast.Constant, ast.JoinedStr, ast.Dict, ast.DictComp, ast.Set, ast.SetComp, ast.Lambda, ast.FunctionDef)

_Look = Callable[[ast.expr], Array]


def as_written(node: ast.AST) -> Array:
    """What the syntax alone shows."""
    if (kind := type(literal(node))) in _NUMBERS:
        return _NUMBERS[kind]
    if isinstance(node, (ast.List, ast.Tuple, ast.ListComp)):
        return Array("python", 1)
    return _NO_NUMBER if isinstance(node, _NO_NUMBERS) and kind is not complex else NOTHING_KNOWN


def holds(arrays: Iterable[Array], library: Library, dtype: Dtype) -> bool:
    return {(array.library, array.dtype) for array in arrays} == {(library, dtype)}


def merged(arrays: Iterable[Array]) -> Array:
    """What holds for all of them."""
    others = iter(arrays)
    first = next(others, NOTHING_KNOWN)
    for other in others:
        first = Array(
            first.library if first.library == other.library else None,
            min(first.rank, other.rank),
            first.exact and other.has_rank(first.rank),
            first.dtype if first.dtype == other.dtype else None,
            first.learned and other.learned,
            first.is_data and other.is_data,
        )
    return first


def combined(left: Array, right: Array) -> Array:
    """The result of an arithmetic operator."""
    libraries = {left.library, right.library}
    if "other" in libraries:
        return _NO_NUMBER
    library: Library | None = "torch" if "torch" in libraries else "numpy" if "numpy" in libraries else "python"
    if library != "torch" and (None in libraries or (library == "python" and left.rank + right.rank)):
        return NOTHING_KNOWN
    typed = [each.dtype for each in (left, right) if library == "python" or each.library != "python" or each.rank]
    dtype = typed[0] if len(set(typed)) == 1 else None
    # Beside a Python number, floats keep their dtype, and integers do if the number is whole.
    is_kept = dtype in ("float32", "float64") or (dtype != "bool" and {left.dtype, right.dtype} <= {dtype, "int"})
    dtype = dtype if is_kept or len(typed) > 1 else None
    rank, exact = max(left.rank, right.rank), left.exact and right.exact
    # A tensor and a Variable did not mix.
    return Array(library, rank, exact, dtype, left.learned or right.learned, left.is_data or right.is_data)


def parts_of(index: ast.expr) -> list[ast.expr]:
    return index.elts if isinstance(index, ast.Tuple) else [index]


def indexed(array: Array, index: ast.expr, look: _Look) -> Array:
    if not array.is_array:
        return NOTHING_KNOWN
    rank, exact = array.rank, array.exact
    for part in parts_of(index):
        if isinstance(part, ast.Slice):
            continue
        if literal(part) is None or last_name(part) == "newaxis":
            rank += 1
        elif look(part).has_rank(0):
            rank -= 1
        else:
            return array.ranked(0, False)
    return array.ranked(rank, exact)


def is_pair(name: str, call: ast.Call, position: int, look: _Look) -> bool:
    """`sort` and `topk` give values and indices, and so do `max` and `min` along a dimension."""
    dimension = argument(call, position, "dim", "axis")
    return name in ("sort", "topk") or (dimension is not None and look(dimension).library == "python")


def made(path: str, call: ast.Call, look: _Look) -> Array:
    """The result of a library's function."""
    if path in _NUMBER_FROM:
        return Array("python", 0, True, _NUMBER_FROM[path])
    if path == "torch.device":
        return _DEVICE
    if not path.startswith(("torch.", "numpy.")):
        return NOTHING_KNOWN
    library: Library = "torch" if path.startswith("torch.") else "numpy"
    name, first = path.rpartition(".")[2], argument(call, 0, "data", "input")
    given = look(first) if first else NOTHING_KNOWN
    stated = argument(call, None, "dtype")
    floats: Dtype = "float32" if library == "torch" else "float64"
    if path.startswith("numpy.random."):
        return _drawn(name, call, look)
    if name.endswith("Tensor"):
        is_sizes = len(call.args) > 1 or (given.library == "python" and given.has_rank(0))
        result = _shaped(call.args, look) if is_sizes else given.ranked(max(given.rank, 1))
        return Array(library, result.rank, result.exact, _DTYPES.get(name))
    if name in ("tensor", "as_tensor", "from_numpy", "array", "asarray"):
        stated = stated or (argument(call, 1) if library == "numpy" else None)
        dtype = floats if given.library == "python" and given.dtype == "float64" else given.dtype
        exact = given.exact and not argument(call, None, "ndmin")
        return Array(library, given.rank, exact, _dtype(stated) if stated else dtype)
    if name in ("Variable", "Parameter"):
        learned = name == "Parameter" or literal(argument(call, None, "requires_grad")) is True
        return given._replace(library=library, learned=learned, is_data=False)
    if name in NAMES.filled and first:
        is_one_shape = library == "numpy" or name == "full"
        stated = stated or (argument(call, 1 + (name == "full")) if library == "numpy" else None)
        shape = _shaped([first] if is_one_shape else call.args, look)
        return shape._replace(library=library, dtype=_dtype(stated) if stated else None if name == "full" else floats)
    if name in ("arange", "linspace", "randperm"):
        is_whole = name != "linspace" and all(look(each).dtype == "int" for each in call.args)
        return Array(library, 1, True, _dtype(stated) if stated else "int" if is_whole else None)
    if name.endswith("_like"):
        return Array(library, given.rank, given.exact, _dtype(stated) if stated else given.dtype)
    if name in ("cat", "concatenate", "stack"):
        is_list = given.library == "python"
        rank = max(given.rank - (name != "stack"), 1) if is_list else 1
        return Array(library, rank, is_list and given.exact, given.dtype if is_list else None)
    if path == f"numpy.{name}" and name in _DTYPES and first:
        return Array(library, given.rank, given.exact, _DTYPES[name])
    if library == "torch" and (name.endswith("_loss") or name in NAMES.losses):
        return _loss(call)
    if first is None or has_stars(call):
        return NOTHING_KNOWN
    is_weak = library == "numpy" and given.library == "python" and name in NAMES.floating
    receiver = given._replace(library=library, dtype="float64" if is_weak else given.dtype)
    return applied(receiver, name, ast.Call(call.func, call.args[1:], call.keywords), look)


def through_layer(name: str, maker: ast.Call, given: Array) -> Array:
    """The result of a layer of `torch.nn`."""
    if name.endswith("Loss"):
        return _loss(maker)
    if name in NAMES.plain_layers:
        return Array("torch", max(given.rank, name == "Linear"), given.exact, learned=given.learned or name == "Linear")
    has_dimensions = name.startswith(("Conv", "BatchNorm", "MaxPool")) or name.endswith("Flatten")
    return Array("torch", 1, learned=True) if has_dimensions else NOTHING_KNOWN


def _loss(call: ast.Call) -> Array:
    """What a loss function gives, or the loss module that the call makes."""
    reduction = argument(call, None, "reduction")
    may_keep_rows = string_of(reduction) in (None, "none") if reduction else argument(call, None, "reduce")
    return Array("torch", 0, not may_keep_rows and not has_stars(call))


def applied(array: Array, name: str, call: ast.Call, look: _Look) -> Array:
    """The result of a method; of `max` and `min` along a dimension, that of their values."""
    name, first = name.removesuffix("_"), argument(call, 0, "dim", "axis", "dtype")
    if name in NAMES.unchanged:
        return array
    if name in NAMES.floating:
        return array._replace(dtype=array.dtype if array.is_float else None)
    if name in ("detach", "numpy"):
        return array._replace(library="numpy" if name == "numpy" else array.library, learned=False)
    if name == "item":
        return Array("python", 0, True, "int" if array.dtype in ("int", "uint8") else None)
    if array.library == "torch" and name in ("float", "double", "long", "int", "byte", "bool"):
        return array._replace(dtype=_DTYPES.get(name, "float32"))
    if name in ("to", "type", "astype", "type_as"):
        stated = argument(call, None, "dtype") or (call.args[-1] if call.args else None)
        keeps = name == "to" and (stated is None or string_of(stated) is not None or look(stated) == _DEVICE)
        return array if keeps else array._replace(dtype=_dtype(stated))
    if call.args and (name == "reshape" or (array.library == "torch" and name in ("view", "expand", "repeat"))):
        shape = _shaped(call.args, look)
        return array.ranked(shape.rank, shape.exact)
    if name in ("flatten", "ravel"):
        return array.ranked(1, not call.args and not call.keywords)
    if name in ("unsqueeze", "expand_dims"):
        return array.ranked(array.rank + 1)
    if name == "squeeze":
        return array.ranked(array.rank - 1 if first else 0, False)
    if name == "multinomial":
        return array.ranked(max(array.rank, 1))._replace(dtype="int", learned=False)
    if name == "dot" and array.library == "torch":
        return array.ranked(0, True)
    if name in ("mm", "bmm"):
        return array.ranked(2 if name == "mm" else 3, True)
    is_binary = array.library == "torch" and name in ("max", "min") and first and look(first).library != "python"
    if is_binary or name in NAMES.arithmetic or name in NAMES.comparisons:
        result = combined(array, look(first)) if first else array
        if is_binary and first and look(first).library is None:
            return Array("torch")  # the argument may as well be a dimension
        dtype = "bool" if name in NAMES.comparisons else array.dtype if name == "expand_as" else result.dtype
        return result._replace(dtype=None if name == "div" else dtype)
    return _reduced(array, name, call) if name in NAMES.reductions else NOTHING_KNOWN


def _reduced(array: Array, name: str, call: ast.Call) -> Array:
    position = 1 if name == "norm" else 0
    dimension, keep = argument(call, position, "dim", "axis"), argument(call, None, "keepdim", "keepdims")
    keep = keep or (argument(call, position + 1) if array.library == "torch" else None)
    dtype = array.dtype
    if name.startswith("arg") or (name == "sum" and dtype in ("bool", "uint8")):
        dtype = "int"
    elif name in ("any", "all"):
        dtype = "bool"
    elif name not in ("sum", "max", "min") and not array.is_float:
        dtype = None
    array, along = array._replace(dtype=dtype), literal(dimension)
    if dimension is None and keep is None and not has_stars(call):
        return array.ranked(0, True)
    if not isinstance(along, int) or (keep and literal(keep) not in (True, False)):
        return array.ranked(0, False)
    rank = array.rank if array.exact else max(array.rank, along + 1 if along > 0 else -along if along < -1 else 0)
    return array.ranked(rank if keep and literal(keep) else rank - 1)


def _drawn(name: str, call: ast.Call, look: _Look) -> Array:
    position = {"random": 0, "choice": 1, "normal": 2, "uniform": 2, "randint": 2}.get(name)
    size = argument(call, position, "size")
    sizes = call.args if name in ("rand", "randn") else [size] if size and position is not None else []
    if not sizes or literal(sizes[0]) is None:
        return NOTHING_KNOWN
    return _shaped(sizes, look)._replace(library="numpy")


def _shaped(sizes: list[ast.expr], look: _Look) -> Array:
    if len(sizes) == 1 and isinstance(sizes[0], ast.Tuple | ast.List):
        sizes = sizes[0].elts
    elif len(sizes) == 1 and not look(sizes[0]).has_rank(0):
        return NOTHING_KNOWN  # a size, or a whole shape
    return NOTHING_KNOWN if ast.Starred in map(type, sizes) else NOTHING_KNOWN.ranked(len(sizes), True)


def _dtype(node: ast.expr | None) -> Dtype | None:
    return _DTYPES.get(string_of(node) or last_name(node)) if isinstance(node, ast.Attribute | ast.Constant) else None
