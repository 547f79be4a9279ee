"""A form that the project keeps against ruff's advice stays."""

import pytest


@pytest.mark.parametrize(
    "code",
    [
        "from typing import Union\nMasks = Union[int, str, None]  # noqa: UP007\n",
        "from typing import Optional\nx: Optional[int]  # noqa: E501, UP045\n",
        "from typing import List\nx: List[int]  # noqa:UP006\n",
        "import typing\nx: 'typing.Sequence[int]'  # noqa: UP006\n",
        "from typing import Sequence  # noqa: UP035\nx: Sequence[int]\n",
        "from typing import (  # noqa: UP035\n    Sequence,\n)\nx: Sequence[int]\n",
    ],
)
def test_a_line_that_is_kept_on_purpose(project, code):
    project.leaves(code)


@pytest.mark.parametrize("rest", ["  # noqa: E501", "  # noqa", "  # see UP007", " = 'noqa: UP007'"])
def test_look_alikes_keep_nothing(project, rest):
    project.rewrites(f"from typing import Union\nx: Union[int, str]{rest}\n", f"x: int | str{rest}\n")


def test_other_lines_are_still_rewritten(project):
    kept = "from typing import Union\nx: Union[int, str]  # noqa: UP007\n"
    project.rewrites(f"{kept}y: Union[int, str]\n", f"{kept}y: int | str\n")
