"""No use of a member that is gone passes in silence."""

from collections import defaultdict
from pathlib import Path

import pytest

from rl_migrate.codemods import migrate

LINES = (Path(__file__).parents[3] / "compat" / "gone_members.txt").read_text().splitlines()[1:]
BY_SOURCE = defaultdict(list)
for line in LINES:
    path, member, release = line.split()
    BY_SOURCE[f"{path.partition('.')[0]}=={release}"].append((path, member))


def test_the_list_is_whole():
    assert len(LINES) == 160


@pytest.mark.parametrize("source", BY_SOURCE)
def test_each_gone_member_is_rewritten_or_reported_on_its_line(project, source):
    uses = {f"use_{number}.py": pair for number, pair in enumerate(BY_SOURCE[source])}
    template = "from {0} import {2}\n\n\ndef use(thing: {2}):\n    return thing.{3}()\n"
    project.write({name: template.format(*path.rpartition("."), member) for name, (path, member) in uses.items()})
    findings = migrate(".", source=source, write=False).findings
    seen = {each.path for each in findings if each.line == 5}
    # These classes raise when they are built, and their own finding says what becomes of their members.
    seen |= {each.path for each in findings if "Wrapper" in each.message and not each.fixed}
    assert [uses[name] for name in uses if name not in seen] == []


@pytest.mark.parametrize(
    "code",
    [
        "class Own(LossModule):\n    def __init__(self): self.device = 'cpu'\n    def f(self): return self.device",
        "def f(actor: ProbabilisticActor): return actor.get_dist_params(td)",
        "def f(transform): return transform.inplace",
        "class Own:\n    def set_parent(self, parent): ...",
    ],
)
def test_a_member_that_is_still_there_is_left(project, code):
    imports = "from torchrl.modules import ProbabilisticActor\nfrom torchrl.objectives import LossModule\n"
    project.leaves(f"{imports}{code}\n", source="torchrl==0.0.3", select=["torchrl-behaviour", "torchrl-attribute"])


def test_an_override_that_nothing_calls_is_reported(project):
    code = "from torchrl.objectives import PPOLoss\nclass Own(PPOLoss):\n    def get_entropy_bonus(self, dist): ...\n"
    assert project.rewrites(code, code, source="torchrl==0.5").left == [(3, "torchrl-behaviour", "manual")]
