"""Whose pins say which release a file was written for."""

import pytest

from rl_migrate.codemods import migrate

DIVISION = "import torch\n\nwins = torch.tensor([7, 9])\nhalf = wins / 2\n"
OLD, NEW = "torch==1.1.0\n", "torch==2.4.1\n"


def truncates(project, name):
    return "trunc" in project.read(name)


@pytest.mark.parametrize(("top", "below"), [(OLD, NEW), (NEW, OLD)])
@pytest.mark.parametrize("paths", [".", ["main.py", "part/deep/score.py"]])
def test_each_folder_goes_by_its_own_pin(project, top, below, paths):
    files = {"requirements.txt": top, "part/requirements.txt": below}
    project.migrate({**files, "main.py": DIVISION, "part/deep/score.py": DIVISION}, paths=paths)
    assert (truncates(project, "main.py"), truncates(project, "part/deep/score.py")) == (top == OLD, below == OLD)
    assert [project.read(name) for name in files] == [
        NEW if each == NEW else "torch>=2.11,<2.17\n" for each in (top, below)
    ]


def test_the_report_names_the_folder(project):
    project.write({"requirements.txt": OLD, "a/requirements.txt": NEW, "main.py": DIVISION, "a/main.py": DIVISION})
    choices = [(each.folder, each.source) for each in migrate(".", write=False).versions if each.package == "torch"]
    assert choices == [(None, "1.1.0"), ("a", "2.4.0")]


@pytest.mark.parametrize(
    "files",
    [
        {"part/requirements.txt": "torch\n"},
        {"part/requirements.txt": "stable-baselines3==2.3.2\n"},
        {"part/requirements.txt": "lightning==2.4.0\n"},
        {"part/environment.yml": "dependencies:\n- gymnasium=1.0\n"},
        {"part/pyproject.toml": "[project]\nrequires-python = '>=3.10'\n"},
    ],
)
def test_a_folder_with_a_stack_of_its_own_takes_no_pin_from_the_root(project, files):
    project.migrate({"requirements.txt": OLD, "part/score.py": DIVISION, **files})
    assert project.read("part/score.py", todos=True) == DIVISION
    assert project.left == [(4, "torch-division", "unsafe")]


@pytest.mark.parametrize("listed", ["sphinx==5.0\n", "hydra-core==1.3.2\n", "-r ../requirements.txt\ngym\n"])
def test_a_folder_that_only_adds_to_the_roots_stack_goes_by_its_pins(project, listed):
    project.migrate({"requirements.txt": OLD, "part/requirements.txt": listed, "part/score.py": DIVISION})
    assert truncates(project, "part/score.py")


@pytest.mark.parametrize(
    ("listed", "inherits"),
    [("ogbench==1.1.0", True), ("numpy", True), ("torch==2.7.0", False), ("benchmarl==1.5", False), ("torchrl", False)],
)
def test_a_folder_that_lists_no_torch_stack_runs_on_the_torchrl_around_it(project, listed, inherits):
    code = "import torchrl.envs\n"
    project.write({"requirements.txt": "torchrl==0.5.0\n", "a/requirements.txt": listed, "a/main.py": code})
    [choice] = [each for each in migrate(".", write=False).versions if each.package == "torchrl"]
    assert (choice.source == "0.5.0") == inherits


def test_an_inherited_pin_moves_with_the_code_of_the_folder(project):
    files = {"requirements.txt": "torchrl==0.5.0\n", "a/requirements.txt": "ogbench==1.1.0\n"}
    project.migrate({**files, "a/main.py": "from torchrl.data import CompositeSpec\n\nCompositeSpec()\n"})
    assert project.read("requirements.txt") == "torchrl==0.15.*\n"
    assert project.read("a/main.py", todos=True) == "from torchrl.data import Composite\n\nComposite()\n"


def test_a_script_goes_by_its_own_block(project):
    script = '# /// script\n# dependencies = [\n#   "torch==2.4.0",\n# ]\n# ///\n' + DIVISION
    project.migrate({"requirements.txt": OLD, "main.py": DIVISION, "tool.py": script})
    assert (truncates(project, "main.py"), project.read("tool.py", todos=True)) == (True, script)


def test_old_names_date_only_their_own_subproject(project):
    old, new = "from torchrl.data import NdBoundedTensorSpec\n", "from torchrl.data import Composite\n"
    project.write({"old/requirements.txt": "torchrl\n", "old/main.py": old, "main.py": new})
    choices = {each.folder: each.source for each in migrate(".", write=False).versions if each.package == "torchrl"}
    assert choices == {None: "0.6.0 to 0.15.0", "old": "0.0.2a0 to 0.0.3"}


def test_a_finding_holds_only_the_pin_of_its_own_subproject(project):
    pins = dict.fromkeys(("requirements.txt", "part/requirements.txt"), "numpy==1.23.5\n")
    project.migrate(
        {**pins, "main.py": "import numpy\n", "part/old.py": "import numpy as np\nnp.find_common_type([], [])\n"}
    )
    assert [project.read(name) for name in pins] == ["numpy>=2.2,<2.7\n", "numpy==1.23.5\n"]


AUTORESET = """
    import gymnasium as gym

    envs = gym.vector.SyncVectorEnv([lambda: gym.make("CartPole-v1")])
    envs.reset(seed=0)
    _, _, terminated, truncated, _ = envs.step([0])
"""
EXTRAS = {
    "pyproject.toml": '[project]\ndependencies = ["gymnasium>=0.29"]\noptional-dependencies.old = ["gymnasium<1.0"]\n',
    "setup.py": "setup(install_requires=['gymnasium>=0.29'], extras_require={'old': ['gymnasium<1.0']})\n",
    "setup.cfg": "[options]\ninstall_requires = gymnasium>=0.29\n[options.extras_require]\nold = gymnasium<1.0\n",
    "a-1.dist-info/METADATA": "Requires-Dist: gymnasium>=0.29\nRequires-Dist: gymnasium<1.0; extra == 'old'\n",
    "part/pyproject.toml": '[tool.poetry.dependencies]\ngymnasium = {version = "^0.29", optional = true}\n',
}


@pytest.mark.parametrize("name", EXTRAS)
def test_an_extra_neither_dates_the_code_nor_is_overwritten(project, name):
    project.migrate({name: EXTRAS[name], "part/main.py": AUTORESET})
    assert project.report.changes == ()
    assert next(each for each in project.report.versions if each.package == "gymnasium").source.endswith("to 1.4.0")


def test_a_file_that_an_extra_includes_is_optional_too(project):
    dynamic = '[tool.setuptools.dynamic]\noptional-dependencies.old = {file = ["requirements-old.txt"]}\n'
    project.migrate({"pyproject.toml": dynamic, "requirements-old.txt": OLD, "main.py": DIVISION})
    assert project.report.changes == ()


def test_an_extra_follows_the_requirement_that_is_raised(project):
    text = '[project]\ndependencies = ["numpy{}"]\noptional-dependencies.old = ["numpy{}"]\n'
    project.migrate({"pyproject.toml": text.format("==1.23.5", "<2"), "main.py": "import numpy\n"})
    assert project.read("pyproject.toml") == text.format(">=2.2,<2.7", ">=2.2,<2.7")
