"""The comments on given lines of a module."""

from __future__ import annotations

import ast
import io
import tokenize
from bisect import bisect_left
from collections.abc import Iterator, Set

from rl_migrate.codemods.analysis.scopes import Index
from rl_migrate.codemods.project.document import Document

_LITERALS = [getattr(ast, name) for name in ("Constant", "JoinedStr", "TemplateStr") if hasattr(ast, name)]


def comments_on(document: Document, index: Index, lines: Set[int]) -> list[tuple[int, bytes]]:
    """Each with its offset. Tokenizing is slow, and only needed where the first `#` of a line may be in a string."""
    code, starts = document.code, document.line_starts
    signs = sorted(at for line in lines if (at := code.find(b"#", starts[line - 1], starts[line])) >= 0)
    spans = (document.span(node) for kind in _LITERALS for node in index.nodes.get(kind, ()))
    if any(bisect_left(signs, start) != bisect_left(signs, end) for start, end in spans):
        return [each for each in tokenized_comments(document) if document.line_of(each[0]) in lines]
    return [(at, code[at : starts[document.line_of(at)]].rstrip(b"\r\n")) for at in signs]


def tokenized_comments(document: Document) -> Iterator[tuple[int, bytes]]:
    for token in tokenize.generate_tokens(io.StringIO(document.code.decode(), newline=None).readline):
        if token.type == tokenize.COMMENT:
            line, column = token.start
            yield document.line_starts[line - 1] + len(token.line[:column].encode()), token.string.encode()
