"""The text of the list of changes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.storage import torchrl_rows
from tools.change_list import usage
from tools.change_list.entries import Entry, entries

PAGE = Path(__file__).parents[2] / "docs/torchrl-changes.md"

_OPENING = """\
<!-- Generated from the catalogue by `python -m tools.change_list`. -->

# TorchRL's changes, one by one

These are the {changes} changes of TorchRL and tensordict that [the catalogue](catalogue.md) has a row for. {silent} of
them raise no error. {rewritten} are rewritten, and the others are reported with what to write. [The sweep](sweep.md)
compares the real releases, and fails on a difference that is not listed here.

Two kinds of change come from generated tables and are not listed: the {paths:,} import paths that moved or went
([`torchrl-name`](rules.md#torchrl-name), [`torchrl-removed`](rules.md#torchrl-removed)), and the parameters that
changed places ([`torchrl-positional`](rules.md#torchrl-positional)).

A rule's page gives the forms that it only reports. An old form on an object that the analysis cannot see is `unsafe` or
`manual`. It is only counted as unchecked if its syntax is common on other objects too, or if the code may be newer than
the change. `--show-unchecked` lists those sites.

"Projects" says in how many of [{projects} public projects](sweep.md#how-the-list-is-ranked)
a default run meets the change."""


def _cell(text: str) -> str:
    return text.strip().replace("|", "\\|").replace("\n", " ")


def _table(listed: list[Entry]) -> Iterator[str]:
    counts = usage.counts()
    yield "| Change | Since | Result | Projects |\n|---|---|---|---|"
    for entry in sorted(listed, key=lambda each: -counts[each.key]):
        result = f"[{'Rewritten' if entry.is_rewritten else 'Reported'}](rules.md#{entry.rule})"
        yield f"| {_cell(entry.text)} | {entry.release} | {result} | {counts[entry.key]} |"


def page() -> str:
    listed = entries()
    silent = [each for each in listed if each.is_silent]
    opening = _OPENING.format(
        changes=len(listed),
        silent=len(silent),
        rewritten=sum(each.is_rewritten for each in listed),
        paths=len(list(catalogue.name_changes())),
        projects=usage.counts()[usage.ALL],
    )
    harmless = (f"| {_cell(row['what'])} | {_cell(row['reason'])} |" for row in torchrl_rows()["harmless"])
    paragraphs = [
        opening,
        "## Changes that raise no error",
        "\n".join(_table(silent)),
        "## Changes that raise an error",
        "\n".join(_table([each for each in listed if not each.is_silent])),
        "## Harmless differences",
        "\n".join(["| Difference | Why it needs no edit |\n|---|---|", *harmless]),
    ]
    return "\n\n".join(paragraphs) + "\n"
