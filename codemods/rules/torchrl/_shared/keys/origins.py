"""Where moved keys come from: texts in the code, keywords, and the key lists of specs and transforms."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.analysis.forward.holders import ANY, Holder
from rl_migrate.codemods.analysis.kinds import Constant, Instance, Value
from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.rules.torchrl._shared.keys.roles import hook_results
from rl_migrate.codemods.rules.torchrl._shared.keys.uses import KEY_LISTS
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED


@dataclass(frozen=True)
class Origin:
    module: Module
    node: ast.expr | ast.keyword
    name: str | None
    """The key as it was; None where it is computed."""


def named(values: Values, keys: Collection[str]) -> Iterator[Origin]:
    for module in dict.fromkeys(each for key in sorted(keys) for each in values.project.modules_with(key)):
        yield from (Origin(module, node, text) for node, text in _texts(module) if text in keys)


def prefixed(values: Values) -> Iterator[Origin]:
    prefix = PREFIXED.prefix
    for module in values.project.modules_starting(prefix):
        for node, text in _texts(module):
            if text.startswith(prefix) and (whole := _whole(module, node)) is not node:
                yield Origin(module, whole, None)
            elif text.startswith(prefix) and text != prefix and text.isidentifier():
                yield Origin(module, node, text)
        yield from (
            Origin(module, each, each.arg) for each in module.all(ast.keyword) if (each.arg or "").startswith(prefix)
        )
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
            yield Holder(module, call, (ANY,) if last_name(view) == "keys" else (0, ANY))
    for module, node in (each for name in KEY_LISTS for each in values.project.mentions(name)):
        owners = values.of(module, node.value) if isinstance(node, ast.Attribute) else ()
        if "transform" in map(values.tensordicts.sort, owners):
            yield Holder(module, node, (ANY,))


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
    module, call = value.site.module, value.site.call
    for source in (*call.args[:1], *(each.value for each in call.keywords if each.arg == "source")):
        yield from filter(None, map(string_of, getattr(source, "keys", ())))
    for node, text in _texts(module):
        use = module.parent(node)
        is_set = isinstance(use, ast.Call) and last_name(use.func) == "set" and use.args[0] is node
        holder = getattr(use.func, "value", None) if is_set and isinstance(use, ast.Call) else None
        holder = use.value if isinstance(use, ast.Subscript) and isinstance(use.ctx, ast.Store) else holder
        if holder and value in values.of(module, holder):
            yield text


def _texts(module: Module) -> Iterator[tuple[ast.Constant, str]]:
    return (pair for pair in module.strings if pair[0] not in module.quoted.types)


def _whole(module: Module, start: ast.expr) -> ast.expr:
    """The text that is built from this beginning, by `+`, `%`, `format` or an f-string."""
    parent = module.parent(start)
    if isinstance(parent, ast.BinOp) and parent.left is start and isinstance(parent.op, ast.Add | ast.Mod):
        return _whole(module, parent)
    if isinstance(parent, ast.JoinedStr) and parent.values[0] is start:
        return _whole(module, parent)
    if (
        isinstance(parent, ast.Attribute)
        and parent.attr == "format"
        and isinstance(call := module.parent(parent), ast.Call)
    ):
        return _whole(module, call)
    return start
