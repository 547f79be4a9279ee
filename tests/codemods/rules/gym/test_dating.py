"""What `a, b = env.reset()` and `env.reset()[0]` mean, where pins do not say or the code is half migrated."""

import pytest

MAKE = 'import gym\nenv = gym.make("MountainCar-v0")\n'
PAIR = "from make import env\na, b = env.reset()\n"
OWN = "class E(gym.Env):\n    def step(self, a):\n        return {}\n"


@pytest.mark.parametrize(
    "sign",
    [
        "env.seed(7)",
        "o, r, d, i = env.step(0)",
        'env.render(mode="rgb_array")',
        "env.reset(return_info=True)",
        "o = env.reset()",
        "print(env.reset().shape)",
        OWN.format("0, 0, False, {}"),
        "env.seed(7)\nimport gymnasium\no, r, x, y, i = gymnasium.make('CartPole-v1').step(0)",
    ],
)
def test_a_sign_of_old_gym_in_any_file_decides(project, sign):
    assert "a, b = env.reset()[0]" in project.migrate({"main.py": PAIR, "make.py": f"{MAKE}{sign}\n"}).read()


@pytest.mark.parametrize(
    "sign",
    [
        "o, r, x, y, i = env.step(0)",
        'o, i = env.reset()\nprint(i["lives"])',
        'gym.make("CartPole-v1", render_mode="human")',
        OWN.format("0, 0, False, False, {}"),
    ],
)
def test_so_does_a_sign_of_new_gym(project, sign):
    assert project.migrate({"main.py": PAIR, "make.py": f"{MAKE}{sign}\n"}).read() == PAIR
    assert project.left == []


@pytest.mark.parametrize(
    "code",
    [
        "",
        "both = env.reset()\nprint(both[0])",
        "class Batch:\n    def step(self, a):\n        return 0, 0, False, {}\no, r, d, i = Batch().step(0)",
        "class Agent:\n    def reset(self): ...\nstate = Agent().reset()",
        "env.action_space.seed(1)",
        "try:\n    env.seed(1)\nexcept AttributeError:\n    pass",
        "env.seed(1)\no, r, x, y, i = env.step(0)",
    ],
)
def test_where_nothing_decides_it_is_reported(project, code):
    assert "a, b = env.reset()[0]" not in project.migrate({"main.py": PAIR, "make.py": f"{MAKE}{code}\n"}).read()
    found = [each for each in project.report.remaining if str(each.path).endswith("main.py")]
    assert [(each.rule, each.kind) for each in found] == [("gym-reset", "unsafe")]


def test_so_is_an_undated_reset_method(project):
    project.migrate("import gym\nclass W(gym.Wrapper):\n    def reset(self, **kw):\n        return self.start\n")
    assert project.left == [(3, "gym-env-reset", "manual")]


@pytest.mark.parametrize(
    ("reset", "is_reported"),
    [
        ("o, _ = env.reset()", False),
        ("o, i = env.reset(seed=1)", False),
        ('o, i = env.reset()\nprint(i.get("lives"))', False),
        ("o, i = env.reset()", True),
        ("o = env.reset()[0]", True),
    ],
)
@pytest.mark.parametrize(("package", "source"), [("gymnasium", "gymnasium==1.0"), ("gym", "gym==0.26")])
def test_an_old_step_does_not_undo_a_migrated_reset(project, package, source, reset, is_reported):
    code = f'import {package} as gym\nenv = gym.make("CartPole-v1")\no, r, d, i = env.step(0)\n{reset}\n'
    assert "reset()[0][0]" not in project.migrate(code, source=source).read()
    assert "= env.reset()[0]" not in project.read() or reset.endswith("[0]")
    assert [each[1:] for each in project.left] == [("gym-reset", "unsafe")] * is_reported


@pytest.mark.parametrize(
    ("result", "after", "call"), [("7, {}", "7, {}", "E().reset()"), ("7, 8", "(7, 8), {}", "E().reset()[0]")]
)
def test_both_ends_of_a_reset_move_together(project, result, after, call):
    own = OWN.format("0, 0, False, {}") + f"    def reset(self):\n        return {result}\n"
    migrated = project.migrate(f"import gymnasium as gym\n{own}a, _ = E().reset()\nE().step(0)\n").read()
    assert f"return {after}\na, _ = {call}\n" in migrated


def test_a_discarded_feature_is_not_the_info(project):
    agent = "def play(env):\n    x, _ = env.reset()\n    o, r, d, i = env.step(0)\n"
    project.migrate({"main.py": f"{MAKE}import agent\nagent.play(env)\n", "agent.py": agent}, source="gym==0.21")
    assert "x, _ = env.reset()[0]" in project.read("agent.py")


@pytest.mark.parametrize(
    ("test", "is_kept"),
    [
        ("if isinstance(o, tuple):\n    o = o[0]", True),
        ("if isinstance(o, tuple):\n    o = list(o)", False),
        ("assert isinstance(o, tuple) and o[0]", False),
    ],
)
def test_a_test_for_a_tuple_may_be_about_the_observation(gym, test, is_kept):
    assert gym(f"o = env.reset()\n{test}\n").startswith("o = env.reset()\n" if is_kept else "o, _ = env.reset()\n")
