"""The rows of changed defaults, in the places that they must reach and those that they must leave."""

import re

import pytest

IMPORTS = """\
import functools
import torch
from tensordict import TensorDict
from tensordict.nn import InteractionType
from torchrl import collectors, data, envs, modules, objectives, trainers
"""
ONLY = {"select": ["torchrl-default"]}
ACTOR = "modules.ProbabilisticActor(net, ['loc', 'scale'], distribution_class="


def versions(code):
    """The text without and with what stands between « and »."""
    return IMPORTS + re.sub("«.*?»", "", code, flags=re.DOTALL) + "\n", IMPORTS + re.sub("[«»]", "", code) + "\n"


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("0.0.4", "envs.step_mdp(td«, exclude_done=True»)"),
        ("0.1.0", "envs.step_mdp(td«, exclude_reward=False»)"),
        ("0.0.5", "collectors.SyncDataCollector(env, policy«, split_trajs=True»)"),
        ("0.2", "collectors.MultiSyncDataCollector(makers, policy«, cat_results=0»)"),
        ("0.8", "collectors.SyncDataCollector(env, policy, replay_buffer=rb«, extend_buffer=False»)"),
        ("0.1.1", "data.OneHotDiscreteTensorSpec(3«, dtype=torch.long»)"),
        ("0.0.3", "data.DiscreteTensorSpec(3«, shape=(1,)»)"),
        ("0.0.3", "data.BoundedTensorSpec(0, 1«, shape=(1,)»), data.NdBoundedTensorSpec(low, high)"),
        ("0.0.4", "data.CompositeSpec().keys(«include_nested=True, leaves_only=True»)"),
        ("0.0.3", 'objectives.ClipPPOLoss(a, b«, loss_critic_type="l2"»)'),
        ("0.1.1", "objectives.SACLoss(a, q, min_alpha=0.01«, delay_qvalue=False, max_alpha=10.0»)"),
        ("0.1.1", "objectives.SACLoss(a, q, v, delay_qvalue=d, min_alpha=0, max_alpha=1«, delay_value=False»)"),
        (
            "0.3",
            "class Own(objectives.DQNLoss):\n  def __init__(self): super().__init__(n«, delay_value=False»)\nOwn()",
        ),
        ("0.3", "class Own(objectives.DQNLoss): ...\nOwn(net«, delay_value=False»)"),
        ("0.3", "functools.partial(objectives.DQNLoss, net«, delay_value=False»)"),
        ("0.3", "(objectives.ClipPPOLoss if c else objectives.KLPENPPOLoss)(a, b«, normalize_advantage=True»)"),
        ("0.3", 'def make(*args, **kw): return objectives.DQNLoss(*args, **«{"delay_value": False, **»kw«}»)\nmake(n)'),
        ("0.12", "modules.NoisyLinear(2, 2«, use_exploration_type=False»)"),
        ("0.12", 'modules.MLP(layer_class=modules.NoisyLinear«, layer_kwargs={"use_exploration_type": False}»)'),
        ("0.1.1", f"{ACTOR}modules.TanhNormal«, distribution_kwargs={{'tanh_loc': True}}»)"),
        ("0.1.1", f"{ACTOR}modules.TanhNormal, distribution_kwargs={{«'tanh_loc': True, »'upscale':\n 2}})"),
        ("0.1.1", f"{ACTOR}modules.TanhNormal, distribution_kwargs={{  # why\n  «'tanh_loc': True,\n  »'a': 2}})"),
        ("0.1.1", f"{ACTOR}modules.TanhNormal, distribution_kwargs=dict(upscale=2«, tanh_loc=True»))"),
        ("0.1.1", f"{ACTOR}modules.TanhNormal, distribution_kwargs=«{{'tanh_loc': True, **(»given« or {{}})}}»)"),
        (
            "0.1.1",
            "if c:\n  kind, given = modules.TanhNormal, {«'tanh_loc': True, »'upscale': 2}\n"
            f"else:\n  kind = modules.TanhDelta\n  given = {{}}\n{ACTOR}kind, distribution_kwargs=given)",
        ),
        ("0.4", f"{ACTOR}torch.distributions.Beta«, default_interaction_type=InteractionType.MODE»)"),
        ("0.8", f"{ACTOR}modules.TanhNormal«, log_prob_key='sample_log_prob'»)(td)['sample_log_prob']"),
        ("0.4", "envs.GymEnv('a'«, device='cpu'»).device.type"),
        ("0.2", "class Own(envs.EnvBase):\n  def __init__(self): super().__init__(«device='cpu'»)\nnet.to('cuda:0')"),
        ("0.0.2a0", 'data.TensorDict({}, []).select(*keys«, strict=False»).flatten_keys(«separator=","»)'),
        ("0.5", "TensorDict().state_dict(«flatten=False»)['a']"),
        ("0.8", "(a + b).to_module(net«, preserve_module_state=False»)"),
    ],
)
def test_the_old_default_is_written_out(project, source, code):
    before, after = versions(code)
    assert project.rewrites(before, after, source=f"torchrl=={source}", **ONLY).left == []


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("0.4", "objectives.ClipPPOLoss(a, b)"),
        ("0.3", "objectives.PPOLoss(a, b)"),
        ("0.3", "options = {'delay_value': True}\nobjectives.DQNLoss(net, **options)"),
        ("0.1.1", "envs.step_mdp(td)"),
        ("0.0.5", "collectors.SyncDataCollector(env, policy, reset_when_done=False)"),
        ("0.8", "collectors.SyncDataCollector(env, policy), collectors.MultiSyncDataCollector(e, p, replay_buffer=b)"),
        ("0.1.1", "data.OneHotDiscreteTensorSpec(3, (3,), 'cpu', torch.bool), data.MultiDiscreteTensorSpec([2])"),
        ("0.0.4", "data.CompositeSpec().keys(True), {}.keys()"),
        ("0.1.1", f"given = {{'tanh_loc': False}}\n{ACTOR}modules.TanhNormal, distribution_kwargs=given)"),
        ("0.4", f"{ACTOR}modules.TanhNormal, return_log_prob=True)"),
        ("0.4", f"{ACTOR}torch.distributions.Normal)"),
        ("0.8", f"{ACTOR}kind, out_keys=['a', 'b'])(td)['sample_log_prob']"),
        ("0.4", "env = envs.GymEnv('a')\ntorch.zeros(1, device=env.device).to(env.device).device.type"),
        ("0.0.2a0", "data.TensorDict({}, []).flatten_keys('/'), tensor.select(0, 1)"),
        ("0.5", "other.load_state_dict(TensorDict().state_dict()), net.state_dict()"),
        ("0.8", "params = TensorDict.from_module(net)\nparams.to_module(net)"),
        ("0.8", "class Own:\n  def to_module(self): ...\nthing.to_module()"),
    ],
)
def test_a_default_that_cannot_matter_is_left(project, source, code):
    project.leaves(versions(code)[0], source=f"torchrl=={source}", **ONLY)


def test_an_older_target_that_has_the_old_default_needs_nothing(project):
    project.leaves(versions("modules.NoisyLinear(2, 2)")[0], source="torchrl==0.5", target="torchrl==0.11", **ONLY)


def test_code_that_imports_tensordict_is_not_taken_for_older_code(project):
    project.leaves(versions("TensorDict().select('a').flatten_keys()")[0], **ONLY)


@pytest.mark.parametrize(
    ("source", "code", "kind"),
    [
        (">=0.2", "objectives.DQNLoss(net)", "unsafe"),
        ("==0.3", "(objectives.ClipPPOLoss if c else objectives.PPOLoss)(a, b)", "unsafe"),
        ("==0.1.1", "modules.TanhNormal(*given)", "unsafe"),
        ("==0.0.5", "collectors.SyncDataCollector(env, policy, reset_when_done=flag)", "unsafe"),
        ("==0.1.1", f"{ACTOR}modules.TanhNormal if c else modules.TanhDelta)", "manual"),
    ],
)
def test_a_guess_is_not_applied(project, source, code, kind):
    text = versions(code)[0]
    project.migrate({"main.py": text, "requirements.txt": f"torchrl{source}\n"}, **ONLY)
    assert (project.read(), project.left) == (text, [(6, "torchrl-default", kind)])


@pytest.mark.parametrize(
    ("target", "added"),
    [
        ("objectives.ClipPPOLoss", "normalize_advantage: true"),
        ("data.OneHotDiscreteTensorSpec", "dtype: {_target_: hydra.utils.get_object, path: torch.long}"),
    ],
)
def test_a_hydra_config_gets_the_old_default(project, target, added):
    project.migrate({"conf.yaml": f"_target_: torchrl.{target}\n"}, source="torchrl==0.1.1", **ONLY)
    assert project.read("conf.yaml") == f"_target_: torchrl.{target}\n{added}\n"


def test_a_default_is_not_merged_with_keywords_that_may_rule_it_out(project):
    code = "from torchrl.modules import MLP\n\ndef build(**options):\n    return MLP(2, 1, **options)\n"
    code += "\nbuild(num_cells=[8])\n"
    project.rewrites(code, code, source="torchrl==0.5", unsafe_fixes=True)
    assert project.left == [(4, "torchrl-default", "manual")]


def test_it_is_where_the_keywords_are_spelled_out(project):
    code = 'from torchrl.modules import MLP\n\nMLP(2, 1, **{{{}"device": "cpu"}})\n'
    project.rewrites(code.format(""), code.format('"depth": 3, '), source="torchrl==0.5")


@pytest.mark.parametrize("arguments", ["None", '**{"depth": None}', "None, num_cells=None"])
def test_a_depth_of_none_is_reported_where_it_cannot_be_replaced(project, arguments):
    project.migrate(f"from torchrl.modules import MLP\n\nMLP(2, 1, {arguments})\n", source="torchrl==0.5")
    assert project.left == [(3, "torchrl-default", "manual")]


def test_so_is_a_null_in_a_config(project):
    project.migrate({"conf.yaml": "_target_: torchrl.modules.MLP\ndepth: null\n"}, source="torchrl==0.5")
    assert project.left == [(1, "torchrl-default", "manual")]


@pytest.mark.parametrize(("arguments", "count"), [("depth=cfg.depth", 1), ("depth=cfg.depth, num_cells=8", 0)])
def test_a_depth_that_is_out_of_sight_is_unchecked(project, arguments, count):
    project.leaves(f"from torchrl.modules import MLP\n\nMLP(2, 1, {arguments})\n", source="torchrl==0.5")
    assert len(project.report.unchecked) == count


@pytest.mark.parametrize(
    ("given", "added"), [(', scratch_dir="d"', ", existsok=True"), (", scratch_dir=None", ""), ("", "")]
)
def test_a_storage_goes_on_writing_over_an_earlier_run(project, given, added):
    code = f"from torchrl.data import LazyMemmapStorage\n\nLazyMemmapStorage(9{given}{{}})\n"
    project.rewrites(code.format(""), code.format(added), source="torchrl==0.5")
