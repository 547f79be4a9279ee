"""Run by the cells that are the old side of `verify`: each case that the cell holds gets its right verdict."""

import pytest

from legacy_tests.verify_cases import CASES, assert_verdict
from tools.matrix.cells import all_cells

pytestmark = pytest.mark.stack


def pytest_generate_tests(metafunc):
    [cell] = [cell for cell in all_cells() if cell.name == metafunc.config.option.cell]
    pins = {name: dict(line.split("==") for line in case.requirements.split()) for name, case in CASES.items()}
    metafunc.parametrize("name", [name for name in CASES if cell.holds(pins[name])])


def test_the_verdict(name, tmp_path, pytestconfig):
    assert_verdict(CASES[name], tmp_path, "--old-python", pytestconfig.option.cell_python)
