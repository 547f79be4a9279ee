"""Where the keywords of a call are written: in the call, or in a dict that is spread into it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.kinds import Container
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import dropping
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import Verdict
from rl_migrate.codemods.rules.torchrl._shared.sites import assigned_value, has_effects

_SHARED = "other code may use this key of the dict"


@dataclass(frozen=True)
class KeywordSite:
    at: ast.AST
    name: str
    value: str | None
    span: tuple[int, int] | None = None
    """Of the name, if this module can edit it."""
    delete: Callable[[], Edit] | None = None
    doubt: str = ""

    def proposal(self, verdict: Verdict) -> Proposal:
        message = f"{verdict.message.rstrip('.')}; {self.doubt}" if self.doubt else verdict.message
        if verdict.kind == "manual":
            return Proposal(self.at, "manual", message)
        new = verdict.keywords[0]
        edit = Edit(*self.span, new) if new and self.span else self.delete() if not new and self.delete else None
        if edit is None:
            return Proposal(self.at, "manual", message if new else f"{message}, so delete it")
        return Proposal(self.at, "unsafe" if self.doubt else verdict.kind, message, Fix((edit,)))


def own_keywords(module: Module, call: ast.Call, doubt: str = "") -> Iterator[KeywordSite]:
    for keyword in call.keywords:
        if keyword.arg is not None:
            start = module.span(keyword)[0]
            span = start, start + len(keyword.arg.encode())
            # Deleting an argument that calls something would delete its effects too.
            delete = None if has_effects(keyword.value) else partial(dropping, module, call, keyword.arg)
            yield KeywordSite(keyword, keyword.arg, _literal(keyword.value), span, delete, doubt)


def spread_keywords(context: Context, spread: Sequence[ast.expr]) -> Iterator[KeywordSite]:
    for expression in spread:
        dicts = [
            each
            for each in context.values.of(context.module, expression)
            if isinstance(each, Container) and is_dict(each) and not isinstance(each.node, ast.arg)
        ]
        for each in sorted(dicts, key=lambda one: (one.module.file, one.module.span(one.node))):
            if each.module is context.module:
                yield from entries(context.module, each.node, _doubt(context, each.node, expression))
            else:
                where = f"the key is in {each.module.file.name}, line {each.node.lineno}"
                yield from (
                    KeywordSite(expression, one.name, one.value, doubt=where)
                    for one in entries(each.module, each.node, "")
                )
        if isinstance(expression, ast.Name):
            yield from _stored_keys(context, expression)


def entries(module: Module, node: ast.AST, doubt: str) -> Iterator[KeywordSite]:
    if isinstance(node, ast.Call):
        yield from own_keywords(module, node, doubt)
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant) and (name := string_of(key)):
                yield KeywordSite(key, name, _literal(value), module.string_span(key), doubt=doubt)


def _stored_keys(context: Context, name: ast.Name) -> Iterator[KeywordSite]:
    """`kwargs["key"] = ...`, `kwargs.setdefault("key", ...)` and `kwargs.update(key=...)` before the call."""
    module, bindings = context.module, [each for each in context.names.bindings(context.module, name) if each]
    doubt = "" if all(_serves_only(context, each, name) for each in bindings) else _SHARED
    for use in dict.fromkeys(use for binding in bindings for use in context.names.uses(module, binding)):
        store = _store(module, use)
        if isinstance(store, ast.Call) and last_name(store.func) == "update":
            for source in (store, *store.args[:1]):
                yield from entries(module, source, doubt)
        elif store is not None:
            key = store.slice if isinstance(store, ast.Subscript) else next(iter(store.args), None)
            if isinstance(key, ast.Constant) and (text := string_of(key)):
                yield KeywordSite(key, text, None, module.string_span(key), doubt=doubt)


def _store(module: Module, use: ast.Name) -> ast.Subscript | ast.Call | None:
    parent = module.parent(use)
    if isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store) and parent.value is use:
        return parent
    if isinstance(parent, ast.Attribute) and parent.attr in ("setdefault", "update"):
        call = module.parent(parent)
        return call if isinstance(call, ast.Call) else None
    return None


def _doubt(context: Context, made: ast.AST, spread: ast.expr) -> str:
    """Empty if the dict serves this call alone."""
    if made in ast.walk(spread):
        return ""
    bindings = context.names.bindings(context.module, spread) if isinstance(spread, ast.Name) else ()
    holders = (each for each in bindings if each and assigned_value(context.module, each) is made)
    return "" if any(_serves_only(context, each, spread) for each in holders) else _SHARED


def _serves_only(context: Context, binding: Binding, spread: ast.expr) -> bool:
    """The variable is given a new dict, which is only filled and handed to the same thing as `spread` is."""
    module = context.module
    value = assigned_value(module, binding)
    is_new = isinstance(value, ast.Dict) or (isinstance(value, ast.Call) and last_name(value.func) == "dict")
    if not is_new or context.exports.must_stay(module, binding):
        return False
    receiver = _receiver(module, spread)
    uses = context.names.uses(module, binding)
    return all(
        use is spread or _store(module, use) or (receiver and _receiver(module, use) == receiver) for use in uses
    )


def _receiver(module: Module, use: ast.expr) -> str | None:
    keyword = module.parent(use)
    call = module.parent(keyword)
    if not isinstance(keyword, ast.keyword) or not isinstance(call, ast.Call):
        return None
    if keyword.arg == "distribution_kwargs":
        return next((ast.unparse(each.value) for each in call.keywords if each.arg == "distribution_class"), None)
    return ast.unparse(call.func) if keyword.arg is None else None


def _literal(node: ast.expr) -> str | None:
    try:
        return repr(ast.literal_eval(node))
    except (ValueError, TypeError, RecursionError):
        return None
