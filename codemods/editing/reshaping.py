"""Splits a slice of source into a listing, and edits a node through it."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from itertools import pairwise

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, EditError, FailedEditError
from rl_migrate.codemods.editing.listing import Item, Listing
from rl_migrate.codemods.project.document import Document
from rl_migrate.codemods.project.syntax import try_parse

# libcst recurses natively, and ends the process on very deep trees.
_MAX_DEPTH = 100
_PLAIN_IMPORT = re.compile(
    r"(?P<opening>(?:from [\w.]+ )?import )(?:(?P<bracket>\()(?P<lead>\s*))?(?P<items>[\w\s.,]+)\)?"
)
_PLAIN_ITEM = re.compile(r"([\w.]+(?: as \w+)?)(,?)(\s*)")


def reshape(module: Module, node: ast.Call | ast.Subscript, change: Callable[[Listing], str | None]) -> Edit:
    """An edit of a node's items. `change` alters the listing, or returns a text to stand in its place."""

    def rewrite(text: str) -> str:
        if len(text) > _MAX_DEPTH:  # A level takes a character or more.
            _check_depth(node)
        listing = parse_listing(text)
        return change(listing) or str(listing)

    return Edit(*module.span(node), rewrite)


def parse_listing(text: str) -> Listing:
    return split_plain_import(text) or split_plain_brackets(text) or split_with_libcst(text)


def split_plain_import(text: str) -> Listing | None:
    """Most edits are of an import without comments or odd gaps, which is not worth the time that libcst takes."""
    match = _PLAIN_IMPORT.fullmatch(text)
    if match is None:
        return None
    listing = Listing(match["opening"] + (match["bracket"] or ""), match["lead"] or "")
    for name, comma, after in _PLAIN_ITEM.findall(match["items"]):
        listing.items.append(Item(name, after=after))
        listing.trailing_comma = bool(comma)
    listing.closing = ")" if match["bracket"] else ""
    return listing if str(listing) == text else None


def split_plain_brackets(text: str) -> Listing | None:
    """Nor is a call or subscript with only commas and blanks between its items."""
    source = Document(f"({text})".encode())
    tree = try_parse(source.code.decode(), "eval")
    node = tree.body if isinstance(tree, ast.Expression) else None
    parts: list[ast.expr | ast.keyword]
    if isinstance(node, ast.Call):
        head, parts = node.func, sorted([*node.args, *node.keywords], key=source.span)
    elif isinstance(node, ast.Subscript):
        head, parts = node.value, [*node.slice.elts] if isinstance(node.slice, ast.Tuple) else [node.slice]
    else:
        return None
    bracket = source.span(head)[1]
    edges = [bracket + 1, *(edge for part in parts for edge in source.span(part)), len(source.code) - 2]
    lead, *pieces = (source.code[start:end].decode() for start, end in pairwise(edges))
    listing = Listing(source.code[1 : bracket + 1].decode(), lead, closing=text[-1])
    if listing.opening[-1] + listing.closing not in ("()", "[]") or lead.strip():
        return None
    for part, written, gap in zip(parts, pieces[::2], pieces[1::2], strict=True):
        if gap.removeprefix(",").strip() or isinstance(part, (ast.GeneratorExp, ast.NamedExpr, ast.Slice)):
            return None
        star = "*" if isinstance(part, ast.Starred) and isinstance(node, ast.Call) else None
        keyword = (part.arg or "**") if isinstance(part, ast.keyword) else star
        listing.items.append(Item(written, keyword, after=gap.removeprefix(",")))
        listing.trailing_comma = gap.startswith(",")
    return listing


def split_with_libcst(text: str) -> Listing:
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
