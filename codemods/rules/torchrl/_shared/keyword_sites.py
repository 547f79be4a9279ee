"""Where the keywords of a call are written: in the call, or in a dict that is spread into it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.forward.holders import ESCAPES, Holder, Next
from rl_migrate.codemods.analysis.kinds import Container
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import dropping
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import Correction
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import has_effects, reads_of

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

    def corrected(self, correction: Correction) -> Suspect:
        message, doubt, edit = correction.message, "; ".join(filter(None, [correction.doubt, self.doubt])), None
        if correction.keywords == (None,):
            message, edit = (message, self.delete()) if self.delete else (f"{message}, so delete it", None)
        elif self.span and (new := next(iter(correction.keywords), None)):
            edit = Edit(*self.span, new)
        return suspect(self.at, "yes", message.rstrip(".") if doubt else message, Fix((edit,)) if edit else None, doubt)


def entries(module: Module, node: ast.AST, doubt: str = "") -> Iterator[KeywordSite]:
    """The keywords of a call, or the keys of a dict display."""
    if isinstance(node, ast.Call):
        for keyword, name in ((each, each.arg) for each in node.keywords if each.arg):
            start = module.span(keyword)[0]
            span = start, start + len(name.encode())
            # Deleting an argument that calls something would delete its effects too.
            delete = None if has_effects(keyword.value) else partial(dropping, module, node, name)
            yield KeywordSite(keyword, name, _literal(keyword.value), span, delete, doubt)
    if isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            yield from _key(module, key, _literal(value), doubt)


def _key(module: Module, key: ast.expr | None, value: str | None, doubt: str) -> Iterator[KeywordSite]:
    if isinstance(key, ast.Constant) and (name := string_of(key)):
        yield KeywordSite(key, name, value, module.string_span(key), doubt=doubt)


def spread_keywords(context: Context, spread: ast.expr) -> Iterator[KeywordSite]:
    """The keys that the dict is made with, and those that `[key] =`, `setdefault` and `update` add."""
    module, values = context.module, values_at(context, spread)
    dicts = [(each.module, each.node) for each in values if isinstance(each, Container) and is_dict(each)]
    made = [(home, node) for home, node in dicts if isinstance(node, ast.expr)]
    private = [node for home, node in made if home is module and _serves_only(context, node, spread)]
    for home, node in sorted(made, key=lambda pair: (pair[0].file, pair[0].span(pair[1]))):
        if home is module:
            yield from entries(module, node, "" if node in private else _SHARED)
        else:
            where = f"the key is in {home.file.name}, line {node.lineno}"
            yield from (KeywordSite(spread, site.name, site.value, doubt=where) for site in entries(home, node))
    doubt = "" if len(private) == len(values) else _SHARED
    for store in filter(None, (_store(module, read) for read in reads_of(context, spread))):
        if isinstance(store, ast.Call) and last_name(store.func) == "update":
            yield from (site for source in (store, *store.args[:1]) for site in entries(module, source, doubt))
        else:
            yield from _key(
                module, store.slice if isinstance(store, ast.Subscript) else argument(store, 0), None, doubt
            )


def _serves_only(context: Context, made: ast.expr, spread: ast.expr) -> bool:
    """The dict is only filled, and handed to the same thing as `spread` is."""
    receiver = _receiver(context.module, spread)

    def follow(holder: Holder) -> Next | None:
        module, node, _ = holder
        bindings = context.names.bindings(module, node) if isinstance(node, ast.Name) else ()
        if module is not context.module or any(each and context.exports.must_stay(module, each) for each in bindings):
            return ESCAPES
        if node is spread or (receiver and _receiver(module, node) == receiver):
            return []
        if isinstance(node, ast.Name) and _store(module, node) and node in reads_of(context, spread):
            return []
        return ESCAPES if holder.call else None

    return not context.graph.uses(context.module, made, table=follow).ends


def _store(module: Module, use: ast.Name) -> ast.Subscript | ast.Call | None:
    parent = module.parent(use)
    if isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store) and parent.value is use:
        return parent
    if isinstance(parent, ast.Attribute) and parent.attr in ("setdefault", "update"):
        call = module.parent(parent)
        return call if isinstance(call, ast.Call) else None
    return None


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
