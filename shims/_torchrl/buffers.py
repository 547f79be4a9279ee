"""Patches of replay buffers, for the kinds of data that they took."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat.catalogue import Caution
from rl_migrate.compat.catalogue.behaviour import cautions_of_rule
from rl_migrate.compat.catalogue.changes import Change, change
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.bypass import Method
from rl_migrate.shims._torchrl.data import wrap
from rl_migrate.shims._torchrl.site import Site, caller, is_library, library_object

RULE = "torchrl-buffer-data"
TENSORCLASS, _LIST, _TUPLE, _EMPTY, CAPACITY = (
    change(RULE, part) for part in ("tensorclass", "list", "tuple", "empty", "capacity")
)
_BUFFER, _TENSORS = "torchrl.data.ReplayBuffer", "torchrl.data.TensorStorage"


def caution(matters_if: str) -> Caution:
    return next(row for row in cautions_of_rule(RULE) if row.matters_if == matters_if)


INDICES, _LATE_KEYS, _GRADIENTS = map(caution, ("index_is_read", "several_sources", "keeps_gradients"))


def _serves(site: Site, row: Change) -> bool:
    if is_old := site.crosses(row.package, row.changed) == "yes":
        site.served(RULE, row.message)
    return is_old


def restore_writes(patches: Patches) -> None:
    torch, base = library_object("torch"), library_object(_BUFFER)

    def writing(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            if (site := caller()) is None or len(arguments) != 1:
                return original(self, *arguments, **keywords)
            data, name = arguments[0], original.__name__
            if site.crosses(_LATE_KEYS.package, _LATE_KEYS.changed) == "yes" and _has_new_keys(self.storage, data):
                site.differs(RULE, _LATE_KEYS.message)
            if site.silently_crosses(_GRADIENTS.package, _GRADIENTS.changed) == "yes" and _is_mapped(self.storage):
                data = data.detach() if getattr(data, "requires_grad", False) else data
            is_sequence = name == "extend" and isinstance(data, list | tuple)
            if is_sequence and not data and _serves(site, _EMPTY):
                return torch.zeros(0, dtype=torch.long)
            if not original.__qualname__.startswith("TensorDict"):
                if is_sequence and isinstance(data, tuple) and not site.code.rewritten and _serves(site, _TUPLE):
                    data = list(data)
            elif is_sequence and _serves(site, _LIST):
                data = torch.stack(data)
            elif library_object("tensordict.is_tensorclass")(data) and _serves(site, TENSORCLASS):
                return getattr(base, name)(self, data)
            return original(self, data, **keywords)

        return passing_on

    wrap(patches, _BUFFER, "add extend", writing)


def _is_mapped(storage: object) -> bool:
    return isinstance(storage, library_object("torchrl.data.LazyMemmapStorage"))


def _has_new_keys(storage: Any, data: Any) -> bool:
    held = storage._storage if _is_mapped(storage) else None
    are_tensordicts = all(isinstance(each, library_object("tensordict.TensorDictBase")) for each in (held, data))
    return are_tensordicts and not {*data.keys(True, True)} <= {*storage._storage.keys(True, True)}


def restore_indices(patches: Patches) -> None:
    def extending(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            index, site = original(self, *arguments, **keywords), caller()
            is_old = site and site.silently_crosses(INDICES.package, INDICES.changed) == "yes"
            is_stock = not hasattr(self, "_writer") or is_library(self._writer.extend)
            return index.cpu().numpy() if is_old and is_stock and hasattr(index, "numpy") else index

        return passing_on

    for base in (_BUFFER, "torchrl.data.replay_buffers.RoundRobinWriter"):
        wrap(patches, base, "extend", extending)


def warn_of_indices(patches: Patches) -> None:
    def reading(original: Method) -> Method:
        def passing_on(self: Any, index: Any) -> Any:
            storage = self.storage if isinstance(self, library_object(_BUFFER)) else self
            is_partly_filled = isinstance(storage, library_object(_TENSORS)) and len(storage) < storage.max_size
            site = caller() if is_partly_filled and _needs_length(index) else None
            if site and site.crosses(CAPACITY.package, CAPACITY.changed) == "yes":
                site.differs(RULE, CAPACITY.message)
            return original(self, index)

        return passing_on

    for base in (_BUFFER, "torchrl.data.Storage"):
        wrap(patches, base, "__getitem__", reading)


def _needs_length(index: object) -> bool:
    if isinstance(index, slice):
        return index.stop is None or _needs_length(index.start) or _needs_length(index.stop)
    return isinstance(index, str) or (isinstance(index, int) and index < 0)
