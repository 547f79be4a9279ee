import pytest

BEFORE = "from typing import Any, Callable, List\n\ndef f(é: List['é'],\n\tb: Callable): return 'é'"
AFTER = (
    "from collections.abc import Callable\nfrom typing import Any\n\ndef f(é: list['é'],\n\tb: Callable): return 'é'"
)

FORMS = {
    "no final newline": lambda text: text.encode(),
    "CRLF": lambda text: f"{text}\n".replace("\n", "\r\n").encode(),
    "CR": lambda text: f"{text}\n".replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace(",\n", ",\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    "form feed": lambda text: text.replace("\n\n", "\n\f\n\f").encode(),
    "line separator in a string": lambda text: f"'\u2028\f'\n{text}".encode(),
    "comment ending in a backslash": lambda text: f"{text}\n# \\\n".encode(),
}


@pytest.mark.parametrize("saved", FORMS.values(), ids=FORMS)
def test_every_other_byte_is_kept(project, saved):
    project.migrate({"main.py": saved(BEFORE)})
    assert (project.root / "main.py").read_bytes() == saved(AFTER)


def test_columns_count_characters(project):
    (finding,) = project.migrate("from typing import List\né = 'éé'; x: List\n").report.findings
    assert (finding.line, finding.column) == (2, 14)


@pytest.mark.parametrize(
    ("name", "data", "line", "cause"),
    [
        ("a.py", b"x = 1\nprint 'x'\n", 2, "Python 2"),
        ("a.py", b"x = 0777\n", 1, "Python 2"),
        ("a.py", b"x = `y`\n", 1, "Python 2"),
        ("a.py", b"\ndef f[T, ?](): ...\n", 2, "newer interpreter"),
        ("a.py", b"if x:\n\ta\n        b\n", 3, "tabs"),
        ("a.py", b"\n\nx = '\xe9'\n", 3, "0xe9 is not valid utf-8"),
        ("a.py", b"# coding: nothing\n", 1, "unknown encoding"),
        ("a.py", b"# coding: rot13\n", 1, "not a text encoding"),
        ("a.py", "x = 1".encode("utf-16"), 1, "UTF-16"),
        ("a.py", b"x = 1\n\0", 2, "NUL"),
        ("a.py", b"# coding: cp932\nfrom typing import List\nx: List = '\x87\x90'\n", 1, "would change other bytes"),
        ("a.ipynb", b"", 1, "not valid JSON"),
        ("a.ipynb", b'{"cells": [\n<<<<<<< HEAD', 2, "not valid JSON"),
        ("a.ipynb", b"[]", 1, "no list of cells"),
        ("a.ipynb", b'{"worksheets": []}', 1, "format 3"),
        ("a.ipynb", b'{"cells": [\n{"cell_type": "code", "source": 1}]}', 2, "cell 1 has no source"),
        ("a.ipynb", b'{"cells": [{"cell_type": "code", "source": [\n"a\\n",\n"b b"]}]}', 3, "invalid syntax"),
        ("a.yaml", b"_target_: torchrl.data.CompositeSpec\n\tb: 1\n", 2, "not valid YAML"),
    ],
)
def test_a_bad_file_is_reported_and_left_while_the_others_go_on(project, name, data, line, cause):
    project.migrate({name: data, "main.py": "from typing import List\nx: List\n"})
    assert project.left == [(line, "unreadable", "manual")]
    assert cause in project.report.remaining[0].message
    assert ((project.root / name).read_bytes(), project.read()) == (data, "x: list\n")
