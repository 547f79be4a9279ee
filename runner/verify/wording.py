"""Compares two printed lines as words and numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from rl_migrate.runner.verify.recorder.gaps import Scales, gap

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|[^\W\d]+|\S")
# What numpy and torch print around a number, in some releases.
_DRESSING = re.compile(
    r"\bnp\.(?:u?int|float|str_)\d*\(([^()]*)\)|\bnp\.(True|False)_|,\s*(?:dtype=[\w.]+|grad_fn=<\w+>)|(?<= at )0x\w+"
    r"|(?<=<)(?:class ')?(?:gym|gymnasium|rl_migrate|tensordict|torchrl)\.[\w.]+"
)
_TIME_WORD = r"(?:sps|fps|(?:wall_?|run)?time|elapsed|duration|took|eta|speed|throughput|secs?|seconds)"
_CLOCK = re.compile(
    rf"""\d{{4}}[-/]\d\d[-/]\d\d(?:[T_ ]\d\d[-:]\d\d[-:]\d\d(?:[.,]\d+)?)?
    | \b\d+:\d\d(?::\d\d)?(?:[.,]\d+)?
    | {_NUMBER}\s?(?:[mµun]?s|secs?|seconds?|mins?|minutes?|fps|sps|[a-z]+/s(?:ec)?)\b
    | (?<![a-z])(?:{_TIME_WORD}(?:[_ ](?:elapsed|taken))?|\w+(?:/|[_ ]per[_ ])s(?:ec|econd)?)[\s:=|'"]+{_NUMBER}""",
    re.IGNORECASE | re.VERBOSE,
)
_FEWEST_DECIMALS = 3


def plain(text: str, trees: Iterable[Path], versions: Iterable[str], env_ids: Iterable[str]) -> str:
    """Without what a migration is meant to change: the releases of its libraries, and the versions of its envs.

    Both trees count on both sides, since the code of each may spell out the path of one.
    """
    for tree in sorted(map(str, trees), key=len, reverse=True):
        text = text.replace(tree, ".")
    for version in versions:
        if version in text and version.count(".") > 1:  # Else it may be a number.
            text = re.sub(rf"(?<![\d.]){re.escape(version)}(?!\d)", "<release>", text)
    for env_id in env_ids:
        text = text.replace(env_id, env_id.rpartition("-v")[0] or env_id)
    return text


def tokens(text: str, *, without_clocks: bool = False) -> list[str]:
    text = _DRESSING.sub(lambda match: match[1] or match[2] or "", text)
    return [match[0] for match in _TOKEN.finditer(_CLOCK.sub(" clock ", text) if without_clocks else text)]


def compare(old: str, again: str, new: str, scales: Scales) -> Literal["same", "clock", "unsteady", "different"]:
    """`again` is the line of the old script's second run. What differs there cannot be held against the new one."""
    if old == again == new:
        return "same"
    exact = Scales(0)
    if _agree(tokens(old), tokens(again), exact) and _agree(tokens(old), tokens(new), scales):
        return "same"
    before, repeated, after = (tokens(line, without_clocks=True) for line in (old, again, new))
    if before == repeated:
        return "clock" if _agree(before, after, scales) else "different"
    if not len(before) == len(repeated) == len(after) or _words(before) != _words(repeated):
        return "unsteady"
    steady = [index for index, token in enumerate(before) if token == repeated[index]]
    agree = _agree([before[index] for index in steady], [after[index] for index in steady], scales)
    return "unsteady" if agree else "different"


def _words(parts: list[str]) -> list[str]:
    return [part for part in parts if not re.fullmatch(_NUMBER, part)]


def _agree(old: list[str], new: list[str], scales: Scales) -> bool:
    if len(old) != len(new):
        return False
    gaps = []
    for before, after in zip(old, new, strict=True):
        if before == after:
            continue
        if _words([before, after]) or all(token.lstrip("+-").isdecimal() for token in (before, after)):
            return False
        distance = gap(float(before), float(after))
        if distance > scales.tolerance and (scales.is_exact or not _is_rounding(before, after)):
            return False
        gaps.append(distance)
    if any(gaps):
        scales.accept(max((size for size in gaps if size <= scales.tolerance), default=0.0))
    return True


def _is_rounding(old: str, new: str) -> bool:
    """Two numbers that have drifted within the tolerance may round to neighbours."""
    decimals = max(len(token.partition(".")[2]) for token in (old, new))
    is_plain = "e" not in (old + new).lower()
    return is_plain and decimals >= _FEWEST_DECIMALS and abs(float(old) - float(new)) < 1.5 * 10**-decimals
