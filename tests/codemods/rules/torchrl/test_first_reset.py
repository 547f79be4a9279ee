"""`«x»` marks an env that is reset when it is built."""

import re

import pytest

HEAD = """\
from functools import partial
import gymnasium as gym
from torchrl.envs import GymEnv, GymWrapper, ParallelEnv, TransformedEnv, check_env_specs
class Own(gym.Env): pass
"""
MARK = re.compile(r"«(.*?)»")
OLD = {"source": "torchrl==0.7.0", "select": ["torchrl-first-reset"]}


@pytest.mark.parametrize(
    "case",
    [
        "env = «GymEnv('a')»\nenv.rand_step()\nenv.reset()",
        "env = «GymEnv('a')»\nenv.rollout(3, auto_reset=False, tensordict=data)",
        "many = ParallelEnv(2, lambda: TransformedEnv(«GymEnv('a')»))\nmany.step(data)",
        "def make(**options):\n    return «GymEnv('a', **options)»\nmake(device='cpu').render()",
        "class Mine(GymEnv):\n    def __init__(self, **k):\n        super().__init__('a', **k)\n«Mine()».rand_step()",
        "inner = gym.make('a')\ninner.reset(seed=0)\nenv = «GymWrapper(inner)»\nenv.reset()",
        "env = «GymWrapper(Own())»",
        "def make(): return «GymEnv('a')», 1\ndef a(): make()[0].reset()\ndef b():\n  e, _ = make()\n  e.rand_step()",
        "def make():\n  env = GymEnv('a')\n  env.set_seed(0)\n  return env\ne = make()\ne.rand_step()",
        "gym.register('a', entry_point=Own)\nenv = «GymEnv('a')»",
        "env = GymEnv('a')\nenv.step(env.rand_action(env.reset()))",
        "env = GymEnv('a')\nenv.set_seed(0)\nenv.rand_step()",
        "env = TransformedEnv(GymEnv('a'))\ncheck_env_specs(env)\nenv.rand_step()",
        "env = GymEnv('a')\ndef play():\n    env.rand_step()\nenv.rollout(2)\nplay()",
        "inner = gym.make('a')\nGymWrapper(inner), GymWrapper(gym.make('b')), optimizer.step()",
    ],
)
def test_an_env_is_reset_where_the_program_can_tell(project, case):
    code = HEAD + MARK.sub(r"\1", case) + "\n"
    project.leaves(code, **{**OLD, "source": "torchrl==0.7.1"})
    project.leaves(code, select=OLD["select"])
    assert project.migrate(code, **OLD).left == []
    assert project.read().endswith(MARK.sub(r"reset_once(\1)", case) + "\n")
    project.leaves(project.read(), **OLD)


def test_a_partial_is_reported(project):
    project.migrate(f"{HEAD}ParallelEnv(2, partial(GymEnv, 'a')).rand_step()\n", **OLD)
    assert project.left == [(5, "torchrl-first-reset", "manual")]


def test_what_other_rules_add_stays_in_the_envs_own_call(project):
    project.migrate(f"{HEAD}GymEnv('Pendulum-v1').rand_step().device\n", source="torchrl==0.1.1")
    assert re.search(r"\nreset_once\(GymEnv\('Pendulum-v\d', device=.cpu.\)\)", project.read())


def test_an_old_env_that_the_rewrite_registers_is_not_the_projects_own(project):
    options = {"source": ["torchrl==0.5", "gym==0.19"]}
    project.migrate(f"{HEAD}GymEnv('Pendulum-v0').reset()\n", **options)
    assert "entry_point" in project.read()
    project.migrate(project.read(), **options)
    assert "reset_once" not in project.read()
