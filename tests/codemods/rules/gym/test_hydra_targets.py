import pytest

OLD = {"requirements.txt": "gym==0.21.0\nhydra-core\n", "main.py": "import gym\n"}
MAKE = "env:\n  _target_: gym.make\n  id: Pendulum-v0\n"


def test_make_and_its_id_follow_and_the_calls_are_reported(project):
    project.migrate({**OLD, "c.yaml": MAKE})
    assert project.read("c.yaml") == "env:\n  _target_: gymnasium.make\n  id: Pendulum-v1\n"
    assert project.left == [(2, "gym-import", "manual")]


@pytest.mark.parametrize("package", ["gym", "gymnasium"])
def test_a_wrapper_gets_its_new_name_and_keywords(project, package):
    project.migrate({"c.yaml": f"w: {{_target_: '{package}.wrappers.FrameStack', num_stack: 4}}\n"})
    assert project.read("c.yaml") == "w: {_target_: 'gymnasium.wrappers.FrameStackObservation', stack_size: 4}\n"
    assert len(project.left) == 2 * (package == "gym")  # Its API, and what it computes.


def test_a_space_needs_no_person(project):
    project.migrate({**OLD, "c.yaml": "_target_: gym.spaces.Discrete\nn: 3\n"})
    assert (project.read("c.yaml"), project.left) == ("_target_: gymnasium.spaces.Discrete\nn: 3\n", [])


@pytest.mark.parametrize(
    ("config", "code", "kinds"),
    [
        ("_target_: gym.GoalEnv\n", "import gym\n", {"manual"}),
        ("env_wrapper: gym.wrappers.FlattenObservation\n", "import gym\n", {"unsafe"}),
        (MAKE, "import gymnasium\n", {"unsafe"}),
        ("_target_: gymnasium.make\nid: Pendulum-v0\nlog: runs/${id}\n", "import gymnasium\n", {"unsafe"}),
        ("_target_: gymnasium.make\nid: Pendulum-v1\nlog: gym.log\n", "import gymnasium\n", set()),
        ("_target_: my_gym.make\nid: Pendulum-v0\n", "import gymnasium\n", set()),
    ],
)
def test_what_is_not_certain_stays(project, config, code, kinds):
    project.migrate({"main.py": code, "c.yaml": config})
    assert project.read("c.yaml") == config
    assert {kind for *_, kind in project.left} == kinds
