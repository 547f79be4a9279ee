"""Standardizing a tensor."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch import Tensor


def standardize(
    input: Tensor,
    exclude_dims: Sequence[int] = (),
    mean: Tensor | float | None = None,
    std: Tensor | float | None = None,
    eps: float | None = None,
) -> Tensor:
    """`(input - mean) / max(std, eps)`, with separate statistics for each index of `exclude_dims`, such as agents.

    Integers become torch's default float. A single value has no spread, and comes out as zero.
    """
    import torch

    if any(not -input.ndim <= dim < input.ndim for dim in exclude_dims):
        raise ValueError(f"exclude_dims={tuple(exclude_dims)} is outside bounds for shape {tuple(input.shape)}")
    excluded = [dim % input.ndim for dim in exclude_dims]
    if len(set(excluded)) < len(excluded):
        raise ValueError(f"exclude_dims={tuple(exclude_dims)} has repeating elements")
    if not (input.is_floating_point() or input.is_complex()):
        input = input.to(torch.get_default_dtype())
    over = [dim for dim in range(input.ndim) if dim not in excluded]
    if excluded and not over and (mean is None or std is None):
        warnings.warn("standardize returns its input, as all dims were excluded from the statistics", stacklevel=2)
        return input
    if mean is None:
        mean = input.mean(over, keepdim=True) if excluded else input.mean()
    if std is None and all(input.shape[dim] == 1 for dim in over):
        std = 1.0
    elif std is None:
        std = input.std(over, keepdim=True) if excluded else input.std()
    mean, std = (
        each.to(input.device) if isinstance(each, torch.Tensor) else input.new_tensor(each) for each in (mean, std)
    )
    return (input - mean) / std.clamp_min(1e-6 if eps is None else eps)
