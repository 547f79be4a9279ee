import ast

import pytest

from rl_migrate.codemods.analysis.names import Defined, External, Names
from rl_migrate.codemods.analysis.project import Project


def origins(project, files):
    """What the argument of `probe(...)` in main.py can refer to."""
    project.write(files if isinstance(files, dict) else {"main.py": files})
    names = Names(Project(project.root, sorted(project.root.rglob("*.py"))))
    module = names.project.load(project.root / "main.py")
    (call,) = (each for each in module.all(ast.Call) if ast.unparse(each.func) == "probe")
    return {
        each.path if isinstance(each, External) else "own" if isinstance(each, Defined) else "unknown"
        for each in names.origins(module, call.args[0])
    }


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import a.b\nprobe(a.b.x)", {"a.b.x"}),
        ("import a.b as c\nprobe(c.x)", {"a.b.x"}),
        ("probe(len)", {"builtins.len"}),
        ("probe(x)", {"unknown"}),
        ("from a import x\nprobe(x)\nfrom b import x", {"a.x"}),
        ("from a import x\nfrom b import x\nprobe(x)", {"b.x"}),
        ("from a import x\nif c:\n    from b import x\nprobe(x)", {"a.x", "b.x"}),
        ("try:\n    from a import x\nexcept E:\n    x = None\nprobe(x)", {"a.x", "own"}),
        ("from a import x\nwhile c:\n    probe(x)\n    from b import x", {"a.x", "b.x"}),
        ("def f():\n    from a import x\n    if c:\n        x = 1\n        return\n    probe(x)", {"a.x"}),
        ("from a import x\ndef f(): probe(x)\nfrom b import x", {"a.x", "b.x"}),
        ("from a import x\ndef f():\n    probe(x)\n    x = 1", {"own"}),
        ("from a import x\ndef f(x=probe(x)): ...", {"a.x"}),
        ("from a import x\ndef f():\n    global x\n    x = 1\nprobe(x)", {"a.x", "own"}),
        ("from a import x\nclass C:\n    x = 1\n    def f(self): probe(x)", {"a.x"}),
        ("from a import x\nclass C:\n    x = probe(x)", {"a.x"}),
        ("from a import x\nclass C:\n    x: probe(x) = None", {"a.x", "own"}),
        ("from a import x\n[x for x in probe(x)]", {"a.x"}),
        ("from a import x\n[probe(x) for x in y]", {"own"}),
        ("from a import x\n[x := 1 for _ in y]\nprobe(x)", {"a.x", "own"}),
        ("from typing import *\nprobe(List)", {"typing.List"}),
        ("from a import x\nfrom b import *\nprobe(x)", {"a.x", "unknown"}),
        ("from a import x\nfrom torchrl.data import *\nprobe(x)", {"a.x"}),
        ("import a\nfrom b import *\nprobe(a.x)", {"a.x"}),
    ],
)
def test_scopes_and_flow(project, code, expected):
    assert origins(project, code) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"own.py": "from a import y as x"}, {"a.y"}),
        ({"own/__init__.py": "from .inner import *", "own/inner.py": "from a import x"}, {"a.x"}),
        ({"own/__init__.py": "from .inner import *", "own/inner.py": "from a import x\n__all__ = []"}, {"unknown"}),
        ({"own.py": "from other import x", "other.py": "from own import x"}, {"unknown"}),
        ({"own.py": "print 'x'"}, {"unknown"}),
        ({"own.py": "x = 1"}, {"own"}),
    ],
)
def test_re_exports(project, files, expected):
    assert origins(project, {**files, "main.py": "from own import x\nprobe(x)"}) == expected


@pytest.mark.parametrize("step", [1, -1], ids=["layers", "circles"])
@pytest.mark.parametrize(("first", "expected"), [("from a import x", {"a.x"}), ("from a import *", {"unknown"})])
def test_star_imports_with_very_many_paths(project, step, first, expected):
    def stars(number):
        others = [*range(number + 1, min(number + 3, 60) if step < 0 else 0), *range(max(number - 5, 0), number)]
        return "".join(f"from m{each} import *\n" for each in others)

    files = {f"m{number}.py": stars(number) for number in range(60)}
    files["m0.py"] += first
    assert origins(project, {**files, "main.py": "from m59 import *\nprobe(x)"}) == expected
