"""Plans several partitions: side by side where there are cores and memory for it, or else one after the other."""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rl_migrate.codemods.engine.partitions import size_of
from rl_migrate.codemods.engine.planning import Partition, Plan, plan
from rl_migrate.codemods.engine.processes import WorkerDiedError, in_processes
from rl_migrate.codemods.engine.workers import BYTES_PER_WORKER
from rl_migrate.codemods.rules import all_rules

_MOST_PROCESSES = 4
_MOST_BYTES_AT_ONCE = 8_000_000
"""Of code in all processes together. Analysed, it takes 50 to 100 times that."""
_uncollected = 0


def plan_all(partitions: Sequence[Partition], on_step: Callable[[int, int], None]) -> list[Plan]:
    sizes = [size_of(partition.files) for partition in partitions]
    count = min(_MOST_PROCESSES, min(partition.jobs for partition in partitions), sum(sizes) // BYTES_PER_WORKER)
    room = _MOST_BYTES_AT_ONCE // max(count, 1)
    largest_first = sorted(range(len(partitions)), key=sizes.__getitem__, reverse=True)
    # The partitions that take more than one process's part of the memory wait for each other.
    large = [each for each in largest_first if sizes[each] > room]
    batches = [batch for batch in (large, *([each] for each in largest_first[len(large) :])) if batch]
    plans: dict[int, Plan] = {}
    if min(count, len(batches)) > 1:
        if partitions[0].cache_key is None:  # With a cache, a worker may need none.
            all_rules()  # Imported here, they serve every forked worker.
        work = [[replace(partitions[each], jobs=1) for each in batch] for batch in batches]
        with suppress(WorkerDiedError):  # What is left is planned below, where a crash costs one file.
            results = in_processes(partial(_in_turn, room=room), work, min(count, len(batches)))
            for batch, planned in zip(batches, results, strict=True):
                plans.update(zip(batch, planned, strict=True))
                on_step(0, sum(len(partitions[each].targets) for each in batch))
    return [
        plans.get(at) or _planned(partition, _MOST_BYTES_AT_ONCE, on_step) for at, partition in enumerate(partitions)
    ]


def _in_turn(partitions: Sequence[Partition], room: int) -> list[Plan]:
    return [_planned(partition, room) for partition in partitions]


def _planned(partition: Partition, room: int, on_step: Callable[[int, int], None] | None = None) -> Plan:
    """The trees of a partition refer to each other, so only the collector frees them, and it is off."""
    global _uncollected
    size = size_of(partition.files)
    if _uncollected and _uncollected + size > room:
        gc.collect()
        _uncollected = 0
    _uncollected += size
    return plan(partition, on_step)
