"""Two TorchRL projects run on the current stack after one migration and no edit."""

from pathlib import Path

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate, run_python

pytestmark = pytest.mark.corpus

SCRIPTS = Path(__file__).with_name("scripts")
# What scripts/tsp_tours.py prints with the unchanged release on torchrl 0.1.1, tensordict 0.1.2 and torch 2.0.0.
TOURS = [
    "tour 0 11 5 3 7 2 1 4 10 6 9 8 -2.5414",
    "tour 0 5 9 6 7 2 3 10 4 11 8 1 -3.4263",
    "tour 0 3 5 6 1 8 9 10 11 2 4 7 -3.7524",
    "tour 0 10 5 6 1 8 9 3 4 11 7 2 -2.6169",
]


@pytest.fixture(scope="module")
def benchmarl(tmp_path_factory):
    return migrate("benchmarl", tmp_path_factory.mktemp("benchmarl"), "--from", "torchrl==0.2")


@pytest.mark.parametrize("algorithm", ["IppoConfig", "IsacConfig"])
def test_benchmarl_trains(benchmarl, algorithm, tmp_path, figure):
    path = [benchmarl.folder, store.overlay("vmas")]
    printed = run_python(SCRIPTS / "benchmarl_training.py", algorithm, cwd=tmp_path, path=path)
    _, iterations, changed, tensors, is_finite = printed.splitlines()[-1].split()
    figure(f"benchmarl, {algorithm}: {changed} of {tensors} tensors learned; {len(benchmarl.left)} findings left")
    assert (iterations, changed, is_finite) == ("3", tensors, "True")


def test_rl4co_gives_the_same_tours(tmp_path, figure):
    migration = migrate("rl4co", tmp_path, "--from", "torchrl==0.1.1")
    printed = run_python(SCRIPTS / "tsp_tours.py", cwd=tmp_path, path=[migration.folder, store.overlay("rl4co-needs")])
    figure(f"rl4co: {sum(each.rule.startswith('torchrl') for each in migration.left)} TorchRL findings left")
    assert [line for line in printed.splitlines() if line.startswith("tour")] == TOURS
