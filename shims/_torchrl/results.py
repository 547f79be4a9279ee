"""Methods of tensordicts that give another result today."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat.catalogue.changes import change
from rl_migrate.compat.runtime.torchrl_tensordicts import old_chunk
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl import tensorclasses
from rl_migrate.shims._torchrl.bypass import Method
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.data import in_old_dtype, wrap
from rl_migrate.shims._torchrl.site import caller, library_object

PARTIAL_KEY, CHUNK, MERGE, FIRST = (
    change("torchrl-tensordict", part) for part in ("partial-key", "chunk", "merge", "first")
)
KEPT_ENTRY = change(FIRST.rule, "kept-entry")
SECOND_INDEX = change(FIRST.rule, "second-index")
CONTIGUOUS = change("torchrl-lazy", "contiguous")
_BASE, _LAZY = "tensordict.TensorDictBase", "tensordict.LazyStackedTensorDict"


def merging(call: Call) -> None:
    if "callback_exist" not in call.keywords and call.site.had(MERGE):
        call.site.served(MERGE.rule, MERGE.message)
        call.keywords["callback_exist"] = lambda *values: values[-1]


def building(call: Call) -> None:
    entries = call.given.get("source")
    if type(entries) is dict and any(type(each) in (list, tuple) for each in entries.values()):
        call.set("source", {key: in_old_dtype(each, call.site) for key, each in entries.items()})


def restore_from_dict(patches: Patches) -> None:
    def finding_batch_size(original: Method) -> Method:
        def from_dict(cls: type, *arguments: Any, **keywords: Any) -> Any:
            if site := caller():
                return tensorclasses.from_dict(site, original, cls, *arguments, **keywords)
            return original(cls, *arguments, **keywords)

        return from_dict

    cls = library_object("tensordict.TensorDict")
    patches.set(cls, "from_dict", classmethod(finding_batch_size(vars(cls)["from_dict"].__func__)))


def restore_early_results(patches: Patches) -> None:
    def chunking(original: Method) -> Method:
        def passing_on(self: Any, chunks: int, dim: int = 0) -> Any:
            if (site := caller()) and site.had(CHUNK) and chunks > 0 and self.batch_size[dim] % chunks:
                site.served(CHUNK.rule, CHUNK.message)
                return old_chunk(self, chunks, dim)
            return original(self, chunks, dim)

        return passing_on

    def keeping(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            site = caller()
            if site and site.had(CONTIGUOUS) and type(self) is plain and self.is_contiguous():
                return self
            return original(self, *arguments, **keywords)

        return passing_on

    def assigning(original: Method) -> Method:
        def passing_on(self: Any, index: Any, value: Any) -> Any:
            site, result = caller(), original(self, index, value)
            is_part = site and isinstance(self, lazy) and isinstance(value, plain) and type(index) in (int, slice)
            if site and is_part and site.had(PARTIAL_KEY) and set(value.keys()) - set(self.keys()):
                site.differs(PARTIAL_KEY.rule, PARTIAL_KEY.message)
            return result

        return passing_on

    def applying(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            if getattr(self, "_is_vmapped", False) and (site := caller()) and site.had(PARTIAL_KEY):
                site.differs(PARTIAL_KEY.rule, "Under vmap, `apply` on a lazy stack now keeps the mapped dimension.")
            return original(self, *arguments, **keywords)

        return passing_on

    plain, lazy = library_object("tensordict.TensorDict"), library_object(_LAZY)
    wrap(patches, _BASE, "chunk", chunking)
    wrap(patches, _BASE, "contiguous", keeping)
    wrap(patches, _LAZY, "__setitem__", assigning)
    wrap(patches, _LAZY, "apply", applying)


def warn_of_second_indices(patches: Patches) -> None:
    def reading(original: Method) -> Method:
        def passing_on(self: Any, index: Any) -> Any:
            is_pair = type(index) is tuple and len(index) > 1 and all(isinstance(each, positions) for each in index)
            if is_pair and (site := caller()) and site.had(SECOND_INDEX):
                site.differs(SECOND_INDEX.rule, SECOND_INDEX.message)
            return original(self, index)

        return passing_on

    positions = int, library_object("torch.Tensor")
    wrap(patches, _LAZY, "__getitem__", reading)


def restore_first_results(patches: Patches) -> None:
    def updating(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            if arguments and (site := caller()) and site.had(FIRST):
                for key, new in dict(arguments[0].items()).items():
                    old = self.get(key, None) if isinstance(new, base) else None
                    if isinstance(old, base) and set(old.keys()) - set(new.keys()):
                        site.differs(FIRST.rule, FIRST.message)
            return original(self, *arguments, **keywords)

        return passing_on

    def applying(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            def keeping(entry: Any) -> Any:
                return entry if (result := arguments[0](entry)) is None else result

            is_first = len(arguments) == 1 and (site := caller()) and site.had(KEPT_ENTRY)
            return original(self, *([keeping] if is_first else arguments), **keywords)

        return passing_on

    base = library_object(_BASE)
    wrap(patches, _BASE, "update", updating)
    wrap(patches, _BASE, "apply", applying)
