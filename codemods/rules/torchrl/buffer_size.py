"""The size of a replay buffer, which belongs to its storage."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars
from rl_migrate.codemods.analysis.kinds import NONE
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import position_of
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.reading import Argument, arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import put, rebuilt, successor, take, value_of
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, made_at, per_file, same_text
from rl_migrate.compat.catalogue.changes import change

_ROW = change("torchrl-buffer-size")


@per_file
def check(context: Context) -> Iterator[Suspect]:
    for call in constructions(context, "torchrl.data.ReplayBuffer"):
        readings = [arguments_of(context, call.node, callee) for callee in call.callees]
        size, storage = readings[0].get("size"), readings[0].get("storage")
        if not size or has_stars(call.node) or any(callee.taken is not None for callee in call.callees):
            continue
        is_size = call.certain and size.is_certain and all("size" in reading for reading in readings)
        storages, doubt = context.values.of(context.module, storage.value) if storage else {NONE}, ""
        if storages == {NONE} and not call.is_partial:  # All the buffers of a partial would share one storage.
            fix = _in_a_list(context, call.node, storage is not None)
        elif storage and NONE not in storages:
            fix = rebuilt(context, call.node, lambda listing: listing.remove(position_of(listing, "size")))
            doubt = "" if _is_as_large(context, storage, size) else "Check that the storage has this size."
        else:
            continue
        yield suspect(size.node, "yes" if is_size else "maybe", _ROW.message, fix, doubt, settles=(size.node,))


def _in_a_list(context: Context, call: ast.Call, names_storage: bool) -> Fix:
    storage, needs = successor(context, "torchrl.data.ListStorage", call.func)

    def edit(listing: Listing) -> None:
        if names_storage:
            take(listing, "storage")
        item = listing.items[position_of(listing, "size")]
        put(item, "storage", f"{storage}({value_of(item)})")

    return rebuilt(context, call, edit, needs)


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
    gate=reaching(_ROW),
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
    check=check,
    needs_any=("torchrl",),
)
