"""The role that the value analysis finds for the tensordict in `probe(...)`."""

import ast

import pytest

from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.names import UNKNOWN, Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.analysis.values import Values

HEAD = """\
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import SyncDataCollector
from torchrl.data import ReplayBuffer
from torchrl.envs import EnvBase, GymEnv, Transform, step_mdp
from torchrl.objectives import LossModule
env, policy = GymEnv("a"), TensorDictModule(net, [], [])
"""
ROLES = {
    "probe(env.rollout(3))": {"transition"},
    "probe(env.rollout(3)[1:].clone().to('cpu').select('a').view(-1)[0])": {"transition"},
    "probe(env.rollout(3)['next'])": {"state"},
    "probe(env.rollout(3)['a'])": {"?"},
    "key = 'a'\nprobe(env.rollout(3)[key])": {"?"},
    "probe(step_mdp(env.rand_step()))": {"state"},
    "probe(policy(env.reset()))": {"state"},
    "probe(torch.stack([env.rand_step() for _ in range(3)]))": {"transition"},
    "for i, x in enumerate(SyncDataCollector(env)):\n    probe(x)": {"batch"},
    "a, b = ReplayBuffer(), ReplayBuffer()\na.extend(env.rollout(3))\nb.add(TensorDict({}))\nprobe(a.sample())": {
        "transition"
    },
    "probe(ReplayBuffer().sample())": {"?"},
    "probe(TensorDict({}))": {"own"},
    "probe(env.reset().select())": {"own"},
    "x = env.reset()\nenv.step(policy(x))\nprobe(x)": {"transition"},
    "x = env.reset()\nprobe(x)\nenv.step(x)": {"state"},
    "x = env.reset()\nif a:\n    env.step(x)\nprobe(x)": {"state", "transition"},
    "x = env.reset()\nwhile probe(x):\n    env.step(x)": {"state", "transition"},
    "x = env.reset()\nwhile a:\n    env.step(x)\n    x = step_mdp(x)\n    probe(x)": {"state"},
    "x = env.reset()\nwhile a:\n    env.step(x)\n    probe(x)\n    x = step_mdp(x)": {"transition"},
    "x = env.reset()\noptimizer.step(x)\nprobe(x)": {"state"},
    "class A(EnvBase):\n    def _step(self, x):\n        probe(x)": {"state"},
    "class A(Transform):\n    def _call(self, x):\n        probe(x)": {"output"},
    "class A(LossModule):\n    def forward(self, x):\n        probe(x)": {"transition"},
    "class A(torch.nn.Module):\n    def forward(self, x):\n        x['a'], probe(x)\nA()(env.rollout(3))": {
        "transition"
    },
}


@pytest.mark.parametrize("code", ROLES)
def test_role(tmp_path, code):
    given = {tmp_path / "main.py": (HEAD + code).encode()}
    project = Project(tmp_path, list(given), given)
    module = project.load(tmp_path / "main.py")
    [call] = [each for each in module.all(ast.Call) if ast.unparse(each.func) == "probe"]
    found = Values(Names(project)).of(module, call.args[0])
    assert {each.role if is_data(each) else "?" if each is UNKNOWN else each for each in found} == ROLES[code]
