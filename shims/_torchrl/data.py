"""Patches of tensordicts. They lie on the libraries' hot paths, so each lets their own calls by at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from rl_migrate.compat.catalogue.changes import MISSING_KEY, STRING_LIST, STRING_STACK, TRAILING_DIM, change
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl import layout
from rl_migrate.shims._torchrl.bypass import NOTHING, Method, patched
from rl_migrate.shims._torchrl.layout import MOVED_KEYS, PREFIX, todays_key
from rl_migrate.shims._torchrl.site import Site, caller, is_library, library_object

FLOAT_LIST, FLOAT_TUPLE = (change(STRING_LIST.rule, part) for part in ("float-list", "float-tuple"))
_SEQUENCES = (list, tuple)


def wrap(patches: Patches, base: str, names: str, wrapper: Callable[[Method], Method], *, bypass: bool = True) -> None:
    """Wherever the libraries define it for the base or a subclass. A patch with a cheaper test needs no bypass."""
    for cls in _definers(library_object(base)):
        for name in names.split():
            if isinstance(original := vars(cls).get(name), FunctionType):
                patches.set(cls, name, patched(original, wrapper(original), bypass=bypass))


def _definers(base: type) -> list[type]:
    return list(dict.fromkeys(filter(is_library, [*base.__mro__, *family(base)])))


def family(cls: type) -> Iterator[type]:
    yield cls
    subclasses: list[type] = type.__subclasses__(cls)
    for each in subclasses:
        yield from family(each)


def restore_reads(patches: Patches) -> None:
    """For what today finds nothing: an old key, or a `get` that raised."""

    def getting(original: Method) -> Method:
        def passing_on(self: Any, key: Any, default: Any = NOTHING, **keywords: Any) -> Any:
            if default is not NOTHING:
                return original(self, key, default, **keywords) if keywords else original(self, key, default)
            value = original(self, key, **keywords) if keywords else original(self, key)
            if value is None and (site := caller()):
                return _missing(self, key, site, original)
            return value

        return passing_on

    def indexing(original: Method) -> Method:
        def passing_on(self: Any, index: Any) -> Any:
            try:
                return original(self, index)
            except KeyError:
                site = caller()
                if site is None or (key := todays_key(self, index, site)) is index:
                    raise
            return original(self, key)

        return passing_on

    wrap(patches, "tensordict.TensorDictBase", "get", getting, bypass=False)
    wrap(patches, "tensordict.TensorDictBase", "__getitem__", indexing, bypass=False)


def _missing(data: Any, key: Any, site: Site, get: Method) -> Any:
    if (value := get(data, todays_key(data, key, site), NOTHING)) is not NOTHING:
        return value
    message = f"`get` raised KeyError for a missing key before tensordict {MISSING_KEY.changed}."
    crosses = site.crosses("tensordict", MISSING_KEY.changed) if site.has_own(key) else "no"
    if crosses == "yes":
        site.served("torchrl-default", message)
        raise KeyError(f"key {key!r} not found in {type(data).__name__} with keys {sorted(data.keys())}")
    if crosses == "maybe":
        site.unsure("torchrl-default", "tensordict", message)
    return None


def restore_layout(patches: Patches) -> None:
    """For code from before the outcome of a step moved under "next"."""

    def reading(original: Method) -> Method:
        def passing_on(self: Any, key: Any = NOTHING, *rest: Any, **keywords: Any) -> Any:
            if key is NOTHING:
                key = keywords.pop("key")
            if (site := caller()) is None:
                return original(self, key, *rest, **keywords)
            new = todays_key(self, key, site)
            value = original(self, new, *rest, **keywords)
            return _in_old_shape(self, value, site) if type(new) in (str, tuple) else value

        return passing_on

    def writing(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            key = arguments[0] if arguments else None
            if type(key) is str and (key in MOVED_KEYS or key.startswith(PREFIX)) and (site := caller()):
                arguments = (todays_key(self, key, site, creating=True), *arguments[1:])
            return original(self, *arguments, **keywords)

        return passing_on

    def choosing(original: Method) -> Method:
        def passing_on(self: Any, *keys: Any, **keywords: Any) -> Any:
            if site := caller():
                new = [todays_key(self, key, site) for key in keys]
                # Naming a part beside its whole group would select that part alone.
                new = [key for key, old in zip(new, keys, strict=True) if key is old or key[0] not in keys]
                # Today's root "done" goes along with the old one: under the old key there was only one.
                both = original.__name__ == "exclude" and "done" in keys
                keys = (*new, "done") if both else tuple(new)
                if original.__name__ == "select" and "strict" not in keywords and site.is_flat:
                    keywords["strict"] = False
            return original(self, *keys, **keywords)

        return passing_on

    def listing(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            if (site := caller()) and (view := layout.old_view(self, site)) is not self:
                return as_modern_code(view, original.__name__, *arguments, **keywords)
            return original(self, *arguments, **keywords)

        return passing_on

    base = "tensordict.TensorDictBase"
    wrap(patches, base, "get __getitem__ get_at pop", reading)
    wrap(patches, base, "set set_ __setitem__ set_at_ fill_ del_ __delitem__ rename_key_ __contains__", writing)
    wrap(patches, base, "select exclude", choosing)
    wrap(patches, base, "keys items values to_dict", listing)


def as_modern_code(owner: object, method: str, *arguments: Any, **keywords: Any) -> Any:
    return getattr(owner, method)(*arguments, **keywords)


def _in_old_shape(data: Any, value: Any, site: Site) -> Any:
    is_tensor = isinstance(value, library_object("torch.Tensor"))
    if (
        is_tensor
        and value.shape == data.batch_size
        and site.silently_crosses("tensordict", TRAILING_DIM.changed) == "yes"
    ):
        site.served("torchrl-behaviour", "An entry of the batch's own shape had a last dimension of 1.")
        return value.unsqueeze(-1)
    return value


def restore_string_lists(patches: Patches) -> None:
    def writing(original: Method) -> Method:
        def passing_on(self: Any, key: Any = NOTHING, value: Any = NOTHING, /, *rest: Any, **keywords: Any) -> Any:
            if value is NOTHING:
                return original(self, **keywords) if key is NOTHING else original(self, key, **keywords)
            if type(value) in _SEQUENCES and (site := caller()):
                value = _as_one_entry(self, in_old_dtype(value, site), site)
            return original(self, key, value, *rest, **keywords) if rest or keywords else original(self, key, value)

        return passing_on

    wrap(patches, "tensordict.TensorDictBase", "set __setitem__", writing, bypass=False)


def in_old_dtype(value: Any, site: Site) -> Any:
    first = value
    while type(first) in _SEQUENCES and first:
        first = first[0]
    row = FLOAT_LIST if type(value) is list else FLOAT_TUPLE
    if first is value or type(first) is not float or not site.had(row):
        return value
    site.served(row.rule, row.message)
    return library_object("numpy.array" if row is FLOAT_LIST else "torch.tensor")(value)


def _as_one_entry(data: Any, value: Any, site: Site) -> Any:
    if not layout.is_string_list(value) or site.silently_crosses("tensordict", STRING_LIST.changed) != "yes":
        return value
    site.served("torchrl-behaviour", f"A list of strings was one entry before tensordict {STRING_LIST.changed}.")
    return library_object("tensordict.NonTensorData")(value, batch_size=data.batch_size)


def restore_stacking(patches: Patches) -> None:
    base, stack = library_object("tensordict.TensorDictBase"), library_object("torch.stack")

    def stacking(original: Method) -> Method:
        def torch_function(cls: type, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            site = caller() if function is stack and "out" not in (kwargs or ()) else None
            if site and site.silently_crosses("tensordict", "0.3.2") == "yes":
                site.served("torchrl-behaviour", "torch.stack shared the tensordicts' data before tensordict 0.3.2.")
                return library_object("tensordict.lazy_stack")(*args, **kwargs or {})
            if site and site.silently_crosses("tensordict", STRING_STACK.changed) == "yes":
                with library_object("tensordict.set_capture_non_tensor_stack")(True):
                    return original(cls, function, types, args, kwargs)
            return original(cls, function, types, args, kwargs)

        return torch_function

    for cls in _definers(base):
        if isinstance(method := vars(cls).get("__torch_function__"), classmethod):
            patches.set(cls, "__torch_function__", classmethod(stacking(method.__func__)))


def restore_views(patches: Patches) -> None:
    def viewing(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            site, name = caller(), original.__name__
            if site and site.silently_crosses("tensordict", "0.3.2") == "yes":
                message = f"Keys set on the result of {name}() reached its source before tensordict 0.3.2."
                if lazy := getattr(self, f"_legacy_{name}", None):
                    site.served("torchrl-behaviour", message)
                    return lazy(*arguments, **keywords)
                site.differs("torchrl-behaviour", message)
            return original(self, *arguments, **keywords)

        return passing_on

    wrap(patches, "tensordict.TensorDictBase", "unsqueeze squeeze view permute transpose", viewing)
