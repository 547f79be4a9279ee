"""Python's standard library holds no RL code, and is full of `step`, `reset`, `seed` and `render`."""

import shutil
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

from rl_migrate.codemods import migrate
from rl_migrate.codemods.project.ignores import covers

LIBRARY = Path(sysconfig.get_path("stdlib"))
# The oldest releases, so that no rule is gated off.
SOURCES = ["gym==0.10", "torchrl==0.0.2", "torch==0.3", "numpy==1.13"]
ABOUT_PYTHON = ("typing", "python-idioms", "unreadable")
LOOK_ALIKES = ["bdb.py", "codecs.py", "random.py", "sched.py", "html/parser.py", "wsgiref/handlers.py"]


def rl_findings(project, files):
    for file in files:
        copy = project.root / file.relative_to(LIBRARY)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    report = migrate(".", write=False, source=SOURCES, unsafe_fixes=True)
    print(report.files, "files:", dict(Counter(finding.rule for finding in report.findings)))
    assert (report.files, report.failures) == (len(files), ())
    return [finding for finding in report.findings if not any(covers(each, finding.rule) for each in ABOUT_PYTHON)]


def test_no_rl_rule_fires_on_modules_that_use_its_words(project):
    assert rl_findings(project, [LIBRARY / name for name in LOOK_ALIKES]) == []


@pytest.mark.corpus
def test_nor_on_any_other(project):
    files = [file for file in LIBRARY.rglob("*.py") if not {"site-packages", "dist-packages"} & set(file.parts)]
    assert rl_findings(project, files) == []
