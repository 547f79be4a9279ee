"""The arguments of the library's wrappers and vector envs, and wrappers that get in each other's way."""

import pytest

STATISTICS = "gym.wrappers.RecordEpisodeStatistics"
VECTOR = "gym.vector.SyncVectorEnv(makers)"
OWN = 'class Own(gym.Env):\n    def __init__(self, autoreset=True): ...\ngym.register("Own-v0", entry_point=Own)\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("TimeLimit(env, 1e3)", "TimeLimit(env, int(1e3))"),
        ("TransformReward(env, f=abs)", "TransformReward(env, func=abs)"),
    ],
)
def test_rewrites(gym, project, before, after):
    assert (gym(f"gym.wrappers.{before}\n"), project.left) == (f"gym.wrappers.{after}\n", [])


@pytest.mark.parametrize(
    ("code", "rule", "kind"),
    [
        ("import functools; functools.partial(gym.wrappers.TransformReward, f=abs)", "gym-wrapper", "manual"),
        ("gym.Wrapper(lambda: env)", "gym-wrapper", "manual"),
        ("gym.wrappers.TimeLimit.__init__(made, env, None)", "gym-wrapper", "manual"),
        (
            "for cls in (gym.wrappers.TransformObservation, gym.wrappers.TransformReward): cls(env, abs)",
            "gym-wrapper",
            "unsafe",
        ),
        (f"gym.wrappers.TimeLimit({VECTOR}, 3)", "gym-vector", "manual"),
        ("gym.vector.SyncVectorEnv(makers, env.observation_space)", "gym-arguments", "manual"),
        ('gym.vector.make("CartPole-v1", 2, wrappers=unknown)', "gym-vector", "unsafe"),
        ('gym.vector.make("CartPole-v1", 2, **{"asynchronous": False})', "gym-vector", "unsafe"),
        ('gym.wrappers.RecordVideo(gym.make("CartPole-v1", **options), "out")', "gym-render", "manual"),
        ('env.render("rgb_array", width=64)', "gym-render", "manual"),
    ],
)
def test_what_no_edit_makes_right_is_reported(gym, project, code, rule, kind):
    gym(f"{code}\n")
    assert project.left == [(3, rule, kind)]


def test_an_edit_that_suits_every_class_is_made(gym, project):
    code = "for cls in (gym.vector.SyncVectorEnv, gym.vector.AsyncVectorEnv): cls(makers)\n"
    assert gym(code) == code.replace("makers", "makers, autoreset_mode=gym.vector.AutoresetMode.SAME_STEP")
    assert project.left == []


@pytest.mark.parametrize(
    ("head", "source"), [("import gym", "gym==0.21"), ("import gymnasium as gym", "gymnasium>=1.0")]
)
def test_a_keyword_for_the_envs_constructor_stays(project, head, source):
    project.migrate(f'{head}\n{OWN}gym.make("Own-v0", autoreset=False)\n', source=source)
    assert project.read().endswith('gym.make("Own-v0", autoreset=False)\n')


def test_a_signed_box_is_not_made_unsigned(gym):
    assert gym("gym.spaces.Box(-1, 255, (2,))\n", "gym==0.10.11") == "gym.spaces.Box(-1, 255, (2,))\n"


@pytest.mark.parametrize(
    ("inner", "is_dropped"),
    [("env", False), ("kit.Wrap(env)", False), (f"kit.Wrap({STATISTICS}(env))", True), ("kit.Monitor(env)", True)],
)
def test_an_inner_record_is_dropped_only_if_there_may_be_one(gym, inner, is_dropped):
    migrated = gym(f"import kit\n{STATISTICS}({inner})\n", target="gymnasium==0.29")
    assert ("(DropEpisodeInfo(" in migrated) == is_dropped


@pytest.mark.parametrize(
    ("source", "left"), [("gymnasium==0.29", []), ("gymnasium>=0.29", [(3, "gym-vector", "unsafe")])]
)
def test_a_statistic_stays_an_array_if_the_code_is_known_to_be_that_old(project, source, left):
    code = f'o, r, a, b, info = {STATISTICS}(gym.make("CartPole-v1")).step(0)\nprint(info["episode"]["r"][0])\n'
    project.migrate(f"import gymnasium as gym\n{code}", source=source)
    assert (project.left, "ArrayEpisodeStatistics(" in project.read()) == (left, not left)
    assert project.read().endswith('["r"][0])\n')


def test_a_wrappers_own_state_that_is_read_through_another_is_reported(gym, project):
    own = 'class W(gym.Wrapper):\n    def hurry(self):\n        self.render_mode = "fast"\n'
    gym(f"{own}print(gym.wrappers.TimeLimit(W(env), 5).render_mode)\n", "gym==0.21")
    assert project.left == [(6, "gym-wrapper-state", "manual")]


def test_a_generator_that_may_be_meant_for_the_inner_env_is_a_guess(project):
    own = "class W(gym.Wrapper):\n    def __init__(self, env):\n        self.np_random = make()\n"
    project.migrate(f"import gym\n{own}o, r, a, b, i = W(x).step(0)\n")
    assert project.left == [(4, "gym-wrapper-state", "unsafe")]


@pytest.mark.parametrize(("parameter", "left"), [("**kwargs", [(5, "gym-wrapper", "manual")]), ("f", [])])
def test_a_keyword_that_a_subclass_hands_on_is_reported(gym, project, parameter, left):
    gym(f"class S(gym.wrappers.TransformReward):\n    def __init__(self, env, {parameter}): ...\nS(env, f=abs)\n")
    assert project.left == left


WRAPPER = "class W(gym.Wrapper):\n{}    def __init__(self, env):\n        {}\n"


@pytest.mark.parametrize(("source", "name"), [("gym==0.17", "_own_action_space"), ("gym==0.21", "_action_space")])
def test_a_private_name_that_the_base_class_has_taken_moves(gym, source, name):
    code = WRAPPER.format("", "super().__init__(env); self._action_space = 1")
    assert gym(code, source) == code.replace("_action_space", name)


def test_a_wrapper_that_skips_its_base_constructor_gets_what_that_sets(gym):
    stores = "    _action_space = _observation_space = _metadata = _cached_spec = None\n\n"
    assert gym(WRAPPER.format("", "self.env = env"), "gym==0.17") == WRAPPER.format(stores, "self.env = env")


@pytest.mark.parametrize(
    ("limit", "callee"),
    [
        (', float("inf")', "old_time_limit"),
        (", 2.5", "old_time_limit"),
        ("", "old_time_limit"),
        (", unknown", "gym.wrappers.TimeLimit"),
        (", 5", "gym.wrappers.TimeLimit"),
    ],
)
def test_a_time_limit_that_is_known_to_be_no_int_goes_through_a_helper(gym, project, limit, callee):
    assert (gym(f"gym.wrappers.TimeLimit(env{limit})\n"), project.left) == (f"{callee}(env{limit})\n", [])
