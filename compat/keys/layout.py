"""Transitions between today's layout and those of earlier TorchRL releases."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from packaging.version import InvalidVersion, Version

from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED, ROOT_REWARD_GONE
from rl_migrate.compat.keys import tree
from rl_migrate.compat.keys.paths import Keys, Path, as_paths
from rl_migrate.compat.keys.tree import KeyClashError, Node

T = TypeVar("T")

PREFIX = PREFIXED.prefix
FLAGS = ("done", "terminated", "truncated")


def nest_next(
    td: T, era: str | Version = "0.0.2a0", *, keep: Keys = (), outcome_keys: Keys | None = None, fill: bool = False
) -> T:
    """A transition of TorchRL release `era` in today's layout. The result shares its tensors with `td`.

    Args:
        td: a step, rollout or batch. It is not changed, and may be locked, memory-mapped or a lazy stack.
        era: the release whose layout `td` has. By default the flat one, with `next_observation`.
        keep: keys that begin with `next_` and are to stay as they are.
        outcome_keys: the rewards and end flags. By default `reward`, `done`, `terminated` and `truncated`, in
            any group.
        fill: also add the flags that today's envs write and `td` lacks. These are new tensors.
    """
    tree.require_node(td, "The argument of nest_next")
    release, kept = _release(era), set(as_paths(keep))
    named = None if outcome_keys is None else set(as_paths(outcome_keys))

    def nest(member: Node) -> Node:
        root, after = split_next(member)
        if release < PREFIXED.changed:
            root, after = _nest_prefixed(root, after, kept)
        outcomes = _outcomes(root, after, named, groups_with_both=False)
        if release < OUTCOME.changed:
            root, moved = _take(root, outcomes.__contains__)
            after = tree.merge(after, moved, lambda path: KeyClashError(path, _origin(member, path)))
        elif release < ROOT_REWARD_GONE:
            # That of the step before, which `step_mdp` carried along.
            stale = {path for path in outcomes & tree.paths(after) if path[-1] not in FLAGS}
            root, _ = _take(root, stale.__contains__)
        return _join(*(_filled(root, after) if fill else (root, after)))

    return tree.per_member(td, nest)  # type: ignore[no-any-return]


def flatten_next(td: T, era: str | Version = "0.0.2a0", *, outcome_keys: Keys | None = None) -> T:
    """A transition of today's layout in that of TorchRL release `era`. The result shares its tensors with `td`.

    Before 0.0.5 the flags at the root describe the step just taken. They replace today's, which describe the state
    before it. The arguments are those of `nest_next`.
    """
    tree.require_node(td, "The argument of flatten_next")
    release = _release(era)
    named = None if outcome_keys is None else set(as_paths(outcome_keys))

    def flatten(member: Node) -> Node:
        root, after = split_next(member)
        if release < OUTCOME.changed:
            outcomes = _outcomes(root, after, named, groups_with_both=True) & tree.paths(after)
            after, moved = _take(after, outcomes.__contains__)
            root, _ = _take(root, lambda path: path in outcomes and path[-1] in FLAGS)
            root = tree.merge(root, moved, lambda path: KeyClashError(path, ("next", *path)))
        if release >= PREFIXED.changed:
            return _join(root, after)
        prefixed = tree.rename(after, lambda name: PREFIX + name)
        return tree.merge(root, prefixed, lambda path: KeyClashError(path, ("next", path[0][len(PREFIX) :], *path[1:])))

    return tree.per_member(td, flatten)  # type: ignore[no-any-return]


def split_next(member: Node) -> tuple[Node, Node]:
    """What is at the root, and what is under "next"."""
    entries = dict(tree.select(member, lambda path: True, keep_empty=True).items())
    after = entries.pop("next") if "next" in entries else tree.build(member, {})
    tree.require_node(after, 'The entry "next"')
    return tree.build(member, entries), after


def _join(root: Node, after: Node) -> Node:
    if tree.is_empty(after) and not list(after.keys()):
        return root
    # Merging with a lazy "next" group can leave the root a lazy stack.
    return tree.merge(root, tree.build(root, {"next": after}))


def _take(node: Node, wanted: Callable[[Path], bool]) -> tuple[Node, Node]:
    """The rest, and what is wanted."""
    return tuple(
        tree.select(node, lambda path, side=side: wanted(path) == side, keep_empty=True)  # type: ignore[misc]
        for side in (False, True)
    )


def _nest_prefixed(root: Node, after: Node, kept: set[Path]) -> tuple[Node, Node]:
    def is_prefixed(path: Path) -> bool:
        is_kept = any(path[: len(each)] == each for each in kept)
        return path[0].startswith(PREFIX) and path[0] != PREFIX and not is_kept

    root, prefixed = _take(root, is_prefixed)
    moved = tree.rename(prefixed, lambda name: name[len(PREFIX) :])
    return root, tree.merge(after, moved, lambda path: KeyClashError((PREFIX + path[0], *path[1:]), ("next", *path)))


def _outcomes(root: Node, after: Node, named: set[Path] | None, *, groups_with_both: bool) -> set[Path]:
    """The rewards and flags. Today's layout has a group's flags on both sides of the step; older ones do not."""
    if named is not None:
        return named
    before, behind = tree.paths(root), tree.paths(after)
    twice = {path for path in before & behind if len(path) > 1}
    # A group with a reward on both sides is an observation, such as a simulator's state.
    observed = {path[:-1] for path in twice if path[-1] == "reward"}
    found = {path for path in before | behind if path[-1] in ("reward", *FLAGS) and path[:-1] not in observed}
    return found if groups_with_both else found - twice


def _origin(member: Node, path: Path) -> Path:
    """The key under which `member` holds what is to be at `path` under "next"."""
    flat = (PREFIX + path[0], *path[1:])
    return flat if flat in tree.paths(member) else ("next", *path)


def _filled(root: Node, after: Node) -> tuple[Node, Node]:
    after = _with_terminated(after)
    flags = tree.select(after, lambda path: path[-1] in FLAGS)
    return tree.merge(_cleared(flags), _with_terminated(root)), after


def _with_terminated(node: Node) -> Node:
    def of_member(member: Node) -> Node:
        entries = {name: _with_terminated(value) if tree.is_node(value) else value for name, value in member.items()}
        if "done" in entries and "terminated" not in entries:
            done = _as_flag(entries["done"])
            entries["terminated"] = done & ~_as_flag(entries["truncated"]) if "truncated" in entries else done
        return tree.build(member, entries)

    return tree.per_member(node, of_member)


def _cleared(flags: Node) -> Node:
    def of_member(member: Node) -> Node:
        entries = {name: _cleared(v) if tree.is_node(v) else _as_flag(v).zero_() for name, v in member.items()}
        return tree.build(member, entries)

    return tree.per_member(flags, of_member)


def _as_flag(value: Any) -> Any:
    """A new boolean tensor, in memory even if `value` is mapped from a file."""
    return value.clone() != 0


def _release(era: str | Version) -> Version:
    try:
        release = Version(str(era))
    except InvalidVersion:
        raise ValueError(f'era must be a TorchRL release such as "0.0.3", not {era!r}.') from None
    return Version(release.base_version)
