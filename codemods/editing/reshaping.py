"""Splits a slice of source into a listing, and edits a node through it."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, EditError, FailedEditError
from rl_migrate.codemods.editing.listing import Item, Listing

# libcst recurses natively, and ends the process on very deep trees.
_MAX_DEPTH = 100


def reshape(module: Module, node: ast.Call | ast.Subscript, change: Callable[[Listing], str | None]) -> Edit:
    """An edit of a node's items. `change` alters the listing, or returns a text to stand in its place."""

    @cache  # Edits are composed several times.
    def rewrite(text: str) -> str:
        if len(text) > _MAX_DEPTH:  # A level takes a character or more.
            _check_depth(node)
        listing = parse_listing(text)
        return change(listing) or str(listing)

    return Edit(*module.span(node), rewrite)


def parse_listing(text: str) -> Listing:
    import libcst as cst  # slow to import, and many runs never need it

    is_import = text.split(maxsplit=1)[0].rstrip(".") in ("import", "from") or text.startswith("from.")
    try:
        tree = cst.parse_module(text if is_import else f"({text})")
    except cst.ParserSyntaxError as error:
        raise FailedEditError(f"libcst cannot parse it: {error.message}") from None
    except (Exception, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic of its Rust parser is no Exception.
        raise RuntimeError(f"libcst crashed: {error}") from None
    node: cst.CSTNode = cst.ensure_type(tree.body[0], cst.SimpleStatementLine).body[0]
    node = node.value if isinstance(node, cst.Expr) else node
    code = tree.code_for_node
    listing, tail = Listing("", ""), ""
    parts: list[cst.Arg | cst.SubscriptElement | cst.ImportAlias] = []
    if isinstance(node, cst.Call):
        parts += node.args
        listing.lead, listing.closing = code(node.whitespace_before_args), ")"
    elif isinstance(node, cst.Subscript):
        parts += node.slice
        listing.lead, listing.closing = code(node.lbracket.whitespace_after), "]"
        tail = code(node.rbracket.whitespace_before)
    elif isinstance(node, cst.Import | cst.ImportFrom) and not isinstance(node.names, cst.ImportStar):
        parts += node.names
        if isinstance(node, cst.ImportFrom) and node.lpar and node.rpar:
            listing.lead, listing.closing = code(node.lpar.whitespace_after), ")"
            tail = code(node.rpar.whitespace_before)
    else:
        raise EditError("another edit has changed its form")
    for part in parts:
        item, plain = Item(""), part.with_changes(comma=cst.MaybeSentinel.DEFAULT)
        listing.trailing_comma = isinstance(part.comma, cst.Comma)
        if isinstance(part.comma, cst.Comma):
            item.before_comma, item.after = code(part.comma.whitespace_before), code(part.comma.whitespace_after)
        if isinstance(part, cst.Arg):
            item.keyword = part.keyword.value if part.keyword else part.star or None
            item.bare = isinstance(part.value, cst.GeneratorExp | cst.NamedExpr) and not part.value.lpar
            item.after += code(part.whitespace_after_arg)
            plain = plain.with_changes(whitespace_after_arg=cst.SimpleWhitespace(""))
        item.text = code(plain)
        listing.items.append(item)
    if listing.items:
        listing.items[-1].after += tail
    if not text.endswith(str(listing)):
        raise FailedEditError("libcst does not reproduce its layout")
    listing.opening = text.removesuffix(str(listing))
    return listing


def _check_depth(node: ast.AST) -> None:
    level = [node]
    for _ in range(_MAX_DEPTH):
        level = [child for each in level for child in ast.iter_child_nodes(each)]
        if not level:
            return
    raise FailedEditError(f"it is nested more than {_MAX_DEPTH} levels deep")
