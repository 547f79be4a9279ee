"""Run by `tox -m sweep` on the newest stack: the catalogue accounts for each difference from an old release."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tools.sweep import accounting
from tools.sweep.stack import Stack
from tools.sweep.suites import SUITES
from tools.sweep.sweeping import sweep

pytestmark = pytest.mark.stack
SUITE = SUITES[os.environ["SWEPT_SUITE"]]
CELLS = os.environ["SWEPT_CELLS"].split(",")
FOLDER = Path(os.environ["TOX_CELLS_IN"])
counts_classes = pytest.mark.skipif(not SUITE.groups, reason="its probes call functions")


def python_of(cell):
    """A cell that only proves programs has its release in the conda prefix alone."""
    is_venv = "include-system-site-packages = true" in (FOLDER / cell / "pyvenv.cfg").read_text("utf-8")
    return (FOLDER if is_venv else FOLDER / ".conda") / cell / "bin/python"


@pytest.fixture(scope="module")
def sweeps():
    new = Stack(Path(sys.executable), FOLDER / ".sweep", SUITE)
    old = [Stack(python_of(cell), FOLDER / ".sweep", SUITE) for cell in CELLS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(CELLS, pool.map(lambda each: sweep(each, new), old), strict=True))


@pytest.mark.parametrize("cell", CELLS)
def test_no_difference_is_without_a_row(sweeps, cell, capsys):
    with capsys.disabled():
        print(f"\n{sweeps[cell].table_row()} {sweeps[cell].summary()}")
    assert [f"{each.side}, {each.outcome}: {each.difference}" for each in sweeps[cell].faults] == []


@counts_classes
@pytest.mark.parametrize("cell", CELLS)
def test_nine_classes_in_ten_are_reached(sweeps, cell):
    reached = [is_reached for group in sweeps[cell].classes().values() for is_reached in group.values()]
    assert sum(reached) >= 0.9 * len(reached) > 0


@counts_classes
@pytest.mark.parametrize("cell", CELLS)
def test_the_docs_give_the_classes_reached(sweeps, cell):
    assert sweeps[cell].table_row() in (Path(__file__).parents[1] / "docs/sweep.md").read_text("utf-8").splitlines()


def test_each_pattern_of_a_row_meets_a_difference(sweeps):
    met = {
        claim for result in sweeps.values() for each in result.judged for claim in accounting.covering(each.difference)
    }
    assert [claim.pattern for claim in accounting.claims(SUITE.name) if claim not in met] == []


@pytest.mark.parametrize("cell", CELLS)
def test_no_program_died_on_its_old_release(sweeps, cell):
    """It would have nothing to differ from."""
    recorded = zip(sweeps[cell].programs, sweeps[cell].records, strict=True)
    assert [program.title for program, record in recorded if not record] == []
