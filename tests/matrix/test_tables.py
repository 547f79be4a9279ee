"""The page that is written from the cells' results."""

import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KEYS = "tests/compat/test_keys.py"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return lambda name: importlib.import_module(f"tools.matrix.{name}")


@pytest.mark.parametrize(
    ("on_libraries", "others", "entry"),
    [
        (["passed", "skipped", "absent"], [], "yes"),
        (["refused", "skipped"], ["passed"], "refuses"),
        (["refused", "passed", "skipped"], [], "partly"),
        (["absent"], ["passed"], "-"),
        (["skipped"], ["passed"], "untested"),
        (["passed", "refused", "failed"], [], "**fails**"),
        (["passed"], ["failed"], "**fails**"),
        ([], ["passed"], "yes"),
        ([], ["absent"], "-"),
        ([], [], "untested"),
    ],
)
def test_the_entry_of_a_feature(load, on_libraries, others, entry):
    outcomes = {f"{KEYS}::test_{index}": each for index, each in enumerate(on_libraries + others)}
    result = load("results").Result("cell", {}, outcomes, list(outcomes)[: len(on_libraries)])
    assert load("tables").feature_entry(result, KEYS) == entry


def test_the_page_names_what_is_missing(load, tmp_path, capsys):
    command, results = load("__main__"), load("results")
    outcomes = {f"{KEYS}::test_a": "passed", f"{results.ORIGINALS}::test_original[torchrl-spec-names]": "passed"}
    outcomes |= {f"tests/compat/test_{name}.py::test_a": "passed" for name in ("compat_docs", "exports")}
    results.Result("torchrl0.1", {"python": "3.10", "torch": "2.0.0.post4", "torchrl": "0.1.1"}, outcomes).save(
        tmp_path
    )
    (tmp_path / "gym0.21.json").write_text('{"format": 0}')
    page = tmp_path / "page.md"
    page.write_text(f"Kept.\n{command.MARK}Replaced.\n")

    assert command.main([str(tmp_path), "--page", str(page)]) == 1
    lines = page.read_text().splitlines()
    assert lines[0] == "Kept." and "Replaced." not in lines
    assert [line for line in lines if line.endswith("| yes |")] == ["| `keys` | yes |"]
    assert "| `torchrl0.1` | green | 3.10 | torchrl 0.1.1, torch 2.0.0 | 4 | 1 |  |  |" in lines
    assert "`gym0.20`: not built, or not run to its end." in lines
    assert "`gym0.21`: gym0.21.json is not a result of format 1." in lines
    faults = capsys.readouterr().err
    assert "no cell proved gym-seeded-loop" in faults and "torchrl-spec-names" not in faults


def test_without_results_the_page_is_left_alone(load, tmp_path, capsys):
    with pytest.raises(SystemExit):
        load("__main__").main([str(tmp_path)])
    assert "holds no result" in capsys.readouterr().err


def test_a_suite_may_be_one_test(load):
    result = load("results").Result("one", {}, outcomes={"a.py::test_it[1]": "passed", "a.py::test_it_too": "failed"})
    assert result.under("a.py::test_it") == {"a.py::test_it[1]": "passed"}
