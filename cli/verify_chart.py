"""Draws the reward curves as SVG."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

_HEIGHT = 220
_LARGEST = 1e300


def chart(curves: Mapping[str, Sequence[tuple[int, float]]], parting: int | None) -> str:
    """`curves` has the keys "old" and "new", and at least one point. `parting` is the step to mark."""
    points = [(step, _clipped(value)) for curve in curves.values() for step, value in curve]
    steps = _ticks(0, max(5, parting or 0, *(step for step, _ in points)))
    values = _ticks(min(value for _, value in points), max(value for _, value in points))

    def x(step: float) -> float:
        return round(100 * step / steps[-1], 2)

    def y(value: float) -> float:
        return round(_HEIGHT - _HEIGHT * ((_clipped(value) - values[0]) / (values[-1] - values[0])), 1)

    legend = {name: name for name in curves} | ({} if parting is None else {"parting": "first difference"})
    keys = "".join(f'<span class="{style}">{label}</span>' for style, label in legend.items())
    parts = [f'<div class="chart"><p>{keys}</p>']
    parts.append(
        f'<svg height="{_HEIGHT + 44}" role="img" aria-label="The rewards of the old and the new run, by step">'
    )
    for value in values:
        parts.append(f'<line x2="100%" y1="{y(value)}" y2="{y(value)}"/>')
        parts.append(f'<text x="-8" y="{y(value) + 4}" text-anchor="end">{value:.5g}</text>')
    for index, step in enumerate(steps):
        style = "minor" if index % 2 else "major"
        parts.append(f'<text class="{style}" x="{x(step)}%" y="{_HEIGHT + 20}" text-anchor="middle">{step:,.0f}</text>')
    parts.append(f'<text x="50%" y="{_HEIGHT + 40}" text-anchor="middle">env step</text>')
    if parting is not None:
        parts.append(f'<line class="parting" x1="{x(parting)}%" x2="{x(parting)}%" y2="{_HEIGHT}"/>')
    # Only the curves stretch with the window, so the labels stay legible in a narrow one.
    parts.append(f'<svg height="{_HEIGHT}" viewBox="0 0 100 {_HEIGHT}" preserveAspectRatio="none">')
    for name, curve in curves.items():
        # The first point is doubled, so that a lone one shows as a dot.
        places = " ".join(f"{x(step)},{y(value)}" for step, value in [*curve[:1], *curve])
        parts.append(f'<polyline class="{name}" points="{places}"/>')
    return "\n".join([*parts, "</svg></svg></div>"])


def _clipped(value: float) -> float:
    return max(-_LARGEST, min(_LARGEST, value))


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the range."""
    if high - low <= 1e-4 * max(abs(low), abs(high), 1e-9):
        margin = abs(low) / 10 or 1
        low, high = low - margin, high + margin
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    stride = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 6)
    return [index * stride for index in range(math.floor(low / stride), math.ceil(high / stride) + 1)]
