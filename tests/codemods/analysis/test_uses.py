"""The forward half of the flow graph, asked where the result of `source()` goes."""

import ast
import textwrap

import pytest

from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project

HEADER = "import collections, contextlib, dataclasses, functools, lib, pytest, types\nfrom lib import probe, source\n"


def followed(root, code, **others):
    """Whether it reaches `probe(...)`, and whether it goes out of sight."""
    given = {
        root / f"{name}.py": (HEADER + textwrap.dedent(text)).encode()
        for name, text in {"main": code, **others}.items()
    }
    project = Project(root, list(given), given)
    module = project.load(root / "main.py")
    [call] = [each for each in module.all(ast.Call) if ast.unparse(each.func) == "source"]
    uses = Graph(Names(project)).uses(module, call)
    probed = [each for each in uses.ends if not each.steps and each.call and ast.unparse(each.call.func) == "probe"]
    return bool(probed), bool(uses.escapes)


REACHES = {
    "assignment": "a = source()\nb = a\nprobe(b)",
    "walrus": "probe(a := source())",
    "choice": "probe(source() if lib.x else None)",
    "parameter": "def f(n, x):\n    probe(x)\nf(1, source())",
    "default": "def f(x=source()):\n    probe(x)",
    "star args": "def g(a, b):\n    probe(b)\ndef f(*xs):\n    g(*xs)\nf(1, source())",
    "star keywords": "def g(b):\n    probe(b)\ndef f(**xs):\n    g(**xs)\nf(b=source())",
    "return": "def f():\n    return 1, source()\n_, a = f()\nprobe(a)",
    "rest": "_, *rest = 1, 2, source()\nprobe(rest[1])",
    "method": "class C:\n    def f(self):\n        return source()\nprobe(C().f())",
    "attribute": "class C:\n    def __init__(self, x):\n        self.x = x\nprobe(C(source()).x)",
    "getattr": "class C:\n    x = source()\nprobe(getattr(C(), 'x'))",
    "property": "class C:\n    @property\n    def x(self):\n        return source()\nprobe(C().x)",
    "append": "xs = []\nxs.append(source())\nfor x in xs:\n    probe(x)",
    "append to a parameter": "def f(to):\n    to.append(source())\nxs = []\nf(xs)\nprobe(xs.pop())",
    "append to an attribute": "class C:\n    def __init__(self):\n        self.xs = []\n"
    "        self.xs.append(source())\nprobe(C().xs[-1])",
    "added list": "xs = []\nxs += [source()]\nxs += [1]\nprobe(xs[0])",
    "stored entry": "d = {}\nd['a'] = source()\nprobe(d.get('a'))",
    "items": "for _, x in dict(a=source()).items():\n    probe(x)",
    "pairs": "probe(dict(zip(['a'], [source()]))['a'])",
    "enumerate": "for _, x in enumerate([source()]):\n    probe(x)",
    "namespace": "probe(types.SimpleNamespace(a=source()).a)",
    "named tuple": "P = collections.namedtuple('P', 'a b')\n_, b = P(1, source())\nprobe(b)",
    "dataclass": "@dataclasses.dataclass\nclass D:\n    a: int\nprobe(D(source()).a)",
    "factory": "probe(collections.defaultdict(lambda: source())[1])",
    "closure": "def f():\n    a = source()\n    return lambda: a\nprobe(f()())",
    "table of functions": "def f():\n    return source()\nprobe({'f': f}['f']())",
    "generator": "def f():\n    yield source()\ndef g():\n    yield from f()\nprobe(next(g()))",
    "context manager": "@contextlib.contextmanager\ndef f():\n    yield source()\nwith f() as x:\n    probe(x)",
    "partial": "def f(a, b):\n    probe(b)\nfunctools.partial(f, 1)(source())",
    "given to a partial": "def f(a, b):\n    probe(a)\nfunctools.partial(f, source())(1)",
    "map": "list(map(lambda x: probe(x), [source()]))",
    "process": "def f(x):\n    probe(x)\nlib.Process(target=f, args=(source(),))",
    "fixture": "@pytest.fixture\ndef made():\n    yield source()\ndef test_it(made):\n    probe(made)",
}
MISSES = {
    "rebinding": "a = source()\na = 1\nprobe(a)",
    "other position": "a, b = source(), 1\nprobe(b)",
    "other entry": "probe({'a': source(), 'b': 1}['b'])",
    "keys": "for key in {'a': source()}:\n    probe(key)",
    "other class": "class C:\n    x = source()\nclass D:\n    x = 1\nprobe(D().x)\nprint(C().x)",
    "the function itself": "def f():\n    return source()\nprobe(f)",
}
ESCAPES = {
    "unknown callee": "def f(g):\n    g(source())",
    "no caller": "def f():\n    return source()",
    "unknown owner": "def f(o):\n    o.x = source()",
    "unknown reader": "class C:\n    x = source()\ndef f(o):\n    probe(o.x)",
    "unknown list": "def f(xs):\n    xs.append(source())",
    "locals": "def f():\n    x = source()\n    lib.g(locals())",
    "unplaced argument": "def f(a, b): ...\nf(*lib.xs, source())",
    "deep nesting": "probe([[[[[[[source()]]]]]]][0][0][0][0][0][0][0])",
    "long chain": "x0 = source()\n" + "".join(f"x{n + 1} = x{n}\n" for n in range(2100)) + "probe(x2100)",
}


@pytest.mark.parametrize("route", REACHES)
def test_a_value_is_followed(tmp_path, route):
    assert followed(tmp_path, REACHES[route]) == (True, False)


@pytest.mark.parametrize("route", MISSES)
def test_other_values_are_told_apart(tmp_path, route):
    assert followed(tmp_path, MISSES[route]) == (False, False)


@pytest.mark.parametrize("route", ESCAPES)
def test_a_path_that_is_not_followed_is_marked(tmp_path, route):
    assert followed(tmp_path, ESCAPES[route]) == (False, True)


def test_a_value_is_followed_into_other_files(tmp_path):
    assert followed(tmp_path, "a = source()", other="import main\nprobe(main.a)") == (True, False)
