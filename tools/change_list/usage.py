"""Counts the public projects in which each row gives a finding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rl_migrate.codemods import migrate
from tools.change_list.entries import entries

TABLE = Path(__file__).with_name("usage.tsv")
ALL = "(projects)"


def count(projects: Sequence[Path]) -> None:
    counts, listed = Counter({ALL: len(projects)}), entries()
    for project in projects:
        findings = migrate(project, write=False, select="torchrl").findings
        counts.update({entry.key for entry in listed if any(map(entry.is_behind, findings))})
    TABLE.write_bytes("".join(f"{key}\t{number}\n" for key, number in sorted(counts.items())).encode())


def counts() -> Counter[str]:
    pairs = (line.split("\t") for line in TABLE.read_text("utf-8").splitlines())
    return Counter({key: int(number) for key, number in pairs})
