"""Comments to rl-migrate that do not do what their author meant."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Callable, Iterator
from functools import partial

from rl_migrate.codemods.dependencies.choice import Stated, stated_sources
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.engine.todos.comments import TODO, rules_in
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.project.ignores import DIRECTIVE, selectors_of
from rl_migrate.codemods.rules import rule_named, rules_matching
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule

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
    directive, todo, word = DIRECTIVE.match(comment[0]), TODO.match(comment[0]), comment[1].decode()
    checks: list[Callable[[], object]] = []
    if directive:
        checks += [partial(rules_matching, [selector], "ignore comment") for selector in selectors_of(directive)]
    elif todo and rules_in(todo):
        checks += [partial(rule_named, name) for name in rules_in(todo)]
        checks.append(partial(stated_sources, Stated((todo[2] or b"").decode().split(), "todo comment")))
    elif word == "todo":
        yield "this comment names no rule; its form is `todo[rule] from gym==0.21`"
    else:
        for meant in difflib.get_close_matches(word.lower(), ["ignore", "skip-file", "todo"], 1):
            yield f"this comment does nothing; did you mean `{meant}` for `{word}`?"
    for check_one in checks:
        try:
            check_one()
        except UsageError as error:
            yield str(error)


RULE = Rule(
    name="ignore-comment",
    summary="Report an ignore or todo comment that names an unknown rule or release, or is misspelled.",
    description="Such a comment does not do what it was meant to, so a line is rewritten or a finding forgotten.",
    example=Example(before=_EXAMPLE, after=_EXAMPLE),
    check=check,
    check_yaml=check_yaml,
)
