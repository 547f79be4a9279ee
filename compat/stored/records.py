"""Stand-ins for the library's classes in a pickle. Each takes the saved attributes and gives today's object."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensordict
import torch
from tensordict import LazyStackedTensorDict, NonTensorData, NonTensorStack, TensorDict

from rl_migrate.compat.stored import specs
from rl_migrate.compat.stored.mapping import map_tensor
from rl_migrate.compat.stored.reading import Reading
from rl_migrate.compat.stored.specs import State
from rl_migrate.compat.stored.trees import TREES, segment_tree
from rl_migrate.compat.stored.unpickling import Record

Builder = Callable[[State, Reading], Any]
_REDUCTIONS: Any = tensordict._reductions


def stand_in(path: str, reading: Reading) -> Any:
    """What takes the place of a class or function of the library. None unless it is one of its kinds of data."""
    module, _, name = path.rpartition(".")
    if module.startswith("torchrl.data.tensordict"):
        reading.written(until="0.0.3")
    elif module == "tensordict.tensordict":
        reading.written(until="0.3")
    elif module in ("tensordict._td", "tensordict._lazy"):
        reading.written(since="0.3")

    if path == "tensordict._reductions._make_td":
        return lambda cls, state: _made(cls, state, reading)
    if path == "tensordict._reductions._rebuild_tensordict_files_consolidated":
        return lambda metadata, storage: from_consolidated(metadata, storage, reading)
    if module == "torchrl._torchrl" and name in TREES:
        return _record(name, lambda state: segment_tree(name, state[0], reading))
    builder = specs.builder(path) or (_BUILDERS.get(name.lstrip("_")) if "tensordict" in module else None)
    if builder is None:
        return None
    if module.startswith("torchrl.data.tensordict") or module == "tensordict.tensordict":
        reading.changed("rebuilt tensordicts")
    return _record(name, lambda state: builder({key: real_class(v, reading) for key, v in state.items()}, reading))


def real_class(value: Any, reading: Reading) -> Any:
    """A file may hold a class itself, as a setting. Any other value comes back as it is."""
    if not (isinstance(value, type) and issubclass(value, Record)):
        return value
    name = value.__name__
    if (found := specs.class_named(name) or getattr(tensordict, name, None)) is None:
        raise reading.error(f"it names the class {name}, which today's libraries do not export")
    return found


def from_consolidated(metadata: State, storage: torch.Tensor, reading: Reading) -> Any:
    def with_names(node: State) -> State:
        cls = str(getattr(node["cls"], "__name__", node["cls"]))
        if cls not in ("TensorDict", "LazyStackedTensorDict", "NonTensorData", "NonTensorStack") and not reading.trust:
            raise reading.error(f"it holds {cls}, which is not on the allow-list; if you trust the file, pass --trust")
        groups = {key: with_names(each) for key, each in node.items() if isinstance(each, dict) and "cls" in each}
        is_record = isinstance(node["cls"], type) and issubclass(node["cls"], Record)
        return {**node, **groups, "cls": getattr(tensordict, cls) if is_record else node["cls"]}

    reading.written(since="0.5")
    return _REDUCTIONS._rebuild_tensordict_files_consolidated(with_names(metadata), storage)


def _record(name: str, build: Callable[[Any], Any]) -> type[Record]:
    return type(name, (Record,), {"build": staticmethod(build)})


def _made(cls: Any, state: State, reading: Reading) -> Any:
    if isinstance(cls, type) and issubclass(cls, Record):
        return cls.finish(state)
    return _REDUCTIONS._make_td(cls, state)  # A subclass, which the caller has allowed.


def _tensordict(state: State, reading: Reading) -> TensorDict:
    entries, device = dict(state["_tensordict"]), state.get("_device")
    if device is not None:  # `map_location` has moved the tensors, but not this.
        devices = (getattr(each, "device", None) for each in entries.values() if not tensordict.is_tensorclass(each))
        device = next((each for each in devices if each is not None), None)
    names = state.get("_td_dim_names") or state.get("_names") or ()
    return TensorDict(entries, state["_batch_size"], device, names=list(names) if any(names) else None)


def _lazy_stack(state: State, reading: Reading) -> Any:
    name = state.get("_td_dim_name")
    return LazyStackedTensorDict(*state["tensordicts"], stack_dim=state["stack_dim"], stack_dim_name=name)


def _view(state: State, reading: Reading) -> Any:
    operation, options = state["custom_op"], state["custom_op_kwargs"]
    if operation not in ("view", "permute", "squeeze", "unsqueeze", "transpose"):
        raise reading.error(f"it holds a view of an unknown kind, {operation!r}")
    arguments = [each for value in options.values() for each in (value if isinstance(value, tuple | list) else [value])]
    return getattr(state["_source"].contiguous(), operation.replace("view", "reshape"))(*arguments)


def _non_tensor(state: State, reading: Reading) -> Any:
    inner = state["tensordict"]
    return NonTensorData(data=state["non_tensordict"].get("data"), batch_size=inner.batch_size, device=inner.device)


def _memmap_tensor(state: State, reading: Reading) -> torch.Tensor:
    file = Path(state["filename"])
    if not file.is_file():
        raise reading.error(f"it holds a MemmapTensor, whose numbers are not in the file but in {file}, which is gone")
    if not reading.trust:
        raise reading.error(f"it holds a MemmapTensor that reads {file}; to allow that, pass --trust (trust=True)")
    tensor = map_tensor(file, state["_shape"], state["_dtype"], reading)
    for index in state.get("_index") or ():
        tensor = tensor[index]
    return tensor


_BUILDERS: dict[str, Builder] = {
    "TensorDict": _tensordict,
    "LazyStackedTensorDict": _lazy_stack,
    "SubTensorDict": lambda state, _: state["_source"][state["idx"]],
    **{f"{kind}TensorDict": _view for kind in ("Viewed", "Permuted", "Squeezed", "Unsqueezed", "Transposed")},
    "NonTensorData": _non_tensor,
    "NonTensorStack": lambda state, _: NonTensorStack(*state["tensordicts"], stack_dim=state["stack_dim"]),
    "MemmapTensor": _memmap_tensor,
}
