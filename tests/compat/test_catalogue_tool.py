"""The script that generates the fact tables and proposes rows."""

import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run_tool(*arguments):
    command = [sys.executable, "-m", "tools.catalogue", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


@pytest.fixture
def generate(tmp_path, monkeypatch):
    """Turn releases, given as sources by file name, into the lines of each table."""
    monkeypatch.syspath_prepend(ROOT)
    from tools.catalogue.history import History
    from tools.catalogue.snapshot import Snapshot
    from tools.catalogue.tables import tables
    from tools.catalogue.wheels import read_wheel

    def generate(*releases):
        snapshots = []
        for number, files in enumerate(releases, start=1):
            wheel = tmp_path / f"{number}.whl"
            with zipfile.ZipFile(wheel, "w") as archive:
                for name, source in files.items():
                    archive.writestr(f"lib/{name}", textwrap.dedent(source))
            snapshots.append(Snapshot("lib", str(number), read_wheel(wheel, "lib"), None))
        return {name[len("lib-") : -len(".tsv")]: lines for name, lines in tables([History(snapshots)], {}).items()}

    return generate


def test_a_moved_class_stays_one_thing(generate):
    found = generate(
        {"old.py": "class Env: ..."},
        {"new.py": "class Env: ...", "__init__.py": "from .new import *"},
    )
    assert found["things"] == [".Env\tc\t1-"]
    assert found["names"] == ["Env\t.\t1-2 .old!\t2- .! .new!"]
    assert ".old\t1-2" in found["modules"]


def test_only_names_that_import_are_listed(generate):
    source = """
        import os
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            Hint = int
        scratch = 1
        del scratch
        def __getattr__(name):
            if name == "lazy":
                return 1
    """
    assert [line.split("\t")[0] for line in generate({"__init__.py": source})["names"]] == ["lazy"]


def test_forwarded_arguments_join_the_signature(generate):
    source = """
        class Base:
            def __init__(self, size, device=None, *, lock=False): ...
        class Child(Base):
            def __init__(self, name, **kwargs):
                super().__init__(3, lock=True, **kwargs)
        class Heir(Child): ...
    """
    assert generate({"__init__.py": source})["signatures"] == [
        ".Base:\t1- size! device * lock",
        ".Child:\t1- name! * device",
        ".Heir:\t=.Child",
    ]


def test_only_methods_that_changed_are_listed(generate):
    found = generate(
        {"__init__.py": "class Env:\n def step(self, a): ...\n def seed(self, n): ..."},
        {"__init__.py": "class Env:\n def step(self, b): ...\n def seed(self, n, static=False): ..."},
    )
    assert found["signatures"] == [".Env:step\t1-2 a!\t2- b!"]


def test_every_change_in_the_tables_has_its_row():
    result = run_tool("propose")
    assert (result.stdout, result.returncode) == ("Every change has its row.\n", 0)


def test_a_change_without_a_row_is_proposed():
    program = (
        "from rl_migrate.compat.catalogue.storage import curated, torchrl_rows;"
        "from tools.catalogue.__main__ import main;"
        "torchrl_rows()['keyword'].clear(); curated('removed')['removed'].clear(); main()"
    )
    command = [sys.executable, "-c", program, "propose", "torchrl", "0.3.1", "0.5.0"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert 'renamed = { min = "low" }' in printed
    assert "torchrl.modules.LSTMNet is gone in 0.4.0" in printed
    assert "keys_in" not in printed


def test_an_unknown_release_is_named():
    result = run_tool("propose", "torchrl", "9.9")
    assert result.returncode == 2
    assert "torchrl 9.9" in result.stderr


def test_a_companion_that_is_not_listed_is_named(monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT)
    from tools.catalogue import __main__ as tool

    monkeypatch.setitem(tool.curated("releases")["torchrl"]["0.5.0"], "tensordict", ["0.5.9"])
    monkeypatch.setattr(sys, "argv", ["catalogue", "propose"])
    with pytest.raises(SystemExit):
        tool.main()
    assert "tensordict 0.5.9; list that under [tensordict] too" in capsys.readouterr().err
