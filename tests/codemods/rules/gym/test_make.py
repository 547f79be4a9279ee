"""gym-make, and the other rules' parts on what `make` gave."""

import pytest

OWN = """\
class Own(gym.Env):
    action_space = observation_space = gym.spaces.Discrete(2)

    def __init__(self, log=None, max_episode_steps=7):
        self.log = log

"""
REGISTER = 'gym.register("Own-v0", entry_point=Own{})\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("n = env.unwrapped.spec.max_episode_steps", "n = time_limit_of(env.unwrapped.spec)"),
        ("spec = env.unwrapped.spec\nn = spec.timestep_limit", "spec = env.unwrapped.spec\nn = time_limit_of(spec)"),
        ("n = env.spec.max_episode_steps", None),
        ('n = gym.spec("CartPole-v0").max_episode_steps', None),
    ],
)
def test_the_limit_of_the_env_inside_is_looked_up(gym, before, after):
    assert gym(f"{before}\n") == f"{after or before}\n"


def test_an_env_that_reads_its_own_limit(gym):
    code = OWN + "    def left(self):\n        return self.spec.max_episode_steps\n"
    assert gym(code).endswith("return time_limit_of(self.spec)\n")


def test_an_assignment_that_no_longer_reaches_the_env_is_reported(gym, project):
    gym("env.spec.reward_threshold = 1\n")
    assert project.left == []
    gym("env.spec.reward_threshold = 1\nprint(env.unwrapped.spec.reward_threshold)\n")
    assert [each.rule for each in project.report.findings if not each.fixed] == ["gym-make"]


@pytest.mark.parametrize(("source", "is_moved"), [("gym==0.23", True), ("gym==0.26", False)])
def test_a_keyword_that_make_took_over_still_reaches_the_env(gym, source, is_moved):
    code = gym(OWN + REGISTER.format("") + 'gym.make("Own-v0", max_episode_steps=2, log=1)\n', source)
    assert code.endswith('gym.make(spec_with("Own-v0", max_episode_steps=2), log=1)\n') == is_moved


@pytest.mark.parametrize(
    ("kwargs", "is_shared"),
    [('{"log": log}', True), ("dict(log=log)", True), ('{"log": []}', False), ('{"log": n}', False)],
)
def test_registered_objects_are_not_copied(gym, kwargs, is_shared):
    code = gym(f"{OWN}log, n = [], 1\n" + REGISTER.format(f", kwargs={kwargs}"))
    assert (f"kwargs=SharedKwargs({kwargs})" in code) == is_shared


@pytest.mark.parametrize(
    ("use", "source", "is_bare"),
    [
        ("isinstance(own, Own)", "gym==0.17", True),
        ("own.step(0)", "gym==0.17", True),
        ("own.reset()\nown.step(0)", "gym==0.17", False),
        ("isinstance(own, Own)", "gym==0.23", False),
    ],
)
def test_make_gives_the_env_itself_where_the_program_needs_that(gym, use, source, is_bare):
    code = gym(OWN + REGISTER.format("") + f'own = gym.make("Own-v0")\n{use}\n', source)
    assert ("order_enforce=False, disable_env_checker=True)" in code) == is_bare


@pytest.mark.parametrize(
    ("source", "test"), [("gym==0.21", 'getattr(self, "action_space", None)'), ("gym==0.23", None)]
)
def test_a_space_that_is_not_set_yet_is_none(gym, source, test):
    code = "class Own(gym.Env):\n    def is_new(self):\n        return {} is None\n"
    assert gym(code.format("self.action_space"), source) == code.format(test or "self.action_space")


def test_a_board_is_still_printed_by_an_env_that_is_built_by_its_class(gym):
    code = gym("gym.envs.toy_text.TaxiEnv().render()\n", "gym==0.21")
    assert code == 'print(render_as(gym.envs.toy_text.TaxiEnv(), "ansi"), end="")\n'
