"""What the rows cannot say about tensordicts and tensorclasses."""

from __future__ import annotations

from rl_migrate.compat.catalogue import changes
from rl_migrate.compat.catalogue.changes import (
    STRING_LIST,
)
from rl_migrate.compat.catalogue.layout import OUTCOME
from rl_migrate.shims._torchrl import (
    data,
    layout,
    results,
    tensorclasses,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call


def _string_lists(call: Call) -> None:
    entries = call.given.get("source")
    if isinstance(entries, dict) and any(map(layout.is_string_list, entries.values())):
        call.site.differs("torchrl-behaviour", "A list of strings is now spread over the batch, and was one entry.")


SPECIAL: tuple[Special, ...] = (
    Special(("tensordict.TensorDict",), "tensordict", STRING_LIST.changed, after=_string_lists),
    Special(("tensordict.TensorDict",), "tensordict", data.FLOAT_LIST.changed, after=results.building),
    Special(("tensordict.merge_tensordicts",), "tensordict", results.MERGE.changed, after=results.merging),
    Special(("tensordict.tensorclass",), "tensordict", tensorclasses.LIST.changed, after=tensorclasses.defining),
)
PATCHES: tuple[Patch, ...] = (
    Patch(data.restore_reads, "tensordict", "tensordict", changes.MISSING_KEY.changed),
    Patch(data.restore_reads, "tensordict", "tensordict", "0.9.0"),
    Patch(data.restore_reads, "tensordict", "tensordict", "0.11.0"),
    Patch(data.restore_stacking, "tensordict", "tensordict", "0.3.2"),
    Patch(data.restore_stacking, "tensordict", "tensordict", changes.STRING_STACK.changed),
    Patch(data.restore_string_lists, "tensordict", "tensordict", changes.STRING_LIST.changed),
    Patch(results.restore_from_dict, "tensordict", "tensordict", tensorclasses.BATCH.changed),
    Patch(results.restore_early_results, "tensordict", "tensordict", results.CONTIGUOUS.changed),
    Patch(results.restore_first_results, "tensordict", "tensordict", results.KEPT_ENTRY.changed),
    Patch(results.warn_of_second_indices, "tensordict", "tensordict", results.SECOND_INDEX.changed),
    Patch(data.restore_views, "tensordict", "tensordict", "0.3.2"),
    Patch(data.restore_layout, "torchrl", "torchrl", str(OUTCOME.changed)),
    Patch(data.restore_layout, "tensordict", "tensordict", changes.TRAILING_DIM.changed),
)
