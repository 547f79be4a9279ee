import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from typing import Sequence as S\nx: S", "from collections.abc import Sequence as S\nx: S"),
        ("from typing import Counter\nCounter('ab')", "from collections import Counter\nCounter('ab')"),
        ("from typing import Pattern\nx: Pattern[str]", "from re import Pattern\nx: Pattern[str]"),
        ("import typing as t\nx: t.Callable", "from collections.abc import Callable\nx: Callable"),
        ("from collections import Mapping", "from collections.abc import Mapping"),
        ("import collections\ncollections.Set", "import collections\nimport collections.abc\ncollections.abc.Set"),
        ("from typing_extensions import Final", "from typing import Final"),
    ],
)
def test_names_move_to_where_they_live(project, before, after):
    project.rewrites(f"{before}\n", f"{after}\n")


@pytest.mark.parametrize(
    "code",
    [
        "from typing import Sequence\norigin is Sequence",
        "try:\n    from collections.abc import Mapping\nexcept ImportError:\n    from collections import Mapping",
        "from other import collections\ncollections.Mapping",
    ],
)
def test_objects_fallbacks_and_look_alikes_are_left(project, code):
    project.leaves(f"{code}\n")


def test_a_backport_stays_until_the_target_has_it(project):
    code = "from typing_extensions import Self\n"
    project.leaves(code)
    project.rewrites(code, "from typing import Self\n", target="python==3.11")


def test_a_module_that_the_project_hides_is_not_imported(project):
    project.leaves({"re.py": "", "main.py": "from typing import Pattern\nx: Pattern\n"})
