"""The samples of gym's spaces. Each is one draw, since releases make it from their generators in other ways."""

from __future__ import annotations

from rl_migrate.runner.verify.recorder import places
from rl_migrate.runner.verify.recorder.callers import is_seeding_a_space, role_of
from rl_migrate.runner.verify.recorder.draws import ANY_SEED, Request, Source, drawn, seed_text
from rl_migrate.runner.verify.recorder.kinds import kind_of
from rl_migrate.runner.verify.recorder.numpy_draws import SOURCE
from rl_migrate.runner.verify.recorder.standins import StandIn, install

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending

_unseeded = Source("space")
_shared = Source("space", ANY_SEED)
"""The first releases had one generator for all spaces, and it was always seeded."""


def watch(module: Any) -> None:
    for cls in list(vars(module).values()):
        method = vars(cls).get("sample") if isinstance(cls, type) else None
        if method and not isinstance(method, StandIn) and cls.__name__ not in ("Space", "Graph", "Sequence", "Text"):
            install(cls, "sample", _sample)


def _sample(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    space, result = given[0], original(*given, **keywords)
    mask = given[1] if len(given) > 1 else keywords.get("mask", keywords.get("probability"))
    source = vars(space).get(SOURCE, _unseeded if hasattr(space, "seed") else _shared)
    return drawn(frame, source, "sample", result, lambda: Request("space", {**_bounds(space, ""), "mask": mask}))


def _bounds(space: Any, path: str) -> dict[str, Any]:
    parts = getattr(space, "spaces", None)
    if parts is not None:
        listed = parts.items() if hasattr(parts, "items") else enumerate(parts)
        return {name: bound for key, part in listed for name, bound in _bounds(part, f"{path}{key}.").items()}
    bounds = {name: getattr(space, name, None) for name in ("n", "nvec", "low", "high")}
    start = getattr(space, "start", 0)
    bounds["start"] = start if (start.any() if hasattr(start, "any") else start) else None
    return {path + name: bound for name, bound in bounds.items()}


def seed(frame: FrameType) -> Ending:
    """The seeds that the script gives. Those that a space hands to its parts differ between releases."""
    space, given = [*places.arguments(frame), None, None][:2]
    if kind_of(space) != "space" or is_seeding_a_space(frame.f_back):
        return None
    caller = frame.f_back
    while caller is not None and role_of(caller) in ("", "gym") and caller.f_locals.get("self", space) is space:
        caller = caller.f_back
    if caller is not None and role_of(caller) not in ("gym", "torchrl", ""):
        vars(space)[SOURCE] = Source("space", seed_text(given), places.own_line(caller))
    return None
