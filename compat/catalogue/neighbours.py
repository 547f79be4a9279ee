"""The rows on which API other packages speak."""

from __future__ import annotations

import sys
from functools import cache

from rl_migrate.compat.catalogue.gym import table


@cache
def gym_packages() -> dict[str, str]:
    """Those that speak gym, each with what there is for gymnasium, if anything."""
    return {**table("neighbours")["speak_gym"], **table("env_packages")}


@cache
def harmless_packages() -> frozenset[str]:
    """Those that take gymnasium's envs, or step none."""
    rows, receivers = table("neighbours"), table("id_receivers")
    passing_on = (path.partition(".")[0] for path in receivers["pass_on"])
    listed = (*rows["speak_gymnasium"], *rows["take_no_env"], *receivers["make_none"], *passing_on)
    return frozenset((*listed, *sys.stdlib_module_names))
