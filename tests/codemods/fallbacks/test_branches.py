"""A branch on a version is left alone if the target skips it, and mended if the target takes it."""

import pytest

HEAD = """\
import importlib.metadata, sys
import numpy as np, torch, pkg_resources
from distutils.version import LooseVersion
from packaging import version
from packaging.version import Version
from pyvers import implement_for
"""
OLD = "area = np.trapz(y)"


def is_mended(project, code, files=None, **options):
    project.migrate({"main.py": HEAD + code, **(files or {})}, ignore="library-names", **options)
    assert project.left == []
    assert project.read() in (HEAD + code, HEAD + code.replace("np.trapz", "np.trapezoid"))
    return project.read() != HEAD + code


@pytest.mark.parametrize(
    ("setup", "is_old"),
    [
        ("", 'np.__version__ < "2"'),
        ("", 'np.__version__.startswith("1.")'),
        ("", 'np.version.version[0] == "1"'),
        ("", 'np.lib.NumpyVersion(np.__version__) < "2.0.0"'),
        ("", "Version(np.__version__).major < 2"),
        ("", 'version.parse(np.__version__) <= version.parse("1.26.4")'),
        ("", 'LooseVersion(np.__version__) < LooseVersion("1.9")'),
        ("", 'tuple(map(int, np.__version__.split(".")[:2])) < (2, 0)'),
        ("", '[int(part) for part in np.__version__.split(".") if part.isdigit()] < [2]'),
        ("", 'importlib.metadata.version("numpy") < "2"'),
        ("", 'pkg_resources.get_distribution("numpy").version < "2"'),
        ("", 'hasattr(np, "trapz")'),
        ("", 'not hasattr(np, "trapezoid")'),
        ("", 'getattr(np, "trapezoid", None) is None'),
        ("", "sys.version_info < (3, 8)"),
        ("", "sys.version_info.major == 2"),
        ("", 'torch.__version__ < "2.9"'),
        ('major, minor, *_ = np.__version__.split(".")', "int(major) * 100 + int(minor) < 200"),
        ('NEW = np.__version__ >= "2"', "not NEW"),
        ('OLD = False\nif np.__version__ < "2":\n    OLD = True', "OLD"),
        ("def predates(lib, text):\n    return Version(lib.__version__) < Version(text)", 'predates(np, "2")'),
        ('def is_old(text="2"):\n    if np.__version__ >= text:\n        return False\n    return True', "is_old()"),
        ("from compat import IS_OLD", "IS_OLD"),
        ("from numpy import __version__ as release", 'release < "2"'),
        ("class Version: ...", 'Version(np.__version__) < Version("2")'),
        ("import compat", 'compat.older(than="2")'),
        ("try:\n    from numpy import trapezoid\n    NEW = True\nexcept ImportError:\n    NEW = False", "not NEW"),
    ],
)
def test_a_test_is_worked_out_for_the_target(project, setup, is_old):
    compat = "import numpy\ndef older(than):\n    return numpy.__version__ < than\nIS_OLD = older('2')\n"
    assert not is_mended(project, f"{setup}\nif {is_old}:\n    {OLD}\n", {"compat.py": compat})
    assert is_mended(project, f"{setup}\nif {is_old}:\n    pass\nelse:\n    {OLD}\n")


@pytest.mark.parametrize(
    "code",
    [
        'area = np.trapezoid(y) if np.__version__ >= "2" else np.trapz(y)',
        'rule = getattr(np, "trapezoid", None) or np.trapz',
        f'if verbose and np.__version__ < "2":\n    {OLD}',
        f'if np.__version__ >= "2":\n    pass\nelif verbose:\n    for y in rows:\n        {OLD}',
        f'def f(y):\n    if np.__version__ >= "2":\n        return np.trapezoid(y)\n    {OLD}',
        f'def old(y):\n    {OLD}\nrule = np.trapezoid if np.__version__ >= "2" else old',
        f'@implement_for("numpy", None, "2")\ndef f(y):\n    {OLD}\n@implement_for("numpy", "2")\ndef f(y): ...',
        f'@pytest.mark.skipif(np.__version__ >= "2", reason="old")\ndef test(y):\n    {OLD}',
        'class A:\n    def __init__(self):\n        self.old = np.__version__ < "2"\n'
        f"    def f(self, y):\n        if self.old:\n            {OLD}",
        'torch.save({"a": np.zeros(1)}, p)\nimport inspect\n'
        'if "weights_only" in inspect.signature(torch.load).parameters:\n'
        "    torch.load(p, weights_only=False)\nelse:\n    torch.load(p)",
        f"if is_recent(np.__version__):\n    area = np.trapezoid(y)\nelse:\n    {OLD}",
    ],
)
def test_what_the_target_skips_is_left(project, code):
    assert not is_mended(project, f"{code}\n")


@pytest.mark.parametrize(
    "code",
    [
        f'if torch.__version__ > "1.0":\n    {OLD}',
        f'if verbose or np.__version__ < "2":\n    {OLD}',
        f'DEBUG = False\nif DEBUG and np.__version__ > "1":\n    {OLD}',
        f'if int(np.__version__.split(".")[1]) < 20:\n    {OLD}',
        f"if sys.version_info < (3, 12):\n    {OLD}",
        f'import pandas\nif pandas.__version__ < "2":\n    {OLD}',
        f'if hasattr(torch, "npu"):\n    pass\nelse:\n    {OLD}',
        f"if is_recent(np.__version__):\n    {OLD}",
        f'if np.__version__ < "2":\n    {OLD}\nelse:\n    raise RuntimeError("unsupported")',
        f'def f(y):\n    if np.__version__ >= "2":\n        print("unsupported")\n        return\n    {OLD}',
        f'def old(y):\n    {OLD}\nif np.__version__ < "2":\n    old(1)\nold(2)',
        f'@implement_for("numpy", "1.9")\ndef f(y):\n    {OLD}\n@implement_for("numpy", None, "1.9")\ndef f(y): ...',
        f"def circle():\n    return circle()\nif circle():\n    {OLD}",
    ],
)
def test_what_the_target_may_take_is_mended(project, code):
    assert is_mended(project, f"{code}\n")


def test_a_function_that_another_file_calls_is_mended(project):
    code = f'def old(y):\n    {OLD}\nif np.__version__ < "2":\n    old(1)\n'
    assert is_mended(project, code, {"other.py": "from main import old\nold(2)\n"})


def test_the_target_decides(project):
    code = 'import numpy as np\nif np.__version__ < "2":\n    x = np.asscalar(y)\n'
    project.leaves(code)
    assert "asscalar" not in project.migrate(code, target="numpy==1.26").read()


def test_a_branch_is_read_as_code_for_the_releases_that_take_it(project):
    division = "half = torch.tensor([3]) / 2"
    code = f'import torch\n{division}\nif torch.__version__ >= "1.7":\n    {division}\n'
    project.write({"main.py": code, "requirements.txt": "torch==1.1.0\n"})
    lines = project.migrate({}, select=["torch-division"]).read().splitlines()
    assert (lines[1] == division, lines[3].strip() == division) == (False, True)


def test_the_branch_for_a_later_gym_may_be_outdated_too(project):
    code = """\
import gym
env = gym.make("CartPole-v1")
if gym.__version__ >= "0.26":
    env = gym.wrappers.FrameStack(env, 4)
    observation, info = env.reset(seed=0)
else:
    env.seed(0)
    observation = env.reset()
"""
    after = code.replace("import gym", "import gymnasium as gym\n").replace("gym.wrappers.FrameStack", "FrameStack")
    assert project.migrate(code, source="gym==0.23").left == []
    assert project.without_copies() == after


GYM = 'import gym\nNEW = gym.__version__ >= "0.26"\nenv = gym.make("CartPole-v1")\n'


@pytest.mark.parametrize(
    "code",
    [
        "result = env.reset()\nobservation = result[0] if NEW else result\n",
        "result = env.step(0)\nif NEW:\n    o, r, d, c, i = result\nelse:\n    o, r, d, i = result\n",
    ],
)
def test_a_result_that_a_branch_takes_apart_is_left(project, code):
    project.rewrites(GYM + code, GYM.replace("import gym", "import gymnasium as gym") + code, source="gym==0.23")


def test_the_old_branch_is_mended_if_gymnasiums_number_picks_it(project):
    code = 'if int(gym.__version__.split(".")[1]) < 26:\n    position, speed = env.reset()\n'
    assert "position, speed = env.reset()[0]" in project.migrate(GYM + code, source="gym==0.23").read()


@pytest.mark.parametrize(
    ("other", "is_left"),
    [
        ("old = 1\nprint(old)\n", True),
        ("class A:\n    def f(self):\n        return self.old\n", True),
        ("import main\nmain.old(main.env)\n", False),
        ("from main import old, env\nold(env)\n", False),
    ],
)
def test_a_function_of_the_skipped_side_is_not_used_by_a_namesake(project, other, is_left):
    code = """
        import gym

        V = tuple(int(x) for x in gym.__version__.split(".")[:2])
        env = gym.make("CartPole-v1")

        def old(env):
            o, r, d, i = env.step(0)

        def new(env):
            o, r, d, t, i = env.step(0)

        STEP = new if V >= (0, 26) else old
        STEP(env)
    """
    project.migrate({"main.py": code, "other.py": other, "requirements.txt": "gym==0.21.0\n"})
    assert ("o, r, d, i = env.step(0)" in project.read()) == is_left
