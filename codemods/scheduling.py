"""Plans several shares: side by side where there are cores and memory for it, or else one after the other."""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rl_migrate.codemods.planning import Plan, Share, plan
from rl_migrate.codemods.processes import WorkerDiedError, in_processes
from rl_migrate.codemods.rules import all_rules
from rl_migrate.codemods.shares import size_of
from rl_migrate.codemods.workers import BYTES_PER_WORKER

_MOST_BYTES_AT_ONCE = 9_000_000
"""Of code in all processes together. Analysed, it takes 50 to 100 times that."""
_uncollected = 0


def plan_all(shares: Sequence[Share], on_step: Callable[[int, int], None]) -> list[Plan]:
    sizes = [size_of(share.files) for share in shares]
    largest_first = sorted(range(len(shares)), key=sizes.__getitem__, reverse=True)
    count = min(len(shares), min(share.jobs for share in shares), sum(sizes) // BYTES_PER_WORKER)
    while count > 1 and sum(sizes[each] for each in largest_first[:count]) > _MOST_BYTES_AT_ONCE:
        count -= 1
    plans: dict[int, Plan] = {}
    if count > 1:
        all_rules()  # Imported here, they serve every forked worker.
        with suppress(WorkerDiedError):  # What is left is planned below, where a crash costs one file.
            results = in_processes(
                partial(_planned, room=_MOST_BYTES_AT_ONCE // count),
                [replace(shares[each], jobs=1) for each in largest_first],
                count,
            )
            for position, planned in zip(largest_first, results, strict=True):
                plans[position] = planned
                on_step(0, len(shares[position].targets))
    return [
        plans.get(position) or _planned(share, on_step, room=_MOST_BYTES_AT_ONCE)
        for position, share in enumerate(shares)
    ]


def _planned(share: Share, on_step: Callable[[int, int], None] | None = None, *, room: int) -> Plan:
    """The trees of a share refer to each other, so only the collector frees them, and it is off."""
    global _uncollected
    size = size_of(share.files)
    if _uncollected and _uncollected + size > room:
        gc.collect()
        _uncollected = 0
    _uncollected += size
    return plan(share, on_step)
