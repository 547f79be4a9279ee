"""Writes docs/rules.md from the rules: `python -m tools.rule_reference`."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from pathlib import Path

from rl_migrate.codemods.rules import Example, Rule, all_rules
from rl_migrate.codemods.rules.gates import in_words

PAGE = Path(__file__).parents[1] / "docs/rules.md"

_OPENING = """\
<!-- Generated from the rules by `python -m tools.rule_reference`. -->

# Rules

`rl-migrate rules RULE` prints the same for one rule. `--select`, `--ignore` and ignore comments take a rule's name or
its group, the name up to a dash. Every example runs as a test.

| Rule | What it does |
|---|---|"""


def page() -> str:
    lines = [_OPENING]
    for rule in all_rules():
        summary = rule.summary.replace("|", "\\|")
        lines.append(f"| [`{rule.name}`](#{rule.name}) | {summary} |")
    return "\n\n".join(["\n".join(lines), *(paragraph for rule in all_rules() for paragraph in _section(rule))]) + "\n"


def _section(rule: Rule) -> Iterator[str]:
    yield f"## {rule.name}"
    yield rule.summary
    yield f"Applies to: {in_words(rule.gate)}."
    yield rule.description.strip()
    example = rule.example
    flags = " ".join(example.flags)
    caption = f"In `{example.filename}`" + (f", with `{flags}`" if flags else "")
    if example.before == example.after:
        yield f"{caption}, this is reported and left as it is:"
        yield f"```\n{example.before.rstrip()}\n```"
    else:
        yield f"{caption}:"
        yield "\n".join(["```diff", *_whole_diff(example), "```"])


def _whole_diff(example: Example) -> list[str]:
    before, after = example.before.splitlines(), example.after.splitlines()
    return [line.rstrip() for line in difflib.unified_diff(before, after, n=len(before))][3:]


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
