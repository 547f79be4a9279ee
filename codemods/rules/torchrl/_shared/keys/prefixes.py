"""Code that works on the prefix `next_` itself: it tests for it, or cuts it off."""

from __future__ import annotations

import ast
from itertools import islice

from rl_migrate.codemods.analysis.calls import called_method
from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.torchrl._shared.keys.copies import looped_key
from rl_migrate.codemods.rules.torchrl._shared.sites import same_text
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.compat.catalogue.layout import PREFIXED


def stripping(use: Holder) -> ast.expr | None:
    """The expression around a key that takes its prefix off, such as `key[5:]` or `key.split("next_")[-1]`."""
    prefix, call = PREFIXED.prefix, called_method(use.module, use.node)
    match use.parent:
        case ast.Subscript(use.node, ast.Slice(ast.expr() as start, None)) as rest:
            return rest if ast.unparse(start) in (str(len(prefix)), f"len({prefix!r})") else None
    if call is None:
        return None
    method, texts = last_name(call.func), [string_of(given) for given in call.args[:2]]
    if method == "split" and texts[:1] == [prefix]:
        item = use.module.parent(call)
        return item if isinstance(item, ast.Subscript) and ast.unparse(item.slice) in ("1", "-1") else None
    is_cut = method in ("removeprefix", "lstrip", "strip") and texts == [prefix]
    return call if is_cut or (method == "replace" and texts == [prefix, ""]) else None


def filtered_loop(module: Module, test: ast.Call) -> ast.For | ast.comprehension | None:
    """The loop that does nothing but for the keys that pass this `key.startswith("next_")`."""
    match list(islice(module.ancestors(test), 3)):
        case ast.UnaryOp(), ast.If(body=[ast.Continue()]) as branch, ast.For() as loop:
            is_filter = loop.body[0] is branch
        case ast.If(orelse=[]) as branch, ast.For() as loop, _:
            is_filter = loop.body == [branch]
        case ast.comprehension() as loop, *_:
            is_filter = test in loop.ifs
        case _:
            return None
    key = receiver_of(test, "startswith")
    return loop if is_filter and key and same_text(key, looped_key(loop)) else None
