"""The values of a spec for one tensor. Its last dimension may hold components; the others are a batch of rows."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import torch

from rl_migrate.compat.specs.classes import Binary, Bounded, Categorical, MultiCategorical, MultiOneHot, OneHot
from rl_migrate.compat.specs.listing import InfiniteError, Listing, allowed, batch, integers, product

Row = list[Listing]


def list_leaf(spec: Any, batch_dims: int, use_mask: bool, where: str) -> Listing:
    """`batch_dims` are those of the composite around `spec`, which never hold components."""
    shape = tuple(spec.shape)
    if -1 in shape:
        raise InfiniteError(f"{where} has a dimension of any size")
    is_one_hot = isinstance(spec, OneHot)
    has_components = is_one_hot or isinstance(spec, MultiCategorical)
    has_components |= isinstance(spec, Binary | Bounded) and len(shape) > batch_dims
    row_shape = shape[:-1] if has_components else shape
    mask = getattr(spec, "mask", None) if use_mask else None
    tables, components = _describe(spec, mask, shape[-1] if has_components else 1, where)

    def join(values: list[torch.Tensor], count: int) -> torch.Tensor:
        if is_one_hot:
            hot = [torch.zeros(count, n, dtype=spec.dtype) for n in _sizes(spec)]
            return torch.cat([each.scatter_(1, value[:, None], 1) for each, value in zip(hot, values, strict=True)], -1)
        return torch.stack(values, -1).to(spec.dtype) if values else torch.zeros(count, 0, dtype=spec.dtype)

    rows = [product(components(*row), join) for row in _rows(tables, math.prod(row_shape))]
    together = batch(rows, lambda values, count: torch.stack(values, 1))

    def at(positions: torch.Tensor) -> torch.Tensor:
        values: torch.Tensor = together.at(positions).expand(-1, math.prod(row_shape), -1)
        return values.contiguous().view(len(positions), *shape).to(spec.device)

    return Listing(together.count, math.prod(shape), at)


def _describe(spec: Any, mask: Any, length: int, where: str) -> tuple[list[torch.Tensor], Callable[..., Row]]:
    """Tensors that hold a stretch of numbers for each row, and what makes a row's components from its stretches."""
    masks = [] if mask is None else [mask]
    if isinstance(spec, OneHot):
        return masks, lambda row=None: _categories(_sizes(spec), row)
    if isinstance(spec, MultiCategorical):
        return [spec.nvec.expand(spec.shape), *masks], _categories
    if isinstance(spec, Binary):
        return masks, lambda row=None: _categories([2] * length, row)
    if isinstance(spec, Categorical) and spec.space.n >= 0:
        return masks, lambda row=None: _categories([int(spec.space.n)], row)
    if isinstance(spec, Bounded) and not spec.dtype.is_floating_point:
        space = spec.space
        bounds = (space.low, space.high) if hasattr(space, "low") else (space.minimum, space.maximum)
        return [each.expand(spec.shape) for each in bounds], lambda low, high: list(map(integers, low, high))
    raise InfiniteError(f"{where} ({type(spec).__name__}, {spec.dtype}) has no finite set of values")


def _rows(tables: list[torch.Tensor], count: int) -> list[tuple[list[Any], ...]]:
    """One row stands for all if they are alike."""
    if not tables:
        return [()]
    tables = [table.reshape(count, -1) for table in tables]
    if all(bool((table == table[:1]).all()) for table in tables):
        tables = [table[:1] for table in tables]
    return list(zip(*(table.tolist() for table in tables), strict=True))


def _sizes(spec: Any) -> list[int]:
    return [int(box.n) for box in (spec.space if isinstance(spec, MultiOneHot) else [spec.space])]


def _categories(sizes: list[int], mask: list[bool] | None = None) -> Row:
    if mask is None:
        return [integers(0, size - 1) for size in sizes]
    return [allowed(mask[end - size : end]) for size, end in zip(sizes, accumulate(sizes), strict=True)]
