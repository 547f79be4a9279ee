import re

import pytest

HEAD = "import numbers\nimport gym\nimport numpy as np\n\ndef f(env, other):\n    "


@pytest.mark.parametrize(
    "code",
    [
        "return isinstance(env.action_space.sample(), {})",
        "return isinstance(env.observation_space.n, (float, {}))",
        "space = env.action_space; size = 2 if other else space.n; return isinstance(size, {})",
        "return isinstance(gym.spaces.Discrete(2).sample(), {})",
    ],
)
def test_a_test_for_int_takes_numpy_integers(project, code):
    after = HEAD.replace("import gym", "import gymnasium as gym") + code.format("numbers.Integral")
    assert project.rewrites(HEAD + code.format("int"), after).left == []


@pytest.mark.parametrize(
    "code",
    [
        "return isinstance(other.sample(), int)",
        "return isinstance(other.n, int)",
        "action_space = other; return isinstance(action_space.n, int)",
        "return isinstance(env.action_space.sample()[0], int)",
        "return isinstance(env.action_space.n, (int, np.integer))",
        "return isinstance(env.action_space.n, float)",
        "return type(env.action_space.n) is str",
    ],
)
def test_other_tests_are_left(project, code):
    project.leaves(HEAD + code, select=["gym-integer"])


def test_code_for_gymnasium_is_left(project):
    project.leaves("import gymnasium\nprint(isinstance(gymnasium.spaces.Discrete(2).n, int))\n")


def test_a_value_that_may_come_from_elsewhere_stays_on_offer(project):
    code = HEAD + "return isinstance(other if other else env.action_space.n, int)\n"
    project.migrate({"main.py": code, "requirements.txt": "gym==0.21\n"})
    assert project.left == [(6, "gym-integer", "unsafe")]
    assert "numbers.Integral" in project.migrate({}, unsafe_fixes=True).read()


def test_a_comparison_of_types_is_reported(project):
    assert project.migrate(HEAD + "return type(env.action_space.n) == int\n").left == [(6, "gym-integer", "manual")]


WRITING = "import json, yaml\nimport gym\n\ndef f(env, other):\n    "


@pytest.mark.parametrize(
    "code",
    [
        "return json.dumps(env.action_space.n)",
        "size = env.action_space.n; json.dump({'net': [4, size]}, other)",
        "row = dict(a=1); row['n'] = env.observation_space.n; return yaml.safe_dump(row)",
    ],
)
def test_a_size_on_its_way_into_a_file_becomes_an_int(project, code):
    after = re.sub(r"env\.\w+\.n", r"int(\g<0>)", WRITING + code).replace("import gym", "import gymnasium as gym")
    assert project.rewrites(WRITING + code, after).left == []


def test_two_dumps_of_one_sample_share_an_edit(gym):
    code = "import json\naction = {}\njson.dumps(action)\njson.dumps([action])\n"
    assert gym(code.format("env.action_space.sample()")) == code.format("int(env.action_space.sample())")


def test_a_size_in_a_power_becomes_an_int(gym):
    code = "n = env.action_space.n\nprint(2 ** {0}, {0} ** env.spec.max_episode_steps, n**2)\n"
    assert gym(code.format("n")) == code.format("int(n)")


def test_a_test_in_a_file_without_spaces_is_unchecked(project):
    project.migrate({"main.py": "import gym\n", "tools.py": "def f(x):\n    return isinstance(x, int)\n"})
    assert [(each.line, each.rule) for each in project.report.unchecked] == [(2, "gym-integer")]


@pytest.mark.parametrize(
    "code",
    [
        "log = []; log.append({'action': env.action_space.sample()}); log.append(log); return yaml.dump(log)",
        "return json.dumps([env.action_space.sample() for _ in other])",
    ],
)
def test_a_sample_of_an_unknown_space_on_its_way_into_a_file_is_reported(project, code):
    assert project.migrate(WRITING + code + "\n").left == [(5, "gym-integer", "manual")]


@pytest.mark.parametrize(
    "code",
    [
        "return json.dumps({'n': int(env.action_space.n)})",
        "return json.dumps({'n': env.action_space.n}, default=int)",
        "return json.dumps({'n': other.n, 'shape': env.action_space.shape})",
        "return json.dumps(env.action_space.sample().tolist())",
        "return other.dump({'n': env.action_space.n})",
    ],
)
def test_other_writing_is_left(project, code):
    project.leaves(WRITING + code, select=["gym-integer"])


def test_a_union_of_types_is_a_test_for_int_too(gym):
    assert gym("isinstance(env.action_space.n, int | str)\n").endswith("n, numbers.Integral | str)\n")


def test_the_size_of_a_multi_binary_space_is_still_an_int(gym):
    code = "space = env.action_space\nif isinstance(space, gym.spaces.MultiBinary):\n    isinstance(space.n, int)\n"
    assert gym(code) == code
