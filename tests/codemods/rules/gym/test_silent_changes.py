"""Code that would run on after the migration, and do something else."""

import pytest

SETS_KEY = 'if truncated:\n    i["TimeLimit.truncated"] = not terminated\n'


@pytest.mark.parametrize("use", ["print(i)", "log.append(i)", "keys = list(i.keys())", 'text = f"{i}"'])
def test_an_info_that_is_seen_whole_keeps_the_key(gym, use):
    assert SETS_KEY in gym(f"o, r, d, i = env.step(0)\n{use}\n")


@pytest.mark.parametrize(
    "code",
    [
        'o, r, d, i = env.step(0)\nprint(i["lives"], "x" in i)\n',
        'def lives(info):\n    return info["lives"]\no, r, d, i = env.step(0)\nlives(i)\n',
        "o, r, d, i = env.unwrapped.step(0)\nprint(i)\n",
    ],
)
def test_other_infos_do_without_it(gym, code):
    assert "TimeLimit" not in gym(code)


@pytest.mark.parametrize(
    "start",
    [
        "class W(gym.Wrapper):\n    def step(self, a):\n        result = self.env.step(a)\n",
        "class W(gym.Env):\n    def __init__(self):\n        self.inner = env\n"
        "    def step(self, a):\n        result = self.inner.step(a)\n",
    ],
)
def test_a_step_that_is_relayed_whole_keeps_its_truncation(gym, start):
    migrated = gym(f"{start}        o, r, d, i = result\n        return o, r, d, i\n")
    assert migrated.endswith("return new_step((o, r, d, i))\n")


def test_a_wrapper_that_never_ends_says_so_plainly(gym):
    code = "class W(gym.Wrapper):\n    def step(self, a):\n        o, r, d, i = self.env.step(a)\n"
    assert gym(f"{code}        return o, r, False, i\n").endswith("return o, r, False, False, i\n")


def test_super_in_a_mixin_is_the_env(gym):
    migrated = gym("""
        class Shifted:
            def reset(self):
                return super().reset() + 1
            def step(self, a):
                o, r, d, i = super().step(a)
                return o + 1, r, d, i
        class Both(Shifted, gym.Wrapper): ...
    """)
    assert "return super().reset(seed=seed, options=options)[0] + 1, {}" in migrated
    assert "return o + 1, r, terminated, truncated, i" in migrated


def test_a_test_for_seed_stays_true(gym):
    assert gym('print(hasattr(env, "seed"))\n') == 'print(hasattr(env, "np_random"))\n'


def test_a_test_for_seed_still_asks_other_objects(gym):
    migrated = gym('for x in (env, other):\n    print(hasattr(x, "seed"))\n')
    assert '(hasattr(x, "seed") or hasattr(x, "np_random"))' in migrated


@pytest.mark.parametrize(("receiver", "source"), [("env", "gym==0.26"), ("args", "gym==0.23")])
def test_other_tests_for_seed_are_left(gym, receiver, source):
    code = f'print(hasattr({receiver}, "seed"))\n'
    assert gym(code, source=source) == code


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("env.step = mine\n", "gym-step"),
        ('getattr(env, "reset")()\n', "gym-reset"),
        ('f = getattr(env, "seed", None)\n', "gym-seed"),
        ("list(map(env.seed, [1]))\n", "gym-seed"),
    ],
)
def test_a_method_out_of_sight_is_reported(gym, project, code, rule):
    gym(code)
    assert project.left == [(3, rule, "manual")]


OWN_GENERATOR = "class W(gym.Wrapper):\n    def seed(self, s):\n        self.np_random = make(s)\n"


def test_a_wrappers_generator_stays_its_own(gym):
    migrated = gym(f"{OWN_GENERATOR}print(W(env).np_random, env.np_random)\n")
    assert migrated.endswith("self.own_np_random = make(s)\nprint(W(env).own_np_random, env.np_random)\n")


@pytest.mark.parametrize(
    ("code", "source"), [(OWN_GENERATOR, "gym==0.26"), (OWN_GENERATOR.replace("Wrapper", "Env"), "gym==0.23")]
)
def test_a_generator_that_was_the_envs_stays_so(gym, code, source):
    assert gym(code, source=source) == code


@pytest.mark.parametrize(
    ("high", "source", "added"),
    [(255, "gym==0.10.11", ', dtype="uint8"'), (1, "gym==0.10.11", ""), (255, "gym==0.21", "")],
)
def test_a_box_keeps_the_dtype_that_gym_guessed(gym, high, source, added):
    assert gym(f"gym.spaces.Box(0, {high}, (2, 2))\n", source=source) == f"gym.spaces.Box(0, {high}, (2, 2){added})\n"
