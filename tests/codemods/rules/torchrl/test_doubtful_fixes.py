"""Shapes in which the usual edit of a rule would change what the program does."""

import pytest

HEAD = """\
import numpy as np
import torch
from tensordict import TensorDict
from torchrl import data, envs, modules, objectives
td, space, loss = TensorDict({}, [3]), data.Bounded(0, 1).space, objectives.PPOLoss(a, b)
"""
GREEDY = "greedy = modules.EGreedyModule(spec)\ngreedy.eps = torch.ones(2)\nprint(greedy.eps[0])"
CAST = "envs.TransformedEnv(envs.GymEnv('Pendulum-v1'), envs.Compose({}envs.DoubleToFloat({})))"
EITHER = "(loss if on_policy else objectives.SACLoss(a, b))"
CAUGHT = "try:\n    {}\nexcept KeyError:\n    pass"
OWN_LOSS = "class Own(objectives.PPOLoss):\n    def __init__(self):\n        self.{}\n        print(self.{})"
BELOW = "class Base({}):\n    def go(self):\n        self.{}({})\nclass Below(Base):\n    def {}(self, given): ..."


@pytest.fixture
def run(project):
    def run(rule, source, code):
        project.migrate(f"{HEAD}{code}\n", source=f"torchrl=={source}", select=f"torchrl-{rule}")
        return project.read().partition("PPOLoss(a, b)\n")[2][:-1], sorted({kind for _, _, kind in project.left})

    return run


@pytest.mark.parametrize(
    ("rule", "source", "code", "kind"),
    [
        ("attribute", "0.1.1", "class Door:\n    def lock(self): ...\nfor each in (td, Door()): each.lock()", "unsafe"),
        ("attribute", "0.1.1", OWN_LOSS.format("convert_to_functional(net, 'actor')", "actor_params"), "unsafe"),
        ("attribute", "0.1.1", OWN_LOSS.format("register_buffer('entropy_coef', x)", "entropy_coef"), "unsafe"),
        ("attribute", "0.1.1", f"hasattr({EITHER}, 'actor')", "unsafe"),
        ("behaviour", "0.5", "print(type(spec) is data.BoundedTensorSpec)", "manual"),
        ("behaviour", "0.5", "print(spec.__class__ in (data.BoundedTensorSpec, int))", "manual"),
        ("behaviour", "0.5", "print({data.BoundedTensorSpec: 1}[type(spec)])", "manual"),
        ("behaviour", "0.1.1", "print(data.MultiStep(0.9, 2).n_steps)", "manual"),
        (
            "checkpoint",
            "0.5",
            BELOW.format("objectives.DQNLoss", "load_state_dict", "torch.load(f)", "load_state_dict"),
            "manual",
        ),
        ("epsilon", "0.5", GREEDY, "unsafe"),
        ("global-seed", "0.1.1", BELOW.format("envs.GymEnv", "set_seed", "3", "set_seed"), "unsafe"),
        ("lazy", "0.1.1", "def show(x): ...\nshow(td.squeeze())", "manual"),
        ("trailing-dim", "0.0.3", "td.batch_size = []\ntd['a'] = torch.ones(3)", "unsafe"),
        ("trailing-dim", "0.0.3", "x = torch.ones(3)\nx.unsqueeze_(-1)\ntd['a'] = x", "unsafe"),
    ],
)
def test_no_default_fix(run, rule, source, code, kind):
    assert run(rule, source, code) == (code, [kind])


@pytest.mark.parametrize(
    ("rule", "source", "code"),
    [
        ("attribute", "0.15", "loss.entropy_coef = 0.3\nprint(loss.entropy_coef)"),
        ("attribute", "0.15", "(td if lazy else other).lock()"),
        ("attribute", "0.1.1", "print(space.minimum if hasattr(space, 'minimum') else space.low)"),
        ("attribute", "0.1.1", "print(getattr(space, 'low', None) or getattr(space, 'minimum'))"),
        ("behaviour", "0.5", "print(isinstance(spec, data.BoundedTensorSpec), type(spec) is data.DiscreteTensorSpec)"),
        ("checkpoint", "0.15", "# no NormalParamWrapper\nmodules.Actor(net).load_state_dict(torch.load(f))"),
        ("epsilon", "0.15", GREEDY),
        ("missing-key", "0.5", "if '__batch_size' in state:\n    state.pop('__batch_size'), state.pop('__device')"),
    ],
)
def test_code_that_works_is_left(run, rule, source, code):
    assert run(rule, source, code) == (code, [])


@pytest.mark.parametrize(
    ("rule", "source", "before", "after"),
    [
        ("attribute", "0.1.1", "hasattr(space, 'minimum') and space.minimum", "hasattr(space, 'low') and space.low"),
        ("attribute", "0.1.1", f"{EITHER}.actor_params", f"{EITHER}.actor_network_params"),
        ("lazy", "0.1.1", "td.view(-1)['a'] = x", "with td.view(-1) as view:\n    view['a'] = x"),
        (
            "needless-cast",
            "0.1.1",
            CAST.format("envs.ObservationNorm(), ", "['observation']"),
            CAST.format("envs.ObservationNorm(), ", ""),
        ),
        (
            "missing-key",
            "0.5",
            CAUGHT.format("td.get('a').data"),
            CAUGHT.format("td.get('a', default=NO_DEFAULT).data"),
        ),
        ("missing-key", "0.1.1", CAUGHT.format("td.get('a').data"), CAUGHT.format("td['a'].data")),
    ],
)
def test_the_exact_edit(run, rule, source, before, after):
    assert run(rule, source, before) == (after, [])


def test_a_get_that_an_executor_calls_in_another_file(project):
    files = {
        "reading.py": "def bonus(td):\n    return td.get('bonus')\n",
        "main.py": f"{HEAD}from reading import bonus\njob = pool.submit(bonus, td)\n{CAUGHT.format('job.result()')}\n",
    }
    assert "td['bonus']" in project.migrate(files, source="torchrl==0.5").read("reading.py")


def test_without_torchrl_the_release_of_tensordict_dates_a_memmap(project):
    code = "from tensordict import TensorDict\nTensorDict.load_memmap('data')\n"
    project.leaves(code, source="tensordict==0.15.7", target="tensordict==0.15")
    assert project.migrate(code, source="tensordict==0.1.2").left == [(2, "torchrl-checkpoint", "manual")]


def test_a_project_that_is_the_library_gets_no_finding(project):
    code = "from tensordict import base\nbase.load_memmap('data')\nstate.pop('__device')\n"
    assert project.migrate({"tensordict/__init__.py": code, "tensordict/base.py": ""}).report.findings == ()


def test_a_composite_that_is_passed_to_a_function_keeps_its_sum(project):
    code = "from tensordict.nn import CompositeDistribution\nmake(CompositeDistribution)(td)['sample_log_prob']\n"
    assert "set_composite_lp_aggregate(True).set()" in project.migrate(code, source="tensordict==0.5").read()
