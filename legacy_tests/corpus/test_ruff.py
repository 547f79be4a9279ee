"""rl-migrate and `ruff check --select F --fix` can be hooks of a real project."""

import shutil

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import rewrite
from legacy_tests.linting import round_trip

pytestmark = pytest.mark.corpus


@pytest.mark.parametrize("name", [*store.LISTED["releases"], *store.CURRENT.values()])
def test_a_release_settles_after_one_round_with_no_new_error(name, tmp_path):
    folder = shutil.copytree(store.release(name), tmp_path / name)
    assert round_trip(folder, lambda: rewrite(name, folder)) == ([], [])
