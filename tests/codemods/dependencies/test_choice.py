import pytest

from rl_migrate.codemods import migrate
from rl_migrate.codemods.errors import UsageError

CODE = "import tensordict\nimport torchrl\n"


def chosen(project, files, package="torchrl", **options):
    project.write({"main.py": CODE, **files})
    return next(each for each in migrate(".", write=False, **options).versions if each.package == package)


@pytest.mark.parametrize(
    ("pin", "source"),
    [
        ("torchrl==0.1.1", "0.1.1"),
        ("torchrl==0.5.0+cpu", "0.5.0"),
        ("torchrl==0.5.7", "0.5.7"),
        ("torchrl>=0.3,<0.6", "0.3.0 to 0.5.0"),
        ("torchrl~=0.7.1", "0.7.1 to 0.7.2"),
        ("torchrl>=0.14", "0.14.0 to 0.15.0"),
        ("torchrl==0.99", "0.99"),
        ("tensordict==0.5.0", "0.5.0"),
    ],
)
def test_a_pin_gives_the_source(project, pin, source):
    assert chosen(project, {"requirements.txt": pin}).source == source


def test_the_flag_wins_over_the_setting_and_the_setting_over_the_pin(project):
    files = {"requirements.txt": "torchrl==0.4.0", "pyproject.toml": "[tool.rl-migrate]\nfrom = ['torchrl==0.5']"}
    assert chosen(project, files).source == "0.5.0"
    assert chosen(project, files, source="torchrl==0.6").source == "0.6.0"


def test_imports_narrow_a_range_and_say_how_to_repeat_it(project):
    code = "from torchrl.data import CompositeSpec\nfrom torchrl.envs import LLMHashingEnv\n"
    choice = chosen(project, {"main.py": code, "requirements.txt": "torchrl>=0.2"})
    assert (choice.source, choice.repeat_with) == ("0.7.0 to 0.10.1", "torchrl>=0.7.0,<=0.10.1")
    assert "LLMHashingEnv came in 0.7.0" in choice.source_reason


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    from torchrl.envs import LLMHashingEnv\nexcept ImportError:\n    pass\n",
        "from torchrl.data import NdBoundedTensorSpec\nfrom torchrl.envs import LLMHashingEnv\n",
    ],
)
def test_guarded_imports_and_contradictions_show_nothing(project, code):
    assert chosen(project, {"main.py": code}).source == "0.0.2a0 to 0.15.0"


def test_the_target_of_gym_is_a_gymnasium(project):
    assert chosen(project, {"main.py": "import gym"}, "gym", target="gymnasium==0.29").target == "gymnasium 0.29.0"


def test_the_target_of_one_package_sets_that_of_the_other(project):
    assert chosen(project, {}, "tensordict", target="torchrl==0.5").target == "0.5.0"


@pytest.mark.parametrize(
    ("options", "target", "reason"),
    [
        ({"target": "torchrl==0.8"}, "2.7.0", "goes with torchrl 0.8.0"),
        ({"target": "tensordict==0.5"}, "2.4.0", "goes with torchrl 0.5.0"),
        ({"target": ["torchrl==0.8", "torch==2.13"]}, "2.13.0", "--to"),
        ({"target": "torchrl==0.8", "source": "torch==2.9"}, "2.9.0", "no rule goes back"),
    ],
)
def test_the_target_of_torchrl_sets_that_of_torch(project, options, target, reason):
    choice = chosen(project, {"main.py": "import torch"}, "torch", **options)
    assert (choice.target, choice.target_reason) == (target, reason)


@pytest.mark.parametrize(("required", "target"), [(">=3.7", "3.7"), (">=3.12", "3.12"), (">3.11.2", "3.11")])
def test_python_is_the_lowest_that_the_project_supports(project, required, target):
    files = {"pyproject.toml": f"[project]\nrequires-python = '{required}'"}
    assert chosen(project, files, "python").target == target


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "torchrl"}, "not a package with a version"),
        ({"source": "torchrl=0.5"}, "torchrl=0.5"),
        ({"source": "torchlr==0.5"}, "did you mean torchrl"),
        ({"target": "torchrl==7"}, "no known release"),
        ({"target": "gym==0.26"}, "moves to gymnasium"),
        ({"target": "python==2.7"}, "python==2.7"),
        ({"source": "torchrl==0.9", "target": "torchrl==0.5"}, "older than the source"),
    ],
)
def test_a_wrong_version_is_named(project, options, message):
    with pytest.raises(UsageError, match=message):
        chosen(project, {}, **options)


ENV = "from torchrl.envs import EnvBase, Transform\ndata = EnvBase().rollout(3)\n"


@pytest.mark.parametrize(
    ("code", "source"),
    [
        ("from torchrl.data import Composite", "0.6.0 to 0.15.0"),
        ("from torchrl.data import Composite, CompositeSpec", "0.6.0 to 0.10.1"),
        ("from torchrl.data import Composite, NdBoundedTensorSpec", "0.0.2a0 to 0.0.3"),
        ("from torchrl.envs import CatFrames\nCatFrames(keys_in=[])", "0.0.2a0"),
        (ENV + "data['next_observation']", "0.0.2a0"),
        (ENV + "data['next_observation'] = 1\ndata['next_observation']", "0.0.2a0 to 0.15.0"),
        (ENV + "{}['next_observation'], data['next_goal']", "0.0.2a0 to 0.15.0"),
        (ENV + "data.get('reward'), data['next', 'observation']", "0.0.3 to 0.0.4"),
        (ENV + "data['done'], data['next', 'reward']", "0.0.5 to 0.15.0"),
        (ENV + "data['next']['terminated']", "0.2.0 to 0.15.0"),
        (ENV + "class A(EnvBase):\n    def _step(self, td):\n        return f({'next': 1})", "0.0.2a0 to 0.1.1"),
        (ENV + "class A(Transform):\n    def reset(self, td): ...", "0.0.2a0 to 0.2.0"),
        (ENV + "class A(Transform):\n    def _reset(self, td, new): ...", "0.2.1 to 0.15.0"),
    ],
)
def test_names_keys_and_hooks_show_the_source(project, code, source):
    assert chosen(project, {"main.py": code}).source == source


@pytest.mark.parametrize(
    ("pins", "oldest"), [("torchrl>=0.6", "1.12.0"), ("numpy", "0.1.0"), ("torchrl\ntorch<1.5", "0.1.0")]
)
def test_a_pin_of_torchrl_rules_out_the_first_releases_of_torch(project, pins, oldest):
    files = {"requirements.txt": pins, "net.py": "import torch\n"}
    assert chosen(project, files, "torch").source.partition(" to ")[0] == oldest
