import pytest

from rl_migrate.codemods import migrate, migrate_source
from rl_migrate.codemods.errors import UsageError

CODE = "from typing import List\nfrom torchrl.data import CompositeSpec\nx: List = CompositeSpec()\n"
MIGRATED = "from torchrl.data import Composite\nx: list = Composite()\n"


def test_without_write_the_changes_are_only_returned(project):
    project.write({"main.py": CODE})
    report = migrate([project.root / "main.py"], write=False)
    assert (report.written, report.changes[0].after.decode(), project.read()) == (False, MIGRATED, CODE)


@pytest.mark.parametrize("choice", [{"select": "typing"}, {"ignore": ["torchrl-name"]}])
def test_rules_can_be_chosen(project, choice):
    text, report = migrate_source(CODE, **choice)
    assert "x: list = CompositeSpec()" in text
    assert {each.rule for each in report.findings} == {"typing-builtins"}


@pytest.mark.parametrize("head", ["", "\ufeff", "# coding: latin-1\n# é\n", "# coding: latin-1\n# €\n"])
def test_a_text_comes_back_as_it_was_given(project, head):
    assert migrate_source(head + CODE)[0] == head + MIGRATED


def test_the_file_name_says_what_kind_of_text_it_is(project):
    text, _ = migrate_source("_target_: torchrl.data.CompositeSpec\n", filename="conf/a.yaml")
    assert text == "_target_: torchrl.data.Composite\n"


def test_a_text_that_does_not_parse_comes_back_with_a_finding(project):
    text, report = migrate_source("print 'x'\n")
    assert (text, [each.rule for each in report.remaining]) == ("print 'x'\n", ["unreadable"])


@pytest.mark.parametrize(
    ("arguments", "named"), [({"paths": "missing"}, "missing"), ({"paths": ".", "select": "tpying"}, "tpying")]
)
def test_a_wrong_call_names_its_fault(project, arguments, named):
    with pytest.raises(UsageError, match=named):
        migrate(**arguments)
