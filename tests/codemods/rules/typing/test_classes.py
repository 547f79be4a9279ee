import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x: Dict[str, List[Tuple[()]]]", "x: dict[str, list[tuple[()]]]"),
        ("Table = Dict[List, Tuple]\nx: Table", "Table = dict[list, tuple]\nx: Table"),
        ("class Own(Dict[List, Tuple]): ...", "class Own(dict[list, tuple]): ..."),
        ("isinstance(x, (Dict, List, Tuple))", "isinstance(x, (dict, list, tuple))"),
        (
            "def f(a):\n    # type: (Dict) -> List[Tuple]\n    ...",
            "def f(a):\n    # type: (dict) -> list[tuple]\n    ...",
        ),
        ("x: \"Dict[List, 'Tuple']\"", "x: \"dict[list, 'tuple']\""),
    ],
)
def test_types_become_builtins_and_their_import_goes(project, before, after):
    project.rewrites(f"from typing import Dict, List, Tuple\n\n{before}\n", f"{after}\n")


@pytest.mark.parametrize(
    "use", ["f(List)", "kind is List", "Kind = List[int]\nprint(Kind)", "TABLE[List]", "x: Literal['List']"]
)
def test_a_use_as_an_object_is_left(project, use):
    project.leaves(f"from typing import List, Literal\n{use}\n")


def test_the_classes_of_collections_are_imported(project):
    project.rewrites(
        "from typing import DefaultDict, Deque\nx: DefaultDict[str, Deque]\n",
        "from collections import defaultdict, deque\nx: defaultdict[str, deque]\n",
    )


def test_only_imports_that_this_run_made_unused_go(project):
    project.rewrites("from typing import Dict, List\nx: List\n", "from typing import Dict\nx: list\n")


def test_an_import_that_another_module_takes_stays(project):
    project.migrate({"main.py": "from typing import List\nx: List\n", "other.py": "from main import List\n"})
    assert project.read() == "from typing import List as List\nx: list\n"


def test_an_unknown_star_import_does_not_hide_the_builtins(project):
    project.rewrites(
        "import typing\nfrom elsewhere import *\ndef f(list): x: typing.List\n",
        "import builtins\nfrom elsewhere import *\ndef f(list): x: builtins.list\n",
    )


def test_python_3_8_keeps_typing(project):
    project.leaves("from typing import List\nx: List[int]\n", target="python==3.8")
