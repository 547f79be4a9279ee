"""A cell of a small made-up matrix, run as tox runs it. pytest itself stands for the pinned library."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHON = "{}.{}".format(*sys.version_info)
PASSES = "@pytest.mark.stack\ndef test_it(): assert True\n"


@pytest.fixture
def run_cell(tmp_path):
    def run_cell(suites, *options, python=PYTHON, pins=f"pytest=={pytest.__version__}"):
        (tmp_path / "tox.ini").write_text(f"[pytest]\n[testenv:one]\nconda = python={python}\npins = {pins}\n")
        for name, code in suites.items():
            (tmp_path / name).write_text(f"import pytest\n{code}")
        command = ["-m", "pytest", "-p", "tools.matrix.plugin", "--cell=one", "--cell-results=out", *options, *suites]
        variables = {**os.environ, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        run = subprocess.run([sys.executable, *command], cwd=tmp_path, env=variables, capture_output=True, text=True)
        file = tmp_path / "out/one.json"
        return run, json.loads(file.read_text()) if file.exists() else None

    return run_cell


def test_each_kind_of_outcome_is_kept(run_cell):
    code = f"""{PASSES}
@pytest.mark.refusal
def test_marked(): pass
def test_marked_late(request): request.applymarker(pytest.mark.refusal)
def test_absent(): pytest.importorskip("no_such_library")
def test_skipped(): pytest.skip("why")
"""
    run, result = run_cell({"test_a.py": code})
    assert run.returncode == 0, run.stdout
    assert list(result["outcomes"].values()) == ["passed", "refused", "refused", "absent", "skipped"]
    assert result["stack_tests"] == ["test_a.py::test_it"]
    assert result["releases"]["pytest"] == pytest.__version__


def test_an_error_in_teardown_is_a_failure(run_cell):
    code = f"{PASSES}@pytest.fixture\ndef leaky():\n yield\n 1 / 0\ndef test_leaks(leaky): pass\n"
    run, result = run_cell({"test_a.py": code})
    assert (run.returncode, result["outcomes"]["test_a.py::test_leaks"]) == (1, "failed")


def test_false_claims_fail_the_cell(run_cell):
    run, result = run_cell({"test_a.py": PASSES}, python="3.2", pins="pytest==1.0 no-such-library==2")
    assert run.returncode == 1
    assert result["problems"] == [
        f"python 3.2 is claimed, but {PYTHON} is installed",
        f"pytest 1.0 is claimed, but {pytest.__version__} is installed",
        "no-such-library 2 is claimed, but none is installed",
    ]


@pytest.mark.parametrize(
    "empty",
    [
        "",
        "pytest.importorskip('no_such_library')",
        "def test_without_the_libraries(): pass\n@pytest.mark.stack\ndef test_it(): pytest.skip('why')",
    ],
)
def test_a_suite_that_proves_nothing_fails_the_cell(run_cell, empty):
    run, _ = run_cell({"test_a.py": PASSES, "test_b.py": empty})
    assert run.returncode == 1
    assert "cell one failed: nothing was proved in test_b.py" in run.stdout


def test_a_run_of_some_tests_leaves_no_result(run_cell):
    run, result = run_cell({"test_a.py": PASSES, "test_b.py": PASSES}, "-k", "test_a")
    assert (run.returncode, result) == (0, None)
