"""Where the keywords of a call are written: in the call, or in a dict that is spread into it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.kinds import Container
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.listing import Listing, reshape
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.torchrl.argument_fates import Verdict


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
            delete = None if has_effects(keyword.value) else _deletion(module, call, keyword.arg)
            yield KeywordSite(keyword, keyword.arg, _literal(keyword.value), span, delete, doubt)


def spread_keywords(context: Context, spread: Sequence[ast.expr]) -> Iterator[KeywordSite]:
    for expression in spread:
        dicts = [
            each
            for each in context.values.of(context.module, expression)
            if isinstance(each, Container) and is_dict(each)
        ]
        for each in sorted(dicts, key=lambda one: (one.module.file, one.module.span(one.node))):
            if each.module is context.module:
                yield from _entries(context.module, each.node, _doubt(context, each.node, expression))
            else:
                where = f"the key is in {each.module.file.name}, line {each.node.lineno}"
                yield from (
                    KeywordSite(expression, one.name, one.value, doubt=where)
                    for one in _entries(each.module, each.node, "")
                )
        if isinstance(expression, ast.Name):
            yield from _stored_keys(context, expression)


def has_effects(node: ast.expr) -> bool:
    return any(
        isinstance(each, ast.NamedExpr | ast.Await | ast.Yield)
        or (isinstance(each, ast.Call) and ast.unparse(each.func) not in ("len", "tuple", "list", "torch.Size"))
        for each in ast.walk(node)
    )


def _entries(module: Module, node: ast.expr, doubt: str) -> Iterator[KeywordSite]:
    if isinstance(node, ast.Call):
        yield from own_keywords(module, node, doubt)
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant) and (name := string_of(key)):
                yield KeywordSite(key, name, _literal(value), module.string_span(key), doubt=doubt)


def _stored_keys(context: Context, name: ast.Name) -> Iterator[KeywordSite]:
    """`kwargs["key"] = ...` and `kwargs.setdefault("key", ...)` before the call."""
    module = context.module
    for binding in filter(None, context.names.bindings(module, name)):
        for use in context.names.uses(module, binding):
            parent, key = module.parent(use), None
            if isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store):
                key = parent.slice
            elif isinstance(parent, ast.Attribute) and isinstance(call := module.parent(parent), ast.Call):
                key = call.args[0] if parent.attr == "setdefault" and call.args else None
                if parent.attr == "update":
                    for source in (call, *call.args[:1]):
                        yield from _entries(module, source, "other code may use this key of the dict")
            if isinstance(key, ast.Constant) and (text := string_of(key)):
                yield KeywordSite(
                    key, text, None, module.string_span(key), doubt="other code may use this key of the dict"
                )


def _doubt(context: Context, made: ast.expr, spread: ast.expr) -> str:
    """Empty if the dict serves this call alone."""
    module, statement = context.module, context.module.parent(made)
    if made in ast.walk(spread):
        return ""
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1 and isinstance(statement.targets[0], ast.Name):
        binding = module.index.binding_of[statement.targets[0]]
        if context.names.uses(module, binding) == [spread] and not context.exports.must_stay(module, binding):
            return ""
    return "other code may use this key of the dict"


def _deletion(module: Module, call: ast.Call, name: str) -> Callable[[], Edit]:
    def remove(listing: Listing) -> None:
        listing.remove([item.keyword for item in listing.items].index(name))

    return lambda: reshape(module, call, remove)


def _literal(node: ast.expr) -> str | None:
    try:
        return repr(ast.literal_eval(node))
    except (ValueError, TypeError, RecursionError):
        return None
