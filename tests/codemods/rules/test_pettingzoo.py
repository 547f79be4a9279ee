"""The rules for PettingZoo. The legacy programs run what they write."""

import pytest

from rl_migrate.codemods import migrate

HEAD = """\
import pettingzoo
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.classic import rps_v2
from pettingzoo.utils import wrappers

turns, both = rps_v2.env(), rps_v2.parallel_env()
"""
RESET = "class Own(ParallelEnv):\n    def reset(self{}):\n        return {}\n"
TODAY = """\
from pettingzoo import ParallelEnv
from pettingzoo.classic import connect_four_v3, rps_v2
from pettingzoo.utils import BaseWrapper, agent_selector

try:
    from pettingzoo.mpe.all_modules import mpe_environments
except ImportError:
    mpe_environments = {}
order = agent_selector.AgentSelector([0])
env = connect_four_v3.env(render_mode="human")
env.reset(seed=1)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    env.render()
first = rps_v2.parallel_env().reset()


class Own(ParallelEnv):
    def reset(self, seed=None, options=None):
        return self.start()

    def step(self, actions):
        self.dones = {}
        return self.advance(actions)


class Halved(BaseWrapper):
    def step(self, action):
        self.rewards = {}
"""


def migrated(project, code, pins):
    files = {"main.py": code, "requirements.txt": pins}
    for name, text in files.items():
        (project.root / name).write_text(text)
    report = migrate([project.root], write=True)
    assert not report.failures
    assert not migrate([project.root]).changes
    return project.read("main.py"), [each for each in report.findings if not each.fixed]


@pytest.mark.parametrize(
    ("release", "before", "after"),
    [
        ("1.17", "a, b, c, d = turns.last()", "a, b, c, d = with_done(turns.last())"),
        ("1.17", "def f(env):\n    a, b, c, d = env.step(1)", "a, b, c, d = with_dones(env.step(1))"),
        ("1.17", "import gym\ndef f(env):\n    env.seed(1)\n    return env.reset()", "seed_agents(env, 1)\n"),
        ("1.17", "import supersuit\nx = supersuit.pad_v0(both).reset()", "without_infos(supersuit.pad_v0(both).reset"),
        ("1.17", "print(turns.unwrapped.dones)", "print(dones_of(turns.unwrapped))"),
        ("1.17", "turns.unwrapped.dones['a'] = True", "turns.unwrapped.terminations['a'] = True"),
        ("1.20", "a, b = both.reset(seed=1, return_info=True)", "a, b = both.reset(seed=1)"),
        ("1.20", "a = both.reset(return_info=asked)", "a = without_infos(both.reset(), asked)"),
        ("1.20", "turns.reset(return_info=False)", "turns.reset()"),
        ("1.21", "turns.render('ansi')", "render_agents(turns, 'ansi')"),
        ("1.22", "a = both.reset(seed=1)", "a = without_infos(both.reset(seed=1))"),
        ("1.22", RESET.format(", seed=None, return_info=False, options=None", "self.a"), "return_info=True, options"),
        ("1.17", RESET.format("", "{}"), "seed=None, options=None):\n        return with_infos({})"),
        ("1.12", "from pettingzoo.utils import to_parallel\nto_parallel(turns)", "\naec_to_parallel(turns)"),
        ("1.24", "pettingzoo.utils.agent_selector([1])", "pettingzoo.utils.AgentSelector([1])"),
        ("1.17", "from pettingzoo.sisl import pursuit_v4\npursuit_v4.env()", "\npursuit_v6.env()"),
        ("1.17", "import pettingzoo.mpe.simple_v2 as own\nown.env()", "import mpe2.simple_v3 as own\n"),
        ("1.17", "import pettingzoo.mpe.simple_v2\npettingzoo.mpe.simple_v2.env()", "simple_v3.env())"),
        ("1.17", "from pettingzoo import mpe\nmpe.simple_v2.env()", "simple_v3.env())"),
        ("1.25", "from pettingzoo.mpe import simple_v3\nsimple_v3.env()", "from mpe2 import simple_v3\nsimple_v3.env"),
        (
            "1.12",
            "class Own(AECEnv):\n    metadata = {'render.modes': []}\nwrappers.to_parallel(Own())",
            "{'is_parallelizable': True, 'render_modes': []}",
        ),
    ],
)
def test_rewrites(project, release, before, after):
    text, left = migrated(project, f"{HEAD}{before}\n", f"pettingzoo=={release}.0\n")
    assert after in text
    assert not left
    assert "old_step" not in text


@pytest.mark.parametrize(
    "code",
    [
        "turns.reset()\nturns.step(0)\nboth.reset()",
        "print(turns.last()[0], turns.action_space('a').seed(1))",
        "def f(buffer):\n    return buffer.dones",
        "class Own:\n    def last(self):\n        return 1, 2, 3, 4\na, b, c, d = Own().last()",
        "import random\nrandom.seed(1)\nrandom.Random().seed(2)",
    ],
)
def test_leaves_look_alikes(project, code):
    assert migrated(project, f"{HEAD}{code}\n", "pettingzoo==1.17.0\n") == (f"{HEAD}{code}\n", [])


@pytest.mark.parametrize("pins", ["", "pettingzoo\n", "pettingzoo>=1.24\n", "pettingzoo==1.28.0\n"])
def test_leaves_todays_code(project, pins):
    assert migrated(project, TODAY, pins) == (TODAY, [])


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("from pettingzoo.classic import uno_v4", "no successor"),
        ("from pettingzoo.magent import battle_v3", "magent2"),
        ("from pettingzoo.mpe._mpe_utils.simple_env import SimpleEnv", "fourth argument"),
        ("name = 'pettingzoo.mpe.simple_tag_v2'", "mpe2.simple_tag_v4"),
        ("import copy\ncopy.deepcopy(turns)", "without the state"),
        ("seed = 1\n" + RESET.format("", "{0: seed}"), "reset takes a seed"),
    ],
)
def test_reports(project, code, said):
    _, left = migrated(project, f"{HEAD}{code}\n", "pettingzoo==1.17.0\n")
    assert [said in each.message for each in left] == [True]


def test_old_code_shows_its_age_without_pins(project):
    text, left = migrated(project, f"{HEAD}x = both.reset()\na, b, c, d = both.step({{}})\nboth.render()\n", "")
    assert "without_infos(both.reset())\na, b, c, d = with_dones(both.step({}))\nrender_agents(both)" in text
    assert not left


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("def f(env):\n    a, b, c, d = env.step(1)", ["unsafe"]),
        ("def f(env, truncations):\n    a, b, c, d = env.step(1)", []),
        ("import gymnasium\ngymnasium.make('Acrobot-v1')\ndef f(sim):\n    a, b, c, d = sim.step(1)", []),
        ("def f(env, truncations):\n    env.dones[env.possible_agents[0]] = True", ["unsafe"]),
        ("def f(env, state):\n    print(env.possible_agents, env.render(state, width=640))", []),
        ("def f(env):\n    both = env.reset()\n    first, infos = both\n    return env.possible_agents", []),
    ],
)
def test_an_unknown_env_gets_no_fix_without_a_sign_of_old_code(project, code, kinds):
    text, left = migrated(project, f"import pettingzoo\n{code}\n", "")
    assert text == f"import pettingzoo\n{code}\n"
    assert [each.kind for each in left if each.rule.startswith("pettingzoo")] == kinds


def test_old_code_dates_an_unknown_env(project):
    code = (
        "def f(env):\n    env.seed(1)\n    env.reset()\nfor _ in turns.agent_iter():\n    a, b, c, d = turns.last()\n"
    )
    assert "seed_agents(env, 1)" in migrated(project, HEAD + code, "")[0]


def test_the_pins_move_with_the_code(project):
    text, _ = migrated(project, f"{HEAD}turns.seed(1)\n", "gym==0.21.0\npettingzoo==1.14.0\n")
    assert "seed_agents(turns, 1, np_random=old_np_random)" in text
    assert project.read("requirements.txt") == "gymnasium==1.4.*\npettingzoo>=1.25\n"


@pytest.mark.parametrize(
    ("path", "pins"),
    [("mpe.simple_v2", "mpe2>=1.2\npettingzoo>=1.28\n"), ("classic.go_v5", "pettingzoo>=1.28\n")],
)
def test_the_pins_have_the_env(project, path, pins):
    migrated(project, f"from pettingzoo.{path} import env\n", "pettingzoo==1.17.0\n")
    assert project.read("requirements.txt").endswith(pins)


SEEDS = [
    "both.action_space(agent).seed(1)",
    "turns.action_spaces[agent].seed(1)",
    "space = turns.observation_space(agent)\nspace.seed(1)",
    "for space in both.action_spaces.values():\n    space.seed(1)",
    "def prepare(env):\n    for name, space in env.action_spaces.items():\n        space.seed(1)",
]


@pytest.mark.parametrize("code", SEEDS)
@pytest.mark.parametrize("head", ["", "import gym\n"])
def test_the_space_of_an_agent_keeps_its_stream(project, head, code):
    text, left = migrated(project, f"{head}{HEAD}{code}\n", "pettingzoo==1.14\ngym==0.21.0\n")
    last = text.splitlines()[-1].strip()
    assert last.startswith("seed_space(") and last.endswith(", 1, np_random=old_space_random)")
    assert last.count("seed_space") == 1 and not left


@pytest.mark.parametrize("pins", ["pettingzoo==1.17\ngym==0.23.1\n", "pettingzoo==1.24\n"])
def test_a_later_space_has_todays_stream(project, pins):
    text, left = migrated(project, f"{HEAD}{SEEDS[0]}\n", pins)
    assert text.splitlines()[-1] == SEEDS[0] and not left


@pytest.mark.parametrize("code", [SEEDS[0], "both.seed(1)"])
def test_a_seed_on_an_undated_gym_is_reported(project, code):
    (project.root / "main.py").write_text(f"{HEAD}{code}\n")
    (project.root / "requirements.txt").write_text("pettingzoo==1.17\n")
    findings = migrate([project.root]).findings
    assert [each.rule for each in findings if "the same seed now gives other" in each.message] == ["pettingzoo-call"]


@pytest.mark.parametrize(
    ("release", "before", "after"),
    [
        ("1.17", "x = both.action_space(agent).sample()", "x = plain_int(both.action_space(agent).sample())"),
        ("1.17", "x = both.action_spaces[agent].n", "x = plain_int(both.action_spaces[agent].n)"),
        ("1.17", "x = range(both.action_space(agent).n), buffer.sample(), tree.n", None),
        ("1.24", "x = both.action_space(agent).sample()", None),
    ],
)
def test_the_integers_of_an_agents_space_stay_plain(project, release, before, after):
    text, left = migrated(project, f"{HEAD}{before}\n", f"pettingzoo=={release}\n")
    assert text.splitlines()[-1] == (after or before) and not left
