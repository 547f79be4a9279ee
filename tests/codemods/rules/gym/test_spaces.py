"""The rule gym-space, and the seeds of spaces. The sweep compares what the results compute."""

import pytest

HEAD = """\
import copy, sys
import numpy as np
from collections import OrderedDict
from {} import spaces
from {}.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
keep = copy, sys, np, OrderedDict, spaces, Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
plane = Box(0, 1, (2,))
"""


@pytest.fixture
def migrated(project):
    """What becomes of the code after `HEAD`. A second run must change nothing."""

    def migrate(code, release="0.21"):
        package = "gym" if release < "0.27" else "gymnasium"
        files = {"main.py": HEAD.format(package, package) + code + "\n", "requirements.txt": f"{package}=={release}\n"}
        first = project.migrate(files).read()
        migrate.left, migrate.report = [each[1:] for each in project.left], project.report
        assert project.migrate({}).read() == first
        return first.partition("plane = Box(0, 1, (2,))\n")[2].rstrip()

    return migrate


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Dict(b=plane, a=plane)", "Dict(dict(b=plane, a=plane))"),
        ("Dict(\n    b=plane,  # b\n    a=plane,\n)", "Dict(dict(\n    b=plane,  # b\n    a=plane,\n))"),
        ("Dict(**keep)", "Dict(dict(**keep))"),
        ("Dict(b=plane, seed=None, a=plane)", "Dict(dict(b=plane, a=plane), seed=None)"),
        ("Dict.__init__(keep, b=plane, a=plane)", "Dict.__init__(keep, dict(b=plane, a=plane))"),
        ("def f(env): return Dict(env.space.spaces)", "def f(env): return Dict(OrderedDict(env.space.spaces))"),
        (
            "def f(a): b = copy.deepcopy(a.spaces); return Dict(spaces=b)",
            "def f(a): b = copy.deepcopy(a.spaces); return Dict(spaces=OrderedDict(b))",
        ),
        ("n = 9 / 3; Discrete(n + 1)", "n = 9 / 3; Discrete(int(n + 1))"),
        ("MultiBinary(np.prod(keep))", "old_multi_binary(np.prod(keep))"),
        ("MultiBinary([2, 0])", "old_multi_binary([2, 0])"),
        ("Discrete(0)", "old_discrete(0)"),
        ("def f(size=0): return Discrete(size)", "def f(size=0): return old_discrete(size)"),
        (
            "def f(words): return Discrete(words), {'words': 0}",
            "def f(words): return old_discrete(words), {'words': 0}",
        ),
        ("spaces.Box(-1, 1, (2,), np.uint8)", "old_box(-1, 1, (2,), np.uint8)"),
        ("top = np.ones(2) * 300; Box(0, top, dtype='int8')", "top = np.ones(2) * 300; old_box(0, top, dtype='int8')"),
        ("Box(0, sys.float_info.max, (1,))", "old_box(0, sys.float_info.max, (1,))"),
        ("Box(np.array([0, 2]), np.array([1, 1]))", "old_box(np.array([0, 2]), np.array([1, 1]))"),
        ("MultiDiscrete([2]).contains(keep)", "space_contains(MultiDiscrete([2]), keep)"),
        ("isinstance(Dict().sample(), OrderedDict)", "isinstance(Dict().sample(), dict)"),
        ("spaces.flatten(Discrete(2), True)", "old_flatten(Discrete(2), True, one_hot=True)"),
        ("plane.seed(1)", "seed_space(plane, 1, old_space_random)"),
        ("Discrete(2, seed=3)", "with_seed(Discrete(2, seed=3), 3, old_space_random)"),
    ],
)
def test_rewrites(migrated, before, after):
    assert (migrated(before), migrated.left) == (after, [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("plane.contains(keep)", "space_contains(plane, keep, any_dtype=True)"),
        ("plane.contains(x=keep)", "space_contains(plane, x=keep, any_dtype=True)"),
        ("print((1, 2) not in plane)", "print(not space_contains(plane, (1, 2), any_dtype=True))"),
        ("print(keep in (plane))", "print(space_contains(plane, keep, any_dtype=True))"),
        ("print(np.float(1) in plane)", "print(space_contains(plane, float(1), any_dtype=True))"),
        ("def f(it): return it.contains(1)", "def f(it): return space_contains(it, 1, any_dtype=True)"),
        ("plane.shape = (1, 2)", "plane._shape = (1, 2)"),
        ("spaces.flatdim(MultiDiscrete([2]))", "old_flatdim(MultiDiscrete([2]))"),
        ("spaces.flatten(plane, keep)", "old_flatten(plane, keep, float32=True)"),
        ("Dict(seed=plane)", "Dict(dict(seed=plane))"),
    ],
)
def test_rewrites_for_an_early_gym(migrated, before, after):
    assert (migrated(before, "0.17"), migrated.left) == (after, [])


@pytest.mark.parametrize(
    ("code", "release"),
    [
        ("Dict(a=plane, b=plane), Dict({'b': plane, 'a': plane}), Dict()", "0.21"),
        ("Dict(b=plane, a=plane)", "0.26"),
        ("def f(env): return Dict(env.space.spaces)", "1.1"),
        ("Discrete(9 // 3), Discrete(len(keep)), Discrete(np.prod(keep)), MultiBinary([2, 3])", "0.21"),
        ("Box(-np.inf, np.inf, (2,)), Box(0, 255, (2,), np.uint8), Box(0, np.finfo(np.float32).max, (1,))", "0.21"),
        ("Box(np.array([0, 10]), np.array([5, 20])), Box(-1e300, 1e300, (1,), float)", "0.21"),
        ("Box(0, np.inf, (1,), int), MultiDiscrete([2]).contains(keep)", "1.3"),
        ("plane.contains(keep), keep in plane, spaces.flatten(plane, keep), plane == plane", "0.21"),
        ("Discrete(2).contains(1), 1 in [plane], 'a' in Dict().spaces", "0.17"),
        ("def f(table): return table.str.contains('a')", "0.17"),
        ("array = np.zeros(2); array.shape = (1, 2)", "0.17"),
        ("class Own(Box):\n    def __contains__(self, x): return True\nprint(1 in Own(0, 1))", "0.17"),
        ("plane.seed(1)", "0.23"),
    ],
)
def test_leaves(migrated, code, release):
    assert (migrated(code, release), migrated.left) == (code, [])


@pytest.mark.parametrize(
    "code",
    [
        "class Own(Discrete):\n    def __init__(self): super().__init__(0)",
        "MultiDiscrete([2], np.float32)",
        "Tuple([plane]).spaces.append(plane)",
        "Dict().spaces.move_to_end('a')",
        "parts = OrderedDict(); Dict(parts); parts['a'] = plane",
        "plane == Box(0, 1, (2,), np.float64)",
        "class Own(Discrete):\n    def __init__(self): self.n = 2",
        "class Own(Box):\n    def __init__(self): super().__init__(1, 0, (1,))",
        "map(spaces.flatten, keep)",
    ],
)
def test_reports(migrated, code):
    assert (migrated(code), migrated.left) == (code, [("gym-space", "manual")])


@pytest.mark.parametrize("call", ["Box(0, it, (1,), np.uint8)", "Discrete(it)", "Dict(it)"])
def test_what_the_code_does_not_spell_out_is_unchecked(migrated, call):
    code = f"def f(it): return {call}"
    assert (migrated(code), migrated.left) == (code, [])
    assert [each.rule for each in migrated.report.unchecked] == ["gym-space"]


def test_a_source_on_both_sides_of_a_change_gets_no_default_fix(project):
    code = "import gym\nprint(gym.spaces.Box(0, 1, (1,)).contains(1))\n"
    assert project.migrate(code, source="gym<0.24").left == [(2, "gym-space", "unsafe")]


def test_code_that_may_be_current_gets_no_finding(project):
    code = "from gymnasium.spaces import MultiDiscrete\nprint(MultiDiscrete([2]).contains([1]))\n"
    assert (project.migrate(code).read(), project.left) == (code, [])


def test_a_subclass_of_a_built_in_env_keeps_its_old_stream(gym):
    code = "class Own(gym.envs.classic_control.CartPoleEnv): pass\nown = Own()\nown.seed(3)\nown.reset()\n"
    assert "(own, 3, old_np_random)" in gym(code, source="gym==0.21")


def test_an_earlier_target_keeps_the_samples_and_bounds_too(gym):
    migrated = gym("env.action_space.seed(1)\ngym.spaces.Box(1, 0, (1,))\n", "gym==0.21", target="gymnasium==0.29")
    assert migrated == "seed_space(env.action_space, 1, old_space_random)\nold_box(1, 0, (1,))\n"


@pytest.mark.parametrize("size", ["np.prod(keep)", "Discrete(3).n"])
def test_a_size_that_cannot_have_been_zero_only_becomes_an_int(migrated, size):
    assert (migrated(f"MultiBinary({size})", "0.23"), migrated.left) == (f"MultiBinary(int({size}))", [])
