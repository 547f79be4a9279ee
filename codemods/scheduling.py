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

_MOST_PROCESSES = 4
_MOST_BYTES_AT_ONCE = 8_000_000
"""Of code in all processes together. Analysed, it takes 50 to 100 times that."""
_uncollected = 0


def plan_all(shares: Sequence[Share], on_step: Callable[[int, int], None]) -> list[Plan]:
    sizes = [size_of(share.files) for share in shares]
    count = min(_MOST_PROCESSES, min(share.jobs for share in shares), sum(sizes) // BYTES_PER_WORKER)
    room = _MOST_BYTES_AT_ONCE // max(count, 1)
    largest_first = sorted(range(len(shares)), key=sizes.__getitem__, reverse=True)
    # The shares that take more than one process's part of the memory wait for each other.
    large = [each for each in largest_first if sizes[each] > room]
    batches = [batch for batch in (large, *([each] for each in largest_first[len(large) :])) if batch]
    plans: dict[int, Plan] = {}
    if min(count, len(batches)) > 1:
        if not shares[0].uses_cache:  # With one, a worker may need none.
            all_rules()  # Imported here, they serve every forked worker.
        work = [[replace(shares[each], jobs=1) for each in batch] for batch in batches]
        with suppress(WorkerDiedError):  # What is left is planned below, where a crash costs one file.
            results = in_processes(partial(_in_turn, room=room), work, min(count, len(batches)))
            for batch, planned in zip(batches, results, strict=True):
                plans.update(zip(batch, planned, strict=True))
                on_step(0, sum(len(shares[each].targets) for each in batch))
    return [plans.get(at) or _planned(share, _MOST_BYTES_AT_ONCE, on_step) for at, share in enumerate(shares)]


def _in_turn(shares: Sequence[Share], room: int) -> list[Plan]:
    return [_planned(share, room) for share in shares]


def _planned(share: Share, room: int, on_step: Callable[[int, int], None] | None = None) -> Plan:
    """The trees of a share refer to each other, so only the collector frees them, and it is off."""
    global _uncollected
    size = size_of(share.files)
    if _uncollected and _uncollected + size > room:
        gc.collect()
        _uncollected = 0
    _uncollected += size
    return plan(share, on_step)
