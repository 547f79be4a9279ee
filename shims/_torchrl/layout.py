"""The old key layouts. Data always has today's; the keys with which legacy code reaches into it are translated."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rl_migrate.compat.catalogue.changes import PRIORITY_WEIGHT
from rl_migrate.compat.catalogue.layout import BOOKKEEPING, OUTCOME, PREFIXED
from rl_migrate.shims._core.evidence import evidence_in
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import Site, library_object

PREFIX, NEXT = PREFIXED.prefix, PREFIXED.group
# Old key: the new one, with the package and release that brought it, and the rule.
_RENAMED: dict[str, tuple[Any, str, str, str]] = {
    **{key: ((OUTCOME.group, key), "torchrl", str(OUTCOME.changed), "step-key") for key in OUTCOME.keys},
    **{key: ((BOOKKEEPING.group, key), "torchrl", str(BOOKKEEPING.changed), "step-key") for key in BOOKKEEPING.keys},
    "step_count": ((NEXT, "step_count"), "torchrl", str(BOOKKEEPING.changed), "step-key"),
    "sample_log_prob": ("action_log_prob", "tensordict", "0.9.0", "default"),
    "_weight": ("priority_weight", "torchrl", PRIORITY_WEIGHT.changed, "priority-weight"),
}
MOVED_KEYS = frozenset(_RENAMED)
_AT_BOTH_ENDS = ("reward", "done", "step_count")
_NEVER_PREFIXED = ("action", *OUTCOME.keys)
_NEW_FLAGS = ("terminated", "truncated")


def todays_key(data: Any, key: Any, site: Site, *, creating: bool = False) -> Any:
    """Where today's layout has what the code means by `key`."""
    first, *rest = key if type(key) is tuple and key else (key,)
    if type(first) is not str:
        return key
    if first.startswith(PREFIX) and first != PREFIX:
        new, package, changed, rule = (NEXT, first[len(PREFIX) :], *rest), "torchrl", str(PREFIXED.changed), "next-key"
    elif first in _RENAMED and not rest:
        new, package, changed, rule = _RENAMED[first]
    else:
        return key
    crosses = site.crosses(package, changed)
    if crosses == "no":
        return key
    if not _has(data, new):
        if not (creating and rule == "next-key" and site.is_flat and not _has(data, key)):
            return key
    elif _has(data, key):
        if first not in _AT_BOTH_ENDS or not site.has_own(key):
            return key
        if crosses == "maybe" and not _reads_root_reward(site):
            site.unsure(f"torchrl-{rule}", package, f"{key!r} was what is now {new!r} before {package} {changed}.")
            return key
    elif creating and crosses == "maybe":
        return key
    site.served(f"torchrl-{rule}", f"{key!r} is {new!r} since {package} {changed}.")
    return new


def old_view(data: Any, site: Site) -> Any:
    """The same tensors under the keys that the code's release would have listed."""
    source = site.code.source("torchrl")
    if site.code.rewritten or source.crosses(OUTCOME.changed) != "yes" or not _is_group(data, NEXT):
        return data
    keys = library_object("rl_migrate.compat.keys")
    site.served("torchrl-step-key", f"A transition lists other keys since torchrl {OUTCOME.changed}.")
    with suppress(keys.KeyClashError):
        data = keys.flatten_next(data, source.releases[-1]).exclude(*_NEW_FLAGS)
        if source.before(BOOKKEEPING.changed) == "yes" and _is_group(data, BOOKKEEPING.group):
            data = data.exclude(BOOKKEEPING.group).update(data.get(BOOKKEEPING.group))
    return data


def in_todays_layout(data: Any, site: Site) -> Any:
    """Moves the entries of a transition that the code built by hand. It reads them as before, through `todays_key`."""
    if site.code.rewritten or not isinstance(data, library_object("tensordict.TensorDictBase")):
        return data
    keys = list(data.keys())
    prefixed = (
        [key for key in keys if key.startswith(PREFIX)] if site.crosses("torchrl", PREFIXED.changed) != "no" else []
    )
    is_old = site.crosses("torchrl", OUTCOME.changed) != "no" and (prefixed or _is_group(data, NEXT))
    if not is_old or (not site.is_flat and _has(data, (NEXT, "reward"))):
        return data
    moves = {key: (NEXT, key.removeprefix(PREFIX)) for key in keys if key in (*prefixed, *OUTCOME.keys)}
    if moves := {old: new for old, new in moves.items() if not _has(data, new)}:
        site.served("torchrl-step-key", f'What follows a step belongs under "{NEXT}" since torchrl {OUTCOME.changed}.')
        data = data.clone(False) if data.is_locked else data
        for old, new in moves.items():
            data.set(new, data.pop(old))
    return data


def unprefixed(key: Any) -> Any:
    return key.removeprefix(PREFIX) if type(key) is str else key


def prefixed(key: Any) -> Any:
    return PREFIX + key if type(key) is str and key not in _NEVER_PREFIXED else key


def is_string_list(value: object) -> bool:
    return type(value) is list and bool(value) and all(type(each) is str for each in value)


def transform_keys(call: Call) -> None:
    """A transform now sees only what follows the step."""
    _translate(call, unprefixed)


def module_keys(call: Call) -> None:
    _translate(call, lambda key: (NEXT, unprefixed(key)) if unprefixed(key) != key else key)
    named = [call.given.get(name) for name in ("in_keys", "out_keys")]
    moved = [key for keys in named if isinstance(keys, list | tuple) for key in keys if key in OUTCOME.keys]
    if moved and call.site.crosses("torchrl", OUTCOME.changed) == "yes":
        call.site.differs("torchrl-step-key", f"In a transition, this module's {moved[0]!r} is now under {NEXT!r}.")


def spec_keys(call: Call) -> None:
    if call.site.is_flat and any(unprefixed(name) != name for name in call.keywords):
        call.site.served("torchrl-next-key", f"A spec's keys lost their {PREFIX} in torchrl {PREFIXED.changed}.")
        call.keywords = {unprefixed(name): value for name, value in call.keywords.items()}


def stepped_data(call: Call) -> None:
    if call.arguments:
        call.arguments[0] = in_todays_layout(call.arguments[0], call.site)


def unstepped_reset(call: Call) -> None:
    def nest(data: Any) -> None:
        for key in [key for key in data.keys() if key not in (*_NEVER_PREFIXED, *_NEW_FLAGS)]:  # noqa: SIM118
            data.set((NEXT, key), data.pop(key))

    if call.site.is_flat and call.keywords.get("execute_step") is False:
        call.afterwards.append(nest)


def _translate(call: Call, translated: Callable[[Any], Any]) -> None:
    for name, value in call.given.items() if call.site.is_flat else ():
        if "key" in name and isinstance(value, str | list | tuple):
            new = translated(value) if isinstance(value, str) else list(map(translated, value))
            if new != (value if isinstance(value, str) else list(value)):
                call.site.served(
                    "torchrl-next-key", f"{call.name}'s keys have no {PREFIX} since torchrl {PREFIXED.changed}."
                )
                call.set(name, [new] if isinstance(new, tuple) and name.endswith("keys") else new)


def _reads_root_reward(site: Site) -> bool:
    """No later release has a reward at the root, so this tells what the same file means by "done"."""
    return site.code.file is not None and ("reward",) in evidence_in(site.code.file).keys


def _has(data: Any, key: Any) -> bool:
    return key in data.keys(type(key) is tuple)


def _is_group(data: Any, name: str) -> bool:
    return _has(data, name) and hasattr(data.get(name), "batch_size")
