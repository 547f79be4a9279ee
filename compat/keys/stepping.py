"""`step_mdp` as TorchRL 0.15 means it."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

from rl_migrate.compat import implement_for
from rl_migrate.compat.keys import tree
from rl_migrate.compat.keys.layout import nest_next, split_next
from rl_migrate.compat.keys.paths import Keys, Path, as_key, as_paths
from rl_migrate.compat.keys.tree import Node

T = TypeVar("T")


def step_mdp(
    tensordict: T,
    next_tensordict: T | None = None,
    keep_other: bool = True,
    exclude_reward: bool = True,
    exclude_done: bool = False,
    exclude_action: bool = True,
    reward_keys: Keys = "reward",
    done_keys: Keys = "done",
    action_keys: Keys = "action",
) -> T:
    """The input of the step after: what was under "next" at the root, with the flags and without reward or action.

    Takes today's layout on every release, and that of the installed release.
    """
    keys = {"reward_keys": reward_keys, "done_keys": done_keys, "action_keys": action_keys}
    stepped: T = _implementation()(
        _in_todays_layout(tensordict),
        next_tensordict,
        keep_other=keep_other,
        exclude_reward=exclude_reward,
        exclude_done=exclude_done,
        exclude_action=exclude_action,
        **{name: [as_key(path) for path in as_paths(given)] for name, given in keys.items()},
    )
    return stepped


def backported_step_mdp(
    tensordict: Node,
    next_tensordict: Node,
    *,
    keep_other: bool,
    exclude_reward: bool,
    exclude_done: bool,
    exclude_action: bool,
    reward_keys: Keys,
    done_keys: Keys,
    action_keys: Keys,
) -> Node:
    choices = (reward_keys, exclude_reward), (done_keys, exclude_done), (action_keys, exclude_action)
    excluded = [path for keys, is_excluded in choices if is_excluded for path in as_paths(keys)]
    actions = as_paths(action_keys)

    def stays(path: Path) -> bool:
        return not _is_within(path, excluded)

    def step(member: Node) -> Node:
        root, after = split_next(member)
        carried = tree.select(root, lambda path: stays(path) and (keep_other or _is_within(path, actions)))
        return tree.merge(carried, tree.select(after, stays))

    stepped = tree.per_member(tensordict, step)
    if next_tensordict is None:
        return stepped
    # `update` replaced whole groups before tensordict 0.0.2.
    next_tensordict.update(tree.merge(next_tensordict, stepped) if not tree.is_lazy(next_tensordict) else stepped)
    return next_tensordict


def _is_within(path: Path, groups: list[Path]) -> bool:
    return any(path[: len(group)] == group for group in groups)


@implement_for("torchrl", None, "0.7")
def _implementation() -> Callable[..., Any]:
    return backported_step_mdp


@_implementation.register(from_version="0.7")
def _() -> Callable[..., Any]:
    step: Callable[..., Any] = import_module("torchrl.envs.utils").step_mdp
    return step


@implement_for("torchrl", None, "0.0.5")
def _in_todays_layout(td: Node) -> Node:
    tree.require_node(td, "The argument of step_mdp")
    is_nested = {("next", "done"), ("next", "reward")} & tree.paths(td)
    return _with_next(td if is_nested else nest_next(td, "0.0.3" if _has_next(td) else "0.0.2a0"))


@_in_todays_layout.register(from_version="0.0.5")
def _(td: Node) -> Node:
    return _with_next(td)


def _has_next(td: Node) -> bool:
    return "next" in td.keys()  # noqa: SIM118 (old tensordicts refuse `in`)


def _with_next(td: Node) -> Node:
    if not hasattr(td, "batch_size"):
        tree.require_node(td, "The argument of step_mdp")
    if not _has_next(td):
        raise KeyError('step_mdp needs the "next" entry that env.step writes. For flat `next_` keys, call nest_next.')
    return td
