import subprocess
import sys
from dataclasses import replace

import pytest

from rl_migrate.codemods.engine import examiner
from rl_migrate.codemods.rules import rule_named, rule_names
from rl_migrate.codemods.rules.base import Proposal
from rl_migrate.codemods.rules.gates import Crosses, Target, in_words


@pytest.mark.parametrize(
    ("gate", "runs"),
    [
        ((), True),
        ((Target("torchrl", "0.8"),), True),
        ((Target("torchrl", "0.9"),), False),
        ((Crosses("torchrl", "0.6"),), True),
        ((Crosses("torchrl", "0.5"),), False),
        ((Crosses("torchrl", "0.9"),), False),
        ((Crosses("torchrl", "0.5"), Target("torchrl", "0.5")), True),
    ],
)
def test_a_rule_runs_only_behind_an_open_gate(project, monkeypatch, gate, runs):
    def check(context):
        return [Proposal(context.module.tree.body[0], "manual", "ran")]

    monkeypatch.setattr(examiner, "rule_named", lambda name: replace(rule_named(name), gate=gate, check=check))
    project.migrate("import torchrl\n", select="torchrl-name", source="torchrl==0.5", target="torchrl==0.8")
    assert ("torchrl-name" in {each.rule for each in project.report.findings}) == runs


def test_the_sentence_of_a_gate():
    assert in_words((Target("numpy", "2.4"), Crosses("torch", "1.6"))) == (
        "a target of numpy 2.4 or later, or a move from before torch 1.6 to that release or later"
    )


def test_each_module_of_a_group_is_the_rule_of_its_name():
    assert [rule_named(name).name for name in rule_names()] == rule_names()


def test_a_run_imports_only_the_rules_that_it_can_need(tmp_path):
    code = (
        "import sys; from rl_migrate.codemods import migrate_source\n"
        "migrate_source('import numpy', ignore='typing-union'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True).stdout.split()
    asked = ("numpy.names", "typing.union", "torch.load", "torchrl.name")
    assert [each for each in asked if f"rl_migrate.codemods.rules.{each}" in loaded] == ["numpy.names"]
