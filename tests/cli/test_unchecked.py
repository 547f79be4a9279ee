import json
import sys
import threading
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.codemods import Unchecked
from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.engine import workers
from rl_migrate.codemods.options import Options

CODE = """\
import gymnasium
def weigh(it):
    print(it.mass)
    print(it.length)  # rl-migrate: ignore[gym-attribute]
"""
CALL = ["--from", "gymnasium==0.29", "."]


@pytest.fixture(autouse=True)
def files(project):
    project.write({"a.py": CODE, "b.py": CODE})


def test_they_are_counted_by_rule_and_leave_the_status_alone(capsys):
    assert main(CALL) == 0
    out = capsys.readouterr().out
    assert "2 sites unchecked, where a value could not be traced (--show-unchecked lists them):\n" in out
    assert "\n  2  gym-attribute\n" in out
    assert "a.py" not in out


def test_the_flag_lists_them(capsys):
    assert main(["--show-unchecked", *CALL]) == 0
    assert "\na.py:3:11: unchecked [gym-attribute]\nb.py:3:11: unchecked [gym-attribute]\n" in capsys.readouterr().out


def test_the_json_report_has_them_apart_from_the_findings(capsys):
    main(["--output-format", "json", *CALL])
    report = json.loads(capsys.readouterr().out)
    assert (report["format_version"], report["findings"]) == (1, [])
    assert report["unchecked"][0] == {"path": "a.py", "line": 3, "column": 11, "rule": "gym-attribute"}


def test_code_from_after_the_change_has_none(project):
    assert project.migrate({}, source="gymnasium==1.0").report.unchecked == ()


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_they_survive_workers_and_the_cache(monkeypatch):
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    options = Options(source=("gymnasium==0.29",), jobs=2)
    cold, cached = (engine.run([Path()], options, write=False, cache=True).unchecked for _ in range(2))
    assert cold == cached == tuple(Unchecked(each, 3, 11, "gym-attribute") for each in ("a.py", "b.py"))
