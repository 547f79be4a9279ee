import pytest

from rl_migrate.codemods.rules import all_rules


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.name)
def test_the_example_in_the_docs_is_what_the_rule_does(project, rule):
    example = rule.example
    project.migrate({example.filename: example.before}, source=example.source, target=example.target)
    assert project.without_copies(example.filename) == example.after
    assert rule.name in {each.rule for each in (*project.report.findings, *project.report.unchecked)}
