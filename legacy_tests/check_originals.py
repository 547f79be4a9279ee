"""Run by every cell of the matrix: on its own stack, each unmodified program prints what expected.txt says."""

import pytest

from legacy_tests.program import all_programs, output_of
from tools.matrix.cells import all_cells, first_to_hold

pytestmark = pytest.mark.stack


def pytest_generate_tests(metafunc):
    cells, here = all_cells(), metafunc.config.option.cell
    homes = {program: first_to_hold(program.requirements, cells) for program in all_programs()}
    programs = [program for program, home in homes.items() if home and home.name == here]
    metafunc.parametrize("program", programs, ids=[program.name for program in programs])


def test_original(program, tmp_path, pytestconfig):
    assert output_of(program.copy_into(tmp_path), pytestconfig.option.cell_python) == program.expected
