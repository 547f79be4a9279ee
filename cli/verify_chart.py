"""Draws the reward curves as SVG."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 780, 32, 270
_LARGEST = 1e300


def chart(curves: Mapping[str, Sequence[tuple[int, float]]], parting: int | None) -> str:
    """`curves` has the keys "old" and "new", and at least one point. `parting` is the step to mark."""
    points = [(step, _clipped(value)) for curve in curves.values() for step, value in curve]
    steps = _ticks(0, max(5, parting or 0, *(step for step, _ in points)))
    values = _ticks(min(value for _, value in points), max(value for _, value in points))

    def x(step: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * step / steps[-1], 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (_clipped(value) - values[0]) / (values[-1] - values[0]), 1)

    parts = ['<svg viewBox="0 0 810 315" role="img" aria-label="The rewards of the old and the new run, by step">']
    for value in values:
        parts.append(f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y(value)}" y2="{y(value)}"/>')
        parts.append(f'<text x="{_LEFT - 8}" y="{y(value) + 4}" text-anchor="end">{value:.5g}</text>')
    parts += [f'<text x="{x(step)}" y="{_BOTTOM + 20}" text-anchor="middle">{step:,.0f}</text>' for step in steps]
    parts.append(f'<text x="{(_LEFT + _RIGHT) // 2}" y="{_BOTTOM + 40}" text-anchor="middle">step</text>')
    if parting is not None:
        parts.append(f'<line class="parting" x1="{x(parting)}" x2="{x(parting)}" y1="{_TOP}" y2="{_BOTTOM}"/>')
    legend = [*curves, *["parting"] * (parting is not None)]
    for index, name in enumerate(legend):
        left = _LEFT + 90 * index
        parts.append(f'<line class="{name}" x1="{left}" x2="{left + 26}" y1="12" y2="12"/>')
        parts.append(f'<text x="{left + 34}" y="16">{name if name in curves else "first difference"}</text>')
    for name, curve in curves.items():
        # The first point is doubled, so that a lone one shows as a dot.
        places = " ".join(f"{x(step)},{y(value)}" for step, value in [*curve[:1], *curve])
        parts.append(f'<polyline class="{name}" points="{places}"/>')
    return "\n".join([*parts, "</svg>"])


def _clipped(value: float) -> float:
    return max(-_LARGEST, min(_LARGEST, value))


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the range."""
    if high - low <= 1e-4 * max(abs(low), abs(high), 1e-9):
        margin = abs(low) / 10 or 1
        low, high = low - margin, high + margin
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    stride = next(power * each for each in (1, 2, 5, 10) if (high - low) / (power * each) <= 6)
    return [index * stride for index in range(math.floor(low / stride), math.ceil(high / stride) + 1)]
