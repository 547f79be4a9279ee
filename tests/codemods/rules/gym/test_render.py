"""Calls and methods that the render rules must leave as they are."""

import pytest


def test_arguments_that_code_for_gymnasium_hands_on_are_left(project):
    project.leaves(
        """
        import gymnasium as gym
        def show(env, *args, **kwargs):
            return env.render(*args, **kwargs)
        show(gym.make("FrozenLake-v1", render_mode="ansi"))
        """
    )


def test_a_mode_that_it_still_passes_is_mended(project):
    project.migrate('import gymnasium as gym\ndef show(env, how):\n    env.render(how)\nshow(gym.make("A-v0"), x)\n')
    assert "render_as(env, how)" in project.read()


@pytest.mark.parametrize(
    "body",
    [
        'metadata = {"render_modes": ["ansi"], "render.modes": []}',
        'render_mode = "fast"\n    def render(self, mode="human"):\n        return mode',
        "def __init__(self, render_mode): ...\n    def render(self, mode=1):\n        return mode",
        "def render(self): ...\nclass Both(Own, Sized): ...",
    ],
)
def test_what_an_env_means_by_its_own_stays(gym, body):
    code = f"class Own(gym.Env):\n    {body}\n"
    assert gym(code) == code


def test_an_old_key_that_does_no_harm_stays_in_code_for_gymnasium(project):
    project.leaves('import gymnasium as gym\nclass Own(gym.Env):\n    metadata = {"render.modes": ["ansi"]}\n')


def test_a_read_of_it_that_would_fail_does_not(project):
    code = 'import gymnasium as gym\nprint(gym.make("Taxi-v4").metadata["render{}modes"])\n'
    project.rewrites(code.format("."), code.format("_"))


def test_an_env_that_draws_itself_is_given_no_mode(gym):
    migrated = gym("""
        class Own(gym.Env):
            def close(self):
                self.render()
            def render(self, mode="human"):
                print(mode)
        gym.register("Own-v0", entry_point=Own)
        own = gym.make("Own-v0")
        own.reset()
        own.render("ansi")
    """)
    assert migrated.endswith('own = gym.make("Own-v0")\nown.reset()\nown.unwrapped.render("ansi")\n')


def test_a_mode_for_an_own_method_leaves_code_for_gymnasium_as_it_is(project):
    project.leaves(
        """
        import gymnasium as gym
        class Framed(gym.Wrapper):
            def render(self, mode=None):
                return mode
        env = Framed(gym.make("Taxi-v4"))
        env.reset()
        env.render("ansi")
        """
    )
