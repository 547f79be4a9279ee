"""Packages of envs give the episodes of their old stack, after a default rewrite and under `run`."""

import json
import shutil
from pathlib import Path

import pytest

from legacy_tests.corpus import store
from legacy_tests.corpus.running import rewrite, run_python
from rl_migrate.compat.pins.config_text import parse_toml

pytestmark = pytest.mark.corpus

PACKAGES = parse_toml(Path(__file__).with_name("env_packages.toml").read_text("utf-8"))
SCRIPT = Path(__file__).with_name("scripts") / "env_episodes.py"


def gym_of(name):
    return PACKAGES[name].get("gym", "0.21.0")


def copied(name, folder):
    shutil.copytree(store.release(name, PACKAGES[name]["version"]), folder, dirs_exist_ok=True)
    shutil.copy(SCRIPT, folder)
    return folder


def episodes(name, folder, *start, **options):
    printed = run_python(*start, SCRIPT.name, name.replace("-", "_"), *PACKAGES[name]["ids"], cwd=folder, **options)
    results = json.loads(printed.splitlines()[-1])
    assert [each for each in results.values() if isinstance(each, str)] == []
    return results


@pytest.fixture(scope="module", params=PACKAGES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def old_episodes(name, tmp_path_factory):
    python = store.old_python(f"env-packages-{gym_of(name)}")
    return episodes(name, copied(name, tmp_path_factory.mktemp("old")), python=python)


@pytest.mark.parametrize("mode", ["rewrite", "run"])
def test_the_old_episodes(name, mode, tmp_path, old_episodes, figure):
    folder, source = copied(name, tmp_path), ("--from", f"gym=={gym_of(name)}")
    if mode == "rewrite":
        rewrite(name, folder, *source)
        assert rewrite(name, folder, "--check", *source)[1] == []
    start = ("-m", "rl_migrate.cli", "run", *source) if mode == "run" else ()
    new = episodes(name, folder, *start, path=[store.overlay("env-packages")])
    assert new == old_episodes
    figure(f"{name}, {mode}: {len(new)} envs give their old episodes")
