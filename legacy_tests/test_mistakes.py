"""A few of the planted mistakes, with the old side under the shims. check_mistakes.py runs all on the real stack."""

import ast
import re
import sys

import pytest

from legacy_tests.mistakes import torchrl_variants, variants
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


@pytest.fixture(scope="module")
def differences(tmp_path_factory):
    return variants.compared(tmp_path_factory.mktemp("variants"))


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.skipif(sys.platform != "linux", reason="forks its workers")
@pytest.mark.parametrize("name", variants.NAMES)
def test_a_variant_of_the_learner(name, differences):
    variants.assert_judged(name, differences[name])


@pytest.fixture(scope="module")
def torchrl_differences(tmp_path_factory):
    return torchrl_variants.compared(tmp_path_factory.mktemp("torchrl"), torchrl_variants.VARIANTS)


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.skipif(sys.platform != "linux", reason="forks its workers")
@pytest.mark.parametrize("name", torchrl_variants.VARIANTS)
def test_a_variant_of_a_torchrl_program(name, torchrl_differences):
    field, difference = torchrl_variants.VARIANTS[name][-1], torchrl_differences[name]
    assert re.match(field, difference.field) if field else difference is None, difference


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.skipif(sys.platform != "linux", reason="forks its workers")
def test_a_prioritized_buffer(tmp_path):
    pytest.importorskip("torch")
    pytest.importorskip("torchrl._torchrl", reason="needs TorchRL's C++ extension", exc_type=ImportError)
    rounded, wrong = torchrl_variants.compared(tmp_path, torchrl_variants.PRIORITIZED).values()
    assert rounded is None
    assert re.match("the (loss|gradient)", wrong.field)
