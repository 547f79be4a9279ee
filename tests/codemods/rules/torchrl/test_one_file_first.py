"""A run on one file and then on the project gives the code that one run on the project gives."""

import shutil
from pathlib import Path

import pytest

from rl_migrate.codemods import migrate

PROGRAMS = Path(__file__).parents[4] / "legacy_tests" / "programs"


@pytest.mark.parametrize(
    ("program", "first"),
    [
        ("torchrl-agent-classes", "factory.py"),
        ("torchrl-composite-log-prob", "main.py"),
        ("torchrl-loss-discounts", "main.py"),
        ("torchrl-td-estimates", "main.py"),
        ("torchrl-vtrace-key", "main.py"),
    ],
)
def test_the_order_of_runs_plays_no_part(tmp_path, program, first):
    results = []
    for name, paths in {"whole": ["."], "split": [first, "."]}.items():
        root = shutil.copytree(PROGRAMS / program, tmp_path / name)
        shutil.copy(root / "main.py", root / "twin.py")
        for path in paths:
            migrate(root / path)
        left = [(each.line, each.rule) for each in migrate(root, write=False).remaining]
        results.append(({file.name: file.read_text() for file in root.glob("*.py")}, left))
    assert results[0] == results[1]
