"""The flow graph, asked what made the argument of `probe(...)`."""

import ast
import textwrap

import pytest

from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.names import UNKNOWN, Names
from rl_migrate.codemods.analysis.project import Project


def probed(root, text, **others):
    files = {"main": text, **others}
    given = {root / f"{name}.py": ("import lib\n" + textwrap.dedent(each)).encode() for name, each in files.items()}
    project = Project(root, list(given), given)
    module = project.load(root / "main.py")
    [call] = [each for each in module.all(ast.Call) if ast.unparse(each.func) == "probe"]
    return {describe(each) for each in Graph(Names(project)).origins(module, call.args[0])}


def describe(origin):
    return "?" if origin is UNKNOWN else ast.unparse(origin.node) + "".join(f" @{each}" for each in origin.items)


ROUTES = {
    "variable": "x = lib.a() + 1\nprobe(x)",
    "attribute": "class A:\n    def __init__(self):\n        self.x = lib.a() + 1\nprobe(A().x)",
    "parameter": "def f(x: lib.T):\n    probe(x)\nf(lib.a() + 1)",
    "return": "def f():\n    return 2, lib.a() + 1\n_, x = f()\nprobe(x)",
    "list": "xs = []\nxs.append(lib.a() + 1)\nfor i, x in enumerate(xs):\n    probe(x)",
    "dict": "d = {'a': lib.a() + 1, 'b': 2}\nprobe(d.get('a'))",
    "namespace": "import types\nn = types.SimpleNamespace(x=lib.a() + 1)\nprobe(n.x)",
    "named tuple": "import collections\nR = collections.namedtuple('R', 'a b')\n_, x = R(2, lib.a() + 1)\nprobe(x)",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass R:\n    a: int\nprobe(R(lib.a() + 1).a)",
    "closure": "def f(x):\n    return lambda: x\nprobe(f(lib.a() + 1)())",
    "generator": "def f():\n    yield lib.a() + 1\nprobe(next(f()))",
    "property": "class A:\n    @property\n    def x(self):\n        return lib.a() + 1\nprobe(A().x)",
    "partial": "import functools\ndef f():\n    return lib.a() + 1\nprobe(functools.partial(f)())",
    "fixture": "import pytest\n@pytest.fixture\ndef x():\n    return lib.a() + 1\ndef test(x):\n    probe(x)",
    "forward": "from torch import nn\nclass N(nn.Module):\n    def forward(s): return lib.a() + 1\nprobe(N()())",
    "copy": "import copy\nprobe(copy.deepcopy(lib.a() + 1))",
}


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_leads_to_the_making_expression(tmp_path, route):
    assert probed(tmp_path, ROUTES[route]) == {"lib.a() + 1"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def f(x):\n    probe(x)", {"?"}),
        ("x = 0\nfor _ in lib.a:\n    x += 1\nprobe(x)", {"0", "x += 1"}),
        ("for a, b in lib.rows():\n    probe(b)", {"lib.rows() @None @1"}),
        ("x = lib.a()\nprobe(x[0])", {"x[0]"}),
        ("x = lib.a()\nprobe(x.data)", {"x.data"}),
        ("d = {1: 2}\nprobe(d.values())", {"{1: 2} @values()"}),
        ("probe(max(1, 2))", {"max(1, 2)"}),
    ],
)
def test_what_is_not_followed_is_named(tmp_path, text, expected):
    assert probed(tmp_path, text) == expected


def test_another_file(tmp_path):
    assert probed(tmp_path, "import other\nprobe(other.X)", other="X = lib.a()") == {"lib.a()"}


def test_past_the_bound_on_an_answer_lies_the_unknown(tmp_path):
    assert "?" in probed(tmp_path, "def f(x):\n    probe(x)\n" + "".join(f"f({n})\n" for n in range(300)))


def test_a_chain_of_classes_may_be_deeper_than_the_stack(tmp_path):
    chain = "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1200))
    assert probed(tmp_path, f"class C0:\n    x = lib.a()\n{chain}probe(C1200.x)") == {"lib.a()"}


def test_a_container_that_is_followed_past_the_bound_may_hold_anything(tmp_path):
    aliases = "".join(f"x{n + 1} = x{n}\n" for n in range(100))
    assert probed(tmp_path, f"x0 = [1]\n{aliases}x100.append(2)\nprobe(x0[0])") == {"1", "?"}
