"""The command in a `gym-package` finding gives the same output before and after the rewrite."""

import os
import re
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.codemods import migrate

pytestmark = pytest.mark.stack
pytest.importorskip("gymnasium", minversion="1")

PACKAGE = """\
import gym
from pkg_resources import parse_version

class Dice(gym.Env):
    observation_space, action_space = gym.spaces.Box(0, 1, (2,)), gym.spaces.Discrete(2)
    def seed(self, seed=None):
        self.dice, _ = gym.utils.seeding.np_random(seed)
    def reset(self):
        return self.dice.uniform(size=2)
    def step(self, action):
        return self.reset(), 1.0, False, {}

class Doubled(gym.RewardWrapper):
    def reward(self, reward):
        return 2 * reward

def play(env):
    assert isinstance(env, gym.Env) and parse_version("1.10") > parse_version("1.9")
    first = env.reset()
    _, reward, done, _ = env.step(0)
    return str(first[0])[:7], reward, done, [env.action_space.sample() for _ in range(6)]

def play_all(env_fns):
    return [play(make()) for make in env_fns]

def is_box(space):
    return isinstance(space, gym.spaces.Box)

gym.register("Dice-v0", entry_point="elder:Dice")
"""
PROGRAM = """\
import gym
import elder

def make(name="CartPole-v1"):
    env = gym.make(name)
    env.seed(0)
    env.action_space.seed(1)
    return env

gym.register("Own-v0", entry_point="elder:Dice")
print(elder.play(make()), elder.play_all([make]), elder.is_box(make().observation_space))
print(make("Dice-v0").reset(), make("Own-v0").reset())
wrapped = elder.Doubled(make())
wrapped.seed(5)
print(wrapped.reset())
observation, reward, done, info = wrapped.step(0)
print(reward)
limited = gym.wrappers.TimeLimit(elder.Doubled(make()), 1)
limited.reset()
observation, reward, done, info = limited.step(0)
print(reward, done)
"""
# As gym 0.21 printed it.
EXPECTED = """\
('-0.0445', 1.0, False, [1, 0, 0, 1, 0, 0]) [('-0.0445', 1.0, False, [1, 0, 0, 1, 0, 0])] True
[0.05436006 0.96539094] [0.05436006 0.96539094]
[-0.03742824 -0.02316945  0.0148571   0.0296055 ]
2.0
2.0 True
"""


def test_the_printed_command_works_before_and_after_the_rewrite(project, tmp_path_factory, monkeypatch, capfd):
    site = tmp_path_factory.mktemp("site")
    (site / "elder.py").write_text(PACKAGE)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    project.write({"main.py": PROGRAM, "requirements.txt": "gym==0.21.0\n"})
    found = migrate(".", write=False).remaining
    (command,) = {re.search("`rl-migrate (.*) SCRIPT`", each.message)[1] for each in found}
    assert (main([*command.split(), "main.py"]), capfd.readouterr().out) == (0, EXPECTED)

    migrate(".")
    assert "import gymnasium as gym" in Path("main.py").read_text()
    status, (out, err) = main([*command.split(), "main.py"]), capfd.readouterr()
    assert (status, out) == (0, EXPECTED), err
    assert "--package" not in err
