"""The `exploration_type` argument of collectors and hooks."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat import has_version
from rl_migrate.compat.stand_ins import load


def exploration_for_release(value: Any) -> Any:
    """A member of `ExplorationType`, or its name, as the installed release takes it: before 0.1.1, a string."""
    name = str(getattr(value, "name", value)).upper()
    if name not in ("DETERMINISTIC", "MEAN", "MEDIAN", "MODE", "RANDOM"):
        raise ValueError(f"{value!r} is no exploration type: use deterministic, mean, median, mode or random.")
    if name == "DETERMINISTIC" and not has_version("torchrl", "0.5"):
        name = "MODE"
    return load("torchrl.envs.utils.ExplorationType")[name] if has_version("torchrl", "0.1.1") else name.lower()
