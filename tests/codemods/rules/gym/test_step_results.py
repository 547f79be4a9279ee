"""`done` and `info` reach the code after a step as they did."""

import pytest

ENV = "class E(gym.Env):\n    def step(self, a):\n        return {}\n"
WRAPPER = "class W(gym.Wrapper):\n    def step(self, a):\n        o, r, d, i = self.env.step(a)\n"


@pytest.mark.parametrize(
    ("done", "is_bool"),
    [("False", True), ("bool(a)", True), ("not a or a in self.pits", True), ("a > 1", False), ("self.over", False)],
)
def test_the_usual_order_needs_a_proved_bool(gym, done, is_bool):
    migrated = gym(ENV.format(f"0, 0, {done}, {{}}") + "o, r, d, i = E().step(0)\n")
    assert migrated.endswith("d = terminated or truncated\n" if is_bool else "d = truncated or terminated\n")


@pytest.mark.parametrize(
    ("done", "result"),
    [
        ("d or r < 0", "o, r, (not truncated or terminated) and (d or r < 0), truncated, i"),
        ("[d, d]", "o, r, [d, d], False, i"),
        ('i["dones"]', 'new_step((o, r, i["dones"], i))'),
        ("d and r < 0", "new_step((o, r, d and r < 0, i))"),
    ],
)
def test_a_wrapper_never_tests_a_done_of_its_own(gym, done, result):
    assert gym(f"{WRAPPER}        return o, r, {done}, i\n").endswith(f"return {result}\n")


@pytest.mark.parametrize(("use", "flags"), [("", "terminated, truncated"), ("print(i)\n", "d, False")])
def test_a_dropped_info_drops_the_limit_only_where_that_shows(gym, use, flags):
    migrated = gym(f"{WRAPPER}        return o, r, d, {{}}\no, r, d, i = W(env).step(0)\n{use}")
    assert f"return o, r, {flags}, {{}}\n" in migrated


@pytest.mark.parametrize(
    "code",
    [
        "o, r, d, i = env.step(0)\nbuffer.add(o, [i])\n",
        "def play():\n    o, r, d, i = env.step(0)\n    return i\n",
        "def log(t, info):\n    print(info)\no, r, d, i = env.step(0)\nlog(0, i)\n",
        "o, r, d, agent.info = env.step(0)\n",
        "result = env.step(0)\n",
    ],
)
def test_an_info_that_is_handed_on_keeps_the_key(gym, code):
    assert '["TimeLimit.truncated"] = not terminated' in gym(code)


def test_a_guard_on_the_length_is_no_support_for_both(gym):
    assert "terminated or truncated" in gym("result = env.step(0)\nif len(result) != 4:\n    raise ValueError\n")


def test_a_result_of_another_shape_is_not_taken_apart(gym):
    assert gym(ENV.format("self.board") + "x = E().step(0)\n").endswith("x = old_step(E().step(0))\n")


def test_a_bound_step_keeps_its_parameters(gym):
    assert "old_step(step(*args, **kwargs))" in gym(ENV.format("0, 0, False, {}") + "go = E().step\n")


PLAIN = "class Sim:\n    def step(self, a):\n        return 0, 0, False, {}\nclass Model(Sim): ...\n"


def test_the_step_of_a_shared_base_keeps_four_values(gym, project):
    own = "class E(Sim, gym.Env):\n    def step(self, a):\n        o, r, d, i = super().step(a)\n"
    assert gym(f"{PLAIN}{own}        return o, r, d, i\n") == f"{PLAIN}{own}        return o, r, d, False, i\n"
    assert project.left == []


DECORATOR = "def logged(step):\n    def inner(self, *args, **kwargs):\n        {}\n    return inner\n"
DECORATED = "class E(gym.Env):\n    @logged\n    def {}(self, a=0):\n        return 0, 0, False, {{}}\n"


@pytest.mark.parametrize(
    ("code", "left"),
    [
        (f"{PLAIN}class E(Sim, gym.Env): ...\n", [("gym-env-step", "manual")]),
        (DECORATOR.format("return step(self, *args)[:4]") + DECORATED.format("step"), [("gym-env-step", "manual")]),
        (DECORATOR.format("return step(self, *args)") + DECORATED.format("step"), []),
        (DECORATOR.format("return step(self)") + DECORATED.format("reset"), [("gym-env-reset", "manual")]),
        (DECORATOR.format("return step(self, **kwargs)") + DECORATED.format("reset"), []),
        (
            'import collections\nStep = collections.namedtuple("Step", "o r d i")\n'
            + ENV.format("Step(0, 0, False, {})")
            + "print(E().step(0).r)\n",
            [("gym-step", "manual")],
        ),
        ("import multiprocessing\nmultiprocessing.Pool().map(env.step, [0])\n", [("gym-step", "unsafe")]),
    ],
)
def test_what_stands_between_the_two_ends_is_reported(gym, project, code, left):
    gym(code)
    assert [each[1:] for each in project.left] == left


@pytest.mark.parametrize(
    ("test", "result"),
    [("d", 'truncated = i.get("TimeLimit.truncated", False) and d\n'), ("a", "new_step((0, 0, d, i))")],
)
def test_an_own_time_limit_needs_a_done_that_is_no_array(gym, test, result):
    body = f'        d, i = a > 3, {{}}\n        if {test}:\n            i["TimeLimit.truncated"] = True\n'
    assert result in gym(f"class E(gym.Env):\n    def step(self, a):\n{body}        return 0, 0, d, i\n")


READ = 'print(i.get("TimeLimit.truncated", False))\n'


def test_the_key_is_not_read_from_the_flags_of_another_step(gym):
    assert gym(f"o, r, d, i = env.step(0)\nother = env.step(0)\n{READ}").endswith(READ)


def test_an_emptied_info_hands_on_no_limit(gym):
    assert "new_step(" in gym(
        f"{WRAPPER}        i.clear()\n        return o, r, d, i\no, r, d, i = env.step(0)\n{READ}"
    )


def test_a_guessed_step_leaves_the_flags_that_are_handed_on(gym):
    migrated = gym(f"{WRAPPER}        _, r, _, _ = model.step(a)\n        return o, r, d, i\n", unsafe_fixes=True)
    assert migrated.endswith("_, r, _, _ = old_step(model.step(a))\n        return o, r, terminated, truncated, i\n")


def test_a_step_under_an_if_is_migrated(gym):
    code = "class E(gym.Env):\n    if fast:\n        def step(self, a):\n            return 0, 0, False, {}\n"
    assert gym(code).endswith("return 0, 0, False, False, {}\n")


def test_an_assigned_step_is_reported(gym, project):
    gym("class E(gym.Env):\n    step = advance\n")
    assert project.left == [(4, "gym-env-step", "manual")]


def test_a_private_method_beside_public_ones_is_no_hook(project):
    own = ENV.format("0, 0, False, {}") + "    def reset(self):\n        return 0\n    def _close(self): ...\n"
    assert "def _close" in project.migrate(f"import gym\n{own}").read()


def test_old_uses_in_modern_code_belong_to_the_other_objects(project):
    project.leaves(
        """
        import gymnasium
        class Robot:
            def reset(self, quietly): ...
            def step(self, a): ...
        def play(it):
            o = it.reset(quietly=True)
            o, r, d, i = it.step(0)
        play(Robot() if real else gymnasium.make("CartPole-v1"))
        """
    )


def test_no_assignment_of_done_is_left_unread(gym):
    start = WRAPPER.replace("        o, r", "        d = False\n        o, r")
    assert gym(f"{start}        return o, r, d, i\n").endswith(
        "terminated = (not truncated or terminated) and d\n        return o, r, terminated, truncated, i\n"
    )


@pytest.mark.parametrize(
    ("read", "flags"),
    [
        ("d and not KEY", "terminated"),
        ("(not KEY) and (d)", "terminated"),
        ("False if KEY else d", "terminated"),
        ("1 - (d and not KEY)", "1 - terminated"),
        ("not d or KEY", "not terminated"),
        ("not (d and not KEY)", "not terminated"),
        ("d and KEY", "truncated and not terminated"),
        ("not KEY", "not truncated or terminated"),
        ("r and d and not KEY", "r and terminated"),
        ("r and not KEY", "r and (not truncated or terminated)"),
        ("r or KEY", "r or truncated and not terminated"),
        ("1 - KEY", "1 - (truncated and not terminated)"),
        ('"TimeLimit.truncated" in i', "truncated"),
        ('d and "TimeLimit.truncated" not in i', "d and not truncated"),
        ('"TimeLimit.truncated" in i and i["TimeLimit.truncated"]', "truncated and not terminated"),
        ('r and d and "TimeLimit.truncated" in i and i["TimeLimit.truncated"]', "r and truncated and not terminated"),
        ("0 if KEY else r", "0 if truncated and not terminated else r"),
    ],
)
def test_the_flags_take_the_place_of_the_key(gym, read, flags):
    read = read.replace("KEY", 'i.get("TimeLimit.truncated", False)')
    assert gym(f"o, r, d, i = env.step(0)\nx = {read}\n").endswith(f"\nx = {flags}\n")


FAILED = 'd and not i.get("TimeLimit.truncated", False)'


def test_a_done_that_the_flags_replace_is_not_left_unread(gym):
    migrated = gym(f"def f():\n    o, r, d, i = env.step(0)\n    return {FAILED}\n")
    assert migrated == "def f():\n    o, r, terminated, truncated, i = env.step(0)\n    return terminated\n"


@pytest.mark.parametrize(
    "code",
    ["o, r, d, i = env.step(0)\nd = d or r < 0\n", ENV.format("0, 0, [False], {}") + "o, r, d, i = E().step(0)\n"],
)
def test_another_done_is_not_taken_for_the_flags(gym, code):
    assert gym(f"{code}x = {FAILED}\n").endswith("x = d and (not truncated or terminated)\n")


def test_a_missing_key_that_is_caught_stays_missing(gym):
    read = 'try:\n    x = i["TimeLimit.truncated"]\nexcept KeyError:\n    x = None\n'
    assert gym(f"o, r, d, i = env.step(0)\n{read}").endswith(f'i["TimeLimit.truncated"] = not terminated\n{read}')


def test_the_key_stays_beside_a_step_that_binds_no_flags(gym):
    migrated = gym(f"def f(it):\n    o, r, d, i = it.step(0)\n    return {FAILED}\nf(env), f(unknown())\n")
    assert f"o, r, d, i = old_step(it.step(0))\n    return {FAILED}\n" in migrated


def test_a_wrapper_hands_on_no_flags_that_were_not_bound(gym):
    start = "class E(gym.Env):\n    def __init__(self, sim):\n        self.sim = sim\n    def step(self, a):\n"
    migrated = gym(f"{start}        o, r, d, i = self.sim.step(a)\n        return o, r, d, i\nE(env), E(unknown())\n")
    assert "old_step(self.sim.step(a))\n        return new_step((o, r, d, i))" in migrated


def test_nothing_is_added_for_what_is_thrown_away(gym):
    others = 'print(locals(), infos[0]["TimeLimit.truncated"])\n'
    migrated = gym(f"_ = env.reset()\n_ = env.step(0)\no, r, _, _ = env.step(0)\n{others}")
    assert migrated.startswith("_ = env.reset()\n_ = env.step(0)\no, r, ")
    assert migrated.endswith(f", _ = env.step(0)\n{others}")


def test_an_underscore_that_is_read_is_a_variable(gym):
    assert gym("_ = env.reset()\nprint(_)\n") == "_ = env.reset()[0]\nprint(_)\n"
