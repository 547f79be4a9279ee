"""Run by the cell gym0.21-torch1.13: against the real old stack, `verify` finds each planted mistake at its place."""

import pytest

from legacy_tests.mistakes import variants
from legacy_tests.mistakes.checking import assert_equal, assert_found
from legacy_tests.mistakes.planted import MISTAKES, STEPS

pytestmark = pytest.mark.stack


@pytest.mark.parametrize("program", STEPS)
def test_the_faithful_migration_is_equal(program, tmp_path, pytestconfig):
    assert_equal(program, tmp_path, "--old-python", pytestconfig.option.cell_python)


@pytest.mark.parametrize("name", MISTAKES)
def test_the_mistake_is_found(name, tmp_path, pytestconfig):
    assert_found(name, tmp_path, "--old-python", pytestconfig.option.cell_python)


@pytest.fixture(scope="module")
def differences(tmp_path_factory, pytestconfig):
    return variants.compared(tmp_path_factory.mktemp("variants"), old_python=pytestconfig.option.cell_python)


@pytest.mark.parametrize("name", variants.NAMES)
def test_a_variant_of_the_learner(name, differences):
    variants.assert_judged(name, differences[name])
