"""gym-minigrid gives its old seeded episodes after one run."""

import json
import sys
from pathlib import Path

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate, run_python

pytestmark = pytest.mark.corpus

SCRIPT = Path(__file__).parent / "scripts/minigrid_episodes.py"
FIXED_LAYOUTS = [f"MiniGrid-{name}-v0" for name in ("Empty-5x5", "Empty-8x8", "DistShift1", "DistShift2")]
RANDOM_LAYOUTS = [f"MiniGrid-{name}-v0" for name in ("DoorKey-8x8", "Fetch-8x8-N3", "LavaCrossingS9N2", "MultiRoom-N6")]


def seeded_episodes(folder, python):
    episodes = json.loads(run_python(SCRIPT, "1", "1", "2", cwd=folder, path=[folder], python=python).splitlines()[-1])
    assert [name for name, (first, again, _) in episodes.items() if first != again] == []
    assert [name for name in RANDOM_LAYOUTS if episodes[name][0] == episodes[name][2]] == []
    assert episodes["MiniGrid-Empty-5x5-v0"][0]["ended"]
    return episodes


@pytest.fixture(scope="module")
def original():
    return seeded_episodes(store.release("gym-minigrid"), store.old_python("gym-021"))


def test_the_original_on_its_old_stack(original):
    assert [name for name in FIXED_LAYOUTS if original[name][0] != original[name][2]] == []


def test_migrated(original, tmp_path, figure):
    migration = migrate("gym-minigrid", tmp_path)
    episodes = seeded_episodes(migration.folder, sys.executable)
    figure(f"gym-minigrid: {len(episodes)} of {len(original)} envs run, {len(migration.left)} findings left")
    assert episodes.keys() == original.keys()
    assert [name for name in original if episodes[name] != original[name]] == []
