"""The examples of docs/shims.md, as typed at a prompt."""

import doctest
from pathlib import Path

import pytest


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.filterwarnings("ignore")
def test_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = Path(__file__).parents[2] / "docs/shims.md"
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (result.failed, result.attempted) == (0, 6)
