"""gym-member: the attributes that a class of the library has renamed, lost or changed."""

import pytest

POLE = "from gym.envs.classic_control import CartPoleEnv\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = env.steps_beyond_done", "x = env.unwrapped.steps_beyond_terminated"),
        ("x = env.env.steps_beyond_done", "x = env.unwrapped.steps_beyond_terminated"),
        ("env.unwrapped.steps_beyond_done = None", "env.unwrapped.steps_beyond_terminated = None"),
        ('x = gym.make("Taxi-v4").isd', 'x = gym.make("Taxi-v4").unwrapped.initial_state_distrib'),
        (
            "env.steps_beyond_done = 1\nx = env.steps_beyond_done",
            'env.steps_beyond_done = 1\nx = env.get_wrapper_attr("steps_beyond_done")',
        ),
    ],
)
def test_a_renamed_attribute_is_followed(gym, project, before, after):
    assert gym(f"{before}\n", "gym==0.21") == f"{after}\n"
    assert project.left == []


def test_a_subclass_assigns_its_bases_attribute(gym):
    code = "class Own({}):\n    def again(self):\n        self.steps_beyond_done = None\n"
    assert gym(POLE + code.format("CartPoleEnv")).endswith("self.steps_beyond_terminated = None\n")
    assert gym(code.format("gym.Env")).endswith("self.steps_beyond_done = None\n")


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("env.viewer.close()", "manual"),
        ('hasattr(env, "steps_beyond_done")', "manual"),
        ("gym.make(name).steps_beyond_done", "unsafe"),
        ("it = load(); it.action_space.sample(); it.steps_beyond_done", "manual"),
    ],
)
def test_what_cannot_be_rewritten_is_reported(gym, project, code, kind):
    gym(f"{code}\n", "gym==0.21")
    assert project.left == [(3, "gym-member", kind)]


def test_an_override_of_a_changed_method_is_reported(gym, project):
    code = "from gym.envs.classic_control import AcrobotEnv\nclass Own(AcrobotEnv):\n    def _dsdt(self, s, t): ...\n"
    gym(code, "gym==0.17")
    assert project.left == [(5, "gym-member", "manual")]


def test_a_viewer_of_ones_own_stays(gym, project):
    gym(f"{POLE}class Own(CartPoleEnv):\n    viewer = None\nprint(Own().viewer)\n", "gym==0.21")
    assert project.left == []


def test_current_code_stays(project):
    project.leaves(
        'import gymnasium as gym\nprint(hasattr(gym.make("Acrobot-v1"), "viewer"))\n', source="gymnasium==1.0"
    )
