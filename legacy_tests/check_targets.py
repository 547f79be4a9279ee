"""Run by cells with an earlier TorchRL: a program migrated with `--to` that release prints there what it did before."""

from importlib.metadata import version

import pytest
from packaging.version import Version

from legacy_tests.migration import migrated_copy
from legacy_tests.program import all_programs
from rl_migrate.codemods import migrate

pytestmark = pytest.mark.stack

TARGET = ".".join(version("torchrl").split(".")[:2])
# The release itself computes something else, and a finding says so.
FAULTS_OF_THE_TARGET = {("0.8", "torchrl-sac-alpha"): "torchrl-target-entropy"}


def is_older(program):
    source = program.requirements.get("torchrl")
    return program.name.startswith("torchrl-") and source is not None and Version(source) < Version(TARGET)


@pytest.mark.parametrize(
    "program",
    [each for each in all_programs() if each.allows("rewrite") and is_older(each)],
    ids=lambda each: each.name,
)
def test_target(program, tmp_path, run_python):
    copy = migrated_copy(program, tmp_path, "--to", f"torchrl=={TARGET}")
    if rule := FAULTS_OF_THE_TARGET.get((TARGET, program.name)):
        assert rule in {each.rule for each in migrate(copy, write=False, target=f"torchrl=={TARGET}").remaining}
    else:
        assert run_python(copy, "main.py") == program.expected
