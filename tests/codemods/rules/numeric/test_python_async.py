import json

import pytest

from rl_migrate.cli.main import main

OLD = "import numpy as np\nimport torch\nx = torch.ones(1).cuda(async=True).to(np.float(1), async = False)  # async=1\n"
NEW = "import torch\nx = torch.ones(1).cuda(non_blocking=True).to(float(1), non_blocking = False)  # async=1\n"


def test_the_file_is_migrated_whole_and_undo_puts_it_back(project, capsys):
    project.write({"main.py": OLD})
    main(["--diff", "."])
    assert f"-{OLD.splitlines()[-1]}\n+{NEW.splitlines()[-1]}\n" in capsys.readouterr().out
    main(["."])
    assert project.read() == NEW
    main(["undo"])
    assert project.read() == OLD


def test_a_notebooks_cell(project):
    cell = {"cell_type": "code", "source": ["%time a.cuda(async=True)\n", "f(async=1); a.copy_(b, async=True)"]}
    project.migrate({"a.ipynb": json.dumps({"cells": [cell]})})
    after = ["%time a.cuda(non_blocking=True)\n", "f(async=1); a.copy_(b, non_blocking=True)"]
    assert json.loads(project.read("a.ipynb"))["cells"][0]["source"] == after
    assert [(each.cell_line, each.column) for each in project.report.remaining] == [(2, 3)]


def test_a_parameter_moves_with_its_callers(project):
    files = {
        "util.py": "def up(x, async=False):\n    return [each.cuda(0, async) for each in x]\n",
        "main.py": "from util import up\ndef run(x, async):\n    up(x, async=not async)\nrun([], async=True)\n",
    }
    project.migrate(files)
    assert {name: project.read(name) for name in files} == {
        name: text.replace("async", "non_blocking") for name, text in files.items()
    }


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("task.delay(async=True)\n", 1),
        ("def wait(async=False):\n    return async\nwait(async=True)\n", 2),
        ("self.async = True\n", 1),
        ("def up(x, async, non_blocking):\n    x.cuda(0, async)\n", 1),
    ],
)
def test_any_other_use_is_reported_while_the_rest_is_migrated(project, code, count):
    project.rewrites(f"from typing import List\n{code}x: List\n", f"{code}x: list\n")
    assert [each[1:] for each in project.left] == [("python-async", "manual")] * count


def test_the_keyword_itself_and_text_are_left(project):
    project.leaves(
        "async def f(a='async=1'):\n    async with a: ...  # it's (async)\n    [x async for x in a]\nasYnC = 1\n"
    )


def test_run_keeps_the_line_numbers(project, capfd):
    code = "class T:\n    def cuda(self, **k): print(k)\nT().cuda(async=True)\n1 / 0\n"
    project.write({"main.py": "import helper\n", "helper.py": code})
    for script in ("main.py", "helper.py"):
        assert main(["run", script]) == 1
        out, err = capfd.readouterr()
        assert out == "{'non_blocking': True}\n"
        assert 'helper.py", line 4' in err


def test_run_of_a_notebook(project, capfd):
    source = "class T:\n    def cuda(self, **k): print(k)\nT().cuda(async=True)"
    project.write({"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": source}]})})
    assert main(["run", "a.ipynb"]) == 0
    out, err = capfd.readouterr()
    assert "{'non_blocking': True}" in out
    assert "does not parse" not in err
