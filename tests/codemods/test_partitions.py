"""Large trees are cut into partitions and spread over processes, and neither changes the result."""

import json
import shutil
import sys
import threading
from pathlib import Path

import pytest

from rl_migrate.codemods import migrate
from rl_migrate.codemods.engine import partitions, planning, processes, scheduling, workers

PROGRAMS = Path(__file__).parents[2] / "legacy_tests/programs"
MAKER = "import gym\n\ndef make():\n    return gym.make('CartPole-v1')\n"
PACKAGE = {"kit/__init__.py": "", "kit/maker.py": MAKER}


@pytest.fixture
def small_partitions(monkeypatch):
    for name in ("MOST_UNCUT_BYTES", "PARTITION_BYTES", "SMALL_GROUP_BYTES"):
        monkeypatch.setattr(partitions, name, 0)


@pytest.fixture
def many_workers(monkeypatch):
    for module in (scheduling, workers):
        monkeypatch.setattr(module, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(threading, "active_count", lambda: 1)


def cut(project, files, targets=None):
    project.write(files)
    code = sorted(project.root / name for name in files if not name.endswith(".yaml"))
    found = partitions.partitions(project.root, code, [project.root / name for name in sorted(targets or files)])
    return sorted(sorted(each.relative_to(project.root).as_posix() for each in own) for _, own in found)


def test_an_ordinary_project_is_not_cut(project):
    assert cut(project, {"a.py": "x = 1\n", "b.py": "x = 1\n"}) == [["a.py", "b.py"]]


@pytest.mark.parametrize(
    "joined",
    [
        {"user.py": "from kit.maker import make\n"},
        {"user.py": "import os, kit.maker as maker\n"},
        {"bin/kit.py": "from kit.maker import make\n"},
        {"user.py": "def late():\n    from kit import (\n        maker,\n    )\n"},
        {"user.py": "from kit.maker \\\n    import make\n"},
        {"user.py": "import os, \\\r\n    kit.maker\n"},
        {"user.py": "from données import make\n".encode(), "données.py": "from kit.maker import make\n"},
        {
            "user.ipynb": json.dumps(
                {"cells": [{"cell_type": "code", "source": "1\nfrom kit import maker"}], "nbformat": 4}
            )
        },
        {"scripts/user.py": "import middle\n", "scripts/middle.py": "import kit\n"},
        {"user.py": "register('A-v0', entry_point='kit.maker:make')\n"},
        {"kit/loose/user.py": "from ..maker import make\n"},
        {"tests/test_it.py": "def test(env): ...\n", "tests/conftest.py": "import kit\n"},
    ],
)
def test_files_that_a_value_can_pass_between_stay_together(project, small_partitions, joined):
    assert cut(project, {**PACKAGE, **joined, "apart.py": "import os\n"}) == [
        ["apart.py"],
        sorted({**PACKAGE, **joined}),
    ]


def test_a_configuration_goes_with_the_code_beside_it(project, small_partitions):
    files = {"one/a.py": "x = 1\n", "one/z/c.yaml": "", "two/a.yaml": "", "two/b.py": "x = 1\n"}
    assert cut(project, files) == [["one/a.py", "one/z/c.yaml"], ["two/a.yaml", "two/b.py"]]


def test_a_share_without_a_target_is_left_out(project, small_partitions):
    assert cut(project, {"a.py": "x = 1\n", "b.py": "x = 1\n"}, ["b.py"]) == [["b.py"]]


def test_copies_of_a_project_are_migrated_apart_and_the_findings_of_all_stay_open(project, small_partitions):
    user = "from kit.maker import make\n\nprint(make().gravity)\n"
    files = {f"{copy}/{name}": text for copy in "ab" for name, text in {**PACKAGE, "user.py": user}.items()}
    project.migrate({**files, "requirements.txt": "gym==0.21.0\n", "c/left.py": "import gym\ngym.GoalEnv\n"})
    assert all("make().unwrapped.gravity" in project.read(f"{copy}/user.py") for copy in "ab")
    assert project.read("requirements.txt") == "gymnasium==1.4.*\n"
    assert "GoalEnv  # rl-migrate: todo[gym-import] from gym==0.21" in project.read("c/left.py", todos=True)


@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.parametrize("is_cut", [False, True], ids=["by file", "by partition"])
def test_the_result_does_not_depend_on_jobs(project, request, monkeypatch, many_workers, start, is_cut):
    if start == "spawn":
        monkeypatch.setattr(processes.sys, "platform", "other")
    elif sys.platform != "linux":
        pytest.skip("forks")
    if is_cut:
        request.getfixturevalue("small_partitions")
    for program in sorted(PROGRAMS.iterdir())[::12]:
        shutil.copytree(program, project.root / program.name)
    serial = migrate(".", write=False, unsafe_fixes=True)
    assert len(serial.changes) > 10
    assert migrate(".", write=False, unsafe_fixes=True, jobs=3) == serial


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_the_share_of_a_worker_that_dies_is_planned_again(project, monkeypatch, small_partitions, many_workers):
    project.write({"a.py": MAKER, "b.py": MAKER})
    expected, own = migrate(".", write=False), processes.os.getpid()

    def plan(*arguments):
        return planning.plan(*arguments) if processes.os.getpid() == own else processes.os._exit(1)

    monkeypatch.setattr(scheduling, "plan", plan)
    assert migrate(".", write=False, jobs=2) == expected
