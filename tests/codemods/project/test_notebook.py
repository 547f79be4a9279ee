import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_migrate.codemods import migrate
from rl_migrate.codemods.project.document import Splice
from rl_migrate.codemods.project.magics import mask
from rl_migrate.codemods.project.notebook import Notebook
from rl_migrate.codemods.rules import UNREADABLE

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
IMPORT = "from torchrl.data import CompositeSpec"
OUTPUTS = [{"output_type": "stream", "text": ["CompositeSpec é\n"], "source": "CompositeSpec"}]
LAYOUTS = [{"indent": 1, "ensure_ascii": False}, {"indent": "\t"}, {"separators": (",", ":")}, {}]


def notebook(*sources, as_lines=True, metadata=None, **layout):
    cells = [
        {"cell_type": "code", "outputs": OUTPUTS, "source": each.splitlines(keepends=True) if as_lines else each}
        for each in sources
    ]
    text = {"cell_type": "markdown", "source": ["CompositeSpec"]}
    return json.dumps({"cells": [text, *cells], "metadata": metadata or {}, "nbformat": 4}, **layout).encode()


def migrated(project, *sources):
    project.migrate({"a.ipynb": notebook(*sources)})
    return ["".join(cell["source"]) for cell in json.loads(project.read("a.ipynb"))["cells"][1:]]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("as_lines", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_cells_share_a_scope_and_all_else_keeps_its_bytes(project, layout, as_lines, newline):
    before = notebook(f"# é\n{IMPORT}, TensorDict", "CompositeSpec('é')\n", as_lines=as_lines, **layout)
    imports = "# é\nfrom tensordict import TensorDict\nfrom torchrl.data import Composite"
    after = notebook(imports, "Composite('é')\n", as_lines=as_lines, **layout)
    project.migrate({"a.ipynb": before.replace(b"\n", newline)})
    assert project.read("a.ipynb").encode() == after.replace(b"\n", newline)


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\n!pip install (a \\\n  b\n{}",
        "%%time\n{}",
        "#@title A\n%%capture out\n{}",
        "%time {}",
        "%time a = \\\n  {}  # why",
        "a = %time {}",
        "a = %timeit -o -n 3 -r2 {}",
        "%%timeit -n 3 a = {0}\n{0}",
        "%prun -s time -q {}",
        "if a:\n    %time for _ in a: {0}\n    %time {0}\nelse:\n    pass",
        "files = !ls\n{}",
        "print?\n??print\n{}",
        "pip install torchrl\n{}",
        "if a:\n    !ls\n{}",
        "a = (5\n% 3)\nb = '''\n!ls\n'''\n{}",
        "await ready()\n{}",
        "  a = 1\n  {}",
    ],
)
def test_the_python_among_ipythons_syntax_is_migrated(project, cell):
    assert migrated(project, IMPORT, cell.format("CompositeSpec()"))[1] == cell.format("Composite()")


def test_a_cell_of_another_language_is_left(project):
    assert migrated(project, f"%%bash\n{IMPORT}") == [f"%%bash\n{IMPORT}"]


def test_a_name_that_a_magic_uses_stays(project):
    cells = migrated(project, IMPORT, "!echo {CompositeSpec}")
    assert cells == ["from torchrl.data import Composite as CompositeSpec", "!echo {CompositeSpec}"]


MAKE = "import gym\nenv = gym.make('CartPole-v1')"
ENV = "import gym\nclass Walk(gym.Env):\n    def reset(self):\n        return 0\n"


def left(project, *sources):
    report = project.migrate({"a.ipynb": notebook(*sources), "requirements.txt": "gym==0.21.0\n"}).report
    return [(each.rule, each.cell, each.cell_line) for each in report.remaining]


def cells(project):
    return ["".join(cell["source"]) for cell in json.loads(project.read("a.ipynb", todos=True))["cells"][1:]]


@pytest.mark.parametrize("bad", ["a = 1\nrate = # your answer", "!ls\nprint 'a'", "  a = 1\n  b = (", "a\n'open"])
def test_a_cell_that_does_not_parse_is_reported_and_the_others_are_migrated(project, bad):
    assert left(project, MAKE, bad, "obs = env.reset()") == [(UNREADABLE.name, 3, 2)]
    assert cells(project) == [MAKE.replace("import gym", "import gymnasium as gym"), bad, "obs, _ = env.reset()"]


def test_a_name_that_such_a_cell_uses_stays(project):
    assert migrated(project, IMPORT, "CompositeSpec(")[0] == "from torchrl.data import Composite as CompositeSpec"


def test_such_a_cell_can_be_silenced(project):
    assert left(project, "rate = # rl-migrate: ignore") == []


@pytest.mark.parametrize("cell", ["rate = {}", "%%writefile a.py\n{}", "{}"])
def test_a_comment_in_any_cell_skips_the_whole_notebook(project, cell):
    project.leaves({"a.ipynb": notebook(MAKE, f"%%file b.py\n{ENV}", cell.format("# rl-migrate: skip-file"))})


def test_a_timed_statement_is_migrated(project):
    assert left(project, MAKE, "%time s = env.reset()\nprint(s[0])") == []
    assert cells(project)[1] == "%time s, _ = env.reset()\nprint(s[0])"


def test_a_timed_step_stays_on_its_line(project):
    assert left(project, MAKE, "%timeit s, r, done, info = env.step(0)\nprint(1)") == []
    first, second = cells(project)[1].splitlines()
    assert (first.startswith("%timeit s, r, "), "truncated" in first, second) == (True, True, "print(1)")


@pytest.mark.parametrize("magic", ["%%writefile walk.py", "%%file 'walk.py'", "%%writefile /content/walk.py"])
def test_a_written_module_moves_with_the_cells_that_import_it(project, magic):
    assert left(project, f"{magic}\n{ENV}", "from walk import Walk\nobs = Walk().reset()") == []
    written, user = cells(project)
    assert written.startswith(f"{magic}\nimport gymnasium as gym\n")
    assert "return 0, {}" in written
    assert user == "from walk import Walk\nobs, _ = Walk().reset()"


@pytest.mark.parametrize("magic", ["%%writefile other.py", "%%python3", "%%script python"])
def test_a_written_module_has_its_own_names(project, magic):
    other = f"{magic}\nfrom mine import CompositeSpec\nCompositeSpec()"
    before = IMPORT, other, f"{magic}\n{IMPORT}\nCompositeSpec()", "CompositeSpec()"
    assert migrated(project, *before) == [each if each == other else each.replace("Spec", "") for each in before]


def test_an_appended_cell_goes_on_in_the_class(project):
    head, tail = ENV.split("    def")
    assert left(project, f"%%writefile a.py\n{head}    size = 1\n", f"%%writefile a.py -a\n    def{tail}") == []
    assert "return 0, {}" in cells(project)[1]


def test_a_module_that_is_written_in_several_cells(project):
    assert left(project, f"%%writefile run.py\n{MAKE}\n", "a = 1", "%%writefile -a run.py\nobs = env.reset()") == []
    assert cells(project)[2] == "%%writefile -a run.py\nobs, _ = env.reset()"


@pytest.mark.parametrize("cell", ["%time {}\n!ls", "%%writefile b.py\nimport gym\n{}", "%%time\n!ls\n{}"])
def test_a_todo_comment_goes_behind_the_code_and_is_read_again(project, cell):
    line = "gym.wrappers.Monitor"
    [(rule, *place)] = left(project, "import gym", "a = (", cell.format(line))[1:]
    assert cell.format(f"{line}  # rl-migrate: todo[{rule}] from gym==0.21").replace("import gym", "") in [
        each.replace("import gymnasium as gym", "") for each in cells(project)
    ]
    assert [(each.rule, each.cell, each.cell_line) for each in migrate(".").remaining][1:] == [(rule, *place)]


def test_python_under_an_unknown_magic_is_reported(project):
    assert left(project, MAKE, "%%px\nobs = env.reset()", "%%js\nalert(1)") == [(UNREADABLE.name, 3, 1)]


def test_an_import_stays_in_its_cell(project):
    cells = migrated(project, "from tensordict import pad", "from torchrl.data import TensorDict")
    assert cells == ["from tensordict import pad", "from tensordict import TensorDict"]


def test_a_cell_may_end_up_empty(project):
    assert migrated(project, "from typing import List", "x: List") == ["", "x: list"]


def test_a_notebook_of_another_language_is_left(project):
    project.leaves({"a.ipynb": notebook("x <- c(1) %% 2 y", metadata={"kernelspec": {"language": "R"}})})


def test_a_finding_names_its_cell_and_its_line_of_the_file(project):
    data = notebook("a = 1", "!ls\nfrom tensordict import SavedTensorDict", indent=1)
    (finding,) = project.migrate({"a.ipynb": data}).report.findings
    assert (finding.cell, finding.cell_line) == (3, 2)
    assert b"SavedTensorDict" in data.splitlines()[finding.line - 1]


@quick
@given(st.lists(st.text('ab é"\\\n%!?=(😀', max_size=12), max_size=3), st.sampled_from(LAYOUTS), st.booleans())
def test_an_edit_changes_only_its_own_text(sources, layout, as_lines):
    document = Notebook(notebook(*sources, "a\nOLD = 1", *sources, as_lines=as_lines, **layout))
    start = document.code.index(b"OLD")
    assert document.render([Splice(start, start + 3, b"NEW\nX")]) == notebook(
        *sources, "a\nNEW\nX = 1", *sources, as_lines=as_lines, **layout
    )


@quick
@given(st.lists(st.sampled_from(["%", "%%", "!", "a", " ", "é", "=", "?", "\\", "\n", "\r\n", "'", "(", "time"])))
def test_masking_moves_no_byte(pieces):
    cell = "".join(pieces).encode()
    assert list(map(len, mask(cell).code.splitlines(True))) == list(map(len, cell.splitlines(True)))
