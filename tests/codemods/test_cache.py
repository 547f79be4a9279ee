"""A run with the cache says exactly what a cold one says."""

import os
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.codemods.engine import cache, workers
from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.engine.examiner import Examiner
from rl_migrate.codemods.options import Options

FILES = {
    "maker.py": "import gym\n\ndef make():\n    return gym.make('CartPole-v1')\n",
    "user.py": "from maker import make\n\nprint(make().gravity)\n",
    "apart.py": "from typing import List\n\nx: List[int]\n",
}


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RL_MIGRATE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    return cache.folder()


@pytest.fixture
def examined(monkeypatch):
    """Checks with the cache, compares with a cold run, and gives the files that were examined anew."""
    seen, examine = [], Examiner.examine
    monkeypatch.setattr(Examiner, "examine", lambda self, *rest: seen.append(rest[1]) or examine(self, *rest))

    def check(*paths, **options):
        call = [Path(each) for each in paths or "."], Options(**{"jobs": 1, **options})
        cold = engine.run(*call, write=False)
        seen.clear()
        assert engine.run(*call, write=False, cache=True) == cold
        check.report = cold
        return set(seen)

    return check


def test_an_unchanged_project_is_not_examined_again(project, examined):
    project.write(FILES)
    assert examined() == set(FILES)
    assert examined() == set()
    assert len(examined.report.changes) == 3


def test_a_configuration_is_examined_again_once_it_has_changed(project, examined):
    project.write({**FILES, "model.yaml": "_target_: torchrl.data.BoundedTensorSpec\n"})
    examined()
    assert examined() == set()
    project.write({"model.yaml": "_target_: torchrl.data.CompositeSpec\n"})
    assert "model.yaml" in examined()
    assert b"_target_: torchrl.data.Composite\n" in [each.after for each in examined.report.changes]


@pytest.mark.parametrize(
    ("name", "text"),
    [("run.json", '{{"env": "{}"}}'), ("conf/run.yaml", "env: {}"), ("run.sh", "python main.py --env {}")],
)
def test_a_configuration_that_a_rule_reads(project, examined, name, text):
    project.write({"main.py": "import gym\n\ngym.make(args.env)\n", name: text.format("CartPole-v1")})
    examined("main.py")
    assert examined("main.py") == set()
    project.write({name: text.format("Pendulum-v0")})
    assert examined("main.py") == {"main.py"}


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_new_link(project, examined):
    project.write({**FILES, "user.py": FILES["user.py"].replace("maker", "links.other"), "links/notes.txt": ""})
    examined()
    Path("links/other.py").symlink_to("../maker.py")
    assert examined() == set(FILES)


def test_another_process_finds_the_entry(project, home):
    project.write({**FILES, "requirements.txt": "gym==0.21.0\nnumpy<1.20\ntorch\nscipy\n"})
    entries = set()
    for seed in "12":
        command = [sys.executable, "-m", "rl_migrate.cli", "--check", "."]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": seed}, capture_output=True, check=False)
        entries.update((file, file.stat().st_ino) for file in home.iterdir())
    assert len(entries) == 1


def test_an_entry_holds_only_plain_records():
    entry = cache.Entry("name", "inputs")
    entry.store([Path("a")])
    assert entry.load() == [Path("a")]
    entry.store(print)
    assert entry.load() is None


@pytest.mark.skipif(sys.platform == "win32", reason="modes")
def test_only_its_owner_can_read_it(project, examined, home):
    project.write(FILES)
    examined()
    assert home.stat().st_mode & 0o777 == 0o700


def test_a_change_reaches_the_file_that_depends_on_it(project, examined):
    project.write(FILES)
    examined()
    assert "user.py" in {each.path for each in examined.report.findings}
    project.write({"maker.py": FILES["maker.py"].replace("')", "').unwrapped")})
    assert "user.py" in examined()
    assert "user.py" not in {each.path for each in examined.report.findings}


def test_a_new_caller_reaches_a_file_that_has_never_read_its_own(project, examined):
    project.write({"show.py": "def show(thing):\n    return thing.gravity\n", "main.py": "import gym\n"})
    examined()
    project.write({"main.py": "import gym\nfrom show import show\n\nshow(gym.make('CartPole-v1'))\n"})
    examined()
    assert ("show.py", "gym-attribute") in {(each.path, each.rule) for each in examined.report.findings}


def test_a_fact_that_changed_during_a_run_on_other_files_is_not_forgotten(project, examined):
    project.write(FILES)
    examined()
    project.write({"maker.py": "import gym\n\ndef make():\n    return None\n"})
    examined("maker.py")
    examined()
    project.write(FILES)
    examined("apart.py")
    examined()


@pytest.mark.parametrize(
    "files",
    [{"gym.py": ""}, {"requirements.txt": "gym==0.21.0\n"}, {"maker.py": "def make(:\n"}, {"user.py": b"\xff"}],
    ids=["a new module", "a pin", "a syntax error", "an encoding error"],
)
def test_other_changes(project, examined, files):
    project.write(FILES)
    examined()
    project.write(files)
    assert examined()


@pytest.mark.parametrize("options", [{"unsafe_fixes": True}, {"ignore": ["typing"]}, {"source": ["gym==0.26"]}])
def test_other_options(project, examined, options):
    project.write(FILES)
    examined()
    assert examined(**options) == set(FILES)


def test_another_working_directory(project, examined, monkeypatch):
    project.write({**FILES, "inner/notes.txt": ""})
    examined()
    monkeypatch.chdir("inner")
    assert examined("..")


def test_another_release_of_the_tool(project, examined, monkeypatch):
    project.write(FILES)
    examined()
    monkeypatch.setattr(cache, "_tool", lambda: "another")
    assert examined() == set(FILES)


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_cache_is_ignored_and_mended(project, examined, home, seed):
    project.write(FILES)
    examined()
    [file], choice = home.iterdir(), random.Random(seed)
    data = bytearray(file.read_bytes())
    at = choice.randrange(len(data))
    data[at] ^= 1 << choice.randrange(8)
    file.write_bytes([data, data[:at], b"", choice.randbytes(99)][seed % 4])
    assert examined() == set(FILES)
    assert examined() == set()


def test_a_cache_that_cannot_be_written_is_no_failure(project, examined, home):
    project.write(FILES)
    home.write_text("a file is in the way")
    assert examined() == examined() == set(FILES)


def test_what_has_long_been_unused_goes(project, examined, home):
    project.write(FILES)
    home.mkdir()
    (home / "old").touch()
    os.utime(home / "old", (0, 0))
    examined()
    assert [len(each.name) for each in home.iterdir()] == [64]


def test_the_flag_keeps_the_cache_out(project, home, capsys):
    project.write(FILES)
    main(["--check", "--no-cache", "."])
    assert not home.exists()
    main(["--check", "."])
    assert home.exists()


def test_a_rewrite_from_the_cache(project, examined):
    project.write(FILES)
    examined()
    planned = {each.path: each.after.decode() for each in examined.report.changes}
    assert engine.run([Path()], Options(jobs=1), write=True, cache=True).written
    assert {name: project.read(name) for name in FILES} == planned
    examined()
    assert examined.report.changes == ()


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_what_workers_found_is_kept(project, examined, monkeypatch):
    project.write(FILES)
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    examined(jobs=2)
    assert examined() == set()
    project.write({"maker.py": FILES["maker.py"].replace("')", "').unwrapped")})
    assert "user.py" in examined()


def test_an_optional_gym_is_judged_anew_when_another_file_imports_gymnasium(project, examined):
    project.write({"a.py": "gymnasium = 1\n", "main.py": "try:\n    import gym\nexcept ImportError:\n    pass\n"})
    examined()
    assert examined.report.changes
    project.write({"a.py": "import gymnasium\n"})
    examined()
    assert not examined.report.changes
