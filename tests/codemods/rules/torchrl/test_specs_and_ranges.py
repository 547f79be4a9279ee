"""The rules on spec entries, batched specs, ranges and step limits. `«old|new»` marks what changes."""

import re

import pytest

HEAD = """\
from torchrl.collectors import SyncDataCollector
from torchrl.data import Bounded
from torchrl.envs import GymEnv, ParallelEnv, StepCounter, Transform, TransformedEnv
from torchrl.modules import ProbabilisticActor, TanhNormal, TruncatedNormal
env = GymEnv("a")
many = ParallelEnv(4, make)
"""
MARK = re.compile(r"«(.*?)\|(.*?)»")
HOOK = "class A(Transform):\n    def transform_{}_spec(self, spec):\n        {}\n        return spec"
ACTOR = "ProbabilisticActor(net, distribution_class=TanhNormal, distribution_kwargs={})"
COMPUTED = ACTOR.format("dict(min=spec.low, max=spec.high)")


@pytest.mark.parametrize(
    "case",
    [
        'env.«specs["action_spec"]|action_spec».shape, env.specs["input_spec"]',
        'env.«output_spec["reward"]|reward_spec» = env.«output_spec["observation"]|observation_spec»["a"]',
        HOOK.format("input", 'spec[«|"full_action_spec", »"action"] = spec.get(«"a"|("full_state_spec", "a")»)'),
        HOOK.format("output", 'spec[«"observation"|"full_observation_spec"»]["a"] = spec[«|"full_done_spec", »"done"]'),
        'def f(all):\n    return all["output_spec"][«"observation"|"full_observation_spec"»]\nf(env.specs)',
        'kept = [env.input_spec.clone()]\nkept[0][«|"full_action_spec", »"action"], kept[0]["full_state_spec"]',
        HOOK.format("reward", "pass"),
        HOOK.format("reward", 'spec["reward"] = Bounded(0, 1)'),
        HOOK.format("input", 'spec["action"] = 1').replace("(Transform)", ""),
        'class A:\n    specs = {}\nA().specs["action_spec"]',
    ],
)
def test_spec_entries(project, case):
    before, after = (HEAD + MARK.sub(side, case) + "\n" for side in (r"\1", r"\2"))
    assert project.rewrites(before, after, source="torchrl==0.1.1", select="torchrl-spec-entry").left == []


@pytest.mark.parametrize(
    ("rule", "source", "code", "count"),
    [
        ("spec-entry", "0.1.1", HOOK.format("input", "spec[self.key] = 1"), 1),
        ("spec-entry", "0.1.1", HOOK.format("input", 'if "action" in spec.keys(): spec["action"] = 1'), 1),
        ("spec-entry", "0.1.1", HOOK.format("reward", "spec = Bounded(0, 1, spec.shape)"), 1),
        ("spec-entry", "0.5.0", HOOK.format("input", "spec[self.key] = 1"), 0),
        ("batched-spec", "0.0.3", "many.action_spec.shape[0], many.action_spec.rand([4])", 2),
        ("batched-spec", "0.0.3", 'spec = TransformedEnv(many).observation_spec["a"]\nsize = spec.shape', 1),
        ("batched-spec", "0.0.3", "many.action_spec.shape[-1], many.action_spec.rand(), env.action_spec.shape[0]", 0),
        ("batched-spec", "0.0.4", "many.action_spec.shape[0]", 0),
        ("range-centre", "0.1.1", "TruncatedNormal(a, b, min=0.0, max=4.0)", 1),
        ("range-centre", "0.1.1", "TanhNormal(a, b, min=0, tanh_loc=False)", 1),
        ("range-centre", "0.1.1", "TanhNormal(a, b, min=0), TruncatedNormal(a, b, min=-2, max=2)", 0),
        ("range-centre", "0.4.0", "TanhNormal(a, b, 5.0, 0, 1)", 1),
        ("range-centre", "0.4.0", "TanhNormal(a, b, min=0, tanh_loc=True)", 0),
        ("range-centre", "0.4.0", "TOP = 3\n" + ACTOR.format('{"max": TOP}'), 1),
        ("range-centre", "0.4.0", "env.action_spec = Bounded(0, 1)\n" + COMPUTED, 1),
        ("range-centre", "0.4.0", "env.action_spec = Bounded(-2, 2)\nseen = Bounded(0, 1)\n" + COMPUTED, 0),
        ("counted-done", "0.1.1", 'StepCounter(9), StepCounter(), td["next", "done"]', 1),
        ("counted-done", "0.1.1", 'StepCounter(9), td["next", "done"] | td["next"]["truncated"]', 0),
        ("counted-done", "0.1.1", 'StepCounter(9), log["done"]', 0),
        ("counted-done", "0.0.4", 'StepCounter(9), env.rollout(3)["done"]', 0),
        ("counted-done", "0.0.3", 'for td in SyncDataCollector(env, max_frames_per_traj=9): td.get("done")', 1),
        ("counted-done", "0.0.3", 'for td in SyncDataCollector(env, max_frames_per_traj=-1): td.get("done")', 0),
        ("counted-done", "0.1.1", "StepCounter(9), StepCounter(), objectives.value.GAE", 1),
        ("counted-done", "0.2.1", 'StepCounter(9), td["next", "done"]', 0),
        ("range-centre", "0.5.0", "TruncatedNormal(a, b, low=0.0, high=4.0)", 0),
    ],
)
def test_reported(project, rule, source, code, count):
    project.migrate(f"{HEAD}{code}\n", source=f"torchrl=={source}", select=f"torchrl-{rule}")
    assert project.report.changes == ()
    assert [kind for _, _, kind in project.left] == ["manual"] * count


@pytest.mark.parametrize(
    ("source", "dtype", "read", "count"),
    [
        ("0.2", "long", "domain", 1),
        ("0.2", "float", "domain", 0),
        ("0.2", "long", "shape", 0),
        ("0.5", "long", "domain", 0),
    ],
)
def test_the_domain_of_a_continuous_spec_of_integers(project, source, dtype, read, count):
    code = "import torch\nfrom torchrl.data import UnboundedContinuousTensorSpec\n"
    code += f"print(UnboundedContinuousTensorSpec((3,), dtype=torch.{dtype}).{read})\n"
    project.migrate(code, source=f"torchrl=={source}")
    assert project.left == [(3, "torchrl-behaviour", "manual")] * count
