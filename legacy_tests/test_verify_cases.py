"""The gym cases, with the old side under the shims. check_verify_cases.py runs all on the real old stacks."""

import pytest

from legacy_tests.verify_cases import CASES, GYM, assert_verdict

pytestmark = [pytest.mark.stack, pytest.mark.newest]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.requirements == GYM])
def test_the_verdict(name, tmp_path):
    assert_verdict(CASES[name], tmp_path)
