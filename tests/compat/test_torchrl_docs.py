"""The page on the TorchRL layer."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.stack
pytest.importorskip("torchrl")

from tests.compat.torchrl_stack import needs  # noqa: E402

PAGE = (Path(__file__).parents[2] / "docs/compat-torchrl.md").read_text("utf-8")


@needs("0.5")
def test_the_examples_run():
    examples = "\n".join(re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S))
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, "page", None, 0))
    assert results.attempted and not results.failed


@pytest.mark.parametrize("module", ["keys", "specs", "envs"])
def test_every_public_name_imports_and_is_listed(module):
    imported = importlib.import_module(f"rl_migrate.compat.{module}")
    assert [name for name in imported.__all__ if not (hasattr(imported, name) and re.search(rf"`{name}\b", PAGE))] == []
