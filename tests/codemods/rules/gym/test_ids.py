import json

import pytest

from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.options import Options

ALIAS = 'envs.registry["Taxi-v3"] = dataclasses.replace('
OPTION = 'import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("-e", "--env-name", {})\n'
OPTION += "args = parser.parse_args()\n"
OPEN = "import gymnasium as gym\nimport sys\ngym.make(sys.argv[1])\n"
ONLY = {"select": ["gym-id"], "source": "gymnasium==0.29"}


def migrated(project, code, **files):
    return project.migrate({"main.py": f"import gymnasium as gym\n{code}\n", **files}, **ONLY).read()


@pytest.mark.parametrize(
    "code",
    [
        'gym.make(id="Taxi-v3")',
        'gym.make_vec("Taxi-v3" if big else "CartPole-v1", 2)',
        'gym.vector.make("Taxi-v3", 2)',
        'gym.spec("Taxi-v3").max_episode_steps',
        'make = gym.make\nmake("Taxi-v3")',
        'from functools import partial\npartial(gym.make, "Taxi-v3")',
        'from stable_baselines3.common.env_util import make_vec_env\nmake_vec_env("Taxi-v3", 4)',
        'from stable_baselines3 import PPO\nPPO("MlpPolicy", "Taxi-v3")',
        'from stable_baselines3 import PPO\nclass Mine(PPO): ...\nMine("MlpPolicy", env="Taxi-v3")',
        'from torchrl.envs import GymEnv\nGymEnv(env_name="Taxi-v3")',
        'NAME = "Taxi-v3"\ngym.make(NAME)',
        'for name, steps in [("Taxi-v3", 3)]:\n    print(gym.make(name), steps)',
        'for at, name in enumerate(["Taxi-v3"]):\n    print(at, gym.make(name))',
        'def build(name="Taxi-v3"):\n    return lambda: gym.make(name)',
        'def build(**options):\n    return gym.make(**options)\nbuild(id="Taxi-v3")',
        'def name():\n    return "Taxi-v3"\ngym.make(name())',
        'config = {"env": "Taxi-v3", "lr": 1}\nprint(config["lr"], gym.make(config["env"]))',
        'import enum\nclass Task(enum.Enum):\n    A = "Taxi-v3"\ngym.make(Task.A.value)',
        'import os\ngym.make(os.environ.get("ENV", "Taxi-v3"))',
        OPTION.format('default="Taxi-v3"') + "gym.make(args.env_name)\nprint(args.seed)",
        'from dataclasses import dataclass\n@dataclass\nclass C:\n    task: str = "Taxi-v3"\ngym.make(C().task)',
        "class A:\n    def __init__(self, task):\n        self.task = task\n"
        '    def run(self):\n        gym.make(self.task)\nA("Taxi-v3")',
        'assert "NoFrameskip" not in gym.make("Taxi-v3").spec.id',
    ],
)
def test_an_id_that_is_only_made_is_replaced(project, code):
    assert migrated(project, code) == f"import gymnasium as gym\n{code}\n".replace("Taxi-v3", "Taxi-v4")
    assert project.left == []


@pytest.mark.parametrize(
    "code",
    [
        'NAME = "Taxi-v3"\ngym.make(NAME)\nopen(f"{NAME}.txt")',
        'for name in ["Taxi-v3"]:\n    gym.make(name)\n    print(settings[name])',
        'for name, steps in {"Taxi-v3": 1, "Taxi-v4": 2}.items():\n    gym.make(name)',
        'for name in {"Taxi-v3", "Taxi-v4"}:\n    gym.make(name)',
        'env = gym.make("Taxi-v3")\nassert env.spec.id == "Taxi-v3"',
        'env = gym.make("Taxi-v3")\nspec = env.unwrapped.spec\nopen(spec.id)',
        'name = "Taxi-v3"\nif name in gym.registry:\n    gym.make(name)',
        OPTION.format('default="Taxi-v3"') + "gym.make(args.env_name)\nprint(vars(args))",
        OPTION.format('choices=["Taxi-v3"]') + "gym.make(args.env_name)",
        OPTION.format("") + 'gym.make(args.env_name)\nsteps = 9 if args.env_name == "Taxi-v3" else 1',
        OPTION.format("") + 'gym.make(args.env_name)\nSOLVED = {"Taxi-v3": 8}\nprint(SOLVED.get(args.env_name))',
        OPTION.format("") + 'env = gym.make(args.env_name)\nprint({"Taxi-v3": 8}[env.spec.id])',
        OPTION.format('default="Taxi"') + 'gym.make(args.env_name + "-v3")',
        'for game in ["Taxi"]:\n    gym.make(f"{game}-v3")',
        'for name in "Taxi-v3,CartPole-v1".split(","):\n    gym.make(name)',
        'gym.make("Taxi" "-v3")',
        'list(map(gym.make, ["Taxi-v3"]))',
        'import multiprocessing\ndef run(name):\n    gym.make(name)\nmultiprocessing.Pool().map(run, ["Taxi-v3"])',
        'import click\n@click.option("--task", default="Taxi-v3")\ndef main(task):\n    gym.make(task)',
        'import pytest\n@pytest.mark.parametrize("name", ["Taxi-v3"])\ndef test_it(name):\n    gym.make(name)',
        'gym.make("Taxi-v%d" % version)',
        'def build(name):\n    save(locals())\n    gym.make(name)\nbuild("Taxi-v3")',
        '@logged\ndef build(name):\n    gym.make(name)\nbuild("Taxi-v3")',
        'class A:\n    def go(self):\n        self.use("Taxi-v3")\n    def use(self, name):\n        gym.make(name)\n'
        "class B(A):\n    def use(self, name):\n        open(name)",
        'gym.register("Mine-v0", entry_point=Mine, kwargs={"base": "Taxi-v3"})\ndef inner(base):\n    gym.make(base)',
        'import json\njson.dump({"task": "Taxi-v3"}, out)\ngym.make(json.load(file)["task"])',
        'jobs.put("Taxi-v3")\ngym.make(jobs.get())',
        '@experiment.config\ndef config():\n    task = "Taxi-v3"\n@experiment.main\ndef run(task):\n    gym.make(task)',
    ],
)
def test_an_id_with_other_uses_stays_and_is_registered(project, code):
    lines = migrated(project, code).splitlines()
    assert sum(ALIAS in line for line in lines) == 1
    assert [line for line in code.splitlines() if line not in lines] == []
    assert project.left == []


@pytest.mark.parametrize(
    "code",
    [
        'for task in ["Taxi-v3"]:\n    open("scores_{}.txt".format(task))',
        'import matplotlib.pyplot as plt\nplt.title("Taxi-v3")\nplt.subplots()[1].set_title("NChain-v0")',
        'import os\nos.makedirs(os.path.join("runs", "NChain-v0"))',
        'PAPER = {"Taxi-v3": 8}\nfor name in PAPER:\n    print(name, PAPER[name])',
        'SOLVED = {"Taxi-v3": 8, "Taxi-v4": 9}\nprint(SOLVED[sys.argv[1]], SOLVED[env.spec.id])',
        'gym.wrappers.RecordVideo(env, "videos", name_prefix="Taxi-v3")',
        OPTION.format('help="such as Taxi-v3"') + "gym.make(args.env_name)",
        'gym.register("Pendulum-v0", entry_point="mine:Pendulum")\ngym.make("Pendulum-v0")',
        'import gymnasium_robotics\ngym.make("Hopper-v2"), gym.make("FetchReach-v1")',
        'import re\nre.sub("Taxi-v3", "Cab", name), name.replace("Taxi-v3", "Cab")',
    ],
)
def test_a_label_is_left_alone_beside_a_call_that_makes_anything(project, code):
    project.leaves(f"{OPEN}{code}\n", **ONLY)


def test_the_registration_goes_where_the_id_is_made(project):
    files = {
        "config.py": 'TASK = "Taxi-v3"\n',
        "envs.py": "from gymnasium import make\n\n\ndef build(task):\n    return make(task)\n",
        "main.py": "import config\nfrom envs import build\n\nprint(build(config.TASK), config.TASK)\n",
        "other.py": OPEN,
    }
    assert [change.file.name for change in project.migrate(files, **ONLY).report.changes] == ["envs.py"]
    assert project.read("envs.py").startswith(
        f"import dataclasses\nimport gymnasium\nfrom gymnasium import make\n\ngymnasium.{ALIAS}"
    )


@pytest.mark.parametrize(
    "code",
    [
        "def run(task):\n    import gymnasium as gym\n    return gym.make(task)\n",
        "import gymnasium as gym\nimport ray\n@ray.remote\ndef run(task):\n    return gym.make(task)\n",
    ],
)
def test_it_goes_into_a_function_that_runs_without_the_modules_imports(project, code):
    project.migrate({"main.py": code, "job.yaml": "task: Taxi-v3\n"}, **ONLY)
    assert ALIAS in project.read().splitlines()[-2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("conf/env.yaml", "env:\n  name: Taxi-v3\n"),
        ("zoo.yml", "Taxi-v3:\n  lr: 1\n"),
        ("job.json", '{"tasks": ["Taxi-v3"]}'),
        ("run.sh", "python main.py Taxi-v3\n"),
        ("launch.py", 'import os\nfor task in ["Taxi-v3"]:\n    os.system(f"python main.py {task}")\n'),
    ],
)
def test_an_id_from_outside_is_registered_where_any_id_is_made(project, name, text):
    project.migrate({"main.py": OPEN, "fixed.py": OPEN.replace("sys.argv[1]", '"CartPole-v1"'), name: text}, **ONLY)
    assert [change.file.name for change in project.report.changes] == ["main.py"]
    assert ALIAS in project.read()


def test_a_command_gives_its_id_only_to_the_script_that_it_starts(project):
    commands = "python atari.py \\\n  --env Pong-v4\npython -m jobs.taxi --env Taxi-v3\n"
    project.migrate({"atari.py": OPEN, "jobs/taxi.py": OPEN, "main.py": OPEN, "run.sh": commands}, **ONLY)
    found = [(each.path, each.message.split()[0]) for each in project.report.findings]
    assert found == [("atari.py", "Atari"), ("jobs/taxi.py", "Taxi-v3")]


def test_comments_file_names_and_other_subprojects_do_not_count(project):
    files = {"a.yaml": "# Taxi-v3\nfile: runs/Taxi-v3.pt\n", "b/setup.cfg": "", "b/b.py": "", "b/b.yaml": "a: Taxi-v3"}
    project.leaves({"main.py": OPEN, **files}, **ONLY)


def test_the_cache_sees_a_changed_configuration(project, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RL_MIGRATE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    counts = []
    for task in ("CartPole-v1", "Taxi-v3", "Taxi-v3", "Taxi-v4"):
        project.write({"main.py": OPEN, "job.json": json.dumps(task)})
        counts.append(len(engine.run([project.root], Options(select=("gym-id",)), write=False, cache=True).findings))
    assert counts == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("code", "files", "line", "kind"),
    [
        ('from ray import tune\ntune.run("PPO", config={"env": "Taxi-v3"})', {}, 3, "manual"),
        ('import tf_agents\ntf_agents.environments.suite_gym.load("Pong-v4")', {}, 3, "unsafe"),
        ("import hydra", {"env.yaml": "_target_: gymnasium.make\nid: Taxi-v3\n"}, 2, "manual"),
        ('NAME = "NChain-v0"\ngym.make(NAME)', {}, 2, "manual"),
        ("gym.make(load()['id'])", {"env.yaml": "id: NChain-v0\n"}, 2, "manual"),
    ],
)
def test_what_cannot_be_mended_is_reported(project, code, files, line, kind):
    migrated(project, code, **files)
    assert (project.report.changes, project.left) == ((), [(line, "gym-id", kind)])


def test_a_script_for_the_last_old_emulator_imports_ale_py(project):
    project.rewrites(
        'import gym\n\nenv = gym.make("PongNoFrameskip-v4")\n',
        'import gymnasium as gym\n\nimport ale_py  # noqa: F401\n\nenv = gym.make("PongNoFrameskip-v4")\n',
        source="gym==0.26",
    )


@pytest.mark.parametrize("task", ['"PongNoFrameskip-v4"', 'input() + "NoFrameskip-v4"', 'f"ALE/{input()}-v5"'])
def test_a_module_that_makes_any_env_works_without_ale_py(project, task):
    builder = "import gymnasium as gym\n{}\n\ndef build(task):\n    return gym.make(task)\n"
    main = "from envs import build\n" + OPTION.format(f"default={task}") + "build(args.env_name)\n"
    project.migrate({"requirements.txt": "gymnasium\n", "envs.py": builder.format(""), "main.py": main})
    assert project.read() == main
    optional = "\ntry:\n    import ale_py  # noqa: F401\nexcept ImportError:\n    pass\n"
    assert project.read("envs.py") == builder.format(optional)


def test_a_script_that_makes_no_env_gets_no_import(project):
    jobs = OPTION.format('default="PongNoFrameskip-v4"') + 'print("python train.py", args.env_name)\n'
    project.migrate({"main.py": jobs, "train.py": 'import gym\n\nenv = gym.make("CartPole-v1")\n'})
    assert (project.read(), project.left) == (jobs, [])
    assert "ale_py" not in project.read("train.py")


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": 'from torchrl.envs import GymEnv\nGymEnv("ALE/Pong-v5")\n'},
        {"main.py": 'import gymnasium\nimport games\ngymnasium.make("Pong-v4")\n', "games.py": "import ale_py\n"},
    ],
)
def test_atari_ids_that_are_registered_already(project, files):
    project.leaves(files, **ONLY)


def test_in_a_notebook_it_goes_into_the_cell_that_makes_the_env(project):
    sources = ["import gymnasium as gym", 'env = gym.make("Pong-v4")']
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": [each]} for each in sources]
    project.migrate({"a.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})}, **ONLY)
    after = ["".join(cell["source"]) for cell in json.loads(project.read("a.ipynb"))["cells"]]
    assert after == [sources[0], f"import ale_py  # noqa: F401\n{sources[1]}"]


def test_a_fallback_to_gym_is_not_broken(project):
    code = 'try:\n    import gymnasium as gym\nexcept ImportError:\n    import gym\ngym.make("Taxi-v3")\n'
    assert project.rewrites(code, code).left == [(5, "gym-id", "unsafe")]


def test_an_id_for_another_release_is_left_alone(project):
    choice = 'name = "Taxi-v3" if gym.__version__.startswith("0.") else "Taxi-v4"\n'
    project.leaves(f"import gymnasium as gym\n{choice}print(name, gym.make(name))\n", **ONLY)


def test_a_library_for_gym_and_gymnasium_may_name_old_ids(project):
    backend = f"{OPEN}try:\n    import gym as old\nexcept ImportError:\n    old = None\n"
    project.leaves({"lib/__init__.py": 'DEFAULT = "Taxi-v3"\n', "lib/backend.py": backend}, **ONLY)


def test_a_registration_does_not_use_a_name_that_is_imported_further_down(project):
    code = """
        from torchrl.envs import GymEnv

        if has_gym:
            import gymnasium as gym

        NAME = "Pendulum-v0"
        print(GymEnv(NAME), NAME + ".csv", gym.__version__)
    """
    assert '\ngymnasium.envs.registry["Pendulum-v0"] = ' in project.migrate(code, source="gym==0.19").read()
