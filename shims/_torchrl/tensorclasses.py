"""Gives a tensorclass that old code defines its old ways with fields that hold no tensor.

Each patch finds nothing left to do after the rule's edit, so it also serves what the rule could not follow.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from rl_migrate.compat.catalogue.changes import STRING_STACK, change
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import Site, caller, library_object

LISTED, CONVERTED, NONE, CAST, LIST, BATCH = (
    change("torchrl-tensorclass", part) for part in ("listed", "converted", "none", "cast", "list", "batch-size")
)
_BATCH_KEYWORDS = ("batch_size", "batch_dims", "auto_batch_size")
Adapter = Callable[..., Any]
"""Takes the site, today's method, its name and its arguments."""


def defining(call: Call) -> None:
    if call.site.had(CAST) and not call.keywords:
        call.keywords["nocast"] = True
    # With keywords alone, the call gives a decorator.
    call.converted = _adapted if call.arguments else lambda decorator: lambda cls: _adapted(decorator(cls))


def _adapted(cls: type) -> type:
    adapters: dict[str, Adapter] = {
        **dict.fromkeys((*LISTED.names["methods"], *CONVERTED.names["methods"]), _listing),
        "__init__": _storing,
        "__setattr__": _storing,
        "from_dict": _from_dict,
        "__torch_function__": _stacking,
    }
    for name, adapter in adapters.items():
        held = inspect.getattr_static(cls, name, None)
        today = getattr(held, "__func__", held)
        if inspect.isfunction(today) and today.__globals__["__name__"].startswith("tensordict."):
            method = _for_old_code(today, adapter, name)
            setattr(cls, name, method if held is today else type(held)(method))
    return cls


def _for_old_code(today: Callable[..., Any], adapter: Adapter, name: str) -> Callable[..., Any]:
    @wraps(today)
    def method(*arguments: Any, **keywords: Any) -> Any:
        site = caller()
        return adapter(site, today, name, *arguments, **keywords) if site else today(*arguments, **keywords)

    return method


def _listing(site: Site, today: Callable[..., Any], name: str, data: Any, /, *arguments: Any, **keywords: Any) -> Any:
    row = LISTED if name in LISTED.names["methods"] else CONVERTED
    if site.had(row):
        if any(True for _ in data._tensordict.non_tensor_items(include_nested=True)):
            site.served(row.rule, row.message.format(method=name))
            data = data.filter_non_tensor_data()
        if name == "to_dict":
            keywords.setdefault("retain_none", False)
    elif name == "to_tensordict" and site.had(NONE):
        keywords.setdefault("retain_none", True)
    return today(data, *arguments, **keywords)


def _storing(site: Site, today: Callable[..., Any], name: str, data: Any, /, *arguments: Any, **keywords: Any) -> Any:
    def kept(field: str, value: object) -> object:
        if type(value) is not list or field not in data.__dataclass_fields__ or not site.had(LIST):
            return value
        site.served(LIST.rule, LIST.message)
        return library_object("tensordict.NonTensorData")(value)

    if name == "__setattr__":
        return today(data, arguments[0], kept(*arguments))
    first = [kept(*each) for each in zip(data.__dataclass_fields__, arguments, strict=False)]
    return today(data, *first, *arguments[len(first) :], **{key: kept(key, each) for key, each in keywords.items()})


def from_dict(site: Site, today: Callable[..., Any], cls: type, /, *arguments: Any, **keywords: Any) -> Any:
    is_open = len(arguments) < 2 and all(keywords.get(each) is None for each in _BATCH_KEYWORDS)
    if is_open and site.had(BATCH):
        site.served("torchrl-default", BATCH.message)
        keywords["auto_batch_size"] = True
    return today(cls, *arguments, **keywords)


def _from_dict(site: Site, today: Callable[..., Any], name: str, /, *arguments: Any, **keywords: Any) -> Any:
    return from_dict(site, today, *arguments, **keywords)


def _stacking(site: Site, today: Callable[..., Any], name: str, /, *arguments: Any, **keywords: Any) -> Any:
    if arguments[1] is not sys.modules["torch"].stack or site.crosses("tensordict", STRING_STACK.changed) != "yes":
        return today(*arguments, **keywords)
    with library_object("tensordict.set_capture_non_tensor_stack")(True):
        result = today(*arguments, **keywords)
    stacks = library_object("tensordict.NonTensorStack")
    if site.had(CAST) and any(isinstance(each, stacks) for each in result._tensordict.values()):
        site.differs(CAST.rule, change(CAST.rule, "stack").message)
    return result
