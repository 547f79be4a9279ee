"""Envs that pass to or from a package that speaks gym, or may."""

import pytest

from rl_migrate.cli.main import main

HEAD = 'import gym\nimport {}\nenv = gym.make("Acrobot-v1")\n'
OLD = {"source": "gym==0.21"}
FOUR = "def play(env):\n    o, r, d, i = env.step(0)\n"


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    monkeypatch.syspath_prepend(site)

    def install(name, code, requires=""):
        (site / f"{name}.py").write_text(f"raise SystemExit('imported')\n{code}")
        (site / f"{name}-1.dist-info").mkdir(exist_ok=True)
        (site / f"{name}-1.dist-info" / "METADATA").write_text(f"Name: {name}\nRequires-Dist: {requires or 'six'}\n")

    return install


def messages(project):
    return [each.message for each in project.report.remaining if "--package" in each.message]


@pytest.mark.parametrize("package", ["ptan", "unheard"])
@pytest.mark.parametrize(
    "code",
    [
        "P.a.Source(env, agent)",
        "P.Source(envs=[env, env])",
        "P.Source(*[env])",
        "P.Source(config={'env': env})",
        "P.Batch([lambda: gym.make('Acrobot-v1') for _ in range(2)])",
        "P.Policy(env.action_space)",
        "P.Policy(gym.spaces.Discrete(2))",
        "P.Agent().learn(env)",
        "class Mine(P.Agent): ...\nMine(env)",
        "class Mine(P.Agent):\n    def __init__(self):\n        super().__init__(env)",
        "import functools\nfunctools.partial(P.learn, steps=1)(env)",
        "gym.wrappers.TimeLimit(P.build(), 5)",
        "print(P)\ngym.make('P:Maze-v0')",
        "print(P)\ngym.register('Maze-v0', entry_point='P.envs:Maze')",
    ],
)
def test_a_crossing_is_reported_with_the_command(project, package, code):
    code = HEAD.format(package) + code.replace("P.", f"{package}.").replace("P:", f"{package}:") + "\n"
    project.migrate(code.replace("(P)", f"({package})"), **OLD)
    assert project.left == [(code.count("\n"), "gym-package", "manual")]
    assert f"`rl-migrate run --package {package} SCRIPT`" in messages(project)[0]
    assert ("is not known" in messages(project)[0]) == (package == "unheard")


@pytest.mark.parametrize("made", ["'Maze-v0'", "name"])
def test_an_import_that_may_register_the_id_is_reported_and_the_envs_own_seed_is_kept(project, made):
    project.migrate(f"import gym\nimport unheard\nenv = gym.make({made})\nenv.seed(0)\n", **OLD)
    assert project.left == [(2, "gym-package", "manual")]
    assert "\nseed_env(env, 0" in project.read()


def test_one_command_names_all_packages_but_the_optional_ones(project):
    other = "import pybullet_envs\nfrom baselines.common import make_atari\nprint(make_atari('x').action_space)\n"
    optional = "try:\n    import d4rl\nexcept ImportError:\n    pass\n"
    project.migrate({"main.py": HEAD.format("ptan") + "ptan.Source(env)\n", "other.py": other + optional}, **OLD)
    command = "`rl-migrate run --package baselines --package ptan --package pybullet_envs SCRIPT`"
    assert [command in each for each in messages(project)] == [True, True, True, False]


@pytest.mark.parametrize("package", ["torch", "numpy", "logging", "wandb", "tianshou", "stable_baselines3", "helpers"])
def test_packages_that_take_no_env_or_speak_gymnasium_give_nothing(project, package):
    project.migrate({"main.py": HEAD.format(package) + f"{package}.f(env)\n", "far/away/helpers.py": ""}, **OLD)
    assert messages(project) == []


@pytest.mark.parametrize("code", ["", "ptan.Net(env.action_space.n)", "ptan.Agent(net).reset()", "ptan.f(env.reset())"])
def test_a_package_that_gets_no_env_gives_nothing(project, code):
    assert project.migrate(HEAD.format("ptan") + code, **OLD).left == []


@pytest.mark.parametrize(
    ("code", "requires", "speaks_gym"),
    [
        ("import os, gym\n", "", True),
        (FOUR, "", True),
        ("", "gym>=0.10", True),
        ("import gym\nimport gymnasium\n", "gym", True),
        ("import gym\nimport gymnasium\n", "", False),
        ("from gymnasium import spaces\n", "gymnasium", False),
        (FOUR.replace("d,", "a, b,"), "", False),
        ("def show(thing): ...\n", "gym; extra == 'test'", False),
    ],
)
@pytest.mark.parametrize(("package", "library"), [("ptan", "gym"), ("unheard", "gymnasium as gym")])
def test_an_installed_package_is_read(project, install, package, library, code, requires, speaks_gym):
    install(package, code, requires)
    project.migrate(HEAD.format(package).replace("gym", library, 1) + f"{package}.play(env)\n")
    assert ["which speaks gym" in each for each in messages(project)] == [True] * speaks_gym


def test_the_projects_own_environment_is_read(project):
    files = {".venv/pyvenv.cfg": "", ".venv/lib/python3.9/site-packages/ptan/__init__.py": "import gymnasium\n"}
    assert project.migrate({**files, "main.py": HEAD.format("ptan") + "ptan.f(env)\n"}, **OLD).left == []


def test_the_cache_notices_an_installation(project, install):
    project.write({"main.py": HEAD.format("unheard") + "unheard.f(env)\n"})
    assert main(["--check", "--select", "gym-package", "."]) == 1
    install("unheard", "import gymnasium\n")
    assert main(["--check", "--select", "gym-package", "."]) == 0


def test_current_code_and_an_unknown_package_give_nothing(project):
    project.leaves('import gymnasium\nimport unheard, other\nunheard.f(gymnasium.make("Maze-v0"))\n')
