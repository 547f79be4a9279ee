"""Which release's key layout a tensordict has, and the same data in today's."""

from __future__ import annotations

from typing import Any

from packaging.version import Version
from torchrl.data import Composite  # type: ignore[import-untyped]

from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED, ROOT_REWARD_GONE
from rl_migrate.compat.keys import KeyClashError, nest_next, tree
from rl_migrate.compat.keys.layout import PREFIX
from rl_migrate.compat.keys.paths import Path
from rl_migrate.compat.stored.reading import Reading

_FLAT, _TERMINATED_CAME = Version("0.0.2"), Version("0.2")
_ERAS = {
    _FLAT: PREFIXED.changed,
    PREFIXED.changed: OUTCOME.changed,
    OUTCOME.changed: ROOT_REWARD_GONE,
    ROOT_REWARD_GONE: Version("9999"),
}
"""From the first release of each layout to the first of the next."""


def relaid(td: Any, reading: Reading) -> Any:
    """The same object if it is no transition, or needs no change."""
    paths = tree.paths(td)
    if not any(_is_next(path[0]) or path[0] == "reward" for path in paths):
        return _with_groups_relaid(td, paths, reading)
    if any(path[0] == "next" and path[-1] == "terminated" for path in paths):
        return td
    try:
        era = _given(reading) or _shown(td, paths, reading)
        fill = (reading.source or reading.since) < _TERMINATED_CAME
        if era >= ROOT_REWARD_GONE and not (fill and ("next", "done") in paths):
            return td
        new = nest_next(td, era, fill=fill)
    except KeyClashError as error:
        raise reading.error(f"{error} Check the source release (--from, or source=)") from error
    now = tree.paths(new)
    for key in sorted(paths - now):
        is_stale = era >= OUTCOME.changed
        reading.changed(
            f"dropped {_text(key)}, that of the step before" if is_stale else f"moved {_text(key)} under next"
        )
    if ("next", "done") in now - paths:
        reading.changed("moved done under next; the flags at the root are now false")
    if ("next", "terminated") in now:
        reading.changed("added terminated: done, where not truncated")
    return td if now == paths else new


def _is_next(name: str) -> bool:
    return name == "next" or name.startswith(PREFIX)


def _with_groups_relaid(td: Any, paths: set[Path], reading: Reading) -> Any:
    """Such as {"train": transitions, "test": transitions}."""
    holders = {path[0] for path in paths if any(map(_is_next, path[1:]))}
    changed = False

    def of_member(member: Any) -> Any:
        nonlocal changed
        entries = {key: relaid(each, reading) if key in holders else each for key, each in member.items()}
        changed |= any(entries[key] is not each for key, each in member.items() if key in holders)
        return tree.build(member, entries)

    new = tree.per_member(td, of_member) if holders else td
    return new if changed else td


def relaid_spec(spec: Any, reading: Reading) -> Any:
    """The first release described an observation under `next_observation`."""
    prefixed = [key for key in spec.keys() if key.startswith(PREFIX) and key[len(PREFIX) :] not in spec.keys()]  # noqa: SIM118
    if not prefixed or not is_flat_era(reading, f"the spec {prefixed[0]}", len(prefixed) == len(spec.keys())):
        return spec
    reading.changed(f"took {PREFIX} off the keys of specs")
    entries = {key.removeprefix(PREFIX) if key in prefixed else key: each for key, each in spec.items()}
    return Composite(entries, shape=spec.shape, device=spec.device)


def is_flat_era(reading: Reading, what: str, all_are_prefixed: bool = False) -> bool:
    if reading.source is not None:
        return reading.source < PREFIXED.changed
    if reading.since < PREFIXED.changed < reading.until and not all_are_prefixed:
        # Envs of 0.0.3 have no such key, but a program of any release may have chosen it.
        raise _ambiguous(reading, what, [_FLAT, PREFIXED.changed])
    return reading.since < PREFIXED.changed


def _given(reading: Reading) -> Version | None:
    if reading.source is not None and not reading.since <= reading.source < reading.until:
        reading.caution(f"torchrl {reading.source} cannot have written it; its keys are taken to be of that release")
    return reading.source


def _shown(td: Any, paths: set[Path], reading: Reading) -> Version:
    """The layouts that both the format and the keys allow must agree on the result."""
    possible = [era for era, end in _ERAS.items() if era < reading.until and reading.since < end]
    eras = [era for era in possible if _fits(era, paths)] or possible[-1:] or [ROOT_REWARD_GONE]
    if len(eras) > 1:
        results = {frozenset(tree.paths(nest_next(td, era))): era for era in reversed(eras)}
        if len(results) > 1:
            unsure = sorted(paths - frozenset.intersection(*results))
            raise _ambiguous(reading, ", ".join(map(_text, unsure)), sorted(results.values()))
    return eras[-1]


def _fits(era: Version, paths: set[Path]) -> bool:
    has_next = any(path[0] == "next" for path in paths)
    outcome_is_nested = bool({("next", "reward"), ("next", "done")} & paths)
    if ("terminated",) in paths:
        return era == ROOT_REWARD_GONE
    if era < OUTCOME.changed:
        return not outcome_is_nested and not (has_next and era == _FLAT)
    return outcome_is_nested or not (has_next and ("reward",) in paths)


def _ambiguous(reading: Reading, what: str, eras: list[Version]) -> Exception:
    choices = " or ".join(f"{era} on" if era == eras[-1] else str(era) for era in eras)
    return reading.error(
        f"the place of {what} depends on the release that wrote it (torchrl {choices}), which it does not show. "
        f'Pass --from torchrl==RELEASE (in Python, source="RELEASE")'
    )


def _text(key: Path) -> str:
    return key[0] if len(key) == 1 else str(key)
