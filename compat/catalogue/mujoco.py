"""The rows on mujoco-py's interface."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, NamedTuple

from rl_migrate.compat.catalogue.gym import table


class Member(NamedTuple):
    of: str
    """ "sim", "model" or "data"."""
    becomes: str
    """A format for the object and the arguments. Empty if nothing is certain to do the same."""
    arguments: list[str] | None
    """None for an attribute."""
    note: str
    is_gone: bool
    is_common: bool

    @property
    def helper(self) -> str:
        """The one that `becomes` calls, if any."""
        return re.split(r"\W", self.becomes)[0]


def rows() -> dict[str, Any]:
    return table("mujoco")


@cache
def members(name: str) -> tuple[Member, ...]:
    found = []
    for row in rows()["member"]:
        if match := re.fullmatch(row["name"], name):
            becomes, note = match.expand(row.get("becomes", "")), row.get("advice") or row.get("differs", "")
            is_gone, is_common = "differs" not in row, row.get("is_common", False)
            found.append(Member(row["of"], becomes, row.get("arguments"), note, is_gone, is_common))
    return tuple(found)


def advice_on(name: str) -> str:
    """For a name of the package that has no successor."""
    advice: str = next(text for pattern, text in rows()["gone"].items() if re.fullmatch(pattern, name))
    return f"mujoco_py.{name} has no counterpart in the package mujoco. {advice}"
