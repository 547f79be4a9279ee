"""`run` and the shims name a release that is newer than the catalogue."""

import subprocess
import sys

import pytest

from rl_migrate.cli.main import main

# The real numpy is then beyond the catalogue.
EARLIER_CATALOGUE = """
from rl_migrate.compat.catalogue.storage import curated
series = curated("series")["numpy"]
del series[series.index("1.21.0") :]
"""


def errors_of(code):
    done = subprocess.run([sys.executable, "-c", EARLIER_CATALOGUE + code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "3\n"), done.stderr
    return " ".join(done.stderr.split())


@pytest.mark.stack
@pytest.mark.parametrize(
    "code",
    [
        "from rl_migrate.cli.main import main; raise SystemExit(main(['run', 'main.py']))",
        "from rl_migrate import shims; shims.install(); import main",
        "import main; from rl_migrate import shims; shims.install(); shims.install()",
    ],
)
def test_an_installed_release_is_named_once(project, code):
    numpy = pytest.importorskip("numpy")
    project.write({"main.py": "import numpy\nprint(numpy.arange(3).sum())\n"})
    assert errors_of(code).count(f"The installed numpy {numpy.__version__} is newer than numpy 1.20, ") == 1


def test_run_names_a_pinned_release_and_still_runs_a_package(project, capfd):
    files = {"main.py": "import old\nprint(3)\n", "old/__init__.py": "def unused():\n    import torch\n"}
    project.write({"requirements.txt": "torch==2.99.0\n", **files})
    assert main(["run", "--package", "old", "main.py"]) == 0
    out, err = capfd.readouterr()
    assert (out, " ".join(err.split()).count("torch==2.99.0 in requirements.txt is newer than torch 2.16")) == (
        "3\n",
        1,
    )
