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


def loop(draw, head="args = parse()", tail=""):
    make = 'env = gym.make("CartPole-v1")'
    return f"import gym\n{head}\n{make}\nenv.reset()\nfor t in range(9):\n    env.step(0)\n    {draw}\n{tail}\n"


@pytest.mark.parametrize(
    ("code", "mode"),
    [
        (loop("if args.render: env.render()"), '"human" if args.render else None'),
        (loop("if not QUIET:\n        env.render()", "QUIET = True"), '"human" if not QUIET else None'),
        (loop("if args.show: env.render()", tail="if args.show: env.render()"), '"human" if args.show else None'),
        (loop("env.render()", tail="if args.last:\n    env.render()\nprint(env)"), '"human"'),
    ],
)
def test_a_switch_for_drawing_moves_into_make(project, code, mode):
    after = code.replace("import gym", "import gymnasium as gym").replace('-v1"', f'-v1", render_mode={mode}')
    project.rewrites(code, after, source="gym==0.23")


@pytest.mark.parametrize(
    "code",
    [
        loop("if t > 5: env.render()"),
        loop("if args.show and t % 2: env.render()"),
        loop("if wanted(): env.render()"),
        loop("if args.show: env.render()", tail="env.step(0)"),
        loop("if args.show: env.render()", tail="if args.last: env.render()"),
        loop("if args.show: env.render()", tail="def toggle(it):\n    it.show = True"),
        loop("if args.show: env.render()", tail="def toggle(it):\n    setattr(it, 'show', True)"),
        loop("if args.show: env.render()\n    setattr(args, input(), True)"),
        loop("if show: env.render()", "show = False", "show = True"),
        loop("if show: env.render()", "show = False\ndef toggle():\n    global show\n    show = True"),
        loop("if seen: env.render()\n    seen.append(t)", "seen = []"),
        loop("if args.show: env.render()").replace("args = parse()\n", "").replace("for t", "args = parse()\nfor t"),
        loop("env.render()", "from stable_baselines3 import PPO", "PPO('MlpPolicy', env).learn(100)"),
        loop("env.render()", tail="learn(gym.wrappers.RecordEpisodeStatistics(env))"),
    ],
)
def test_steps_that_drew_nothing_still_do_not(project, code):
    migrated = project.migrate(code, source="gym==0.23").read()
    assert 'env = gym.make("CartPole-v1")' in migrated
    assert "render_frame(env)" in migrated


def test_a_frame_before_the_first_reset_keeps_the_mode_out_of_make(project):
    code = loop("if args.show: env.render()").replace(
        "env.reset()", "def peek():\n    if args.show: env.render()\npeek()"
    )
    assert 'env = gym.make("CartPole-v1")' in project.migrate(code, source="gym==0.23").read()


def test_a_mode_that_may_be_none_is_annotated_so(gym):
    code = "class E(gym.Env):\n    def render(self, mode: str = 'human'):\n        return mode\n"
    assert "mode: Optional[str] = None" in gym(code, target=["python==3.9"])


def test_a_board_that_is_printed_after_a_reset_needs_no_helper(gym):
    migrated = gym('toy = gym.make("FrozenLake-v1")\ntoy.reset()\ntoy.render()\n', source="gym==0.21")
    assert migrated == 'toy = gym.make("FrozenLake-v1", render_mode="ansi")\ntoy.reset()\nprint(toy.render(), end="")\n'
