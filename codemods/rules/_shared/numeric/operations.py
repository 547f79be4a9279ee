"""What the operations of torch and numpy give on today's releases: the library, the rank and the dtype."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal
from rl_migrate.codemods.analysis.module import last_name, string_of

Library = Literal["torch", "numpy", "python", "other"]
Dtype = Literal["bool", "uint8", "int", "float32", "float64"]
_MAX_RANK = 6


@dataclass(frozen=True)
class Array:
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
    def is_open(self) -> bool:
        return self.library is None or (self.dtype is None and self.library != "other")

    def ranked(self, rank: int, exact: bool | None = None) -> Array:
        is_exact = self.exact if exact is None else exact
        return replace(self, rank=min(max(rank, 0), _MAX_RANK), exact=is_exact and 0 <= rank <= _MAX_RANK)


NOTHING_KNOWN = Array()
NO_NUMBER = Array("other")

_DTYPES: dict[str | None, Dtype] = {
    **dict.fromkeys(("bool", "bool_", "bool8", "BoolTensor"), "bool"),
    **dict.fromkeys(("uint8", "byte", "ByteTensor"), "uint8"),
    **dict.fromkeys(("int", "long", "short", "int16", "int32", "int64", "LongTensor", "IntTensor"), "int"),
    **dict.fromkeys(("float32", "FloatTensor"), "float32"),
    **dict.fromkeys(("float64", "double", "DoubleTensor"), "float64"),
}
_MOVES = {"cpu", "cuda", "clone", "contiguous", "copy", "pin_memory", "share_memory", "requires_grad", "masked_fill"}
_ELEMENTWISE = {
    *("abs", "neg", "sign", "floor", "ceil", "round", "clamp", "clip", "pow", "square", "t", "transpose"),
    *("permute", "flip", "fill", "zero", "uniform", "normal", "scatter", "gather", "index_select", "expand_as"),
}
_FLOATING = {
    *("exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid", "relu", "elu", "selu", "leaky_relu", "softplus"),
    *("softmax", "log_softmax", "dropout", "normalize", "linear"),
}
_ARITHMETIC = {"add", "sub", "mul", "div", "minimum", "maximum"}
_COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge", "isnan", "isinf", "isfinite"}
_REDUCTIONS = {"sum", "mean", "prod", "std", "var", "max", "min", "argmax", "argmin", "any", "all", "norm"}
_FILLED = {"zeros", "ones", "empty", "full", "rand", "randn"}
_LOSSES = {"cross_entropy", "binary_cross_entropy", "binary_cross_entropy_with_logits", "kl_div"}
_PAIRS = {"max", "min", "sort", "topk"}
TENSORS_ALONE_HAVE = {
    *("unsqueeze", "detach", "cuda", "cpu", "clamp", "expand_as", "masked_fill", "multinomial", "contiguous"),
    *("float", "long", "byte", "log_softmax", "softmax", "index_select", "gather", "type_as", "permute", "pow"),
}

Look = Callable[[ast.expr], Array]


def merged(arrays: Iterable[Array]) -> Array:
    """What holds for all of them."""
    first, *others = list(arrays) or [NOTHING_KNOWN]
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
        return NO_NUMBER
    library: Library | None = "torch" if "torch" in libraries else "numpy" if "numpy" in libraries else "python"
    if library != "torch" and (None in libraries or (library == "python" and left.rank + right.rank)):
        return NOTHING_KNOWN
    typed = [each.dtype for each in (left, right) if library == "python" or each.library != "python" or each.rank]
    dtype = typed[0] if len(set(typed)) == 1 else None
    if (
        len(typed) == 1
        and dtype not in ("float32", "float64")
        and (dtype == "bool" or {left.dtype, right.dtype} - {dtype, "int"})
    ):
        dtype = None
    rank, exact = max(left.rank, right.rank), left.exact and right.exact
    # A tensor and a Variable did not mix.
    return Array(library, rank, exact, dtype, left.learned or right.learned, left.is_data or right.is_data)


def indexed(array: Array, index: ast.expr, look: Look) -> Array:
    rank, exact = array.rank, array.exact
    for part in index.elts if isinstance(index, ast.Tuple) else [index]:
        if isinstance(part, ast.Slice):
            continue
        if literal(part) is None or last_name(part) == "newaxis":
            rank += 1
        elif look(part).has_rank(0):
            rank -= 1
        else:
            return array.ranked(0, False)
    return array.ranked(rank, exact)


def is_pair(name: str, call: ast.Call, is_method: bool, look: Look) -> bool:
    """Torch gives values and indices."""
    dimension = argument(call, 0 if is_method else 1, "dim", "axis")
    return name in _PAIRS and (
        name in ("sort", "topk") or (dimension is not None and look(dimension).library == "python")
    )


def made(library: Library, path: str, call: ast.Call, look: Look) -> Array:
    """The result of a function of the library."""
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
        return replace(given, library=library, learned=learned, is_data=False)
    if name in _FILLED and first:
        is_one_shape = library == "numpy" or name == "full"
        stated = stated or (argument(call, 1 + (name == "full")) if library == "numpy" else None)
        shape = _shaped([first] if is_one_shape else call.args, look)
        return replace(shape, library=library, dtype=_dtype(stated) if stated else None if name == "full" else floats)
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
    if library == "torch" and (name.endswith("_loss") or name in _LOSSES):
        return loss(call)
    if first is None or has_stars(call):
        return NOTHING_KNOWN
    is_weak = library == "numpy" and given.library == "python" and name in _FLOATING
    receiver = replace(given, library=library, dtype="float64" if is_weak else given.dtype)
    return applied(receiver, name, ast.Call(call.func, call.args[1:], call.keywords), look)


def loss(call: ast.Call) -> Array:
    """What a loss function gives, or the loss module that the call makes."""
    reduction = argument(call, None, "reduction")
    is_reduced = (
        string_of(reduction) in ("mean", "sum", "batchmean") if reduction else not argument(call, None, "reduce")
    )
    return Array("torch", 0, is_reduced and not has_stars(call))


def applied(array: Array, name: str, call: ast.Call, look: Look) -> Array:
    """The result of a method; of `max` and `min` along a dimension, that of their values."""
    name, first = name.removesuffix("_"), argument(call, 0, "dim", "axis", "dtype")
    if name in _MOVES or (name in _ELEMENTWISE and name not in ("pow", "expand_as")):
        return array
    if name in _FLOATING:
        return replace(array, dtype=array.dtype if array.dtype in ("float32", "float64") else None)
    if name in ("detach", "numpy"):
        return replace(array, library="numpy" if name == "numpy" else array.library, learned=False)
    if name == "item":
        return Array("python", 0, True, "int" if array.dtype in ("int", "uint8") else None)
    if array.library == "torch" and name in ("float", "double", "long", "int", "byte", "bool"):
        return replace(array, dtype=_DTYPES.get(name, "float32"))
    if name in ("to", "type", "astype", "type_as"):
        stated = argument(call, None, "dtype") or (call.args[-1] if call.args else None)
        keeps = name == "to" and (stated is None or string_of(stated) is not None or look(stated) == DEVICE)
        return array if keeps else replace(array, dtype=_dtype(stated))
    if (
        name in ("view", "reshape", "expand", "repeat")
        and call.args
        and (array.library == "torch" or name == "reshape")
    ):
        shape = _shaped(call.args, look)
        return array.ranked(shape.rank, shape.exact)
    if name in ("flatten", "ravel"):
        return array.ranked(1, not call.args and not call.keywords)
    if name in ("unsqueeze", "expand_dims"):
        return array.ranked(array.rank + 1)
    if name == "squeeze":
        return array.ranked(array.rank - 1 if first else 0, False)
    if name == "multinomial":
        return replace(array.ranked(max(array.rank, 1)), dtype="int", learned=False)
    if name == "dot" and array.library == "torch":
        return array.ranked(0, True)
    if name in ("mm", "bmm"):
        return array.ranked(2 if name == "mm" else 3, True)
    is_binary = array.library == "torch" and name in ("max", "min") and first and look(first).library != "python"
    if is_binary or name in (*_ARITHMETIC, *_COMPARISONS, "pow", "expand_as"):
        result = combined(array, look(first)) if first else array
        if is_binary and first and look(first).library is None:
            return Array("torch")  # the argument may as well be a dimension
        dtype = "bool" if name in _COMPARISONS else array.dtype if name == "expand_as" else result.dtype
        return replace(result, dtype=None if name == "div" else dtype)
    return _reduced(array, name, call) if name in _REDUCTIONS else NOTHING_KNOWN


DEVICE = Array("python", _MAX_RANK, True, "bool", True)
"""Stands for `torch.device(...)`, which tells `x.to(device)` from `x.to(dtype)`."""


def _reduced(array: Array, name: str, call: ast.Call) -> Array:
    position = 1 if name == "norm" else 0
    dimension, keep = argument(call, position, "dim", "axis"), argument(call, None, "keepdim", "keepdims")
    keep = keep or (argument(call, position + 1) if array.library == "torch" else None)
    dtype = array.dtype
    if name.startswith("arg") or (name == "sum" and dtype in ("bool", "uint8")):
        dtype = "int"
    elif name in ("any", "all"):
        dtype = "bool"
    elif name not in ("sum", "max", "min") and dtype not in ("float32", "float64"):
        dtype = None
    array, along = replace(array, dtype=dtype), literal(dimension)
    if dimension is None and keep is None and not has_stars(call):
        return array.ranked(0, True)
    if not isinstance(along, int) or (keep and literal(keep) not in (True, False)):
        return array.ranked(0, False)
    rank = array.rank if array.exact else max(array.rank, along + 1 if along > 0 else -along if along < -1 else 0)
    return array.ranked(rank if keep and literal(keep) else rank - 1)


def _drawn(name: str, call: ast.Call, look: Look) -> Array:
    position = {"random": 0, "choice": 1, "normal": 2, "uniform": 2, "randint": 2}.get(name)
    size = argument(call, position, "size")
    sizes = call.args if name in ("rand", "randn") else [size] if size and position is not None else []
    if not sizes or literal(sizes[0]) is None:
        return NOTHING_KNOWN
    return replace(_shaped(sizes, look), library="numpy")


def _shaped(sizes: list[ast.expr], look: Look) -> Array:
    is_listed = len(sizes) == 1 and isinstance(sizes[0], ast.Tuple | ast.List)
    if is_listed and isinstance(sizes[0], ast.Tuple | ast.List):
        sizes = sizes[0].elts
    if any(isinstance(each, ast.Starred) for each in sizes):
        return NOTHING_KNOWN
    if len(sizes) == 1 and not is_listed and not look(sizes[0]).has_rank(0):
        return NOTHING_KNOWN  # a size, or a whole shape
    return NOTHING_KNOWN.ranked(len(sizes), True)


def _dtype(node: ast.expr | None) -> Dtype | None:
    return _DTYPES.get(string_of(node) or last_name(node)) if isinstance(node, ast.Attribute | ast.Constant) else None
