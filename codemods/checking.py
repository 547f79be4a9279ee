"""What one rule has to say about one file."""

from __future__ import annotations

from collections.abc import Iterable

from rl_migrate.codemods.rules.base import Context, Proposal, Rule


def proposals_of(rule: Rule, context: Context) -> Iterable[Proposal]:
    return rule.check(context) if rule.check else ()
