import pytest

RULE = "torchrl-global-seed"
OLD = {"select": [RULE], "source": "torchrl==0.4"}
HEAD = """\
import random
import torch
from torchrl import collectors, envs
from settings import cfg, draw, outside
def make():
    return envs.GymEnv("Pendulum-v1")
env = make()
"""
OWN = "class Own(envs.EnvBase):\n    def {}(self, seed):\n        {}\n"


def kinds(project):
    return [kind for _, _, kind in project.left]


@pytest.mark.parametrize(
    "receiver",
    [
        "env",
        "envs.TransformedEnv(env)",
        "envs.TransformedEnv(env=envs.TransformedEnv(make()))",
        "envs.SerialEnv(1, make)",
        "collectors.SyncDataCollector(env, None)",
        "collectors.SyncDataCollector(make, None)",
        "collectors.SyncDataCollector(create_env_fn=lambda: envs.TransformedEnv(env))",
        "collectors.SyncDataCollector(envs.EnvCreator(make))",
    ],
)
def test_one_env_in_this_process(project, receiver):
    head = f"{HEAD}it = {receiver}\nunrelated = envs.TransformedEnv(envs.ParallelEnv(2, make))\n"
    assert (
        project.rewrites(f"{head}it.set_seed(3)\n", f"{head}torch.manual_seed(3)\nit.set_seed(3)\n", **OLD).left == []
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("env.set_seed(seed=cfg.n + 1)  # Why.", "torch.manual_seed(cfg.n + 1)\n{}"),
        ("n = 1\nn = env.set_seed(n)", "n = 1\ntorch.manual_seed(n)\nn = env.set_seed(n)"),
        ("print('next', env.set_seed(0), draw())", "torch.manual_seed(0)\n{}"),
        ("env.set_seed(cfg.n)", "if cfg.n is not None:\n    torch.manual_seed(cfg.n)\n{}"),
        ("if cfg.n:\n  env.set_seed(cfg.n)", "if cfg.n:\n  torch.manual_seed(cfg.n)\n  env.set_seed(cfg.n)"),
        ("for n in range(2): env.set_seed(n)", "for n in range(2): torch.manual_seed(n); env.set_seed(n)"),
        (
            "env.set_seed(0)\nif cfg.n is not None:\n    torch.manual_seed(cfg.n)",
            "torch.manual_seed(0)\n{}",
        ),
        ("envs.GymEnv.set_seed(env, 0)", "torch.manual_seed(0)\n{}"),
        ("print(f'{env.set_seed(0)}')", "torch.manual_seed(0)\n{}"),
        (
            "n = cfg.n\nif n is None:\n    n = draw().item()\nenv.set_seed(n)",
            "n = cfg.n\nif n is None:\n    n = draw().item()\ntorch.manual_seed(n)\nenv.set_seed(n)",
        ),
        ("env.set_seed(int(draw()))", "seed = int(draw())\ntorch.manual_seed(seed)\nenv.set_seed(seed)"),
        (
            "seed = env.set_seed(draw())",
            "torch_seed = draw()\nif torch_seed is not None:\n    torch.manual_seed(torch_seed)\n"
            "seed = env.set_seed(torch_seed)",
        ),
        ("env.set_seed(1 +\n  2)", "seed = (1 +\n  2)\ntorch.manual_seed(seed)\nenv.set_seed(seed)"),
        ("torch.manual_seed(1)\nenv.set_seed(0)", "torch.manual_seed(1)\ntorch.manual_seed(0)\nenv.set_seed(0)"),
        (
            "torch.manual_seed(0)\ndraw()\nenv.set_seed(0)",
            "torch.manual_seed(0)\ndraw()\ntorch.manual_seed(0)\nenv.set_seed(0)",
        ),
        (
            "it = envs.SerialEnv(2, make)\nit.set_seed(0, static_seed=True)",
            "it = envs.SerialEnv(2, make)\ntorch.manual_seed(0)\nit.set_seed(0, static_seed=True)",
        ),
    ],
)
def test_seeds_and_statements(project, before, after):
    assert project.rewrites(f"{HEAD}{before}\n", f"{HEAD}{after.format(before)}\n", **OLD).left == []


def test_an_override_is_mended_where_it_calls_the_library(project):
    def program(first):
        return HEAD + OWN.format("set_seed", f"{first}return super().set_seed(seed)") + "Own().set_seed(0)\n"

    assert project.rewrites(program(""), program("torch.manual_seed(seed)\n        "), **OLD).left == []


def test_an_env_from_another_file_and_a_missing_import(project):
    holder = HEAD + "class Agent:\n    def __init__(self):\n        self.env = envs.TransformedEnv(make())\n"
    main = "from agent import Agent\n{}\nagent = Agent()\n{}agent.env.set_seed(0)\n"
    files = {"agent.py": holder, "main.py": main.format("", "")}
    assert "import torch\n" in project.migrate(files, **OLD).read()
    assert project.read().endswith("torch.manual_seed(0)\nagent.env.set_seed(0)\n")


@pytest.mark.parametrize(
    "code",
    [
        "env.set_seed(None)",
        "env.set_seed()",
        "torch.manual_seed(cfg.n)\nrandom.seed(cfg.n)\nenv.set_seed(cfg.n)",
        "n = env.set_seed(0)\nrandom.seed(n)\ntorch.manual_seed(n)",
        "from torchrl._utils import seed_generator\n"
        "it = envs.SerialEnv(2, make)\nit.set_seed(0)\ntorch.manual_seed(seed_generator(0))",
        OWN.format("_set_seed", "torch.manual_seed(seed)") + "it = envs.SerialEnv(2, Own)\nit.set_seed(0)",
        "it = envs.ParallelEnv(2, make)\nit.set_seed(0)",
        "it = envs.TransformedEnv(envs.ParallelEnv(2, make))\nit.set_seed(0)",
        "it = collectors.SyncDataCollector(lambda: envs.ParallelEnv(2, make))\nit.set_seed(0)",
        "it = collectors.MultiSyncDataCollector([make])\nit.set_seed(0)",
        "it = collectors.aSyncDataCollector(make)\nit.set_seed(0)",
        OWN.format("_set_seed", "self.rng = torch.manual_seed(seed)") + "it = Own()\nit.set_seed(0)",
        OWN.format("set_seed", "self.seed = seed") + "it = envs.TransformedEnv(Own())\nit.set_seed(0)",
        "class Noise:\n    def set_seed(self, seed): ...\nenv = Noise()\nenv.set_seed(0)",
        "import transformers\ntransformers.set_seed(0)",
    ],
)
def test_look_alikes(project, code):
    project.leaves(f"{HEAD}{code}\n", **OLD)


def test_later_code_and_other_projects(project):
    project.leaves(f"{HEAD}env.set_seed(0)\n", select=[RULE], source="torchrl==0.5")
    project.leaves("def start(env):\n    env.set_seed(0)\n", **OLD)


@pytest.mark.parametrize(
    ("receiver", "source"),
    [
        ("env", "torchrl>=0.4"),
        ("outside.envs[0]", "torchrl==0.4"),
        ("outside()", "torchrl==0.4"),
        ("envs.TransformedEnv(outside())", "torchrl==0.4"),
        ("make() if cfg.n else envs.SerialEnv(2, make)", "torchrl==0.4"),
        ("env if cfg.n else envs.ParallelEnv(2, make)", "torchrl==0.4"),
    ],
)
def test_a_guess_is_unsafe(project, receiver, source):
    head, options = f"{HEAD}it = {receiver}\n", {"select": [RULE], "source": source}
    before = f"{head}it.set_seed(0)\n"
    assert kinds(project.rewrites(before, before, **options)) == ["unsafe"]
    project.rewrites(before, f"{head}torch.manual_seed(0)\nit.set_seed(0)\n", unsafe_fixes=True, **options)


@pytest.mark.parametrize(
    "code",
    [
        "it = envs.SerialEnv(2, make)\ntorch.manual_seed(0)\nit.set_seed(0)",
        "it = envs.TransformedEnv(envs.SerialEnv(cfg.n, make))\nit.set_seed(0)",
        "make().set_seed(0)",
        "print(draw(), env.set_seed(0))",
        "cfg.n and env.set_seed(0)",
        "[env.set_seed(n) for n in range(2)]",
        "later = lambda: env.set_seed(0)",
        "while env.set_seed(0): pass",
        "env.set_seed(*cfg.n)",
        "if cfg.on: env.set_seed(cfg.n)",
    ],
)
def test_what_cannot_be_written_is_reported(project, code):
    code = f"{HEAD}{code}\n"
    assert kinds(project.rewrites(code, code, unsafe_fixes=True, **OLD)) == ["manual"]
