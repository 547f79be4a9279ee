"""Code that works on the prefix `next_` itself: it tests for it, or cuts it off."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.compat.catalogue.layout import PREFIXED


def stripping(use: Holder) -> ast.expr | None:
    """The expression around a key that takes its prefix off, such as `key[5:]` or `key.split("next_")[-1]`."""
    module, parent = use.module, use.parent
    if isinstance(parent, ast.Subscript) and isinstance(cut := parent.slice, ast.Slice) and parent.value is use.node:
        lengths = (str(len(PREFIXED.prefix)), f"len({PREFIXED.prefix!r})")
        return parent if cut.lower and not cut.upper and ast.unparse(cut.lower) in lengths else None
    call = module.parent(parent)
    if not isinstance(parent, ast.Attribute) or not isinstance(call, ast.Call):
        return None
    texts = [string_of(each) for each in call.args[:2]]
    if parent.attr == "split" and texts[:1] == [PREFIXED.prefix]:
        item = module.parent(call)
        return item if isinstance(item, ast.Subscript) and ast.unparse(item.slice) in ("1", "-1") else None
    is_cut = parent.attr in ("removeprefix", "lstrip", "strip") and texts == [PREFIXED.prefix]
    return call if is_cut or (parent.attr == "replace" and texts == [PREFIXED.prefix, ""]) else None


def filtered_loop(module: Module, prefix: ast.expr) -> tuple[ast.For | ast.comprehension, ast.Call] | None:
    """The loop that does nothing but for the keys that pass this `key.startswith("next_")`, and that test."""
    test = module.parent(prefix)
    if not isinstance(test, ast.Call) or not isinstance(test.func, ast.Attribute) or test.func.attr != "startswith":
        return None
    loop = module.parent(test)
    if isinstance(loop, ast.UnaryOp) and isinstance(branch := module.parent(loop), ast.If):
        loop = module.parent(branch)
        is_filter = [type(each) for each in branch.body] == [ast.Continue] and module.block(branch)[0] is branch
    elif isinstance(loop, ast.If):
        branch, loop = loop, module.parent(loop)
        is_filter = not branch.orelse and module.block(branch) == [branch]
    else:
        is_filter = isinstance(loop, ast.comprehension) and test in loop.ifs
    if not is_filter or not isinstance(loop, ast.For | ast.comprehension):
        return None
    key = loop.target.elts[0] if isinstance(loop.target, ast.Tuple) else loop.target
    return (loop, test) if ast.unparse(key) == ast.unparse(test.func.value) else None
