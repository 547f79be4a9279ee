"""`«x»` marks a spec whose `space` is read through the helper."""

import re

import pytest

HEAD = """\
import numpy as np
import torch
from torchrl.data import Bounded, OneHot, UnboundedContinuous
from torchrl.data.tensor_specs import CategoricalBox, ContinuousBox
from torchrl.envs import GymEnv
env = GymEnv("a")
"""
MARK = re.compile(r"«(.*?)»")
OLD = {"source": "torchrl==0.5", "select": ["torchrl-spec-limits"]}


@pytest.mark.parametrize(
    "case",
    [
        "assert «env.reward_spec».low == -np.inf",
        'TOP = float("inf")\nhigh = «env.reward_spec».high\nfree = high.item() == TOP',
        "def closed(box):\n    return torch.isfinite(box.low).all()\nclosed(«env.action_spec»)",
    ],
)
def test_a_test_for_none_or_infinity_gets_the_endless_space(project, case):
    code = HEAD + MARK.sub(r"\1.space", case) + "\n"
    project.leaves(code, **{**OLD, "source": "torchrl==0.6"})
    assert project.migrate(code, **OLD).left == []
    migrated = project.read()
    assert migrated.endswith(MARK.sub(r"endless_space(\1)", case) + "\n")
    project.leaves(migrated, **OLD)


@pytest.mark.parametrize(
    "case",
    [
        'free = env.observation_spec["a"].space is None',
        "if not UnboundedContinuous((3,)).space:\n    pass",
        "box = env.reward_spec.space\nfree = box is None or box.high.isinf()",
        "closed = lambda spec: isinstance(spec.space, ContinuousBox)",
    ],
)
def test_a_test_for_a_box_is_reported_once(project, case):
    project.migrate(f"{HEAD}{case}\n", source=OLD["source"], select=[*OLD["select"], "torchrl-behaviour"])
    assert project.left == [(7, "torchrl-spec-limits", "manual")]


@pytest.mark.parametrize(
    "case",
    [
        "scale = env.action_spec.space.high - env.action_spec.space.low",
        "Bounded(0, 1, (1,)).space.low == -np.inf, OneHot(3).space is None",
        "isinstance(env.action_spec.space, CategoricalBox)",
        "def run(options):\n    return options.space is None",
    ],
)
def test_other_reads_stay(project, case):
    project.leaves(f"{HEAD}{case}\n", **OLD)


def test_a_seeded_draw_of_a_one_hot_spec_is_reported(project):
    code = "import torch\nfrom torchrl.data import OneHotDiscreteTensorSpec\nOneHotDiscreteTensorSpec(3).rand()\n"
    options = {"source": "torchrl==0.1.1", "select": ["torchrl-spec-method"]}
    project.leaves(code, **options)
    assert project.migrate(f"{code}torch.manual_seed(0)\n", **options).left == [(3, "torchrl-spec-method", "manual")]
