"""Comments to rl-migrate that do not do what their author meant."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Iterator

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.files.hydra import HydraConfig
from rl_migrate.codemods.ignores import DIRECTIVE, selectors_of
from rl_migrate.codemods.rules import rules_matching
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.versions.releases import Versions

_ADDRESSED = re.compile(rb"#\s*rl-migrate:\s*([\w-]+)[^#\r\n]*")
_EXAMPLE = "import os  # rl-migrate: ignore[torchrl-nmae]\n"


def check(context: Context) -> Iterator[Proposal]:
    for offset, match in context.module.comments(_ADDRESSED):
        line = context.module.document.line_of(offset)
        column = offset - context.module.document.line_starts[line - 1]
        place = ast.Pass(lineno=line, col_offset=column, end_lineno=line, end_col_offset=column)
        yield from (Proposal(place, "manual", fault) for fault in _faults(match))


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for match in _ADDRESSED.finditer(config.document.code):
        yield from (Proposal(match.start(), "manual", fault) for fault in _faults(match))


def _faults(comment: re.Match[bytes]) -> Iterator[str]:
    directive = DIRECTIVE.match(comment[0])
    if directive is None:
        word = comment[1].decode()
        for meant in difflib.get_close_matches(word.lower(), ["ignore", "skip-file"], 1):
            yield f"this comment does nothing; did you mean `{meant}` for `{word}`?"
        return
    for selector in selectors_of(directive):
        try:
            rules_matching([selector], "ignore comment")
        except UsageError as error:
            yield str(error)


RULE = Rule(
    name="ignore-comment",
    summary="Report an ignore comment that names an unknown rule, or is misspelled.",
    description="Such a comment silences nothing, so the line that it was meant to protect is rewritten.",
    gate="always",
    example=Example(before=_EXAMPLE, after=_EXAMPLE),
    check=check,
    check_yaml=check_yaml,
)
