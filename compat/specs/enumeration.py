"""Counting and listing the values of a spec."""

from __future__ import annotations

import math
from importlib import import_module
from itertools import accumulate
from typing import Any

import torch

from rl_migrate.compat import has_version
from rl_migrate.compat.keys import tree
from rl_migrate.compat.keys.paths import Path, as_key
from rl_migrate.compat.specs.classes import Choice, Composite, Stacked, StackedComposite, TensorSpec
from rl_migrate.compat.specs.discrete import list_leaf
from rl_migrate.compat.specs.listing import InfiniteError, Listing, NotEnumerableError, batch, product

_tensordict = import_module("tensordict" if has_version("torchrl", "0.0.3") else "torchrl.data.tensordict.tensordict")


def cardinality(spec: Any, use_mask: bool = True) -> int | float:
    """How many values `enumerate_spec` gives, exactly, however many. `math.inf` if they have no end."""
    try:
        return _listing(spec, 0, use_mask, ()).count
    except InfiniteError:
        return math.inf


def enumerate_spec(spec: Any, use_mask: bool = True, *, max_elements: int = 50_000_000) -> Any:
    """The values of a discrete spec, in shape `(count, *spec.shape)`; the last component or key varies fastest.

    A composite gives a tensordict and a `Choice` a list. The rows of a batch advance together, as in TorchRL.

    Raises:
        NotEnumerableError: the spec is infinite, or the result would hold more than `max_elements` numbers.
    """
    try:
        listing = _listing(spec, 0, use_mask, ())
    except InfiniteError as error:
        raise NotEnumerableError(f"Cannot enumerate: {error}.") from None
    if listing.count * max(listing.width, 1) > max_elements:
        count = listing.count if listing.count < 10**24 else f"about 10**{math.floor(math.log10(listing.count))}"
        raise NotEnumerableError(
            f"Cannot enumerate: the spec has {count} values of {listing.width} elements each, which is more than "
            f"max_elements={max_elements}."
        )
    if isinstance(spec, Choice):
        return [value for option in _options(spec, 0, use_mask, ()) for value in _each(option)]
    return listing.at(torch.arange(listing.count))


def _listing(spec: Any, batch_dims: int, use_mask: bool, path: Path) -> Listing:
    if isinstance(spec, Stacked | StackedComposite):
        within = batch_dims - (spec.dim < batch_dims)
        members = [_listing(member, within, use_mask, path) for member in spec._specs]
        return batch(members, lambda values, count: _stack(values, spec.dim + 1, path))
    if isinstance(spec, Composite):
        return _list_composite(spec, use_mask, path)
    if isinstance(spec, Choice):
        return _list_choice(_options(spec, batch_dims, use_mask, path), spec, path)
    if isinstance(spec, TensorSpec):
        return list_leaf(spec, batch_dims, use_mask, _where(path))
    raise TypeError(f"Expected a TorchRL spec, not {type(spec).__name__}.")


def _list_composite(spec: Any, use_mask: bool, path: Path) -> Listing:
    # Composites had no shape before 0.0.4, and `items()` gave nested keys in some releases.
    shape = tuple(getattr(spec, "shape", ()))
    if -1 in shape:
        raise InfiniteError(f"{_where(path)} has a dimension of any size")
    entries = {name: entry for name, entry in spec._specs.items() if entry is not None}

    def join(values: list[Any], count: int) -> Any:
        source, device = dict(zip(entries, values, strict=True)), getattr(spec, "_device", None)
        joined = _tensordict.TensorDict(source, batch_size=[count, *shape], device=device)
        if any(names := getattr(spec, "names", None) or ()):
            joined.names = [None, *names]
        wrapper = getattr(spec, "data_cls", None)
        return wrapper.from_tensordict(joined) if hasattr(wrapper, "from_tensordict") else joined  # type: ignore[union-attr]

    return product([_listing(entry, len(shape), use_mask, (*path, name)) for name, entry in entries.items()], join)


def _options(spec: Any, batch_dims: int, use_mask: bool, path: Path) -> list[Listing]:
    def only(value: Any) -> Listing:
        return Listing(1, 1, lambda positions: [value.clone() for _ in positions])

    return [
        _listing(each, batch_dims, use_mask, path) if isinstance(each, TensorSpec) else only(each)
        for each in spec._choices
    ]


def _list_choice(options: list[Listing], spec: Any, path: Path) -> Listing:
    def at(positions: torch.Tensor) -> Any:
        ends = accumulate(option.count for option in options)
        starts = [end - option.count for end, option in zip(ends, options, strict=True)]
        distinct, order = torch.unique(positions, return_inverse=True)
        parts = [
            option.at(distinct[(distinct >= start) & (distinct < start + option.count)] - start)
            for option, start in zip(options, starts, strict=True)
        ]
        if isinstance(parts[0], torch.Tensor):
            return torch.cat(parts)[order]
        values = [value for part in parts for value in part]
        if isinstance(spec._choices[0], TensorSpec):
            return _stack([values[index].clone() for index in order.tolist()], 0, path)
        return _tensordict.NonTensorStack(*(values[index].clone() for index in order.tolist()))

    return Listing(sum(option.count for option in options), max(option.width for option in options), at)


def _each(listing: Listing) -> list[Any]:
    return list(listing.at(torch.arange(listing.count)))


def _stack(values: list[Any], dim: int, path: Path) -> Any:
    if not isinstance(values[0], torch.Tensor):
        lazy = _tensordict.LazyStackedTensorDict(*values, stack_dim=dim)
        forms = [{key: leaf.shape for key, leaf in tree.leaves(each)} for each in values if tree.is_node(each)]
        return lazy.contiguous() if forms and all(form == forms[0] for form in forms) else lazy
    if len({value.shape for value in values}) > 1:
        raise NotEnumerableError(
            f"Cannot enumerate: {_where(path)} is a stack of different shapes, which no tensor holds. "
            "Put each member in a Composite and stack those."
        )
    return torch.stack(values, dim)


def _where(path: Path) -> str:
    return f"the entry {as_key(path)!r}" if path else "the spec"
