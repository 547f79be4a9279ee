"""The library's wrappers that compute something else today, and the helpers that take their place."""

import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("gym.wrappers.ResizeObservation(env, 84)", "ResizeObservation(env, 84)"),
        ("gym.wrappers.FrameStack(env, 3, True)", "FrameStack(env, 3, True)"),
        ("gym.wrappers.RescaleAction(env, a=0, b=1)", "RescaleAction(env, min_action=0, max_action=1)"),
        ("partial(gym.wrappers.FrameStack, num_stack=3)", "partial(FrameStack, num_stack=3)"),
        ('getattr(gym.wrappers, "ClipAction")', "ClipAction"),
        ("class Own(gym.wrappers.normalize.NormalizeReward): ...", "class Own(NormalizeReward): ..."),
    ],
)
def test_every_mention_becomes_the_helper(gym, project, before, after):
    assert (gym(f"{before}\n"), project.left) == (f"{after}\n", [])


@pytest.mark.parametrize(
    ("package", "release", "helper"),
    [
        ("gym", "0.17", "PlainEpisodeStatistics"),
        ("gym", "0.21", "RecordEpisodeStatistics"),
        ("gymnasium", "0.29", "ArrayEpisodeStatistics"),
    ],
)
def test_the_helper_is_that_of_the_source_release(project, package, release, helper):
    project.migrate(
        f"import {package}\n{package}.wrappers.RecordEpisodeStatistics(env)\n", source=f"{package}=={release}"
    )
    assert project.read().endswith(f"\n{helper}(env)\n")


@pytest.mark.parametrize(
    ("code", "source"),
    [
        ("gymnasium.wrappers.NormalizeReward(env)", "gymnasium==1.1"),
        ("gymnasium.wrappers.RescaleAction(env, 0, 1)", "gymnasium>=0.29"),
        ("gymnasium.wrappers.vector.NormalizeReward(envs)", "gymnasium==0.29"),
        ("mine.wrappers.FrameStack(env, 2)", "gymnasium==0.29"),
    ],
)
def test_current_code_and_look_alikes_are_left(project, code, source):
    project.leaves(f"import gymnasium, mine\n{code}\n", source=source)


def test_a_target_that_still_has_the_wrapper_needs_no_helper(gym):
    code = "gym.wrappers.FrameStack(env, 3)\n"
    assert gym(code, target="gymnasium==0.29") == code


MAKER = {"envs.py": "import gym\ngym.wrappers.FrameStack(env, 2)\n"}


@pytest.mark.parametrize(("others", "tested"), [(MAKER, "AnyCopyOf(LazyFrames)"), ({}, "LazyFrames")])
def test_a_test_of_the_class_accepts_the_copy_of_another_file(project, others, tested):
    code = "import gym\nisinstance(x, (list, gym.wrappers.LazyFrames))\n"
    project.migrate({**others, "main.py": code}, source="gym==0.21")
    assert (project.read().endswith(f"isinstance(x, (list, {tested}))\n"), project.left) == (True, [])


def test_a_comparison_with_the_class_is_reported(project):
    project.migrate({**MAKER, "main.py": "import gym\ntype(x) is gym.wrappers.LazyFrames\n"}, source="gym==0.21")
    assert project.left == [(2, "gym-wrapper", "manual")]


@pytest.mark.parametrize(
    ("pin", "helper"),
    [
        ("==0.14.0", "FiringAtariPreprocessing"),
        ("==0.15.3", "FiringAtariPreprocessing"),
        ("==0.15.*", "SwappedAtariPreprocessing"),
        ("==0.17.1", "SwappedAtariPreprocessing"),
        ("==0.17.2", "AtariPreprocessing"),
    ],
)
def test_a_pin_decides_within_a_series(project, pin, helper):
    project.migrate({"requirements.txt": f"gym{pin}\n", "main.py": "import gym\ngym.wrappers.AtariPreprocessing(e)\n"})
    assert project.read().endswith(f"\n{helper}(e)\n")


@pytest.mark.parametrize(
    ("source", "key", "helper"),
    [
        ("gym==0.24", "x", "TerminalAutoReset"),
        ("gym>=0.24", "terminal_info", "TerminalAutoReset"),
        ("gym==0.25", "x", "AutoResetWrapper"),
    ],
)
def test_an_autoreset_keeps_the_keys_of_its_release(gym, source, key, helper):
    code = f'gym.wrappers.AutoResetWrapper(env)\ngym.make("Own-v0", autoreset=True)\ninfo["{key}"]\n'
    assert gym(code, source=source).startswith(f'{helper}(env)\n{helper}(gym.make("Own-v0"))\n')
