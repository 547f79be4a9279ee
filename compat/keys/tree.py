"""Rearranging tensordicts of any release. Every function builds new containers around the same tensors.

Only what all releases share is used: `items()` and the constructors. Reading an entry of a lazy stack would copy it,
so lazy stacks are handled member by member.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib import import_module
from types import ModuleType
from typing import Any, TypeAlias

from rl_migrate.compat.keys.paths import Path, as_key

Node: TypeAlias = Any
"""A tensordict. Its class lives in TorchRL up to 0.0.2a0, and in the tensordict package after."""


class KeyClashError(KeyError, ValueError):
    """Two entries would end up under one key."""

    def __init__(self, first: Path, second: Path) -> None:
        super().__init__(first, second)

    def __str__(self) -> str:
        first, second = map(as_key, self.args)
        return (
            f"The keys {first!r} and {second!r} clash: both would end up in one place. "
            "Drop or rename one of them, or check that the data is in the layout that you convert it from."
        )


def is_node(value: object) -> bool:
    return _library(type(value)) is not None and not _is_non_tensor(value)


def is_lazy(value: Node) -> bool:
    library = _library(type(value))
    return library is not None and isinstance(value, library.LazyStackedTensorDict) and not _is_non_tensor(value)


def require_node(value: object, what: str) -> None:
    if not is_node(value):
        hint = " Call its `to_tensordict()` first." if hasattr(value, "to_tensordict") else ""
        raise TypeError(f"{what} must be a tensordict, not {type(value).__name__}.{hint}")


def build(like: Node, entries: dict[str, Any]) -> Node:
    """An unlocked tensordict with the batch size, device and dimension names of `like`."""
    device = like.device_safe() if hasattr(type(like), "device_safe") else like.device
    built = _library_of(like).TensorDict(entries, batch_size=like.batch_size, device=device)
    if any(names := getattr(like, "names", ())):
        built.names = list(names)
    return built


def stack(like: Node, members: list[Node]) -> Node:
    stacked = _library_of(like).LazyStackedTensorDict(*members, stack_dim=like.stack_dim)
    if any(names := getattr(like, "names", ())):
        stacked.names = list(names)
    return stacked


def per_member(node: Node, function: Callable[[Node], Node]) -> Node:
    """Apply `function` to a tensordict, or to each plain tensordict within a lazy stack."""
    return stack(node, [per_member(each, function) for each in node.tensordicts]) if is_lazy(node) else function(node)


def leaves(node: Node, above: Path = ()) -> Iterator[tuple[Path, Any]]:
    """A lazy stack yields those of each member."""
    if is_lazy(node):
        for member in node.tensordicts:
            yield from leaves(member, above)
        return
    for name, value in node.items():
        if is_node(value):
            yield from leaves(value, (*above, name))
        else:
            yield (*above, name), value


def paths(node: Node) -> set[Path]:
    return {path for path, _ in leaves(node)}


def is_empty(node: Node) -> bool:
    return next(leaves(node), None) is None


def select(node: Node, wanted: Callable[[Path], bool], above: Path = (), *, keep_empty: bool = False) -> Node:
    """The wanted leaves. Groups that end up empty go; with `keep_empty`, those that already were stay."""

    def of_member(member: Node) -> Node:
        entries = {}
        for name, value in member.items():
            path = (*above, name)
            if not is_node(value):
                if wanted(path):
                    entries[name] = value
                continue
            group = select(value, wanted, path, keep_empty=keep_empty)
            if not is_empty(group) or (keep_empty and is_empty(value) and wanted(path)):
                entries[name] = group
        return build(member, entries)

    return per_member(node, of_member)


def rename(node: Node, new_name: Callable[[str], str]) -> Node:
    """Rename the entries at the top."""
    return per_member(node, lambda each: build(each, {new_name(name): value for name, value in each.items()}))


def merge(first: Node, second: Node, clash: Callable[[Path], Exception] | None = None, above: Path = ()) -> Node:
    """The entries of both, groups merged in turn. Without `clash`, the second wins where both have a leaf."""
    if is_empty(second) and not list(second.keys()):
        return first
    if len(first.batch_size) == len(second.batch_size) and (is_lazy(first) or is_lazy(second)):
        lazy = first if is_lazy(first) else second
        pairs = zip(_members(first, lazy.stack_dim), _members(second, lazy.stack_dim), strict=True)
        return stack(lazy, [merge(one, other, clash, above) for one, other in pairs])
    entries = dict(first.items())
    for name, value in second.items():
        if is_node(value) and is_node(entries.get(name)):
            value = merge(entries[name], value, clash, (*above, name))
        elif name in entries and clash:
            raise clash((*above, name))
        entries[name] = value
    return build(min(first, second, key=lambda each: len(each.batch_size)), entries)


def _members(node: Node, dim: int) -> list[Node]:
    return list(node.tensordicts if is_lazy(node) and node.stack_dim == dim else node.unbind(dim))


def _is_non_tensor(value: Node) -> bool:
    # A stack of texts is a lazy stack by class, but one entry.
    test = getattr(import_module("tensordict.utils"), "is_non_tensor", None) if _is_separate(value) else None
    return test is not None and bool(test(value))


def _is_separate(value: Node) -> bool:
    return _library_of(value).__name__ == "tensordict"


def _library_of(node: Node) -> ModuleType:
    library = _library(type(node))
    assert library is not None
    return library


def _library(cls: type) -> ModuleType | None:
    base = next((each for each in cls.__mro__ if each.__name__ == "TensorDictBase"), None)
    if base is None:
        return None
    return import_module(base.__module__ if base.__module__.startswith("torchrl.") else "tensordict")
