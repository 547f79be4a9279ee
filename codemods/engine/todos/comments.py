"""Reads, writes and removes `# rl-migrate: todo[rule] from gym==0.21`."""

from __future__ import annotations

import io
import re
import tokenize
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.project.document import Document, Splice
from rl_migrate.codemods.project.reading import is_yaml, open_document

TODO = re.compile(
    rb"[ \t]*#[ \t]*rl-migrate:[ \t]*todo\[([^\]#\r\n]*)\](?:[ \t]+from((?:[ \t]+[\w-]+[=<>~!][\w.,*=<>~!]*)+))?"
)


@dataclass(frozen=True)
class Todo:
    """One rule of one comment."""

    rule: str
    sources: tuple[str, ...]
    """Requirements, as `--from` takes them."""
    line: int
    end: int
    """The offset at which the comment ends."""


def read_todos(document: Document, matches: Iterable[tuple[int, re.Match[bytes]]]) -> list[Todo]:
    """Each match comes with the offset of the text that was searched."""
    if b"todo[" not in document.code:  # Far quicker than the search, which starts at every blank.
        return []
    return [
        Todo(rule, tuple((match[2] or b"").decode().split()), document.line_of(at + match.start()), at + match.end())
        for at, match in matches
        for rule in rules_in(match)
    ]


def with_todos(file: Path, data: bytes, wanted: Mapping[int, Collection[tuple[str, str]]]) -> bytes:
    """`wanted` has rules with their sources, by line. A line that can hold no comment passes its own to the next."""
    document = open_document(file, data)
    line_ends, place = _yaml_line_ends(document) if is_yaml(file) else _python_line_ends(document), 0
    by_place: dict[tuple[int, str], set[str]] = {}
    for line, todos in sorted(wanted.items()):
        while place < line and (following := next(line_ends, None)):
            place = following
        for rule, sources in todos:
            by_place.setdefault((place, sources), set()).add(rule)
    splices = []
    for (line, sources), rules in sorted(by_place.items()):
        start = document.line_starts[line - 1]
        end = start + len(document.code[start : document.line_starts[line]].rstrip())
        splices.append(Splice(end, end, f"  # rl-migrate: todo[{', '.join(sorted(rules))}] from {sources}".encode()))
    return document.render(splices)


def without_todos(before: Document, data: bytes, settled: Collection[Todo]) -> bytes:
    """`data` is the rewritten file. If an edit has copied or dropped a comment, all stay, and are reported again."""
    document = before.reopened(data)
    old, new = (list(TODO.finditer(each.code)) for each in (before, document))
    splices = []
    for was, match in zip(old, new, strict=True) if len(old) == len(new) else ():
        gone = {each.rule for each in settled if each.end == was.end()}
        if left := [rule for rule in rules_in(match) if rule not in gone]:
            splices += [Splice(*match.span(1), ", ".join(left).encode())] if gone else []
        else:
            splices.append(Splice(*match.span(), b""))
    return document.render(splices)


def rules_in(match: re.Match[bytes]) -> list[str]:
    return match[1].decode().replace(",", " ").split()


def _python_line_ends(document: Document) -> Iterator[int]:
    """The lines that end outside a string, and not in a backslash or a notebook's magic."""
    line_of, ends = document.line_of, document.line_starts
    hidden = {
        line
        for each in document.hidden
        for line in range(line_of(each.start), line_of(each.start + len(each.text)) + 1)
        if not document.code[each.start + len(each.text) : ends[line]].strip()
    }
    tokens = tokenize.generate_tokens(io.StringIO(document.code.decode(), newline=None).readline)
    lines = (token.start[0] for token in tokens if token.type in (tokenize.NL, tokenize.NEWLINE))
    return (line for line in lines if line not in hidden)


def _yaml_line_ends(document: Document) -> Iterator[int]:
    import yaml  # Slow to import.

    lines = set(range(1, len(document.line_starts)))
    for token in yaml.scan(document.code.decode()):
        if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
            # A block scalar's header takes a comment, and its end mark may stand at the start of the next line.
            lines -= set(range(token.start_mark.line + 1 + (token.style in ("|", ">")), token.end_mark.line + 1))
    return iter(sorted(lines))
