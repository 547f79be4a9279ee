"""The comma-separated items of a call, subscript or import, as libcst splits a slice of source."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, EditError, FailedEditError

# libcst recurses natively, and ends the process on very deep trees.
_MAX_DEPTH = 100
_PLAIN_IMPORT = re.compile(
    r"(?P<opening>(?:from [\w.]+ )?import )(?:(?P<bracket>\()(?P<lead>\s*))?(?P<items>[\w\s.,]+)\)?"
)
_PLAIN_SUBSCRIPT = re.compile(
    r"(?P<opening>[\w.]+\[)(?P<items>(?:[\w.\[]|\](?![\[.])|, (?=[\w.\[])|(?<=[\w\]]) \| (?=\w))+)\]"
)
_PLAIN_ITEM = re.compile(r"([\w.]+(?: as \w+)?)(,?)(\s*)")


@dataclass
class Item:
    text: str
    keyword: str | None = None
    bare: bool = False
    """A generator or walrus that needs parentheses anywhere but here."""
    before_comma: str = ""
    after: str = ""
    """Blanks and comments up to the next item or the closing bracket."""

    @property
    def value(self) -> str:
        return f"({self.text})" if self.bare else self.text


@dataclass
class Listing:
    opening: str
    lead: str
    items: list[Item] = field(default_factory=list)
    trailing_comma: bool = False
    closing: str = ""

    def __str__(self) -> str:
        parts = [self.opening, self.lead]
        for item in self.items:
            comma = "," if self.trailing_comma or item is not self.items[-1] else ""
            parts += [item.text, item.before_comma, comma, item.after]
        return "".join([*parts, self.closing])

    @property
    def has_comments(self) -> bool:
        return "#" in self.lead or any("#" in item.before_comma + item.after for item in self.items)

    def remove(self, position: int) -> None:
        """Take an item out. Every comment stays."""
        item = self.items.pop(position)
        before, after = self.items[position - 1].after if position else self.lead, item.before_comma + item.after
        if "#" in after:
            gap = before + after.lstrip() if "\n" in before else after
        elif position == len(self.items):
            gap = _line_ends(before) + _last_line(after) if "#" in before else after
        else:
            gap = after if "\n" in after and "\n" not in before else before
        if position:
            self.items[position - 1].after = gap
        else:
            self.lead = gap if self.items or "#" in gap else ""

    def insert(self, position: int, text: str, keyword: str | None = None) -> None:
        """Add an item, on a line of its own where the others have one."""
        gaps = [item.after for item in self.items[:-1]] or [self.lead]
        between = _plain(gaps[-1]) if all("\n" in gap for gap in gaps) else " "
        item = Item(text, keyword, after=between)
        if position == len(self.items):
            item.after = ""
            if self.items:
                last = self.items[-1]
                end = last.before_comma + last.after
                last.text, last.bare, last.before_comma = last.value, False, ""
                last.after = _line_ends(end) + _last_line(between) if "#" in end else between
                item.after = _plain(end)
        self.items.insert(position, item)


def reshape(module: Module, node: ast.Call | ast.Subscript, change: Callable[[Listing], str | None]) -> Edit:
    """An edit of a node's items. `change` alters the listing, or returns a text to stand in its place."""

    def rewrite(text: str) -> str:
        _check_depth(node)
        listing = parse_listing(text)
        return change(listing) or str(listing)

    return Edit(*module.span(node), rewrite)


def parse_listing(text: str) -> Listing:
    return split_plain_import(text) or split_plain_subscript(text) or split_with_libcst(text)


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


def split_plain_subscript(text: str) -> Listing | None:
    """So is a type on one line that is made of names and brackets alone."""
    match = _PLAIN_SUBSCRIPT.fullmatch(text)
    if match is None:
        return None
    listing, depth = Listing(match["opening"], "", closing="]"), 0
    for part in match["items"].split(", "):
        if depth:
            listing.items[-1].text += f", {part}"
        else:
            listing.items.append(Item(part, after=" "))
        depth += part.count("[") - part.count("]")
    listing.items[-1].after = ""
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


def _last_line(gap: str) -> str:
    return gap.rpartition("\n")[2]


def _line_ends(gap: str) -> str:
    return gap.removesuffix(_last_line(gap))


def _plain(gap: str) -> str:
    """The gap without its comments and empty lines."""
    if "\n" not in gap or ("#" not in gap and gap.lstrip(" ").startswith("\\")):
        return gap
    return ("\r\n" if "\r\n" in gap else "\n") + _last_line(gap)
