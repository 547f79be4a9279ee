"""What a run is asked to do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """One layer of choices: those of the call, or those of `[tool.rl-migrate]`. None means not given."""

    source: Sequence[str] = ()
    """Requirements such as `torchrl==0.5`."""
    target: Sequence[str] = ()
    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    exclude: Sequence[str] = ()
    unsafe_fixes: bool | None = None
    jobs: int | None = None
    writes_todos: bool = True
    """False where the result is run and never saved."""
    modernizes: bool = True
    """False leaves the spellings that are out of date and still work."""
    keeps_gym: bool = False
    """True takes every use of gym for one on purpose, so that the gym rules see only gymnasium."""
