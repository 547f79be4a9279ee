"""The rule that points at `compat.load`, `compat.load_state_dict` and `convert`."""

import textwrap

import pytest

HEAD = """\
import pickle

import torch
from tensordict import TensorDict
from torchrl import data, envs, modules, objectives

loss = objectives.DQNLoss(net)
buffer = data.TensorDictReplayBuffer()
"""


@pytest.fixture
def run(project):
    def run(code, release="0.1.0", **options):
        source = [f"torchrl=={release}"] if release else []
        project.migrate(HEAD + textwrap.dedent(code), source=source, **{"select": ["torchrl-checkpoint"], **options})
        return project.read().partition("ReplayBuffer()\n")[2], [each.kind for each in project.report.findings]

    return run


@pytest.mark.parametrize(
    ("setup", "owner", "release"),
    [
        ("", "loss", "0.11"),
        ("", "buffer", "0.3.1"),
        ("actor = modules.ProbabilisticActor(net)\n", "actor", "0.0.3"),
        ("actor = modules.EGreedyWrapper(net)\n", "actor", "0.3.1"),
        ("head = modules.NormalParamWrapper(net)\n", "head", "0.5"),
        ("actor = modules.ProbabilisticActor(modules.NormalParamWrapper(net))\n", "actor", "0.5"),
        ("norm = envs.ObservationNorm(0, 1)\n", "norm", "0.0.3"),
        ("env = envs.TransformedEnv(base, envs.VecNorm())\n", "env", "0.1.1"),
        ("class Mine(objectives.LossModule): ...\nmine = [Mine()]\n", "mine[0]", "0.5"),
    ],
)
def test_a_saved_state_goes_through_the_helper(run, project, setup, owner, release):
    setup += 'saved = torch.load("a.pt")\n'
    after, kinds = run(f'{setup}{owner}.load_state_dict(saved["x"])  # resume\n', release)
    assert (after, kinds) == (f'{setup}load_state_dict({owner}, saved["x"])  # resume\n', ["fix"])
    assert "from rl_migrate.compat import load_state_dict\n" in project.read()


def test_it_composes_with_the_rule_for_torch_load(run):
    after, _ = run('loss.load_state_dict(torch.load("a.pt")["loss"])\n', select=["torchrl-checkpoint", "torch-load"])
    assert after == 'load_state_dict(loss, load_checkpoint("a.pt")["loss"])\n'


def test_a_method_of_that_name_does_not_hide_the_helper(run):
    code = """\
        class Agent:
            def __init__(self):
                self.loss = loss
            def load_state_dict(self, state):
                {}state["loss"])
        """
    after, _ = run(code.format("self.loss.load_state_dict("))
    assert after == textwrap.dedent(code.format("rl_migrate.compat.load_state_dict(self.loss, "))


def test_without_a_source_release_it_is_unsafe(run):
    code = 'loss.load_state_dict(torch.load("a.pt"))\n'
    assert run(code, None) == (code, ["unsafe"])


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ('loss.load_state_dict(torch.load("a.pt"), strict=False)\n', "skipped in silence"),
        ('print(loss.load_state_dict(torch.load("a.pt")))\n', "compat.load_state_dict"),
        (
            "class Mine(objectives.DQNLoss):\n    def load_state_dict(self, state): ...\n"
            'mine = Mine()\nmine.load_state_dict(torch.load("a.pt"))\n',
            "compat.load_state_dict",
        ),
        ('td = TensorDict.load_memmap("data")\n', "rl-migrate convert"),
        ('buffer.loads("dump")\n', "rl-migrate convert"),
        ('buffer.extend(torch.load("demos.pt"))\n', "compat.load(path)"),
        ('torch.save({"td": TensorDict({}, [])}, "a.pt")\nback = torch.load("a.pt")\n', "before 0.3.0"),
        ("pickle.dump(data.CompositeSpec(), file)\nback = pickle.load(file)\n", "before 0.6.0"),
    ],
)
def test_reported(run, project, code, says):
    assert run(code) == (code, ["manual"])
    assert says in project.report.findings[0].message


@pytest.mark.parametrize(
    ("code", "release"),
    [
        ("loss.load_state_dict(other.state_dict())\n", "0.1.0"),
        ('net = torch.nn.Linear(1, 1)\nnet.load_state_dict(torch.load("a.pt"))\n', "0.1.0"),
        ("unknown.load_state_dict(other.state_dict())\n", "0.1.0"),
        ('torch.save(TensorDict({}, []), "a.pt")\nback = torch.load("b.pt")\n', "0.1.0"),
        ('loss.load_state_dict(torch.load("a.pt"))\n', "0.13"),
        ('buffer.load_state_dict(torch.load("a.pt"))\nbuffer.loads("dump")\n', "0.5"),
        ('actor = modules.ProbabilisticActor(net)\nactor.load_state_dict(torch.load("a.pt"))\n', "0.5"),
        ('td = TensorDict.load_memmap("data")\n', "0.5"),
    ],
)
def test_left_alone(run, code, release):
    assert run(code, release) == (code, [])


def test_an_unknown_object_that_loads_a_file_is_reported(run):
    code = 'unknown.load_state_dict(torch.load("a.pt"))\n'
    assert run(code, "0.1.0") == (code, ["manual"])


def test_the_helper_does_not_serve_an_earlier_target(run):
    code = 'loss.load_state_dict(torch.load("a.pt"))\n'
    assert run(code, "0.5", target=["torchrl==0.11"]) == (code, [])
