"""A project that supports gym beside gymnasium keeps it. One that is half migrated does not."""

import pytest

OPTIONAL = "try:\n    import gym\nexcept ImportError:\n    gym = None\n"
PLAY = 'env = gym.make("CartPole-v1")\nenv.seed(0)\no = env.reset()\no, r, d, i = env.step(0)\nprint(env.gravity)\n'
INDENTED = "".join(f"    {line}\n" for line in PLAY.splitlines())
BRIDGE = {"lib/__init__.py": "import gymnasium\n", "lib/bridge.py": OPTIONAL}
OPTIONS = {"source": "gym==0.21"}


@pytest.mark.parametrize(
    "files",
    [
        f"import gymnasium\n{OPTIONAL}{PLAY}",
        {"a.py": "import gymnasium\n", "main.py": OPTIONAL + PLAY},
        f"import gymnasium\ndef old():\n    import gym\n{INDENTED}",
        "import gymnasium\nif TYPE_CHECKING:\n    import gym\ndef f(env: 'gym.Env'):\n    env.seed(0)\n",
        "import gymnasium as gym\nimport gym as old_gym\nold_gym.make(name).seed(0)\n",
        "import gym, gymnasium\ndef f(env):\n    if isinstance(env, gym.Env):\n        return env.reset(), {}\n",
        "from gym.spaces import Box\nfrom gymnasium.spaces import Box as NewBox\nisinstance(space, (Box, NewBox))\n",
        "import gym, shimmy, gymnasium\nenv = shimmy.GymV21CompatibilityV0(env=gym.make(name))\n",
        f'import gymnasium\nfrom importlib.util import find_spec\nif find_spec("gym"):\n    import gym\n{INDENTED}',
        "try:\n    import gym\nexcept ImportError:\n    import gymnasium as gym\n",
        {"gym_backend.py": f"import gym\n{PLAY}", "gymnasium_backend.py": "import gymnasium\n"},
        {**BRIDGE, "lib/data.py": f"def load():\n    import d4rl, gym\n{INDENTED}"},
        {**BRIDGE, "lib/old.py": f"import gym\n{PLAY}", "lib/a.py": "def load():\n    from . import old\n"},
        {**BRIDGE, "lib/old.py": f"import gym\n{PLAY}", "lib/a.py": "import_module('lib.old')\n"},
        {**BRIDGE, "lib/adapter.py": "def step(env):\n    o, r, d, i = env.step(0)\n"},
        '@implement_for("gym")\ndef f(env):\n    o, r, d, i = env.step(0)\n'
        '@implement_for("gymnasium")\ndef f(env): ...\n',
    ],
)
def test_gym_stays(project, files):
    project.leaves(files, **OPTIONS)


@pytest.mark.parametrize(
    "files",
    [
        OPTIONAL + PLAY,
        {"a.py": "import gymnasium\n", "main.py": f"import gym\n{PLAY}"},
        {"a.py": "import gymnasium\n", "main.py": f"def f():\n    import gym\n{INDENTED}"},
        {"a.py": "import gymnasium\n", "main.py": OPTIONAL.replace("gym = None", "sys.exit('no gym')") + PLAY},
        {**BRIDGE, "main.py": f"import gym\n{PLAY}"},
        {"a.py": f"import gymnasium\n{OPTIONAL}", "main.py": f"import gym\n{PLAY}"},
        f"import gym\nfrom gymnasium import spaces\n{PLAY}",
        f"import gym, gymnasium\n{PLAY}",
        f"import gymnasium as gym\nfrom gym.spaces import Box\n{PLAY}isinstance(env.action_space, Box)\n",
        f"import gymnasium as gym\n{PLAY}def f():\n    from gym.wrappers import TimeLimit\n",
    ],
)
def test_gym_goes(project, files):
    code = project.migrate(files, **OPTIONS).read()
    assert "env.seed" not in code
    assert not any(each in code for each in ("import gym\n", "import gym,", "from gym."))


def test_gymnasiums_envs_are_still_mended_beside_it(project):
    code = f'import gymnasium\n{OPTIONAL}{PLAY}print(gymnasium.make("CartPole-v1").gravity)\n'
    project.rewrites(code, code.replace(").gravity", ").unwrapped.gravity"), source=["gym==0.21", "gymnasium==0.29"])


@pytest.mark.parametrize("code", [OPTIONAL, 'backend = import_module("gym") if old else gymnasium\n'])
def test_its_requirement_stays(project, code):
    project.migrate({"requirements.txt": "gym==0.21.0\ngymnasium==1.4.0\n", "main.py": f"import gymnasium\n{code}"})
    assert project.read("requirements.txt") == "gym==0.21.0\ngymnasium==1.4.0\n"


def test_code_that_takes_envs_of_both_and_of_other_libraries_is_left(project):
    backends = "for backend in (gym, gymnasium, registry[name]):\n    print(backend.make(name).num_players)\n"
    project.leaves(f"import gymnasium\n{OPTIONAL}{backends}", source="gymnasium==0.29")
