"""Where moved keys come from: texts in the code, keywords, and the key lists of specs and transforms."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from rl_migrate.codemods.analysis.calls import call_of, method_calls
from rl_migrate.codemods.analysis.forward.holders import ANY, Holder
from rl_migrate.codemods.analysis.kinds import Constant, Instance, Value
from rl_migrate.codemods.analysis.models.accesses import access_with, spelled
from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.rules.torchrl._shared.keys.roles import hook_results
from rl_migrate.codemods.rules.torchrl._shared.keys.uses import KEY_LISTS
from rl_migrate.codemods.rules.torchrl._shared.stores import given_entries
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED


@dataclass(frozen=True)
class Origin:
    module: Module
    node: ast.expr | ast.keyword
    name: str | None
    """The key as it was; None where it is computed."""


def named(values: Values, keys: Collection[str]) -> Iterator[Origin]:
    found = spelled(values.project, *keys)
    return (Origin(module, node, key) for module, node, key in found if node not in module.quoted.types)


def prefixed(values: Values) -> Iterator[Origin]:
    prefix = PREFIXED.prefix
    for module in values.project.modules_starting(prefix):
        for node, text in module.strings:
            if not text.startswith(prefix) or node in module.quoted.types:
                continue
            if (whole := _whole(module, node)) is not node:
                yield Origin(module, whole, None)
            elif text != prefix and text.isidentifier():
                yield Origin(module, node, text)
        yield from (Origin(module, e, e.arg) for e in module.all(ast.keyword) if (e.arg or "").startswith(prefix))
        for joined in module.all(ast.BinOp):
            is_held = isinstance(joined.op, ast.Add) and isinstance(joined.left, ast.Name | ast.Attribute)
            if is_held and values.of(module, joined.left) == {Constant(prefix)}:
                yield Origin(module, joined, None)


def split_texts(values: Values) -> Iterator[tuple[Module, ast.Call, str]]:
    """The words of each `"a b".split()`."""
    for module in values.project.modules_with("split"):
        for method, call in method_calls(module, "split"):
            separators = [string_of(each) for each in call.args]
            if (text := string_of(method.value)) and all(separators) and len(separators) < 2:
                yield from ((module, call, each) for each in text.split(next(iter(separators), None)))


def listed_keys(values: Values) -> Iterator[Holder]:
    """The keys that observation specs and transforms give out. They had the prefix, and no longer do."""
    for module, node in values.project.mentions("observation_spec"):
        view = module.parent(node)
        if isinstance(node, ast.Attribute) and isinstance(view, ast.For | ast.comprehension):
            yield Holder(module, node, (ANY,))
        elif last_name(view) in ("keys", "items") and isinstance(call := module.parent(view), ast.Call):
            yield keys_in(module, call)
    for module, node in (each for name in KEY_LISTS for each in values.project.mentions(name)):
        owners = values.of(module, node.value) if isinstance(node, ast.Attribute) else ()
        if "transform" in map(values.tensordicts.sort, owners):
            yield Holder(module, node, (ANY,))


def keys_in(module: Module, view: ast.Call) -> Holder:
    return Holder(module, view, (ANY,) if last_name(view.func) == "keys" else (0, ANY))


def step_extras(values: Values) -> set[str]:
    """What the project's envs return beside observations. It stayed at the root, like the reward."""
    stepped, reset = (
        {key for each in hook_results(values, name) for key in _literal_keys(values, each)}
        for name in ("_step", "_reset")
    )
    is_flat = any(each.startswith(PREFIXED.prefix) for each in stepped)
    if not is_flat and not reset:
        return set()
    extras = stepped - {"action", OUTCOME.group} - (set() if is_flat else reset)
    return {each for each in extras if not each.startswith(PREFIXED.prefix)}


def _literal_keys(values: Values, value: Value) -> Iterator[str]:
    if not isinstance(value, Instance) or not is_data(value) or value.site is None:
        return
    module = value.site.module
    yield from filter(None, (string_of(key) for key, _ in given_entries(value.site.call)))
    for node, text in module.strings:
        if (access := access_with(module, node)) and access.may_add and value in values.of(module, access.owner):
            yield text


def _whole(module: Module, start: ast.expr) -> ast.expr:
    """The text that is built from this beginning, by `+`, `%`, `format` or an f-string."""
    match parent := module.parent(start):
        case ast.BinOp(first, ast.Add() | ast.Mod()) | ast.JoinedStr([first, *_]) if first is start:
            return _whole(module, parent)
        case ast.Attribute(_, "format") if call := call_of(module, parent):
            return _whole(module, call)
    return start
