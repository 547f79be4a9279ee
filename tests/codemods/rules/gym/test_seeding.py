"""Seeds, generators and the other keywords of `reset`."""

import pytest

LEVELS = "class E(gym.Env):\n    def reset(self, level=0):\n        return level\n"
OWN_GENERATOR = """\
import numpy
class E(gym.Env):
    def __init__(self):
        self.np_random = numpy.random.RandomState(0)
"""


@pytest.mark.parametrize(
    "code",
    [
        "env.seed(None)\nenv.reset()\n",
        "env.seed(env.spec.n)\nenv.reset()\n",
        "f().seed(1)\nf().reset()\n",
        "env.seed(1)\nenv.action_space.seed(f())\nenv.reset()\n",
    ],
)
def test_a_seed_that_would_change_does_not_move_into_the_reset(gym, code):
    assert gym(f"def f():\n    return env\n{code}").endswith(".reset()\n")


@pytest.mark.parametrize(
    ("code", "source"),
    [("E().seed(1)\n", "gym==0.23"), ("print(E().seed(1))\n", "gym==0.21"), ("(env or E()).seed(1)\n", "gym==0.21")],
)
def test_an_envs_own_generator_is_never_replaced(gym, project, code, source):
    assert ".seed(1)" in gym(OWN_GENERATOR + code, source=source)
    assert [each[1:] for each in project.left] == [("gym-seed", "manual")]


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    env.seed(1)\nexcept AttributeError:\n    pass",
        'if hasattr(env, "seed"):\n    env.seed(1)',
        "env.unwrapped.seed(1)",
    ],
)
def test_modern_code_that_may_work_is_not_seeded(project, code):
    project.leaves(f'import gymnasium\nenv = gymnasium.make("Far-v0")\n{code}\n')


@pytest.mark.parametrize(
    ("call", "source", "after"),
    [
        ("randint(9)", "gym==0.21", "integers(9, dtype=int)"),
        ("randint(0, 9, size=3)", "gym==0.21", "integers(0, 9, size=3)"),
        ('randint(9, dtype="uint8")', "gym==0.21", 'integers(9, dtype="uint8")'),
        ("randint(9, **given)", "gym==0.21", "integers(9, **given)"),
        ("random_integers(0, 9, 3)", "gym==0.21", "integers(0, 9, 3, endpoint=True)"),
        ("random_integers(0, 9, 3)", "gym==0.23", "integers(0, 9, 3)"),
    ],
)
def test_drawn_integers_keep_their_type_and_range(gym, call, source, after):
    assert gym(f"env.unwrapped.np_random.{call}\n", source=source) == f"env.unwrapped.np_random.{after}\n"


@pytest.mark.parametrize(
    ("code", "source", "kind"),
    [
        ("env.unwrapped.np_random.random_integers(0, 9)\n", "gym<0.26", "unsafe"),
        ("(env.unwrapped.np_random or other).randint(9)\n", "gym==0.23", "unsafe"),
        ("draw = env.unwrapped.np_random.randint\n", "gym==0.23", "manual"),
    ],
)
def test_a_draw_that_may_differ_is_reported(gym, project, code, source, kind):
    assert gym(code, source=source) == code
    assert [each[1:] for each in project.left] == [("gym-random", kind)]


@pytest.mark.parametrize(
    ("code", "left"),
    [
        (f"{LEVELS}gym.Wrapper(E()).reset(**settings)\n", [("gym-reset", "manual")]),
        (f"{LEVELS}E().reset(**settings)\n", []),
        (
            f'{LEVELS}class W(gym.Wrapper):\n    def reset(self, **kw):\n        print(kw.get("level"))\n'
            "        return self.env.reset(**kw)\nW(E()).reset(level=1)\n",
            [("gym-reset", "manual")],
        ),
        (
            LEVELS.replace("level=0", "options=(), level=0") + "gym.Wrapper(E()).reset(level=1)\n",
            [("gym-reset", "manual")],
        ),
        (LEVELS.replace("level=0", "seed=SEED"), [("gym-env-reset", "unsafe")]),
        (LEVELS.replace("level=0", "seed=1") + "E().reset(seed=None)\n", [("gym-env-reset", "unsafe")]),
    ],
)
def test_keywords_that_would_get_lost_are_reported(gym, project, code, left):
    gym(code)
    assert [each[1:] for each in project.left] == left


@pytest.mark.parametrize(("python", "name"), [("3.8", "Tuple"), ("3.9", "tuple")])
def test_the_annotation_suits_the_oldest_python(gym, python, name):
    migrated = gym("class E(gym.Env):\n    def reset(self) -> int:\n        return 0\n", target=[f"python=={python}"])
    assert f"-> {name}[int, dict]:" in migrated


def test_a_modern_reset_that_only_raises_is_left(project):
    project.leaves("import gymnasium\nclass E(gymnasium.Env):\n    def reset(self):\n        raise ImportError\n")


@pytest.mark.parametrize(("body", "after"), [("0", "seed_env(envs, 1)"), ("seed", "envs.reset(seed=1)")])
def test_a_vector_is_seeded_through_a_reset_that_reads_the_seed(gym, body, after):
    own = f"class E(gym.Env):\n    def reset(self, seed=None):\n        return {body}\n"
    assert after in gym(f"{own}envs = gym.vector.SyncVectorEnv([E])\nenvs.seed(1)\nenvs.reset()\n")


@pytest.mark.parametrize(
    "between",
    [
        "agent = Agent(env.observation_space.shape, env.action_space.n)",
        "for n in range(3):\n    if n:\n        break",
        "def play():\n    env.reset()\nclass Player:\n    def go(self):\n        play()",
        "def score(env):\n    env.reset()\nscore(other)",
    ],
)
def test_a_seed_passes_code_that_cannot_reach_the_env(gym, between):
    migrated = gym(f"args = parse()\nenv.seed(args.seed)\n{between}\nfirst, total = env.reset(), 0\n")
    assert migrated.startswith("args = parse()\n" + between.partition("\n")[0])
    assert migrated.endswith("first, total = env.reset(seed=args.seed)[0], 0\n")


@pytest.mark.parametrize(
    "code",
    [
        "SEED\nagent = Agent(env)\nenv.reset()",
        "agent = Agent(env)\nSEED\nagent.explore()\nenv.reset()",
        "twin = env\nSEED\ntwin.reset()\nenv.reset()",
        "env = cached(env)\nSEED\nwork()\nenv.reset()",
        "SEED\nenv.step(0)\nenv.reset()",
        "SEED\nenv = gym.Wrapper(env)\nenv.reset()",
        "def play():\n    env.reset()\nclass P:\n    def go(self):\n        play()\nSEED\nP().go()\nenv.reset()",
        "@hook\ndef play():\n    env.reset()\nSEED\nwork()\nenv.reset()",
        "play = lambda: env.reset()\nSEED\nwork()\nenv.reset()",
        "def main():\n    SEED\n    work()\n    env.reset()",
        "for n in range(2):\n    SEED\n    work()\n    env.reset()\n    keep(env)",
        "try:\n    SEED\n    work()\n    env.reset()\nfinally:\n    pass",
        "SEED\nif ready:\n    env.reset()",
        "SEED\nready and env.reset()",
        "SEED\n[env.reset() for n in range(2)]",
        "SEED\nwhile env.reset() is None:\n    pass",
        "SEED\nprint(explore(env), env.reset())",
        "SEED\ndel args\nenv.reset()",
        "SEED\nargs = parse()\nenv.reset()",
        "def bump(options):\n    options.seed += 1\nSEED\nbump(args)\nenv.reset()",
        "def again():\n    global args\n    args = parse()\nSEED\nagain()\nenv.reset()",
    ],
)
def test_a_seed_stays_where_no_reset_is_sure_to_come_first_and_once(gym, code):
    migrated = gym(f"args = parse()\n{code}\n".replace("SEED", "env.seed(args.seed)"))
    assert "(env, args.seed)\n" in migrated
    assert "seed=" not in migrated


def test_an_env_that_a_loop_makes_anew_takes_its_seed_in_the_reset(gym):
    loop = 'for seed in (1, 2):\n    car = gym.make("Acrobot-v1")\n    car.seed(seed)\n    work()\n    car.reset()\n'
    assert gym(loop).endswith("    work()\n    car.reset(seed=seed)\n")
    assert "set_env_seed(car, seed)" in gym(loop.replace("work()", "if work():\n        continue"))


def test_an_envs_call_of_the_inherited_method_seeds_itself(gym):
    assert "set_env_seed(self, 3)" in gym("class E(gym.Env):\n    def __init__(self):\n        super().seed(3)\n")
