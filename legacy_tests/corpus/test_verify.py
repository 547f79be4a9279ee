"""`rl-migrate verify` against real old stacks: it finds a faithful migration equal."""

import os
import re
import shlex
import shutil
import sys

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate
from legacy_tests.migration import migrated_copy
from legacy_tests.program import all_programs
from rl_migrate.cli.main import main

pytestmark = [pytest.mark.corpus, pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")]

# Tracking would log to a web service. Without it the script only writes TensorBoard files where it runs.
PPO = ["cleanrl/ppo.py", "--track", "false", "--capture-video", "false", "--cuda", "false"]
ON_GYM_023 = [each for each in all_programs() if each.requirements.get("gym") == "0.23.1"]


@pytest.fixture
def gym_023(tmp_path):
    """A Python with gym 0.23.1 and its numpy, and the same torch."""
    python, overlay = tmp_path / "python", shlex.quote(str(store.overlay("gym-023")))
    python.write_text(f'#!/bin/sh\nPYTHONPATH="$PYTHONPATH":{overlay} exec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    return python


@pytest.fixture
def verify(capsys):
    def verify(old, new, python, *words):
        capsys.readouterr()
        status = main(["verify", "--old", str(old), "--new", str(new), "--old-python", str(python), *words])
        return status, capsys.readouterr().out

    return verify


def test_cleanrl(verify, gym_023, tmp_path, monkeypatch, figure):
    monkeypatch.setenv("PYTHONPATH", str(store.overlay("tensorboard")), prepend=os.pathsep)
    migration = migrate("cleanrl", tmp_path)
    old = shutil.copytree(migration.original, tmp_path / "old")
    flags = "--old-pythonpath", str(store.overlay("tensorboard")), "--steps", "5000", "--timeout", "900"
    status, output = verify(old, migration.folder, gym_023, *flags, "--", *PPO)
    figure(f"cleanrl: {output.splitlines()[0]}")
    assert status == 0, output
    assert re.match(r"(identical|equal): .*5,000 env steps, 624 optimizer steps", output)
    assert re.search(r"old side: .*gym 0\.23\.1", output)


@pytest.mark.parametrize("name", ["gym-pipe-workers", "gym-seeded-loop", "gym-timeout-bootstrap", "gym-vector-async"])
def test_no_false_alarm(verify, gym_023, tmp_path, name):
    [program] = [each for each in ON_GYM_023 if each.name == name]
    old, new = program.copy_into(tmp_path / "old"), migrated_copy(program, tmp_path / "new")
    status, output = verify(old, new, gym_023, "--", "main.py")
    assert status == 0, output


@pytest.mark.parametrize("seeding", ["", "env.seed(1)"])
def test_gym_021_agrees_and_a_seed_keeps_its_episodes(verify, tmp_path, seeding):
    lines = ["import gym", "env = gym.make('CartPole-v1')", seeding, "env.reset()", "while True:"]
    lines += ["    _, _, done, _ = env.step(env.action_space.sample())", "    if done:", "        env.reset()", ""]
    for tree in ("old", "new"):
        (tmp_path / tree).mkdir()
        (tmp_path / tree / "main.py").write_text("\n".join(lines))
    main(["--from", "gym==0.21", str(tmp_path / "new")])
    python = store.old_python("gym-021")
    status, output = verify(tmp_path / "old", tmp_path / "new", python, "--steps", "300", "main.py")
    assert (status, "300 env steps" in output) == (0, True)
    assert "Your seeds will now give other episodes" not in output
