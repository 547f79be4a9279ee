"""The rule that points at `compat.load`, `compat.load_state_dict` and `convert`."""

import re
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
        ("import torchrl\nit = torchrl.collectors.SyncDataCollector(env, net)\n", "it", "0.8.1"),
        ("it = objectives.value.GAE(value_network=net)\n", "it", "0.1.1"),
        ("it = modules.OrnsteinUhlenbeckProcessModule(spec)\n", "it", "0.5"),
        ("it = torch.nn.Sequential(modules.MultiAgentMLP(1, 1)).to(device)\n", "it", "0.3.1"),
        ("it = torch.nn.ModuleDict({'loss': loss})\n", "it", "0.11"),
        ("class Mine(torch.nn.Module):\n    def __init__(self):\n        self.loss = loss\n", "Mine()", "0.11"),
        ("it = torch.optim.Adam(loss.parameters())\n", "it", "0.5"),
        ("it = torch.optim.Adam([{'params': [p for _, p in loss.named_parameters()]}])\n", "it", "0.5"),
        ("def make(weights):\n    return torch.optim.SGD(weights)\nit = make(loss.parameters())\n", "it", "0.5"),
        ("it = torch.optim.Adam(torch.nn.Linear(1, 1).parameters())\n", "it", "0.1.1"),
        ("it = torch.optim.Adam(modules.MultiAgentMLP(1, 1).parameters())\n", "it", "0.6"),
        ("", "unknown", "0.5"),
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
        ('loss.load_state_dict(torch.load("a.pt"), strict=False, assign=True)\n', "skipped in silence"),
        ('loss.load_state_dict(torch.load("a.pt"), **options)\n', "compat.load_state_dict"),
        ('import torchsnapshot\nbuffer.loads("dump")\n', "no torchsnapshot"),
        ('td = TensorDict.load_memmap("data")\n', "rl-migrate convert"),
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
        ('torch.optim.Adam(loss.parameters()).load_state_dict(torch.load("a.pt"))\n', "0.6"),
        ('torch.optim.Adam(objectives.ClipPPOLoss().parameters()).load_state_dict(torch.load("a.pt"))\n', "0.5"),
        ('torch.optim.Adam(torch.nn.Linear(1, 1).parameters()).load_state_dict(torch.load("a.pt"))\n', "0.5"),
        ('torch.optim.lr_scheduler.StepLR(optimizer).load_state_dict(torch.load("a.pt"))\n', "0.1.0"),
        ('class Net(torch.nn.Module): ...\nNet().load_state_dict(torch.load("a.pt"))\n', "0.1.0"),
        ("import copy\nbest = copy.deepcopy(loss.state_dict())\nloss.load_state_dict(best)\n", "0.5"),
        ('modules.MultiAgentMLP(1, 1).load_state_dict(torch.load("a.pt"))\n', "0.12"),
        ('modules.MultiAgentMLP(1, 1).load_state_dict(torch.load("a.pt"))\n', None),
        ('torch.optim.Adam(loss.parameters()).load_state_dict(torch.load("a.pt"))\n', None),
    ],
)
def test_left_alone(run, code, release):
    assert run(code, release) == (code, [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("print(loss.load_state_dict(saved, strict=False))", "print(load_state_dict(loss, saved, strict=False))"),
        ("loss.load_state_dict(saved, False)", "load_state_dict(loss, saved, strict=False)"),
        ("loss.load_state_dict(state_dict=saved)", "load_state_dict(loss, saved)"),
        (
            "loss.load_state_dict({k: v for k, v in saved.items()})",
            "load_state_dict(loss, {k: v for k, v in saved.items()})",
        ),
        (
            "for k in saved:\n    getattr(a, k).load_state_dict(saved[k])",
            "for k in saved:\n    load_state_dict(getattr(a, k), saved[k])",
        ),
        ('buffer.loads("dump")', 'load_state_dict(buffer, load("dump"))'),
        (
            "it = trainers.Trainer()\nit.load_from_file(file=path)",
            "it = trainers.Trainer()\nload_state_dict(it, load(path))",
        ),
    ],
)
def test_the_forms_of_a_call(run, before, after):
    setup = 'from torchrl import trainers\nsaved = torch.load("a.pt")\n'
    assert run(f"{setup}{before}\n")[0].partition('"a.pt")\n')[2] == f"{after}\n"


def test_a_loader_of_ones_own_is_rewritten_within(run):
    code = """\
        class Mine(objectives.DQNLoss):
            def load_state_dict(self, state):
                {}state["weights"])
        Mine().load_state_dict(torch.load("a.pt"))
        """
    after, _ = run(code.format("super().load_state_dict("))
    assert after == textwrap.dedent(code.format("rl_migrate.compat.load_state_dict(super(), "))


@pytest.mark.parametrize(
    "made",
    ["modules.MultiAgentMLP(1, 1)", "modules.ValueOperator(modules.MultiAgentMLP(1, 1))", "Ensemble()"],
)
def test_the_marks_of_tensordict_params_need_only_a_copied_helper(run, project, made):
    ensemble = "class Ensemble(torch.nn.Module):\n    def __init__(self):\n"
    ensemble += "        self.p = TensorDict.from_module(net, as_module=True)\n"
    after, kinds = run(f'{ensemble}{made}.load_state_dict(torch.load("a.pt"), assign=True)\n', "0.8.1")
    assert after.endswith('.load_state_dict(without_size_marks(torch.load("a.pt")), assign=True)\n')
    assert (kinds, "rl_migrate" in project.read()) == (["fix"], False)


@pytest.mark.parametrize(
    ("code", "release", "reader"),
    [
        ('buffer.load_state_dict(torch.load("a.pt"))', "0.1.1", "load_checkpoint"),
        ('torch.save([buffer.state_dict()], "a.pt")\nsaved = torch.load("a.pt")', "0.1.1", "load_checkpoint"),
        ('data.PrioritizedReplayBuffer().load_state_dict(torch.load("a.pt"))', "0.5", "load"),
        ('envs.TransformedEnv(base, envs.VecNorm()).load_state_dict(torch.load("a.pt"))', "0.1.1", "load"),
        ('buffer.load_state_dict(torch.load("a.pt"))', "0.5", "torch.load"),
        ('buffer.state_dict()\ntorch.nn.Linear(1, 1).load_state_dict(torch.load("a.pt"))', "0.1.1", "torch.load"),
    ],
)
def test_a_file_that_torch_refuses_gets_another_reader(project, code, release, reader):
    project.migrate(f"{HEAD}{code}\n", source=[f"torchrl=={release}", "torch==2.0"], select=["torch-load"])
    assert re.findall(r'([\w.]+)\("a.pt"\)', project.read()) == [reader]


def test_the_helper_does_not_serve_an_earlier_target(run):
    code = 'loss.load_state_dict(torch.load("a.pt"))\n'
    assert run(code, "0.5", target=["torchrl==0.11"]) == (code, [])


def test_a_state_is_followed_to_its_file_through_a_long_chain(run):
    chain = "".join(f"state{at + 1} = clean(state{at})\n" for at in range(1100))
    code, _ = run(f"state0 = torch.load(path)\n{chain}loss.load_state_dict(state1100)\n", "0.11")
    assert "load_state_dict(loss, state1100)" in code
