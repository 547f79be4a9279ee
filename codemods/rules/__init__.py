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

__all__ = ["UNREADABLE", "Example", "Rule", "all_rules", "rule_named", "rules_matching"]

UNREADABLE = Rule(
    name="unreadable",
    summary="Report a file that cannot be read, decoded or parsed.",
    description="""\
The finding gives the line and the cause: Python 2, syntax newer than the interpreter that runs rl-migrate, a wrong
encoding, a broken notebook. The file is left as it is, and the others go on. It also names code that the
project uses and that is not rewritten unasked: behind a link that leads out of the project, or in an ignored clone.

`--select` does not turn this rule off; `--ignore` and a skip-file comment do.""",
    gate="always",
    example=Example(before='print "hello"\n', after='print "hello"\n'),
)


@cache
def all_rules(*without: str) -> tuple[Rule, ...]:
    """Every module below this package that defines `RULE`, by name. `without` names subpackages not to import."""
    found = (each.name for each in pkgutil.walk_packages(__path__, f"{__name__}."))
    left_out = tuple(f"{__name__}.{package}." for package in without)
    modules = (importlib.import_module(name) for name in found if not name.startswith(left_out))
    rules = {module.RULE for module in modules if hasattr(module, "RULE")}
    return tuple(sorted({*rules, UNREADABLE}, key=lambda rule: rule.name))


def rule_named(name: str) -> Rule:
    for rule in all_rules():
        if rule.name == name:
            return rule
    raise UsageError(_unknown(name))


def rules_matching(selectors: Sequence[str], where: str) -> set[str]:
    """The names of the rules that names and groups stand for."""
    found: set[str] = set()
    for selector in selectors:
        matching = {rule.name for rule in all_rules() if covers(selector, rule.name)}
        if not matching:
            raise UsageError(f"{where}: {_unknown(selector)}")
        found |= matching
    return found


def _unknown(name: str) -> str:
    close = difflib.get_close_matches(name, [rule.name for rule in all_rules()], 1)
    return f"unknown rule {name!r}" + (f"; did you mean {close[0]}?" if close else "; `rl-migrate rules` lists them")
