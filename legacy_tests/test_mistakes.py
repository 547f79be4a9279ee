"""A few of the planted mistakes, with the old side under the shims. check_mistakes.py runs all on the real stack."""

import ast

import pytest

from legacy_tests.mistakes.checking import PROGRAMS, assert_equal, assert_found, planted_source
from legacy_tests.mistakes.planted import MISTAKES, STEPS

SHIMS = ("--from", "gym==0.21")
QUICK = [
    "a reseed every episode",
    "truncation dropped",
    "probabilities passed as logits",
    "a timeout taken for a fall",
    "the target network never updated",
    "a mean over the table's row",
]


def test_each_mistake_is_one_edit_of_a_program_that_has_a_control():
    assert {mistake.program for mistake in MISTAKES.values()} == STEPS.keys() == {p.name for p in PROGRAMS.iterdir()}
    trees = {ast.dump(ast.parse(planted_source(mistake))) for mistake in MISTAKES.values()}
    assert len(trees) == len(MISTAKES)


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.parametrize("program", sorted({MISTAKES[name].program for name in QUICK}))
def test_the_faithful_migration_is_equal(program, tmp_path):
    assert_equal(program, tmp_path, *SHIMS)


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.parametrize("name", QUICK)
def test_the_mistake_is_found(name, tmp_path):
    assert_found(name, tmp_path, *SHIMS)
