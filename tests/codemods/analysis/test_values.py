"""The value analysis, asked what `probe(...)` is given."""

import ast
import random
import textwrap

import pytest

from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.analysis.names import UNKNOWN, Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.analysis.solver import Solver
from rl_migrate.codemods.analysis.values import Values


def probed(root, files):
    given = {root / name: ("import lib\n" + textwrap.dedent(text)).encode() for name, text in files.items()}
    project = Project(root, list(given), given)
    module = project.load(root / next(iter(files)))
    [call] = [each for each in module.all(ast.Call) if ast.unparse(each.func) == "probe"]
    return {describe(value) for value in Values(Names(project)).of(module, call.args[0])}


def describe(value):
    if isinstance(value, Instance):
        return value.of.node.name if isinstance(value.of, Class) else value.of.path
    return "?" if value is UNKNOWN else type(value).__name__


FIELD = "from dataclasses import dataclass, field\n@dataclass\nclass D:\n"
REACHES = {
    "assignment": "a = lib.A()\nb = a\nprobe(b)",
    "rebinding": "a = lib.B()\na = lib.A()\nprobe(a)",
    "parameter": "def f(x):\n    probe(x)\nf(lib.A())",
    "keyword": "def f(*, x):\n    probe(x)\nf(x=lib.A())",
    "default": "def f(x=lib.A()):\n    probe(x)\nf()",
    "star args": "def f(n, *xs):\n    probe(xs[0])\nf(1, lib.A())",
    "return": "def f():\n    return lib.A()\nprobe(f())",
    "tuple return": "def f():\n    return lib.B(), lib.A()\n_, a = f()\nprobe(a)",
    "abstract method": "class A:\n    @abstractmethod\n    def f(self): ...\n    def g(self):\n"
    "        probe(self.f())\nclass B(A):\n    def f(self):\n        return lib.A()",
    "closure": "def f():\n    a = lib.A()\n    return lambda: a\nprobe(f()())",
    "global": "def f():\n    global a\n    a = lib.A()\ndef g():\n    probe(a)",
    "attribute": "class C:\n    def __init__(self, x):\n        self.x = x\nprobe(C(lib.A()).x)",
    "inherited attribute": "class B:\n def f(s): probe(s.x)\nclass C(B):\n def g(s): s.x = lib.A()",
    "super": "class B:\n def __init__(s, x): probe(x)\nclass C(B):\n def __init__(s): super().__init__(lib.A())",
    "property": "class C:\n    @property\n    def x(self):\n        return lib.A()\nprobe(C().x)",
    "field's default": FIELD + "    x: object = field(default=lib.A())\nprobe(D().x)",
    "field's factory": FIELD + "    x: object = field(default_factory=lambda: lib.A())\nprobe(D().x)",
    "field set later": FIELD + "    x: lib.A = field(init=False)\nprobe(D().x)",
    "field that is assigned": FIELD + "    x: object = field(init=False)\nd = D()\nd.x = lib.A()\nprobe(d.x)",
    "field's list": FIELD + "    x: list = field(default_factory=list)\nd = D()\nd.x.append(lib.A())\nprobe(d.x[0])",
    "field's dict": FIELD + "    x: dict = field(default_factory=dict)\nd = D()\nd.x['a'] = lib.A()\n"
    "d.x['b'] = lib.B()\nprobe(d.x['a'])",
    "list": "xs = []\nxs.append(lib.A())\nfor x in xs:\n    probe(x)",
    "map": "def f(n):\n    return lib.A()\nprobe(list(map(f, 'ab'))[0])",
    "closing": "import contextlib\nwith contextlib.closing(lib.A()) as a:\n    probe(a)",
    "dict key": "d = {'a': lib.A(), 'b': lib.B()}\nprobe(d['a'])",
    "dict items": "for k, x in {k: lib.A() for k in 'ab'}.items():\n    probe(x)",
    "zip": "for b, a in zip([lib.B()], [lib.A()]):\n    probe(a)",
    "enumerate": "for n, a in enumerate([lib.A()] * 2):\n    probe(a)",
    "generator": "def f():\n    yield lib.A()\nprobe(next(f()))",
    "annotation": "def f(x: 'lib.A | None'):\n    probe(x)",
    "process": "def f(n, x):\n    probe(x)\nlib.Process(target=f, args=(1, lib.A()))",
    "recursion": "def f(x, n):\n    return f(x, n - 1) if n else x\nprobe(f(lib.A(), 3))",
    "loop": "a = lib.A()\nwhile True:\n    b = a\n    a = b\n    probe(a)",
    "fixture": "import pytest\n@pytest.fixture\ndef x():\n    yield lib.A()\ndef test(x):\n    probe(x)",
    "parametrize": "import pytest\n@pytest.mark.parametrize('n, x', [(1, lib.A())])\ndef test(n, x):\n    probe(x)",
    "guard": "class C: ...\ndef f(x):\n    if isinstance(x, C):\n        return\n    probe(x)\nf(C())\nf(lib.A())",
}


@pytest.mark.parametrize("code", REACHES.values(), ids=REACHES)
def test_a_value_is_followed(tmp_path, code):
    assert probed(tmp_path, {"main.py": code}) == {"lib.A"}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f(env):\n    probe(env)", {"?"}),
        ("from torch import nn\nxs = nn.ModuleList([lib.A()])\nprobe(xs[0])", {"lib.A", "?"}),
        ("from torch import nn\nwhile 1:\n    xs = nn.ModuleList(xs)\n    probe(xs[0])", {"?"}),
        (FIELD + "    x: object = field(default_factory=lib.A)\nprobe(D(lib.B()).x)", {"lib.A", "lib.B"}),
        ("import attrs\n@attrs.define\nclass D:\n    x = attrs.field(factory=lib.A)\nprobe(D().x)", {"lib.A", "?"}),
        ("class D:\n    x = lib.field(default=lib.A())\nprobe(D().x)", {"lib.field"}),
        ("def f(x):\n    probe(x)\nf(lib.A())\nlib.later(f)", {"lib.A", "?"}),
        ("x = lib.A()\nif lib.c:\n    x = lib.B()\nprobe(x)", {"lib.A", "lib.B"}),
        ("class C:\n    def f(s, x):\n        probe(x)\nclass D:\n    def f(s, x): ...\nD().f(lib.A())", {"?"}),
        ("class V: ...\ndef f(x):\n    if not isinstance(x, V):\n        x = V()\n    probe(x)\nf(lib.A())", {"V"}),
    ],
)
def test_doubt_is_kept_and_look_alikes_are_not_mixed(tmp_path, code, expected):
    assert probed(tmp_path, {"main.py": code}) == expected


def test_across_files_in_a_circle(tmp_path):
    files = {
        "a.py": "from b import g\ndef f(x):\n    probe(x)\n    g(x)",
        "b.py": "import a\ndef g(x):\n    a.f(x)",
        "main.py": "from b import g as run\nrun(lib.A())",
    }
    assert probed(tmp_path, files) == {"lib.A"}


def test_a_chain_longer_than_the_stack(tmp_path):
    code = "x0 = lib.A()\n" + "".join(f"x{n + 1} = x{n}\n" for n in range(2000)) + "probe(x2000)"
    assert probed(tmp_path, {"main.py": code}) == {"lib.A"}


@pytest.mark.parametrize("seed", range(20))
def test_the_solver_gives_what_is_reachable_in_any_order(seed):
    draw = random.Random(seed)
    edges = {node: draw.sample(range(60), draw.randrange(3)) for node in range(60)}
    solver = Solver(None)

    def ask(node):
        return solver.ask(node, lambda: {node}.union(*map(ask, edges[node])))

    for start in draw.sample(range(60), 60):
        reached = [start]
        for node in reached:
            reached += [each for each in edges[node] if each not in reached]
        assert ask(start) == set(reached)


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("class C:\n g = f", {"C"}),
        ("class C:\n f = f\nC().f()", {"C"}),
        ("class C:\n g = f\nf(lib.A())", {"C", "lib.A"}),
        ("class C:\n g = f\nlib.take(f)", {"C", "?"}),
        ("class C:\n g = staticmethod(f)", {"?"}),
        ("class C:\n g = lib.f\nf(lib.A())", {"lib.A"}),
    ],
)
def test_a_function_that_a_class_takes_as_a_method(tmp_path, rest, expected):
    assert probed(tmp_path, {"main.py": f"def f(it): probe(it)\n{rest}"}) == expected


def test_the_depth_at_which_a_class_is_first_met_does_not_change_its_methods(tmp_path):
    classes = """\
class Base:
    def make(self):
        raise NotImplementedError
class Middle(Base):
    def make(self):
        return lib.A()
class Leaf(Middle):
    pass
def use(one: Base):
    return one.make()
x0 = use(lib.unknown.thing[0]) or Leaf().make()
"""
    for depth in range(40):
        code = classes + "".join(f"x{n + 1} = x{n}\n" for n in range(depth)) + f"probe(x{depth})"
        assert probed(tmp_path, {"main.py": code}) == {"lib.A"}, depth
