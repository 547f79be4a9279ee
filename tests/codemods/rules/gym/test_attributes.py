"""Where gym-attribute looks for an attribute, and what it does to code that may be for gymnasium 1.0."""

import pytest

MODERN = 'import gymnasium as gym\nenv = gym.make("CartPole-v1")\n'
SB3 = f"{MODERN}from stable_baselines3.common.monitor import Monitor\nenv = Monitor(env)\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('gym.make("Foreign-v0").bonus', 'gym.make("Foreign-v0").get_wrapper_attr("bonus")'),
        ("gym.wrappers.Unheard(env).bonus", 'gym.wrappers.Unheard(env).get_wrapper_attr("bonus")'),
        ("gym.wrappers.FlattenObservation(env).bonus", "gym.wrappers.FlattenObservation(env).unwrapped.bonus"),
        (
            "gym.wrappers.FlattenObservation(env).nS",
            "int(gym.wrappers.FlattenObservation(env).unwrapped.observation_space.n)",
        ),
        ('getattr(gym.make("Taxi-v4"), "P", None)', 'wrapper_attr(gym.make("Taxi-v4"), "P", None)'),
    ],
)
def test_unwrapped_needs_every_wrapper_to_be_known(gym, project, before, after):
    assert gym(f"x = {before}\n") == f"x = {after}\n"
    assert project.left == []


def test_what_may_be_another_packages_object_goes_through_the_helper(gym):
    assert gym("import kit\nif a:\n    env = kit.Front(env)\nx = env.tau\n").endswith('x = wrapper_attr(env, "tau")\n')


def test_an_annotated_env_may_be_a_vector_env(gym):
    migrated = gym("def f(it: gym.Env):\n    return it.num_envs, it.tau\n")
    assert migrated.endswith('return wrapper_attr(it, "num_envs"), it.get_wrapper_attr("tau")\n')


def test_the_monitor_of_stable_baselines3_has_methods_of_its_own(project):
    project.migrate(f"{SB3}print(env.get_total_steps(), env.tau)\n", source="gymnasium==0.29")
    assert project.read().endswith("print(env.get_total_steps(), env.unwrapped.tau)\n")


@pytest.mark.parametrize(
    "code",
    [
        "gym.wrappers.pixel_observation.PixelObservationWrapper(env).render_history",
        'gym.wrappers.Monitor(env, "out").stats_recorder',
        'hasattr(env, "nS")',
    ],
)
def test_a_lost_attribute_is_reported(gym, project, code):
    gym(f"print({code})\n", "gym==0.21")
    assert project.left == [(3, "gym-attribute", "manual")]


def test_a_test_stays_false_where_wrappers_passed_nothing_on(gym):
    assert gym('print(hasattr(env, "tau"))\n', "gym==0.10.11") == 'print(hasattr(env, "tau"))\n'


def test_an_entry_point_of_another_package_may_add_wrappers(gym, project):
    gym('base = gym.make("Foreign-v0").env\n', "gym==0.21")
    assert project.left == [(3, "gym-attribute", "unsafe")]


def test_an_envs_own_field_called_env_is_kept(gym):
    own = 'class Own(gym.Env):\n    env = None\ngym.register("Own-v0", entry_point=Own)\n'
    assert gym(f'{own}game = gym.make("Own-v0").env\n', "gym==0.17").endswith('"Own-v0").unwrapped.env\n')


def test_code_that_allows_both_releases_keeps_its_tests(project):
    code = f'{MODERN}def horizon(env: gym.Env):\n    return hasattr(env, "horizon")\nhorizon(env)\n'
    project.migrate({"main.py": code, "requirements.txt": "gymnasium>=0.29.1\n"})
    assert (project.read(), project.left) == (code, [(4, "gym-attribute", "unsafe")])


def test_such_code_is_mended_where_it_must_fail(project):
    wrapper = "class W(gym.Wrapper):\n    def f(self):\n        return self.env.tau\n"
    project.migrate(f"{MODERN}{wrapper}print(W(env).f(), env.tau)\n")
    assert project.read().endswith('self.env.get_wrapper_attr("tau")\nprint(W(env).f(), env.unwrapped.tau)\n')


def test_and_left_where_only_an_annotation_speaks_of_an_env(project):
    project.leaves('import gymnasium as gym\ndef f(env: gym.Env):\n    return hasattr(env, "tau") and env.tau\n')


def test_a_renderer_is_no_env(project):
    project.leaves(
        """
        from gymnasium.envs.mujoco.mujoco_rendering import MujocoRenderer
        class Scene:
            def __init__(self, model, data):
                self.viewer = MujocoRenderer(model, data)
            def show(self):
                return self.viewer.render("rgb_array")
        """,
        source="gymnasium>=1.0",
    )


@pytest.mark.parametrize(
    "code",
    [
        "class W(gym.Wrapper):\n    def __init__(self, env):\n        self.tau = 2 * self.tau\n",
        "class A(gym.Wrapper):\n    def f(self):\n        return self.tau\nclass B(A):\n    tau = 1\nA(env), B(env)\n",
        "setattr(env, key, 1)\nprint(env.tau)\n",
    ],
)
def test_an_attribute_that_only_sometimes_is_a_wrappers_is_looked_for(gym, code):
    assert gym(code).count('.get_wrapper_attr("tau")') == 1


@pytest.mark.parametrize("use", ["it.physics", "it.env.physics", 'it.render(mode="rgb_array")'])
def test_such_code_may_mean_the_other_object_that_a_variable_holds(project, use):
    project.leaves(
        f"import gymnasium as gym, dm_env\nfor it in (gym.Wrapper(gym.make(name)), dm_env.Environment()):\n    {use}\n"
    )


def wrapped_once(constructor="super().__init__(env)"):
    return (
        f"class Own(gym.Wrapper):\n    def __init__(self, env):\n        {constructor}\n"
        'car = Own(gym.make("MountainCar-v0"))\ncar.env.env.state = (0, 0)\n'
    )


def test_an_assignment_through_a_wrapper_and_the_time_limit_reaches_the_env(gym):
    assert gym(wrapped_once(), "gym==0.21").endswith("\ncar.env.unwrapped.state = (0, 0)\n")


@pytest.mark.parametrize(
    "constructor",
    [
        "super().__init__(gym.wrappers.TransformReward(env, abs))",
        "super().__init__(env); self.env = gym.wrappers.TransformReward(env, abs)",
    ],
)
def test_a_wrapper_that_adds_a_layer_keeps_its_chain(gym, constructor):
    assert gym(wrapped_once(constructor), "gym==0.21").endswith("\ncar.env.env.state = (0, 0)\n")


def test_an_assignment_behind_unknown_layers_is_unchecked(gym, project):
    gym("def place(it):\n    gym.Wrapper(it).env.env.state = 1\n", "gym==0.21")
    assert [each.rule for each in project.report.unchecked] == ["gym-attribute"]
