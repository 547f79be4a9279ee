"""`# rl-migrate: ignore[rule]` and `# rl-migrate: skip-file`."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.project.document import Document

DIRECTIVE = re.compile(rb"#\s*rl-migrate:\s*(skip-file\b|ignore\b)(?:\s*[\[(=]([^\])#\r\n]*))?")


def covers(selector: str, rule: str) -> bool:
    """A selector is a rule's name or its group: the name up to a dash."""
    return rule == selector or rule.startswith(f"{selector}-")


def selectors_of(directive: re.Match[bytes]) -> list[str]:
    return (directive[2] or b"").decode().replace(",", " ").split()


def silences(text: bytes, rule: str) -> bool:
    """Whether a comment anywhere in the text does."""
    return any(_names(selectors_of(directive), rule) for directive in DIRECTIVE.finditer(text))


def _names(selectors: list[str] | None, rule: str) -> bool:
    return selectors is not None and (not selectors or any(covers(selector, rule) for selector in selectors))


class Ignores:
    def __init__(self, document: Document, directives: Iterable[tuple[int, re.Match[bytes]]]) -> None:
        self._document = document
        self.skips_file = False
        self.selectors: dict[int, list[str]] = {}
        """By line. An empty list silences every rule."""
        for offset, match in directives:
            if match[1] == b"skip-file":
                self.skips_file = True
            else:
                self.selectors[document.line_of(offset)] = selectors_of(match)

    def at_offset(self, rule: str, offset: int) -> bool:
        return _names(self.selectors.get(self._document.line_of(offset)), rule)

    def at_node(self, rule: str, module: Module, node: ast.AST) -> bool:
        """A comment counts on the node's own line, and on the first or last line of the statement around it."""
        if not self.selectors:
            return False
        statement = module.statement(node)
        last = 0 if hasattr(statement, "body") else getattr(statement, "end_lineno", 0)
        lines = getattr(node, "lineno", 0), getattr(statement, "lineno", 0), last
        return any(_names(self.selectors.get(line), rule) for line in lines)


def skips_unparsed(data: bytes) -> bool:
    """For a file whose comments cannot be told from its strings."""
    return any(match[1] == b"skip-file" for match in DIRECTIVE.finditer(data))
