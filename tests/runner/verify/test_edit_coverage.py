"""How much of the migration ran."""

import sys
import textwrap
import venv
from pathlib import Path

import pytest

from rl_migrate.runner.verify.edit_coverage import Edits
from rl_migrate.runner.verify.tree_diff import ChangedFile


def covered(old, new):
    """The lines of the edits that ran, did not, and may have, by Python's own line events."""
    old, new = (text and textwrap.dedent(text).encode() for text in (old, new))
    edits, executed, before = Edits([ChangedFile("a.py", old, new)]), set(), sys.gettrace()

    def trace(frame, event, argument):
        if event == "line" and frame.f_code.co_filename == "a.py":
            executed.add(frame.f_lineno)
        return trace

    sys.settrace(trace)
    try:
        exec(compile(new, "a.py", "exec"), {})
    finally:
        sys.settrace(before)
    coverage = edits.coverage({"a.py": executed & edits.watched().get("a.py", set())})
    return tuple([edit.line for edit in part] for part in (coverage.ran, coverage.missed, coverage.unsure))


@pytest.mark.parametrize(
    ("old", "new", "ran", "missed", "unsure"),
    [
        ("import os\n", "import sys\n", [1], [], []),
        ("'''a'''\nx = [1, 2]\n", "'''b'''\nx = [\n  1,  # todo\n  2,\n]\n", [], [], []),
        ("x = max(\n1,\n2,\n)\n", "x = max(\n1,\n3,\n)\n", [1], [], []),
        ("def f(a):\n  return 1\n", "def f(a: int):\n  return 2\n", [1], [2], []),
        ("x = 0\nif x:\n  y = 1\nelse:\n  y = 2\n", "x = 0\nif x:\n  y = 3\nelse:\n  y = 4\n", [5], [3], []),
        ("x = 0\nif x: y = 1\n", "x = 0\nif x: y = 2\n", [], [], [2]),
        ("x = 0\nif x:\n  y = 1\nz = 1\n", "x = 0\nif x:\n  y = 1\n  z = 1\n", [], [4], []),
        ("try:\n  x = 1\nexcept KeyError:\n  pass\n", "try:\n  x = 1\nexcept OSError:\n  pass\n", [], [3], []),
        ("match 1:\n  case 1: pass\n  case 2: pass\n", "match 1:\n  case 1: pass\n  case 3: pass\n", [], [3], []),
        ("@id\ndef f():\n  pass\n", "@str\ndef f():\n  pass\n", [1], [], []),
        ("TYPE_CHECKING = 0\n", "TYPE_CHECKING = 0\nif TYPE_CHECKING:\n  import a\n", [2], [], []),
        # A deletion ran if the run came to its place.
        ("x = 0\ny = 1\nz = 2\n", "x = 0\nz = 2\n", [2], [], []),
        ("x = 0\nif x:\n  y = 1\n  gone()\nz = 2\n", "x = 0\nif x:\n  y = 1\nz = 2\n", [], [3], []),
        ("def f():\n  gone()\n  return 1\n", "def f():\n  return 1\n", [], [2], []),
        ("x = 0\nif x:\n  a()\n  b()\nz = 2\n", "x = 0\nz = 2\n", [2], [], []),
        ("x = 0\nif x:\n  y = 1\n  gone()\nz = 2\n", "x = 0\nif x:\n  y = 1\nz = 3\n", [4], [3], []),
        # A new function, class or module is one edit, and defining it is not enough.
        ("x = 0\n", "def f():\n  a = 1\n  if not a:\n    b = 1\nx = 0\n", [], [1], []),
        ("x = 0\n", "def f():\n  a = 1\n  if not a:\n    b = 1\nx = f()\n", [1, 5], [], []),
        ("x = 0\n", "class A:\n  def f(s):\n    return 1\n  def g(s):\n    return 2\nx = A().f()\n", [1, 6], [], []),
        (None, "import os\ndef f():\n  return 1\n", [], [1], []),
        ("print 1\n", "x = 1\n", [1], [], []),
    ],
)
def test_edits_are_statements(old, new, ran, missed, unsure):
    assert covered(old, new) == (ran, missed, unsure)


def test_the_verdict_names_what_did_not_run(trees):
    script = """
        import multiprocessing, walk
        def work():
            return 1 + 0
        def never():
            print("first")
            return 1 + 0
        if __name__ == "__main__":
            walk.play(3)
            worker = multiprocessing.Process(target=work)
            worker.start(), worker.join()
    """
    trees.write(script, script.replace("1 + 0", "1").replace('            print("first")\n', ""))
    for tree in ("old", "new"):
        Path(tree, "other.py").write_text(f"a = {tree!r}\nb = {tree!r}\n")
        Path(tree, "config.yaml").write_text(f"env: {tree}\n")
        Path(tree, "requirements.txt").write_text(f"# {tree}\n")
    assert trees.verify().status == 0
    assert [line for line in trees.output.splitlines() if line.startswith(("edits", "  not"))] == [
        "edits: 1 of 4 changed statements ran (25%)",
        "  not run: new/main.py:5  return 1",
        "  not run: new/other.py  all 2 changed statements",
        "  not traced: new/config.yaml",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="names a POSIX environment's folders")
def test_runs_that_reach_no_edit_compare_only_the_environments(trees, tmp_path):
    trees.write("import walk\nwalk.play(3)\ndef learn():\n    return 1", ("return 1", "return 2"))
    for python in (sys.executable, None):
        assert trees.verify(python=python).status == 2
        assert trees.verdict.startswith("not proved: none of the migration's edits ran")
    venv.create(tmp_path / "env", symlinks=True)
    assert trees.verify(python=str(tmp_path / "env/bin/python")).status == 0
    assert "note: None of the migration's edits ran, so this compares only the two environments." in trees.output
