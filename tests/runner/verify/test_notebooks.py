"""`run` and `verify` on notebooks."""

import ast
import json
import os
import sys
import venv
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.runner import notebook_display, notebook_kernel, notebook_magics
from rl_migrate.runner.verify.isolation.overlays import Overlays

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")


def save(file, *sources):
    """The first cell is text, so the sources are cells 2, 3 and so on."""
    cells = [{"cell_type": "markdown", "source": ["# Title"]}]
    for source in sources:
        source, tags = (source, []) if isinstance(source, str) else source
        cells.append({"cell_type": "code", "metadata": {"tags": tags}, "source": source.splitlines(keepends=True)})
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1))


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("setup.cfg").touch()

    def call(*sources, flags=()):
        save("work/a.ipynb", *sources)
        return main(["run", *flags, "work/a.ipynb"]), *capfd.readouterr()

    return call


def test_cells_run_in_order_in_the_notebooks_folder_with_their_magics(run):
    status, out, _ = run(
        "%matplotlib inline\n%load_ext autoreload\nimport os\nname = 'made'\nlen?",
        "from __future__ import annotations\n!mkdir -p {name}/in\n%cd $name\n%env SPEED=3",
        "%%time\ndef f(a: Unknown): return 7 % \\\n 4\nx = %time f(1)\n%timeit -n 5 print('once')",
        "  %time for n in range(2): print(n)\n  found = !ls",
        "%%writefile helper.py\nVALUE = 5",
        "%%writefile -a helper.py\nMORE = 6\n",
        ("print('skipped')", ["skip-execution"]),
        ("1 / 0\nprint('not reached')", ["raises-exception"]),
        "import asyncio, helper\nawait asyncio.sleep(0)\n%run helper.py\nget_ipython().system('echo hi')",
        "print(os.getcwd().split('/')[-2:], os.environ['SPEED'], x, found, helper.VALUE, MORE, '''\n!text''')",
    )
    assert (status, out) == (0, "once\n0\n1\nhi\n['work', 'made'] 3 3 ['in'] 5 6 \n!text\n")


@pytest.mark.parametrize("flags", [[], ["--shell"]])
def test_nothing_is_installed_and_other_shell_lines_run_only_if_asked(run, tmp_path, monkeypatch, flags):
    Path("bin").mkdir()
    for name in ("pip", "apt-get", "wget"):
        Path("bin", name).write_text(f"#!/bin/sh\necho {name} >> {tmp_path}/called\n")
        Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}")
    Path("called").touch()
    status, _, errors = run(
        "!pip install \\\n  gym\n%pip install gym\npip install gym\n!apt-get -y install xvfb",
        "if True:\n    !wget data\n!mkdir a; wget data\nword = 'a; wget b'\nget_ipython().system('pip install gym')",
        "%%bash\npip install gym\nwget data",
        "!echo {word}",
        flags=flags,
    )
    assert (status, Path("called").read_text().split()) == (0, ["wget"] * 4 * len(flags))
    assert "since no package is ever installed: `!pip install    gym` (work/a.ipynb:cell 2:1)" in errors
    assert ("without --shell: `!wget data` (work/a.ipynb:cell 3:2)" in errors) == (not flags)


def test_old_code_is_rewritten_in_memory_and_lines_are_named_by_cell(run):
    status, out, errors = run(
        "!pip install x\nimport collections, warnings\ndef fail():\n    warnings.warn('soon')\n    1 / 0",
        "%%writefile helper.py\nfirst = zip(*[(1, 2)])[0]",
        "import helper\nprint(zip(*[(1, 2), (3, 4)])[0], helper.first, isinstance({}, collections.Mapping))\nfail()",
    )
    assert (status, out) == (1, "(1, 3) (1,) True\n")
    assert 'a.ipynb", cell 4, line 3, in <module>\n    fail()' in errors
    assert 'a.ipynb", cell 2, line 5, in fail\n    1 / 0' in errors
    assert "a.ipynb:cell 2:4: UserWarning: soon" in errors
    assert "work/a.ipynb:cell 3:2, work/a.ipynb:cell 4:2" in errors
    assert "notebook_kernel" not in errors


def test_the_cells_before_a_broken_one_run(run):
    status, out, errors = run("print(1)", "x = 1\ny = (", "print(2)")
    assert (status, out) == (1, "1\n")
    assert "work/a.ipynb:cell 3:2 does not parse" in errors
    assert 'a.ipynb", cell 3, line 2' in errors


def test_a_spawned_worker_does_not_run_the_notebook_again(run):
    code = "with multiprocessing.get_context('spawn').Pool(1) as pool:\n    print(pool.map(abs, [-1]))"
    assert run("import multiprocessing", code)[:2] == (0, "[1]\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"cells": [', "a.ipynb:2: the notebook cannot be run, since it is not valid JSON"),
        ("[]", "since it has no list of cells"),
        ('{"cells": [{"cell_type": "code"}]}', "since cell 1 has no source text"),
        (
            '{"cells": [{"cell_type": "code", "source": "1"}], "metadata": {"kernelspec": {"language": "R"}}}',
            "no cell of Python",
        ),
    ],
)
def test_a_broken_notebook_is_named_with_the_cause(trees, capsys, text, cause):
    trees.write("")
    save("new/a.ipynb", "1")
    Path("old/a.ipynb").write_text(text)
    assert trees.verify(script=["a.ipynb"]).status == 2
    assert "old/a.ipynb" in trees.errors and cause in trees.errors
    assert (main(["run", "old/a.ipynb"]), cause in capsys.readouterr().err) == (2, True)


@pytest.mark.parametrize("old_side", ["empty environment", "shims"])
def test_verify_names_the_difference_and_the_edits_by_cell(trees, tmp_path, old_side):
    trees.write("")
    for tree, speed in (("old", 1.0), ("new", 2.0)):
        save(
            f"{tree}/a.ipynb",
            f"!pip install {tree}\nfrom IPython.display import HTML, clear_output, display\nimport walk",
            f"%%writefile helper.py\nused = {speed}\ndef unused():\n    return {speed}",
            "import helper\ndisplay(HTML('x')), clear_output()\n"
            f"env = walk.Walk()\nenv.reset()\n%time env.step({speed})",
            f"if False:\n    print({speed})",
        )
    venv.create(tmp_path / "env", symlinks=True)
    python = None if old_side == "shims" else str(tmp_path / "env/bin/python")
    assert trees.verify("--report", "page.html", python=python, script=["a.ipynb"]).status == 1
    for part in (
        "old/a.ipynb:cell 4:5  %time env.step(1.0)",
        "new/a.ipynb:cell 4:5  %time env.step(2.0)",
        "edits: 2 of 4 changed statements ran",
        "not run: new/a.ipynb:cell 3:4  return 2.0",
        "not run: new/a.ipynb:cell 5:2  print(2.0)",
        "`!pip install new` (new/a.ipynb:cell 2:1)",
    ):
        assert part in trees.output
    assert "@@ cell 5" in Path("page.html").read_text("utf-8")


@pytest.mark.stack
@pytest.mark.parametrize(("side", "place"), [("old", "cell 3:2"), ("new", "cell 4:2")])
def test_the_verdicts_own_sentences_name_lines_by_cell(trees, side, place):
    pytest.importorskip("torch")
    trees.write("")
    for tree, padding in (("old", []), ("new", ["x = 1\ny = 2"])):
        idle = "import torch\ntorch.optim.SGD([torch.ones(1, requires_grad=True)], 1)" if tree == side else "pass"
        save(f"{tree}/a.ipynb", "import walk", *padding, idle, "walk.play(3)")
    assert f"the {side} side builds at a.ipynb:{place} never stepped" in trees.verify(script=["a.ipynb"]).verdict


def test_an_error_that_later_output_has_buried_is_named_by_cell(trees):
    trees.write("")
    for tree, last in (("old", "pass"), ("new", "1 / 0")):
        save(f"{tree}/a.ipynb", "import atexit, os, walk\natexit.register(os.write, 2, b'more\\n' * 50)", last)
    assert "  | new/a.ipynb:cell 3:1: ZeroDivisionError" in trees.verify(script=["a.ipynb"]).output


def test_in_copies_a_notebooks_absolute_path_leads_to_no_original(trees, tmp_path, monkeypatch):
    monkeypatch.setattr(Overlays, "is_possible", lambda self: False)
    trees.write("")
    for tree in ("old", "new"):
        save(f"{tree}/a.ipynb", f"import walk\nwalk.play(3)\n!touch {tmp_path}/new/made")
    assert (trees.verify(script=["a.ipynb"]).status, Path("new/made").exists()) == (0, False)


@pytest.mark.parametrize("module", [notebook_display, notebook_kernel, notebook_magics])
def test_what_the_old_python_runs_parses_on_3_7_and_needs_nothing_installed(module):
    tree = ast.parse(Path(module.__file__).read_bytes(), feature_version=(3, 7))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    names = {getattr(node, "module", None) or node.names[0].name for node in imports}
    assert {name for name in names if name.partition(".")[0] not in sys.stdlib_module_names} <= {
        notebook_display.__name__,
        notebook_magics.__name__,
    }
