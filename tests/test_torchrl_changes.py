"""The table in docs/torchrl-changes.md is true."""

from pathlib import Path

import pytest

from legacy_tests.program import all_programs
from rl_migrate.codemods import migrate
from rl_migrate.codemods.rules import rule_named

LINES = (Path(__file__).parents[1] / "docs/torchrl-changes.md").read_text("utf-8").splitlines()
CELLS = ([cell.strip() for cell in line.split("|")[1:-1]] for line in LINES if line[2:3].isdigit() and line[0] == "|")
ROWS = {int(row[0]): (row[2], row[3].replace("`", "").replace(",", "").split()) for row in CELLS if len(row) == 5}


@pytest.fixture(scope="module")
def fixing_rules():
    """By change, the rules that fix something in the programs that list it."""
    found = {}
    for program in all_programs():
        listed = program.folder / "changes"
        if listed.exists():
            source = [pin for pin in (program.folder / "requirements.txt").read_text().split() if "torchrl==" in pin]
            rules = {each.rule for each in migrate(program.folder, write=False, source=source).findings if each.fixed}
            for change in listed.read_text().split():
                found.setdefault(change, set()).update(rules)
    return found


def test_none_is_missing_and_most_are_rewritten():
    assert sorted(ROWS) == list(range(1, 94))
    assert {result for result, _ in ROWS.values()} == {"rewritten", "reported", "nothing"}
    assert sum(result == "rewritten" for result, _ in ROWS.values()) >= 70
    assert all(rule_named(name) for _, rules in ROWS.values() for name in rules)


def test_each_rewritten_change_has_a_program_in_which_its_rule_acts(fixing_rules):
    rewritten = {number: rules for number, (result, rules) in ROWS.items() if result == "rewritten"}
    assert [each for each, rules in rewritten.items() if fixing_rules.get(str(each), set()).isdisjoint(rules)] == []


def test_the_one_reported_change_is_reported(project):
    assert [number for number, (result, _) in ROWS.items() if result == "reported"] == [93]
    assert project.migrate("from torchrl.trainers.helpers import make_ppo_model\n").left == [
        (1, *ROWS[93][1], "manual")
    ]
