"""TorchRL is told its backend by name."""

import pytest

IMPORTS = "from torchrl.envs import GymEnv, set_gym_backend\n"
OPTIONS = {"select": ["gym-import"]}


@pytest.mark.parametrize("code", ["with set_gym_backend('{}'):\n    pass\n", "GymEnv(name, backend='{}')\n"])
def test_the_backend_becomes_gymnasium(project, code):
    project.rewrites(IMPORTS + code.format("gym"), IMPORTS + code.format("gymnasium"), **OPTIONS)


@pytest.mark.parametrize(
    "code", ["name = 'gym'\nset_gym_backend(name)\n", "set_gym_backend('gymnasium')\nset_gym_backend('gym')\n"]
)
def test_a_name_from_elsewhere_or_a_choice_is_reported(project, code):
    assert project.rewrites(IMPORTS + code, IMPORTS + code, **OPTIONS).left == [(3, "gym-import", "manual")]


@pytest.mark.parametrize(
    "code", [f"{IMPORTS}GymEnv('gym')\n", "from mine import set_gym_backend\nset_gym_backend('gym')\n"]
)
def test_look_alikes_are_left(project, code):
    project.leaves(code, **OPTIONS)
