"""The rules. A rule's module holds its check, its description and its example."""

from __future__ import annotations

import difflib
import importlib
import pkgutil
from collections.abc import Sequence
from functools import cache

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.ignores import covers
from rl_migrate.codemods.rules.base import Example, Rule

__all__ = ["UNREADABLE", "Example", "Rule", "all_rules", "rule_named", "rule_names", "rules_matching"]

UNREADABLE = Rule(
    name="unreadable",
    summary="Report a file that cannot be read, decoded or parsed.",
    description="""\
The finding gives the line and the cause: Python 2, syntax newer than the interpreter that runs rl-migrate, a wrong
encoding, a broken notebook. The file is left as it is, and the others go on. In a notebook, the same
holds for each cell. It also names code that the project uses and that is not rewritten unasked: behind a link
that leads out of the project, or in an ignored clone.

`--select` does not turn this rule off; `--ignore` and a skip-file comment do.""",
    example=Example(before='print "hello"\n', after='print "hello"\n'),
)


@cache
def _modules() -> dict[str, str]:
    """Each rule's module by the rule's name, which its path gives. None is imported."""
    found = {name: name.replace("-", "_") for name in ("ignore-comment", "pins")}
    for group in (each.name for each in pkgutil.iter_modules(__path__) if each.ispkg and each.name != "_shared"):
        for each in (each for each in pkgutil.iter_modules([f"{__path__[0]}/{group}"]) if not each.ispkg):
            found[f"{group}-{each.name.rstrip('_').replace('_', '-')}"] = f"{group}.{each.name}"
    return found


def rule_names() -> list[str]:
    return sorted([*_modules(), UNREADABLE.name])


def rule_named(name: str) -> Rule:
    if name == UNREADABLE.name:
        return UNREADABLE
    if name not in _modules():
        raise UsageError(_unknown(name))
    rule: Rule = importlib.import_module(f"{__name__}.{_modules()[name]}").RULE
    return rule


def all_rules() -> tuple[Rule, ...]:
    return tuple(map(rule_named, rule_names()))


def rules_matching(selectors: Sequence[str], where: str) -> set[str]:
    """The names of the rules that names and groups stand for."""
    found: set[str] = set()
    for selector in selectors:
        matching = {name for name in rule_names() if covers(selector, name)}
        if not matching:
            raise UsageError(f"{where}: {_unknown(selector)}")
        found |= matching
    return found


def _unknown(name: str) -> str:
    close = difflib.get_close_matches(name, rule_names(), 1)
    return f"unknown rule {name!r}" + (f"; did you mean {close[0]}?" if close else "; `rl-migrate rules` lists them")
