"""Finds the tensordicts, specs and state dicts within what a file holds, and brings each to today's form."""

from __future__ import annotations

import copy
import inspect
import re
import types
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import torch
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Composite, StackedComposite  # type: ignore[import-untyped]

from rl_migrate.compat.keys import tree
from rl_migrate.compat.keys.layout import PREFIX
from rl_migrate.compat.stored import buffers
from rl_migrate.compat.stored.layout import is_flat_era, relaid, relaid_spec
from rl_migrate.compat.stored.reading import Reading
from rl_migrate.compat.stored.records import real_class
from rl_migrate.compat.stored.unpickling import Record

MARKS = ("__batch_size", "__device")
_OLD_WEIGHTS = re.compile(r"_sep_|_params\.(__batch_size|\d+)$|(^|\.)(operator|td_module)\.")
_OPAQUE = (torch.Tensor, torch.nn.Module, types.FunctionType, types.MethodType, types.ModuleType)


def upgraded(value: Any, reading: Reading) -> Any:
    """Containers that need a change are copied. Objects of other classes are changed in place."""
    return _Walk(reading).visit(value)


def stored_data(td: Any, reading: Reading) -> Any:
    """A tensordict that may be a replay buffer's storage."""
    with reading.part(since="0.1.1" if buffers.is_wrapped(td) else "0.0.2"):
        return relaid(buffers.unwrapped(td, reading), reading)


class _Walk:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._seen: dict[int, tuple[Any, Any]] = {}
        """By id: the object, which keeps the id taken, and what became of it."""

    def visit(self, value: Any) -> Any:
        if isinstance(value, type):
            return real_class(value, self._reading)
        if isinstance(value, (*_OPAQUE, str, bytes, int, float)) or value is None:
            return value
        if id(value) not in self._seen:
            self._seen[id(value)] = value, value
            self._seen[id(value)] = value, self._new(value)
        return self._seen[id(value)][1]

    def _new(self, value: Any) -> Any:
        reading = self._reading
        if isinstance(value, Record):
            raise reading.error(f"it holds a {type(value).__name__} without its contents, or one that holds itself")
        if isinstance(value, TensorDictBase):
            return relaid(value, reading) if tree.is_node(value) else value
        if isinstance(value, Composite):
            return value if isinstance(value, StackedComposite) else relaid_spec(value, reading)
        if isinstance(value, dict):
            return self._dict(value)
        if isinstance(value, list | tuple | deque):
            return self._sequence(value)
        if not type(value).__module__.startswith(("torchrl", "tensordict")) and not hasattr(value, "_tensordict"):
            self._attributes(value)
        return value

    def _sequence(self, value: list[Any] | tuple[Any, ...] | deque[Any]) -> Any:
        items = [self.visit(each) for each in value]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        if isinstance(value, tuple):
            return tuple.__new__(type(value), items)
        value = copy.copy(value)
        value.clear()
        value.extend(items)
        return value

    def _attributes(self, value: Any) -> None:
        if isinstance(getattr(value, "__dict__", None), dict):
            vars(value).update({name: self.visit(each) for name, each in vars(value).items()})
        members = [each for cls in type(value).__mro__ if "__slots__" in vars(cls) for each in vars(cls).values()]
        for slot in filter(inspect.ismemberdescriptor, members):
            with suppress(AttributeError):  # The slot is empty.
                slot.__set__(value, self.visit(slot.__get__(value)))

    def _dict(self, value: dict[Any, Any]) -> Any:
        reading = self._reading
        if "__batch_size" in value:
            return self._tensordict_state(value)
        if value.keys() == {"lock", "td"}:
            return _statistics(value["td"], reading)
        if buffers.is_state(value):
            with reading.part(*buffers.releases_of(value)):
                return buffers.upgraded(self._items(value), reading)
        if reading.path is not None and any(isinstance(key, str) and _OLD_WEIGHTS.search(key) for key in value):
            reading.changed("kept the old keys of weights: load them with rl_migrate.compat.load_state_dict")
        return self._items(value)

    def _items(self, value: dict[Any, Any]) -> dict[Any, Any]:
        changed = {key: new for key, old in value.items() if (new := self.visit(old)) is not old}
        if changed:
            value = copy.copy(value)
            value.update(changed)
        return value

    def _tensordict_state(self, state: dict[str, Any]) -> Any:
        if not _holds_only_tensors(state):  # Texts and tensorclasses. Today's release reads their form.
            return state
        is_nested = any(isinstance(each, dict) for each in state.values())
        td = _from_state(state)
        if not is_nested:  # As tensordict 0.0.1 wrote it.
            td = td.unflatten_keys(".")
        self._reading.changed("renewed the state dicts of tensordicts")
        with self._reading.part(since="0.0.4" if is_nested else "0.0.3"):
            td = stored_data(td, self._reading)
        has_dots = any("." in name for path in tree.paths(td) for name in path)
        return td.state_dict(flatten=not has_dots)


def _holds_only_tensors(state: Mapping[str, Any]) -> bool:
    return "__batch_size" in state and all(
        _holds_only_tensors(each) if isinstance(each, dict) else isinstance(each, torch.Tensor) or key in MARKS
        for key, each in state.items()
    )


def _from_state(state: Mapping[str, Any]) -> TensorDict:
    entries = {key: _from_state(v) if isinstance(v, dict) else v for key, v in state.items() if key not in MARKS}
    return TensorDict(entries, state["__batch_size"])


def _statistics(td: Any, reading: Reading) -> dict[str, Any] | None:
    """Those of a `VecNorm`, which were saved beside a lock."""
    if td is None:
        return None
    prefixed = [key for key in td.keys() if key.startswith(PREFIX)]  # noqa: SIM118
    is_flat = bool(prefixed) and is_flat_era(reading, prefixed[0])
    reading.changed("renewed the statistics of VecNorm")
    return {key.removeprefix(PREFIX) if is_flat else key: each for key, each in td.items()}
