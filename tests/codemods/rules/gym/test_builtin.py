"""gym-builtin and gym-id: the library's envs keep what they computed."""

import re

import pytest

from rl_migrate.compat.catalogue import gym as rows

STEP = "env.reset()\nprint(env.step(0))"
BOUNDS = "print(env.observation_space.high)"


def copies(project):
    return re.findall(r"^# Copied by rl-migrate \(gym helper (\w+)\)", project.read(), re.M)


def made(project, env_id, use, source):
    package = "gymnasium as gym" if source.startswith("gymnasium") else "gym"
    project.migrate(f'import {package}\n\nenv = gym.make("{env_id}")\n{use}\n', source=source)
    return re.findall(r"entry_point=(\w+)", project.read())


@pytest.mark.parametrize(
    ("env_id", "use", "source", "helper"),
    [
        ("CartPole-v0", "", "gym==0.17", "Float64CartPole"),
        ("CartPole-v1", BOUNDS, "gymnasium==0.29", "OldCartPole"),
        ("CartPole-v1", "print(env.unwrapped.state + (1,))", "gym==0.26", "OldCartPole"),
        ("CartPole-v1", "part = env.observation_space\ngym.spaces.Tuple([part]).sample()", "gym==0.23", "OldCartPole"),
        ("Pendulum-v0", "", "gym==0.17", "Float64PendulumV0"),
        ("Pendulum-v0", "", "gym==0.20", "PendulumV0"),
        ("Pendulum-v1", "", "gym==0.26", "OldPendulum"),
        ("Blackjack-v1", "", "gym==0.23", "SuitlessBlackjack"),
        ("Blackjack-v1", "", "gym==0.26", "OldBlackjack"),
        ("Taxi-v3", STEP, "gym==0.23", "OldTaxi"),
        ("CliffWalking-v0", "env.step(0)", "gym==0.17", "OldCliffWalking"),
        ("FrozenLake-v1", "print(env.P)", "gym==0.26", "OldFrozenLake"),
    ],
)
def test_an_id_is_registered_for_the_subclass_of_its_release(project, env_id, use, source, helper):
    assert made(project, env_id, use, source) == [helper]
    assert f'gym.make("{env_id}")' in project.read()
    assert project.left == []


@pytest.mark.parametrize(
    ("env_id", "use", "source"),
    [
        ("CartPole-v1", STEP, "gym==0.26"),
        ("CartPole-v1", "x, speed, *_ = env.unwrapped.state", "gym==0.26"),
        ("CartPole-v1", BOUNDS, "gymnasium==1.0"),
        ("Taxi-v3", "env.reset()\nstate, reward, done, info = env.step(0)", "gym==0.23"),
        ("Blackjack-v1", STEP, "gymnasium==0.29"),
    ],
)
def test_a_program_that_cannot_tell_gets_no_subclass(project, env_id, use, source):
    assert made(project, env_id, use, source) == []
    assert copies(project) == []


def test_a_source_on_both_sides_of_a_change_is_an_unchecked_site(project):
    assert made(project, "Acrobot-v1", "", "gym>=0.17") == []
    assert [(each.line, each.rule) for each in project.report.unchecked] == [(3, "gym-builtin")]


def test_a_subclass_gets_the_old_base_and_a_test_for_the_class_stays(project):
    code = "from gym.envs.classic_control import AcrobotEnv\n\n\nclass Own(AcrobotEnv):\n    pass\n\n\n"
    project.migrate(code + "print(isinstance(Own(), AcrobotEnv))\n", source="gym==0.17")
    assert "class Own(Float64Acrobot):" in project.read()
    assert "isinstance(Own(), AcrobotEnv)" in project.read()


def test_a_random_map_follows_numpys_seed(project):
    code = "from gym.envs.toy_text.frozen_lake import generate_random_map\n\nprint(generate_random_map(4))\n"
    project.migrate(code, source="gym==0.26")
    assert project.read().endswith("print(random_lake(4))\n")


@pytest.mark.stack
def test_each_row_names_a_helper():
    from rl_migrate.compat import legacy_gym

    helpers = {row["helper"] for name in rows.restored_names() for row in rows.restored_rows(name)}
    assert helpers <= set(legacy_gym.__all__)


@pytest.mark.parametrize(
    ("use", "source", "is_noted"),
    [
        ('frame = env.render("rgb_array")', "gym==0.21", True),
        ('frame = env.render("rgb_array")', "gym==0.23", False),
        ('env.render("rgb_array")', "gym==0.21", False),
    ],
)
def test_a_frame_with_other_pixels_is_noted(project, use, source, is_noted):
    made(project, "CartPole-v1", use, source)
    assert any(each.differs and "pygame" in each.message for each in project.report.findings) == is_noted


def test_an_unknown_id_is_an_unchecked_site(project):
    project.migrate("import gym\n\ngym.make(input())\n", source="gym==0.21")
    assert [each.rule for each in project.report.unchecked] == ["gym-builtin"]
