"""Warns of a transform that gives another result today, once its env or its data show that it does.

A transform that old code builds keeps the warnings that may concern it, as plain tuples, since it may be pickled.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.behaviour import cautions_of_rule
from rl_migrate.compat.catalogue.changes import Change, change
from rl_migrate.compat.catalogue.rows import Caution
from rl_migrate.shims._core import notices
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl import history
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.envs import old_hook, on_subclassing, place_of
from rl_migrate.shims._torchrl.site import is_library, library_object

_RULE, _PENDING = "torchrl-transform-use", "_rl_migrate_pending"
_INPUT_ORDER, _SEEN_ACTION = change("torchrl-transform-order"), change("torchrl-transform-order", "action")
_LOST_WRITE, _SPEC_HOOK = change("torchrl-transform-step", "write"), change("torchrl-transform-reset", "spec")
_FLAT_SPEC_HOOK = change("torchrl-transform-reset", "action-spec")
LAST_CHANGE = str(max(row.changed for row in cautions_of_rule(_RULE)))


def _is_old(code: Legacy, row: Caution | Change) -> bool:
    return not code.rewritten and code.had(row)


def remember(call: Call) -> None:
    place, code = (call.site.frame.f_code.co_filename, call.site.frame.f_lineno), call.site.code
    passed = {name for name, value in call.given.items() if value is not None}

    def keep(built: Any) -> None:
        path = next(filter(None, map(history.path_of, filter(is_library, type(built).__mro__))), "")
        rows = [row for row in catalogue.cautions(path, of_any_rule=True) if row.rule == _RULE and _is_old(code, row)]
        rows = [row for row in rows if not row.with_keywords or passed.intersection(row.with_keywords)]
        pending = {row.matters_if: (*place, _RULE, row.message) for row in rows if row.matters_if}
        for name, each in (("input_order", _INPUT_ORDER), ("seen_action", _SEEN_ACTION)):
            pending |= {name: (*place, each.rule, each.message)} if _is_old(code, each) else {}
        vars(built)[_PENDING] = pending
        if "inverse_keys" in pending and built.in_keys_inv:
            _give(built, "inverse_keys")
        if "nested_inverse_key" in pending and any(isinstance(key, tuple) for key in built.in_keys_inv):
            _give(built, "nested_inverse_key")
        for row in (row for row in rows if not row.matters_if):
            call.site.differs(_RULE, row.message)

    if not code.rewritten:
        call.afterwards.append(keep)


def _give(transform: Any, name: str) -> None:
    if pending := vars(transform).get(_PENDING, {}).get(name):
        file, line, rule, message = pending
        notices.give(notices.Notice(file, line, rule, message, False))


def watch_transforms(patches: Patches) -> None:
    def watch(name: str, method: str, look: Callable[[Any], None]) -> None:
        cls = library_object(f"torchrl.envs.{name}")
        today = getattr(cls, method)

        @wraps(today)
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            look(self)
            return today(self, *arguments, **keywords)

        patches.set(cls, method, passing_on)

    watch("RewardSum", "forward", lambda transform: _give(transform, "on_data"))
    watch("CatFrames", "unfolding", lambda transform: _give(transform, "on_data"))
    watch("LineariseRewards", "forward", lambda transform: _give(transform, "on_data"))
    watch("VecNorm", "transform_observation_spec", lambda transform: _give(transform, "reads_observation_spec"))
    watch("StepCounter", "transform_output_spec", _look_at_ends)
    watch("TensorDictPrimer", "_reset", _look_at_dtypes)
    watch("TensorDictPrimer", "forward", _look_at_dtypes)
    watch("Compose", "transform_input_spec", _look_at_chain)
    on_subclassing(patches, library_object("torchrl.envs.Transform"), _look_at_hooks)


def _look_at_ends(counter: Any) -> None:
    if _PENDING in vars(counter) and len(counter.parent.reset_keys) > len(counter.reset_keys):
        _give(counter, "group_done")


def _look_at_dtypes(primer: Any) -> None:
    if _PENDING in vars(primer) and not primer.random and not callable(primer.default_value):
        filled = (spec for key, spec in primer.primers.items(True, True) if not callable(primer.default_value[key]))
        if any(spec.dtype != library_object("torch").get_default_dtype() for spec in filled):
            _give(primer, "primes_no_float")


def _look_at_chain(compose: Any) -> None:
    chain = [each for each in _flattened(compose) if vars(each).get(_PENDING)]
    inverse = [each for each in chain if _changes_action(each)]
    if len(specs := [each for each in chain if _changes_action_spec(each)]) > 1:
        _give(specs[-1], "input_order")
    for each in chain if inverse else ():
        if _is_one_of(each, _SEEN_ACTION.names["readers"]) or _mentions_action(each, "_step"):
            _give(each, "seen_action")


def _flattened(compose: Any) -> Iterator[Any]:
    for each in compose.transforms:
        yield from _flattened(each) if hasattr(type(each), "__iter__") and hasattr(each, "transforms") else [each]


def _is_one_of(transform: Any, paths: tuple[str, ...]) -> bool:
    return isinstance(transform, tuple(map(library_object, paths)))


def _own_hook(transform: Any, name: str) -> Any:
    hook = inspect.unwrap(getattr(type(transform), name))
    return None if is_library(hook) else hook


def _mentions_action(transform: Any, name: str) -> bool:
    code = getattr(_own_hook(transform, name), "__code__", None)
    return code is not None and any(word in str((code.co_consts, code.co_names)) for word in ("action", "keys_inv"))


def _is_listed(transform: Any, with_keys: tuple[str, ...]) -> bool:
    is_keyed = _is_one_of(transform, with_keys) and bool(transform.in_keys_inv)
    return is_keyed or _is_one_of(transform, _INPUT_ORDER.names["always"])


def _changes_action_spec(transform: Any) -> bool:
    return _is_listed(transform, _INPUT_ORDER.names["with_keys"]) or _mentions_action(transform, "transform_input_spec")


def _changes_action(transform: Any) -> bool:
    is_own = any(_own_hook(transform, name) for name in ("_inv_call", "_inv_apply_transform"))
    return is_own or _is_listed(transform, _INPUT_ORDER.names["with_keys"] + _SEEN_ACTION.names["with_keys"])


def _look_at_hooks(cls: Any) -> None:
    for row in (_SPEC_HOOK, _FLAT_SPEC_HOOK) if is_library(cls.transform_input_spec) else ():
        for name in row.names["hooks"]:
            if (found := old_hook(cls, name)) and _is_old(found[1], row):
                notices.give(notices.Notice(*place_of(found[0]), row.rule, row.message.format(hook=name), False))
    found = old_hook(cls, "_step")
    if found and _is_old(found[1], _LOST_WRITE) and found[0] is vars(cls)["_step"]:
        cls._step = _watching_writes(found[0])


def _watching_writes(hook: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(hook)
    def _step(self: Any, tensordict: Any, *arguments: Any, **keywords: Any) -> Any:
        before = {} if tensordict is None else dict(tensordict.items())
        result = hook(self, tensordict, *arguments, **keywords)
        after = () if tensordict is None else tensordict.items()
        if any(key != "next" and before.get(key) is not value for key, value in after):
            notices.give(notices.Notice(*place_of(hook), _LOST_WRITE.rule, _LOST_WRITE.message, False))
        return result

    return _step
