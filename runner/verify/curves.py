"""The reward curve of a trace, in a bounded number of points."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from rl_migrate.runner.verify.trace import Strand, Trace, Value

_MOST_POINTS = 400
_MOST_ENVS = 512
"""Whose episodes are followed at once. A script may make a new env for each episode, and leave it unfinished."""


@dataclass
class Curve:
    """Each point is the mean of `width` values, at the step of the last."""

    points: list[tuple[int, float]] = field(default_factory=list)
    width: int = 1
    _waiting: list[float] = field(default_factory=list)

    def add(self, step: int, value: float) -> None:
        if math.isfinite(value):
            self._waiting.append(value)
        if len(self._waiting) == self.width:
            self.points.append((step, sum(value / self.width for value in self._waiting)))
            self._waiting.clear()
        if len(self.points) == _MOST_POINTS:
            pairs = zip(self.points[::2], self.points[1::2], strict=True)
            self.points = [(second[0], first[1] / 2 + second[1] / 2) for first, second in pairs]
            self.width *= 2


@dataclass(frozen=True)
class Curves:
    returns: Curve
    """Of each episode, at its end."""
    total: Curve
    """The sum of all rewards so far."""


def reward_curves(trace: Trace, strand: Strand) -> Curves:
    curves, total = Curves(Curve(), Curve()), 0.0
    running: dict[int, list[float]] = {}
    last_dropped = -1
    for event in trace.events(strand):
        rewards, ends = (_numbers(event.fields.get(name, {})) for name in ("reward", "done"))
        if not rewards:
            continue
        total += sum(rewards)
        curves.total.add(event.step, total)
        if len(ends) != len(rewards):  # Agents that share an episode.
            rewards, ends = [sum(rewards)], [bool(ends) and all(ends)]
        before = running.pop(event.number, None)
        if before is None:  # What a dropped env had earned is not known, so that episode gets no point.
            before = [math.nan] * len(rewards) if event.number <= last_dropped else []
        before = before if len(before) == len(rewards) and (len(ends) > 1 or "reset" not in event.fields) else []
        sums = [reward + (before[row] if before else 0.0) for row, reward in enumerate(rewards)]
        for row in (row for row, end in enumerate(ends) if end):
            curves.returns.add(event.step, sums[row])
            sums[row] = 0.0
        running[event.number] = sums
        if len(running) > _MOST_ENVS:
            del running[stalest := next(iter(running))]
            last_dropped = max(last_dropped, stalest)
    return curves


def _numbers(value: Value) -> list[float]:
    return [
        number for leaf in value.values() if isinstance(leaf, tuple) and isinstance(leaf[2], list) for number in leaf[2]
    ]
