"""Halts a thread. The leader runs for the steps that were asked for, or until it has learned; a follower as far."""

from __future__ import annotations

import os
import sys
import time

from rl_migrate.runner.verify.recorder import tables
from rl_migrate.runner.verify.recorder.journal import is_starting_up, process, tallied, tally
from rl_migrate.runner.verify.recorder.settings import DEADLINE, FOLDER, LEADER, MOST_BYTES, MOST_EVENTS, STEPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from rl_migrate.runner.verify.recorder.journal import Journal

# Learning has been seen after this many env steps since the first update, which covers a target network's usual period,
LEARNING_STEPS = 1200
# and this many steps of each optimizer, in this many rounds between which an env was stepped.
FEWEST_UPDATES, _FEWEST_ROUNDS = 20, 3
LONGEST_WARM_UP = 100_000
"""Env steps before the first update, for a script that has imported torch."""
MOST_STEPS = 30_000
"""Env steps after the first update, or in all for a script without torch."""
_MOST_UPDATES = 5000
_MOST_UPDATES_IN_A_ROW = max(STEPS, 1000)
_ENOUGH_MEBIBYTES = 1024


class Learning:
    """Of one thread."""

    def __init__(self) -> None:
        self.first_step: int | None = None
        self.rounds = 0
        self.counts: dict[int, int] = {}
        self.next_look = 0.0

    def note_update(self, journal: Journal, optimizer: int) -> None:
        self.first_step = journal.steps if self.first_step is None else self.first_step
        self.rounds += journal.updates_in_a_row == 1
        self.counts[optimizer] = self.counts.get(optimizer, 0) + 1


def before_step(journal: Journal, frame: FrameType) -> None:
    _halt_if(journal, frame, "steps" if 0 < STEPS <= journal.steps else "")
    tables.look(journal, frame.f_back)


def before_update(journal: Journal, frame: FrameType) -> None:
    """Learning from stored data takes no steps, and must end too."""
    most = _MOST_UPDATES_IN_A_ROW if 0 < journal.steps < STEPS else STEPS or (_MOST_UPDATES if journal.steps else 1000)
    _halt_if(journal, frame, ("steps" if STEPS else "learned") if journal.updates_in_a_row >= most else "")


def _halt_if(journal: Journal, frame: FrameType, reason: str) -> None:
    if is_starting_up():
        return
    if LEADER:
        is_cut = 0 < MOST_EVENTS <= journal.steps + journal.updates
        reason = "cut" if is_cut else "followed" if journal.tape.next_mark() is None else ""
    else:
        reason = reason or _reason(journal, journal.part(Learning))
    if not reason:
        return
    # An exception would run the script's clean-up, which may save over a real checkpoint.
    if reason != "cut":
        tables.look(journal, frame.f_back, is_last=True)
        journal.report_gap()
        journal.write("halted", reason)
    if not LEADER and not STEPS and journal.updates:
        tally("enough")
    tally("halted")
    while True:
        time.sleep(60)


def _reason(journal: Journal, learning: Learning) -> str:
    first = learning.first_step
    if not STEPS and first is None and journal.steps >= (LONGEST_WARM_UP if "torch" in sys.modules else MOST_STEPS):
        return "bound"
    if not STEPS and first is not None:
        steps, has_all = journal.steps - first, min(learning.counts.values()) >= FEWEST_UPDATES
        is_long = (steps >= LEARNING_STEPS and has_all and learning.rounds >= _FEWEST_ROUNDS) or (
            journal.updates >= _MOST_UPDATES and learning.rounds > 1
        )
        if is_long and _have_all_stepped(journal):
            return "learned"
        if steps >= MOST_STEPS:
            return "bound"
    if time.monotonic() < learning.next_look:
        return ""
    learning.next_look, mebibytes = time.monotonic() + 0.1, tallied("mebibytes")
    if mebibytes << 20 >= MOST_BYTES:
        return "disk"
    if STEPS or not journal.steps + journal.updates:
        return ""
    if mebibytes >= _ENOUGH_MEBIBYTES and learning.rounds >= _FEWEST_ROUNDS and has_all and _have_all_stepped(journal):
        return "learned"
    # Threads that learn decide for themselves. The others only serve them.
    return "time" if time.time() > DEADLINE else "learned" if first is None and tallied("enough") else ""


class _Optimizers:
    def __init__(self) -> None:
        self.size, self.have_all_stepped = -1, False


def _have_all_stepped(journal: Journal) -> bool:
    known, size = journal.part(_Optimizers), tallied("optimizers")
    if known.size != size:
        with open(os.path.join(FOLDER, "optimizers"), encoding="utf-8") as stream:
            known.size, known.have_all_stepped = size, not never_stepped(stream.read().splitlines())
    return bool(known.have_all_stepped)


def note_optimizer(deed: str, shapes: str, place: str) -> None:
    """`deed` is "built" or "stepped". An optimizer that came from another process has no place."""
    if process.count((deed, shapes, place)) == 1:
        tally("optimizers", f"{deed}\t{shapes}\t{place}\n")


def never_stepped(lines: list[str]) -> list[str]:
    """Their places. One line may build an optimizer for a network and one for its target: those count as one."""
    rows = [line.split("\t") for line in lines]
    stepped = [row[1:] for row in rows if row[0] == "stepped"]
    idle = [row[2] for row in rows if row[0] == "built" and row[1:] not in stepped and [row[1], ""] not in stepped]
    return list(dict.fromkeys(idle))
