"""The typing rules against ruff, on TorchRL's own code."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate, run_python

pytestmark = pytest.mark.corpus

RUFF = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--exit-zero", "--unsafe-fixes"]
RULES = ["--target-version", "py310", "--select", "UP006,UP007,UP035,UP045"]

# The lines that only ruff edits. In each the alias is a value, not a type, and the probe sees the value change.
REGISTRY_KEY = ("torchrl/envs/libs/gym.py", "@register_gym_spec_conversion(Dict)")
HOOK_ARGUMENT = ("torchrl/trainers/trainers.py", "op, input=TensorDictBase, output=Tuple[str, float]")
PROBE = """
import json, typing
from unittest import mock
from torchrl.envs.libs.gym import _conversion_registry
from torchrl.trainers import trainers

with mock.patch.object(trainers, "_check_input_output_typehint") as callee:
    for hook in ("pre_steps_log", "post_steps_log", "post_optim_log"):
        trainers.Trainer.register_op(mock.Mock(), hook, print)
same_arguments = [call.kwargs["output"] == typing.Tuple[str, float] for call in callee.call_args_list]
print(json.dumps([typing.Dict in _conversion_registry.data, *same_arguments]))
"""
ROLLOUT = """
import torch, torchrl
from torchrl.envs import PendulumEnv, StepCounter, TransformedEnv

env = TransformedEnv(PendulumEnv(), StepCounter())
torch.manual_seed(0)
env.set_seed(0)
print(torchrl.__file__)
print(env.rollout(20)["next", "reward"].flatten().tolist())
"""


@pytest.fixture(scope="module")
def migration(tmp_path_factory):
    return migrate("torchrl", tmp_path_factory.mktemp("typing"), "--select", "typing")


def ruff(folder, *flags):
    return subprocess.run([*RUFF, *RULES, *flags, "."], cwd=folder, capture_output=True, check=True).stdout


def count_fixes(folder):
    return sum(finding["fix"] is not None for finding in json.loads(ruff(folder, "--output-format", "json")))


def lines_of(folder):
    return Counter(
        (file.relative_to(folder).as_posix(), line.strip())
        for file in folder.rglob("*.py")
        for line in file.read_text("utf-8").splitlines()
    )


def last_lines(code, folder):
    return run_python("-c", code, cwd=folder, path=[folder, store.overlay("tensordict-09")]).splitlines()[-2:]


def test_what_ruff_would_still_edit_changes_a_value(migration, tmp_path, figure):
    with_ruff = shutil.copytree(migration.folder, tmp_path / "ruff")
    ruff(with_ruff, "--fix")
    figure(f"torchrl: ruff has {count_fixes(migration.original)} fixes before, {count_fixes(migration.folder)} after")
    assert lines_of(migration.folder) - lines_of(with_ruff) == {REGISTRY_KEY: 1, HOOK_ARGUMENT: 3}
    assert json.loads(last_lines(PROBE, migration.folder)[-1]) == [True] * 4
    assert json.loads(last_lines(PROBE, with_ruff)[-1]) == [False] * 4


def test_the_package_rolls_out_as_before(migration):
    file, rewards = last_lines(ROLLOUT, migration.folder)
    assert file == str(migration.folder / "torchrl/__init__.py")
    assert len(json.loads(rewards)) == 20
    assert rewards == last_lines(ROLLOUT, migration.original)[-1]
