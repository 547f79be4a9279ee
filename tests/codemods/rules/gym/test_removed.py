"""What gymnasium dropped, and which of those a target before 1.0 still has."""

import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("class G(gym.GoalEnv): ...\n", "class G(gym.Env): ...\n"),
        ("class G(gym.envs.toy_text.discrete.DiscreteEnv): ...\n", "class G(DiscreteEnv): ...\n"),
        ("r = env.reward_range\n", 'r = getattr(env.unwrapped, "reward_range", (-float("inf"), float("inf")))\n'),
    ],
)
def test_rewrites(gym, project, before, after):
    assert gym(before) == after
    assert project.left == []


def test_a_test_for_goal_envs_needs_a_person(gym, project):
    gym("print(isinstance(env, gym.GoalEnv))\n")
    assert project.left == [(3, "gym-import", "manual")]


def test_the_module_of_discrete_env(project):
    project.migrate("from gym.envs.toy_text import discrete\nclass G(discrete.DiscreteEnv): ...\n")
    assert "\nclass DiscreteEnv(gymnasium.Env" in project.read()
    assert project.without_copies() == "class G(DiscreteEnv): ...\n"


def test_gymnasium_029_passes_on_attributes_but_has_more_layers(gym):
    migrated = gym("env.env.state = env.gravity, env.nS\n", source="gym==0.21", target="gymnasium==0.29")
    assert migrated == "env.unwrapped.state = env.gravity, int(env.observation_space.n)\n"


def test_a_frame_stack_keeps_its_frames(gym):
    migrated = gym("print(gym.wrappers.FrameStack(env, 2).frames, env.frames)\n")
    assert migrated.endswith('FrameStack(env, 2).frames, env.get_wrapper_attr("frames"))\n')


@pytest.mark.parametrize(("other", "left"), [("numpy", [(2, "gym-import", "manual")]), ("gymnasium", [])])
def test_an_import_by_name_is_reported_unless_it_knows_both(project, other, left):
    code = f'from importlib import import_module\nimport_module("gym")\nimport_module("{other}")\n'
    assert project.migrate(code).left == left
