import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[4] / "docs" / "torch-numpy.md").read_text(encoding="utf-8")
BEFORE, AFTER, CHECKPOINT = re.findall(r"```python\n(?:# \w+\n)?(.*?)```", PAGE, re.DOTALL)


def test_the_rewrite(snippet):
    snippet.becomes("network = nn.Linear(4, 2)\n" + BEFORE, "network = nn.Linear(4, 2)\n" + AFTER)


@pytest.mark.stack
def test_the_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(CHECKPOINT, names)
    assert names["checkpoint"]["model"]["weight"].shape == (2, 4)
