import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_migrate.codemods.project.document import Splice
from rl_migrate.codemods.project.magics import mask
from rl_migrate.codemods.project.notebook import Notebook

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
        "files = !ls\n{}",
        "print?\n??print\n{}",
        "pip install torchrl\n{}",
        "if a:\n    !ls\n{}",
        "a = (5\n% 3)\nb = '''\n!ls\n'''\n{}",
        "await ready()\n{}",
        "  a = 1\n  {}",
    ],
)
def test_ipythons_syntax_is_passed_over(project, cell):
    assert migrated(project, IMPORT, cell.format("CompositeSpec()"))[1] == cell.format("Composite()")


def test_a_cell_of_another_language_is_left(project):
    assert migrated(project, f"%%bash\n{IMPORT}") == [f"%%bash\n{IMPORT}"]


def test_a_name_that_a_magic_uses_stays(project):
    cells = migrated(project, IMPORT, "%timeit CompositeSpec()")
    assert cells == ["from torchrl.data import Composite as CompositeSpec", "%timeit CompositeSpec()"]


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
    assert list(map(len, mask(cell)[0].splitlines(True))) == list(map(len, cell.splitlines(True)))
