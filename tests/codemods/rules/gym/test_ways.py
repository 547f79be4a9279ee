"""The ways in which an env can move, and still be known as one."""

import ast

import pytest

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.rules.gym._shared.envs import Envs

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


@pytest.mark.parametrize("way", WAYS)
def test_each_way_that_a_value_moves(tmp_path, way):
    texts = {"helpers.py": HELPERS, "main.py": f"from helpers import *\n{way}\nit\n"}
    given = {tmp_path / name: text.encode() for name, text in texts.items()}
    names = Names(Project(tmp_path, sorted(given), given))
    module, envs = names.project.load(tmp_path / "main.py"), Envs(names.shared(Values))
    reads = (each for each in module.all(ast.Name) if each.id == "it" and isinstance(each.ctx, ast.Load))
    assert any(envs.objects(module, each).envs for each in reads)
