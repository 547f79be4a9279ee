"""ma-gym passes its own tests after one run and at most three edits, each on a line that has a finding."""

import re
import shutil
import sys

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate, run_python

pytestmark = pytest.mark.corpus

# What a maintainer would do about the findings: the file, a text on one line of the migrated code, its replacement.
EDITS: list[tuple[str, str, str]] = []


def passed_tests(folder, python, path=()):
    arguments = ["-m", "pytest", "-q", "--tb=short", "--disable-warnings", "-p", "no:cacheprovider", "tests"]
    printed = run_python(*arguments, cwd=folder, path=path, python=python)
    return int(re.findall(r"(\d+) passed", printed)[-1])


def test_the_original_on_its_old_stack(tmp_path):
    # Where it is cached, pytest may find this project's settings above it.
    copy = shutil.copytree(store.release("ma-gym"), tmp_path / "ma-gym")
    assert passed_tests(copy, store.old_python("gym-020")) == 70


def test_migrated(tmp_path, figure):
    migration = migrate("ma-gym", tmp_path)
    reported = {(finding.path, finding.line) for finding in migration.left}
    assert len(EDITS) <= 3
    for path, old, _ in EDITS:
        lines = (migration.folder / path).read_text("utf-8").splitlines()
        [number] = [number for number, line in enumerate(lines, 1) if old in line]
        assert (path, number) in reported
    for path, old, new in EDITS:
        file = migration.folder / path
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    passed = passed_tests(migration.folder, sys.executable, [store.overlay("ma-gym-tests")])
    figure(f"ma-gym: {passed} of 70 tests pass after {len(EDITS)} edits; {len(migration.left)} findings were left")
    assert passed == 70
