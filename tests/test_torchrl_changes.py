"""docs/torchrl-changes.md lists the catalogue's rows, and what it calls rewritten is proved by programs."""

from legacy_tests.program import all_programs
from rl_migrate.codemods import migrate
from rl_migrate.codemods.rules import rule_names
from tools.change_list import usage
from tools.change_list.entries import entries
from tools.change_list.page import PAGE, page

FROM_TABLES = {"torchrl-name", "torchrl-positional", "torchrl-removed"}


def test_the_page_is_up_to_date():
    is_current = PAGE.read_text("utf-8") == page()
    assert is_current, "docs/torchrl-changes.md is stale: run `python -m tools.change_list`"


def test_each_rule_has_a_change_in_the_list():
    assert {name for name in rule_names() if name.startswith("torchrl-")} - {
        each.rule for each in entries()
    } == FROM_TABLES


def test_each_count_of_projects_belongs_to_a_row():
    assert usage.counts().keys() - {each.key for each in entries()} == {usage.ALL}


def test_each_rule_that_rewrites_acts_in_a_program_that_an_old_release_recorded():
    acting = set()
    for program in all_programs():
        source = [
            pin
            for pin in (program.folder / "requirements.txt").read_text().split()
            if pin.startswith(("torchrl=", "tensordict="))
        ]
        findings = migrate(program.folder, write=False, source=source, select="torchrl").findings if source else ()
        acting.update(each.rule for each in findings if each.fixed)
    assert {each.rule for each in entries() if each.is_rewritten} - acting <= {
        "torchrl-behaviour"
    }  # The sweep runs its few.
