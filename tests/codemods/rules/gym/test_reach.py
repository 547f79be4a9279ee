"""The sieve lets through every expression in which the value analysis finds an env."""

import ast
from pathlib import Path

import pytest

from rl_migrate.codemods.analysis.kinds import Super
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.rules.gym._shared.envs import Envs
from rl_migrate.codemods.rules.gym._shared.reach import is_in_reach
from tests.codemods.rules.gym.test_carried import WAYS as CARRIED
from tests.codemods.rules.gym.test_carried import program

PROGRAMS = Path(__file__).parents[4] / "legacy_tests/programs"
HELPERS = """
import gym as library
from gym import Wrapper as Layer
def make(): return library.make("A-v0")
def backend(): return library
class Base:
    def __init__(self, inner): self.inner = inner
    def give(self): return self.inner
"""
WAYS = [
    "it = make()",
    "it = list(map(library.make, 'ab'))[0]",
    "it = next(map(lambda _: make(), 'ab'))",
    "from contextlib import closing\nwith closing(make()) as held: it = held",
    "import helpers\nit = helpers.make()",
    "from helpers import make as other\nit = other()",
    "it = backend().wrappers.TimeLimit(None)",
    "it = library.envs.classic_control.cartpole.CartPoleEnv()",
    "it = library.spec('A-v0').make()",
    "it = list(library.envs.registry.all())[0].make()",
    "from stable_baselines3.common.monitor import Monitor\nit = Monitor(None)",
    "it = library.vector.make('A-v0').envs[0].unwrapped",
    "it = Base(make()).give()",
    "class Below(Base): ...\nit = Below(inner=make()).inner",
    "class Below(Base):\n def __init__(self): super().__init__(make())\nit = Below().inner",
    "class Mine(Layer):\n def me(self): return self\nit = Mine(None).me()",
    "class Mine(Layer):\n @classmethod\n def new(cls): return cls()\nit = Mine.new()",
    "def free(self): return self\nclass Mine(Layer):\n me = free\nit = Mine(None).me()",
    "class A:\n @property\n def p(self): return make()\nit = A().p",
    "class A:\n held = make()\nit = A.held",
    "class A: ...\na = A()\na.x = make()\nit = a.x",
    "class A:\n def __enter__(self): return make()\nwith A() as it: pass",
    "from dataclasses import dataclass\n@dataclass\nclass D:\n n: int\n e: object\nit = D(1, make()).e",
    "import dataclasses\nclass D:\n e: object = dataclasses.field(default_factory=make)\nit = D().e",
    "import attr\nclass D:\n es = attr.ib(factory=list)\nd = D()\nd.es.append(make())\nit = d.es[0]",
    "xs = []\nys = xs\nys.append(make())\nit = xs.pop()",
    "d = {'k': []}\nd['k'].extend([make()])\nit = d['k'][0]",
    "d = {}\nd['k'] = make()\nfor _, it in d.items(): pass",
    "it = {}.get('k', make())",
    "for _, (it, _) in enumerate(zip([make() for _ in 'ab'], 'ab')): pass",
    "import copy, random\nit = copy.deepcopy(random.choice(sorted((*[make()],) * 2)))",
    "it = (lambda: None or (x := make()))()",
    "def g(): yield make()\nit = next(g())",
    "def f(*rest): return rest[0]\nit = f(make())",
    "def f(a, *, b=make()): return b\nit = f(1)",
    "from functools import partial\nit = partial(make)()",
    "from functools import partial\ndef f(it): it\npartial(f, make())",
    "from threading import Thread\ndef f(it): it\ngiven = (make(),)\nThread(target=f, args=given)",
    "from typing import Optional\nMaybe = Optional['Layer']\ndef f(it: Maybe): it",
    "def f() -> Layer: return unknown()\nit = f()",
    "def f(it):\n if isinstance(it, (Layer,)): it",
    "def f():\n global it\n it = make()",
    "import pytest\n@pytest.fixture\ndef it(): yield make()\ndef test(it): it",
    "import pytest\n@pytest.mark.parametrize('it', [make()])\ndef test(it): it",
]


def holders(root, given=None):
    """Each expression that holds an env, and whether it is in reach."""
    names = Names(Project(root, sorted(given or root.rglob("*.py")), given))
    envs = Envs(names.shared(Values))
    for module in map(names.project.load, names.project.files):
        for kind in (ast.Name, ast.Attribute, ast.Call, ast.Subscript):
            for node in module.all(kind) if hasattr(module, "all") else ():
                is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
                values = (
                    [each for each in envs.values.of(module, node) if not isinstance(each, Super)] if is_read else []
                )
                if envs.held_in(values).envs:
                    yield module.text(node), is_in_reach(names, module, node)


@pytest.mark.parametrize("way", WAYS)
def test_each_way_that_a_value_moves(tmp_path, way):
    texts = {"helpers.py": HELPERS, "main.py": f"from helpers import *\n{way}\nit\n"}
    found = list(holders(tmp_path, {tmp_path / name: text.encode() for name, text in texts.items()}))
    assert ("it", True) in found
    assert [text for text, is_reached in found if not is_reached] == []


@pytest.mark.parametrize("way", CARRIED.values(), ids=CARRIED)
def test_each_roundabout_way(tmp_path, way):
    code = f"import gym\nenv = gym.make('A-v0')\n{program(way, 'gym.make(name)')[0]}"
    found = list(holders(tmp_path, {tmp_path / "main.py": code.encode()}))
    assert [text for text, is_reached in found if not is_reached] == []


def test_the_legacy_programs():
    found = [each for program in sorted(PROGRAMS.glob("gym*")) for each in holders(program)]
    assert len(found) > 500
    assert [text for text, is_reached in found if not is_reached] == []


def test_it_keeps_other_values_out(tmp_path):
    file = tmp_path / "main.py"
    code = (
        b"import gym\nenv = gym.make('A-v0')\nstate = env.reset()\nspace = gym.spaces.Discrete(2)\nenv, state, space\n"
    )
    names = Names(Project(tmp_path, [file], {file: code}))
    module = names.project.load(file)
    assert [is_in_reach(names, module, each) for each in module.tree.body[-1].value.elts] == [True, False, False]
