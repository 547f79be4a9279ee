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
        return self._on_line(rule, self._document.line_of(offset))

    def at_node(self, rule: str, module: Module, node: ast.AST) -> bool:
        return bool(self.selectors) and any(self._on_line(rule, line) for line in lines_of(module, node))

    def _on_line(self, rule: str, line: int) -> bool:
        selectors = self.selectors.get(line)
        return selectors is not None and (not selectors or any(covers(each, rule) for each in selectors))


def lines_of(module: Module, node: ast.AST) -> set[int]:
    """A comment counts on the node's own line, and on the first or last line of the statement around it."""
    statement = module.statement(node)
    lines = {getattr(node, "lineno", 0), getattr(statement, "lineno", 0)}
    return lines if hasattr(statement, "body") else {*lines, getattr(statement, "end_lineno", 0)}


def skips_unparsed(data: bytes) -> bool:
    """For a file whose comments cannot be told from its strings."""
    return any(match[1] == b"skip-file" for match in DIRECTIVE.finditer(data))
