"""Which releases the cells hold, and which cell proves a program."""

import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def cells(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module("tools.matrix.cells")


def test_every_legacy_program_has_a_cell(cells):
    from legacy_tests.program import all_programs

    listed = cells.all_cells()
    homeless = {each.name: each.requirements for each in all_programs()}
    homeless = {name: pins for name, pins in homeless.items() if not cells.first_to_hold(pins, listed)}
    assert homeless == {}, "record these on the stack of a cell, or add a cell to tox.ini"


@pytest.mark.parametrize(
    ("requirements", "name"),
    [
        ({"gym": "0.26.2", "numpy": "1.23.5"}, "gym0.26"),
        ({"gym": "0.21"}, "gym0.21"),
        ({"torchrl": "0.1.1", "torch": "2.0.1"}, "torchrl0.1"),
        ({"torchrl": "0.1.1", "torch": "2.1.0"}, None),
        ({"gym": "0.23.0"}, None),
        ({"gym": "0.23.1", "scipy": "1.9.0"}, None),
    ],
)
def test_the_first_cell_with_all_requirements_is_chosen(cells, requirements, name):
    cell = cells.first_to_hold(requirements, cells.all_cells())
    assert (cell and cell.name) == name


def test_each_name_tells_a_release_that_the_cell_holds(cells):
    for cell in cells.all_cells():
        for factor in cell.name.replace("sb3-", "sb").split("-"):
            package = factor.rstrip("0123456789.")
            held = cell.releases[{"py": "python", "sb": "stable-baselines3"}.get(package, package)]
            assert held.startswith(factor.removeprefix(package)), cell.name
