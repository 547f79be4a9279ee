"""The size of a replay buffer, which belongs to its storage."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, has_stars
from rl_migrate.codemods.analysis.kinds import NONE
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import position_of
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM, Rewrite, suspect, target_has
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.reading import Argument, arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import put, successor, take, value_of
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, made_at, same_text

_MESSAGE = "A replay buffer takes its size from its storage since torchrl 0.0.4."


def rewrites(context: Context) -> list[Rewrite]:
    calls = constructions(context, "torchrl.data.ReplayBuffer") if target_has(context, "0.0.4") else ()
    return [each for call in calls for each in _sized(context, call)]


def _sized(context: Context, call: Invocation) -> Iterator[Rewrite]:
    readings = [arguments_of(context, call.node, each) for each in call.callees]
    size, storage = readings[0].get("size"), readings[0].get("storage")
    if not size or has_stars(call.node) or any(each.taken is not None for each in call.callees):
        return
    doubts = [] if call.certain and size.is_certain and all("size" in each for each in readings) else [PASS_FROM]
    storages = context.values.of(context.module, storage.value) if storage else {NONE}
    if storages == {NONE} and not call.is_partial:  # All the buffers of a partial would share one storage.
        fix = _in_a_list(context, call.node, storage is not None)
    elif storage and NONE not in storages:
        fix = Fix((replace(reshape(context.module, call.node, _without_size), layer=2),))
        doubts += [] if _is_as_large(context, storage, size) else ["Check that the storage has this size."]
    else:
        return
    yield suspect(size.node, "yes", _MESSAGE, fix, " ".join(doubts), settles=(size.node,))


def _without_size(listing: Listing) -> None:
    take(listing, "size")


def _in_a_list(context: Context, call: ast.Call, names_storage: bool) -> Fix:
    storage, needs = successor(context, "torchrl.data.ListStorage", call.func)

    def change(listing: Listing) -> None:
        if names_storage:
            take(listing, "storage")
        item = listing.items[position_of(listing, "size")]
        put(item, "storage", f"{storage}({value_of(item)})")

    return Fix((replace(reshape(context.module, call, change), layer=2),), needs.needs)


def _is_as_large(context: Context, storage: Argument, size: Argument) -> bool:
    sources = [each for _, each in made_at(context, storage.value)]
    sizes = [argument(each, 0, "size", "max_size") if isinstance(each, ast.Call) else None for each in sources]
    return all(each is not None and same_text(each, size.value) for each in sizes)


RULE = Rule(
    name="torchrl-buffer-size",
    summary="Give a replay buffer's size to its storage.",
    description="""\
Without a storage, the buffer gets the `ListStorage` that it used to build. With one, the size is deleted, which is
`unsafe` unless the storage is seen to have the same size.""",
    gate=(Target("torchrl", "0.0.4"),),
    example=Example(
        before="""\
from torchrl.data import ReplayBuffer

buffer = ReplayBuffer(size=1000, prefetch=2)
""",
        after="""\
from torchrl.data import ListStorage, ReplayBuffer

buffer = ReplayBuffer(storage=ListStorage(1000), prefetch=2)
""",
    ),
    check=lambda context: context.shared(rewrites),
    needs_any=("torchrl",),
)
