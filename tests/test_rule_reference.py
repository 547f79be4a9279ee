import runpy
from pathlib import Path

from rl_migrate.codemods.rules import all_rules

TOOL = runpy.run_path(str(Path(__file__).parents[1] / "tools/rule_reference.py"))


def test_the_page_is_up_to_date():
    is_current = TOOL["PAGE"].read_text("utf-8") == TOOL["page"]()
    assert is_current, "docs/rules.md is stale: run `python -m tools.rule_reference` with the checkout installed"


def test_it_shows_every_rule_with_its_whole_example():
    page = TOOL["page"]()
    for rule in all_rules():
        section = page.partition(f"\n## {rule.name}\n")[2].partition("\n## ")[0]
        assert all(line.rstrip() in section for line in (rule.example.before + rule.example.after).splitlines())
