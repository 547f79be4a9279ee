"""Transforms whose result depends on how they are used, and on the others in their env."""

import pytest

HEAD = """\
import torch
from torchrl.data import ReplayBuffer
from torchrl.envs import Compose, GymEnv, ParallelEnv, Transform, TransformedEnv
from torchrl import data, envs
def scaling():
    return envs.ObservationNorm(0.0, 2.0, in_keys=[], in_keys_inv=["action"])
class Cost(Transform):
    def _step(self, td, after):
        return after.set("reward", -td["action"])
class Wider(Transform):
    def transform_input_spec(self, spec):
        return widened(spec, "action")
"""
FIRST = HEAD.count("\n") + 1
OWN = "class A(Transform):\n    "


def lines_reported(project, code, source, rule):
    project.migrate(HEAD + code + "\n", source=f"torchrl=={source}", select=f"torchrl-{rule}")
    assert project.read().startswith(HEAD + code)
    return [line - FIRST for line, _, _ in project.left]


@pytest.mark.parametrize(
    ("code", "source", "lines"),
    [
        ("TransformedEnv(env, Compose(Wider(), Wider()))", "0.5", [0]),
        ("Compose(scaling(), envs.ActionDiscretizer(3))", "0.5", [0]),
        ("parts = [Wider()]\nparts.append(scaling())\nCompose(*parts)", "0.5", [2]),
        ("env = TransformedEnv(base, Wider())\nenv.append_transform(Wider())", "0.5", [1]),
        ("env = TransformedEnv(base)\nenv.append_transform(Wider())\nenv.append_transform(scaling())", "0.5", [2]),
        ("def make():\n    return TransformedEnv(base, Wider())\nTransformedEnv(make(), scaling())", "0.5", [2]),
        ("Compose(scaling(), Cost())", "0.7", [0]),
        ("Compose(scaling(), envs.FrameSkipTransform(2))", "0.7", [0]),
        ("Compose(Wider(), Wider())", "0.6", []),
        ("Compose(scaling(), Cost())", "0.8", []),
        ("Compose(Wider(), Cost(), envs.RewardSum(), envs.DoubleToFloat(in_keys_inv=['action']))", "0.5", []),
        ("TransformedEnv(a, Wider()), TransformedEnv(b, Wider())", "0.5", []),
        ("Compose(Wider() if wide else scaling(), envs.RewardSum())", "0.5", []),
        ("if wide:\n    env.append_transform(Wider())\nelse:\n    env.append_transform(scaling())", "0.5", []),
        ("env.append_transform(Wider())\nenv = make()\nenv.append_transform(Wider())", "0.5", []),
    ],
)
def test_transforms_that_meet_at_the_action(project, code, source, lines):
    assert lines_reported(project, code, source, "transform-order") == lines


PRIMER = "envs.TensorDictPrimer(hidden=data.UnboundedContinuousTensorSpec(3))"
GROUPED = "env.done_spec = data.CompositeSpec(agents=data.CompositeSpec(done=flag))"


@pytest.mark.parametrize(
    ("affected", "unaffected", "last", "first_new"),
    [
        (f"TransformedEnv(ParallelEnv(2, make), {PRIMER})", f"def make():\n    GymEnv(name), {PRIMER}", "0.7", "0.8"),
        (
            "envs.TensorDictPrimer(n=data.Categorical(3), expand_specs=True)",
            PRIMER[:-1] + ", expand_specs=True)",
            "0.11",
            "0.14",
        ),
        ("ReplayBuffer(transform=envs.RewardSum())", "TransformedEnv(env, envs.RewardSum())", "0.14", "0.15"),
        ("total = envs.RewardSum()\ntotal(batch)", "env.append_transform(envs.RewardSum())", "0.14", "0.15"),
        ("envs.CatFrames(4, -1, ['a', ('next', 'a')])", "envs.CatFrames(4, -1, ['a'])", "0.3.0", "0.3.1"),
        (f"envs.StepCounter(9)\n{GROUPED}", f"envs.StepCounter()\n{GROUPED}", "0.11.0", "0.11.1"),
        ("envs.StepCounter(9), envs.PettingZooEnv(task)", "envs.StepCounter(9), GymEnv(name)", "0.11.0", "0.11.1"),
        ("envs.SignTransform(['reward'], ['sign'])", "envs.SignTransform(['reward'], ['reward'])", "0.10", "0.11"),
        ("envs.ObservationNorm(in_keys_inv=[('a', 'b')])", "envs.ObservationNorm(in_keys_inv=['a'])", "0.6", "0.7"),
        (
            "envs.VecNorm(), env.observation_spec.rand()",
            "envs.VecNorm(), env.observation_spec['a'].shape",
            "0.3",
            "0.4",
        ),
        ("Compose(envs.RewardSum())(batch)", "Compose(envs.GrayScale())(batch), envs.RewardSum()", "0.14", "0.15"),
        ("envs.VecNorm(), saved['t._extra_state']['td']", "envs.VecNorm(), saved['_extra_state']['a']", "0.4", "0.5"),
        ("state = envs.VecNorm().get_extra_state(); state.get('td')", "saved['_extra_state']['td']", "0.4", "0.5"),
        ("envs.ExcludeTransform('absent')", "envs.ExcludeTransform('pixels')", "0.1.1", "0.2"),
        ("envs.GrayScale(in_keys=['pixels', 'absent'])", "envs.GrayScale(in_keys=['camera'])", "0.1.0", "0.1.1"),
        ("envs.SqueezeTransform(-1, in_keys_inv=['action'])", "envs.SqueezeTransform(-1, in_keys=['a'])", "0.6", "0.7"),
    ],
)
def test_a_use_is_reported_only_where_and_while_it_differs(project, affected, unaffected, last, first_new):
    assert lines_reported(project, affected, last, "transform-use") == [0]
    assert lines_reported(project, unaffected, last, "transform-use") == []
    assert lines_reported(project, affected, first_new, "transform-use") == []


@pytest.mark.parametrize(
    ("use", "is_reported"),
    [
        ("TransformedEnv(envs.GymEnv(name), {})", False),
        ("envs.GymEnv(name).append_transform(Compose({}))", False),
        ("TransformedEnv(Single(), {})", False),
        ("ReplayBuffer(transform={})", False),
        ("TransformedEnv(Single(batch_size=[4]), {})", True),
        ("TransformedEnv(Many(), {})", True),
        ("TransformedEnv(elsewhere(), {})", True),
        ("def build(): return TransformedEnv(many, {}), envs.GymEnv(name)", True),
    ],
)
def test_a_primer_goes_by_the_env_that_it_is_given_to(project, use, is_reported):
    beside = (
        "many = envs.SerialEnv(2, make)\nclass Single(envs.EnvBase): pass\n"
        "class Many(envs.EnvBase):\n    def __init__(self): super().__init__(batch_size=[4])"
    )
    assert lines_reported(project, f"{use.format(PRIMER)}\n{beside}", "0.7", "transform-use") == [0] * is_reported


def test_code_of_unknown_age_is_left(project):
    code = HEAD + "ReplayBuffer(transform=envs.RewardSum()), Compose(Wider(), Wider())\n"
    project.leaves(code, select=["torchrl-transform-use", "torchrl-transform-order"])


def test_zero_padding_gets_its_new_name(project):
    code = "from torchrl.envs import CatFrames\nCatFrames(4, -3, padding='{0}'), CatFrames(4, -1, a, b, '{0}')\n"
    project.rewrites(code.format("zeros"), code.format("constant"), select="torchrl-transform-use")
    project.leaves(code.format("same"), select="torchrl-transform-use")


@pytest.mark.parametrize(
    ("code", "source", "rule", "lines"),
    [
        (OWN + "def _step(self, td, after):\n        td['a'] = 1", "0.7", "step", [2]),
        (OWN + "def _step(self, td, after):\n        td.update(more)", "0.7", "step", [2]),
        (OWN + "def _step(self, td, after):\n        td['a'] = 1", "0.8", "step", []),
        (OWN + "def _step(self, td, after):\n        td = td.clone()\n        td['a'] = 1", "0.7", "step", []),
        (OWN + "def _step(self, td, after):\n        td.set_('a', 1).set('next', after)", "0.7", "step", []),
        (OWN + "def transform_action_spec(self, spec): ...", "0.6", "reset", [1]),
        (OWN + "def transform_action_spec(self, spec): ...", "0.7", "reset", []),
        ("class A(Wider):\n    def transform_action_spec(self, spec): ...", "0.6", "reset", []),
        (OWN + "def __init__(self):\n        super().__init__(in_keys=['a'])", "0.5", "keys", [2]),
        ("class A(Cost): ...\nA(in_keys=['a'])", "0.5", "keys", []),
        ("envs.ClipTransform(in_keys_inv=['a'], out_keys_inv=['b'], low=0)", "0.6", "keys", [0]),
        ("envs.ClipTransform(in_keys_inv=['a'], out_keys_inv=['a'], low=0)", "0.6", "keys", []),
        ("envs.SignTransform(in_keys_inv=cfg.read, out_keys_inv=cfg.write)", "0.6", "keys", [0]),
        (OWN + "def __init__(self, a, b):\n        super().__init__([], [], a, b)", "0.6", "keys", []),
        ("envs.RenameTransform([], [], ['a'], ['b'])", "0.6", "keys", []),
        (OWN + "def _inv_call(self, td): ...\nA([], [], ['a'], ['b'])", "0.6", "keys", []),
    ],
)
def test_hooks_and_keys(project, code, source, rule, lines):
    assert lines_reported(project, code, source, f"transform-{rule}") == lines


@pytest.mark.parametrize(
    ("call", "added", "source"),
    [
        ("ToTensorImage(in_keys=['depth']", ", from_int=True", "0.1.1"),
        ("ToTensorImage(in_keys=['depth']", "", "0.2"),
        ("GymEnv(name, from_pixels=True), envs.ToTensorImage(", "", "0.1.1"),
        ("FlattenObservation(0, 1", ", allow_positive_dim=True", "0.0.3"),
        ("FlattenObservation(-2, -1", "", "0.0.3"),
        ("UnsqueezeTransform(-4", ', in_keys=["pixels"]', "0.1.0"),
    ],
)
def test_old_defaults(project, call, added, source):
    before, after = (f"from torchrl import envs\nenvs.{call}{each})\n" for each in ("", added))
    project.rewrites(before, after, source=f"torchrl=={source}", select="torchrl-default")
