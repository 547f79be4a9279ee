"""Reads the results of `step` and `reset`, of any release, into the same fields."""

from __future__ import annotations

from rl_migrate.runner.verify.recorder.values import Entries, either, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TIME_LIMIT = "TimeLimit.truncated"
_FLAGS = ("done", "terminated", "truncated")
# Collectors and TorchRL itself keep these beside the observations.
_NOT_OBSERVED = ("action", "collector", "next", "reward", "traj_ids", *_FLAGS)


def gym_reset(result: Any) -> dict[str, Any]:
    return encode(first_observation(result))


def first_observation(result: Any) -> Any:
    while isinstance(result, tuple) and len(result) == 2 and _is_info(result[1]):
        result = result[0]
    return result


def _is_info(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and bool(value) and isinstance(value[0], dict))


def is_gym_step(result: Any) -> bool:
    return isinstance(result, (tuple, list)) and len(result) in (4, 5)


def gym_step(result: Any) -> dict[str, Any]:
    if not is_gym_step(result):
        return {"observation": encode(result)}
    return {"observation": encode(result[0]), **gym_outcome(result)}


def gym_outcome(result: Any) -> dict[str, Any]:
    _, reward, *flags, info = result
    fields = {"reward": encode(reward), "done": either(flags[0], flags[-1])}
    # With four values and no word in the info, the env does not say why its episode ended.
    if isinstance(info, dict) and _TIME_LIMIT in info and len(flags) == 1:
        fields["truncated"] = either(info[_TIME_LIMIT], False)
    elif len(flags) == 2 and not (isinstance(info, dict) and _TIME_LIMIT in info):
        fields["truncated"] = _without(fields["done"], either(flags[0], False))
    return fields


def read_entries(info: dict[Any, Any], keys: dict[str, bool]) -> dict[str, Any]:
    """Those of the info that the script reads. The time limit's is compared as `truncated`."""
    found = {}
    for key, value in info.items():
        if key in keys and key != _TIME_LIMIT:
            inner = {name: part for name, part in value.items() if name in keys} if isinstance(value, dict) else None
            found[str(key)] = encode(inner or value)
    return found


def _without(ended: dict[str, Any], terminated: dict[str, Any]) -> dict[str, Any]:
    return {
        path: (leaf[0], True, [end and not other for end, other in zip(leaf[2], terminated[path][2])], None)
        for path, leaf in ended.items()
        if isinstance(leaf, tuple) and leaf[3] is None
    }


def _entries(data: Any, above: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    entries = {}
    for key in list(data.keys()) if hasattr(data, "keys") else ():
        try:
            value = data.get(key)
        except RuntimeError:  # A lazy stack of unlike shapes.
            value = [member.get(key) for member in data.tensordicts]
        if hasattr(type(value), "keys"):
            entries.update(_entries(value, (*above, key)))
        elif not key.startswith("_"):
            entries[(*above, key)] = value._tensor if type(value).__name__ == "MemmapTensor" else value
    return entries


def _named(entries: dict[tuple[str, ...], Any], usual: str = "") -> Entries:
    paths = ("" if key == (usual,) else "".join(f"[{part!r}]" for part in key) for key in entries)
    return Entries(zip(paths, entries.values()))


def _observed(entries: dict[tuple[str, ...], Any]) -> Entries:
    kept = {key: value for key, value in entries.items() if {key[0], key[-1]}.isdisjoint(_NOT_OBSERVED)}
    return _named(kept, "observation")


def _unprefixed(entries: dict[tuple[str, ...], Any]) -> dict[tuple[str, ...], Any]:
    return {(key[0][len("next_") :], *key[1:]): value for key, value in entries.items() if key[0].startswith("next_")}


def torchrl_reset(result: Any) -> dict[str, Any]:
    entries = _entries(result)
    return encode(_observed({**_unprefixed(entries), **entries}))


def torchrl_given(env: Any, data: Any) -> dict[str, Any]:
    """The live values, as in `torchrl_step`."""
    entries = {key: value for key, value in _entries(data).items() if key[0] != "next"}
    actions = {key: value for key, value in entries.items() if key[-1] == "action"}
    if not actions:
        keys = [(key,) if isinstance(key, str) else tuple(key) for key in getattr(env, "action_keys", ())]
        actions = {key: entries[key] for key in keys if key in entries}
    return {"input": _observed(entries), "action": _named(actions, "action")}


def torchrl_step(result: Any) -> dict[str, Any]:
    """What follows a step was under `next_` keys, then under "next". Reward and done moved there last.

    Gives the live values, which the caller encodes.
    """
    entries = _entries(result[0] if isinstance(result, tuple) else result)
    after = {key[1:]: value for key, value in entries.items() if key[0] == "next"} or _unprefixed(entries)
    fields = {"observation": _observed(after)}
    for name in ("reward", "done", "terminated"):
        found = {key: value for key, value in after.items() if key[-1] == name}
        fields[name] = _named(found or {key: value for key, value in entries.items() if key == (name,)}, name)
    return {name: value for name, value in fields.items() if value or name != "terminated"}
