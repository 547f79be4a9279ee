"""The examples of the pages on dispatch, gym and the utilities."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.stack
EXAMPLES = [
    pytest.param(code, id=f"{page}-{at}")
    for page in ("compat", "compat-utilities")
    for at, code in enumerate(
        re.findall(
            r"^```python\n(.*?)^```", (Path(__file__).parents[2] / f"docs/{page}.md").read_text("utf-8"), re.M | re.S
        )
    )
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs(code):
    pytest.importorskip("numpy")
    if "import gym" in code:
        pytest.importorskip("tests.compat.gym_stack")
    assert "assert " in code
    exec(code, {"__name__": "example"})
