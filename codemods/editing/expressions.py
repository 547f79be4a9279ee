"""Edits of expressions, and of the arguments of calls."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, EditError, Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape

_ATOMS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.List, ast.ListComp)


def operand(node: ast.AST, text: str) -> str:
    """The text of an expression, safe to put a dot after."""
    return text if isinstance(node, _ATOMS) else f"({text})"


def changing(module: Module, node: ast.expr, change: Callable[[str], str]) -> Edit:
    """An edit of an expression's text, as the edits inside it have left it."""
    is_quoted = any(isinstance(each, ast.JoinedStr) for each in module.ancestors(node))
    return Edit(*module.span(node), _refuse if is_quoted and not _is_placed(module, node) else change)


def followed_by(module: Module, node: ast.expr, suffix: str) -> Fix:
    return Fix((changing(module, node, lambda text: operand(node, text) + suffix),))


def adding(module: Module, call: ast.Call, text: str) -> Edit:
    return reshape(module, call, lambda listing: listing.insert(len(listing.items), text))


def dropping(module: Module, call: ast.Call, keyword: str) -> Edit:
    return reshape(module, call, lambda listing: listing.remove(position_of(listing, keyword)))


def position_of(listing: Listing, keyword: str) -> int:
    """An edit of a lower layer may have written the keyword."""
    keywords = [item.keyword for item in listing.items]
    if keyword not in keywords:
        raise EditError(f"pass {keyword} by keyword first")
    return keywords.index(keyword)


def wrapping(module: Module, node: ast.AST, template: Callable[[str], str], layer: int = 1) -> Edit:
    """An edit around a node, made after those of its arguments."""
    return Edit(*module.span(node), template, layer)


def with_keywords(module: Module, call: ast.Call, add: Sequence[str] = (), remove: Sequence[str] = ()) -> Edit:
    def change(listing: Listing) -> None:
        for text in add:
            stars = [at for at, item in enumerate(listing.items) if item.keyword == "**"]
            listing.insert(stars[0] if stars else len(listing.items), text, text.partition("=")[0])
        for name in remove:
            listing.remove([item.keyword for item in listing.items].index(name))

    return reshape(module, call, change)


def write_keywords(start: int, keywords: tuple[str | None, ...], listing: Listing) -> None:
    """Gives each argument from `start` on its keyword. None deletes it."""
    for position, keyword in reversed(list(enumerate(keywords, start))):
        if keyword is None:
            listing.remove(position)
        else:
            item = listing.items[position]
            item.text, item.keyword, item.bare = f"{keyword}={item.value}", keyword, False


def quoted(module: Module, text: str, at: ast.AST) -> str:
    """A string literal in the module's usual quotes, or inside an f-string, in the other ones."""
    outer = [each for each in module.ancestors(at) if isinstance(each, ast.JoinedStr)]
    if outer:
        before = module.document.code[module.span(outer[-1])[0] : module.span(at)[0]].lower()
        mark = "'" if before.rfind(b'f"') > before.rfind(b"f'") else '"'
    else:
        openings = [module.document.code[module.span(node)[0]] for node, value in module.strings if "\n" not in value]
        mark = "'" if openings.count(ord("'")) > openings.count(ord('"')) else '"'
    return f"{mark}{text}{mark}"


def is_bare_tuple(module: Module, node: ast.expr) -> bool:
    """`a, b`, without parentheses of its own."""
    if not isinstance(node, ast.Tuple):
        return False
    listed = ast.parse(f"[{module.text(node)}\n]", mode="eval").body
    return isinstance(listed, ast.List) and (len(listed.elts) > 1 or module.text(node).endswith(","))


def _is_placed(module: Module, node: ast.expr) -> bool:
    """Before Python 3.12, nodes inside some f-strings carry wrong positions."""
    try:
        return ast.unparse(ast.parse(f"({module.text(node)})", mode="eval")) == ast.unparse(node)
    except SyntaxError:
        return False


def _refuse(_: str) -> str:
    raise EditError("this Python misplaces it")
