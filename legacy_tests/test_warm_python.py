"""A forked program behaves as a freshly started one. `decimal` stands for the slow library."""

import subprocess
import sys

import pytest

from legacy_tests.program import output_of
from legacy_tests.warm_python import WarmPython

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere each program gets a new interpreter")

IS_WARM = "import sys\nprint('decimal' in sys.modules)\n"


@pytest.fixture(scope="module")
def python():
    with WarmPython(["decimal"]) as python:
        yield python


@pytest.fixture
def run(python, tmp_path):
    def run(code, *arguments, **options):
        (tmp_path / "main.py").write_text(f"import decimal\n{code}")
        return python(tmp_path, *(arguments or ["main.py"]), **options)

    return run


@pytest.mark.parametrize(
    "code",
    [
        "import sys, os\nprint(__name__, sys.argv[1:], sys.path[0] == os.getcwd(), __file__, 'é')",
        "import atexit, threading\natexit.register(print, 'last')\nthreading.Timer(0.05, print, ['late']).start()",
        "import os, sys\nprint(1, flush=True)\nos.system('echo 2')\nprint('no', file=sys.stderr)\nsys.exit(0)",
        "import multiprocessing as mp\ndef work(): print('child')\nif __name__ == '__main__':\n"
        "    mp.get_context('spawn').Process(target=work).start()",
    ],
)
def test_it_prints_what_a_new_interpreter_prints(run, tmp_path, code):
    assert run(code) == output_of(tmp_path, sys.executable) != []


def test_a_module_with_arguments(run):
    assert run("import sys\nprint(__name__, sys.argv[1:])", "-m", "main", "-x") == ["__main__ ['-x']"]


def test_one_program_leaves_nothing_to_the_next(run):
    code = "print(hasattr(decimal, 'seen'))\ndecimal.seen = True"
    assert run(code) + run(code) == ["False", "False"]


def test_a_failure_shows_its_traceback(run, capsys):
    with pytest.raises(subprocess.CalledProcessError, match="status 1"):
        run("1 / 0")
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_program_that_hangs_is_ended(run):
    with pytest.raises(subprocess.CalledProcessError, match="SIGALRM"):
        run("import time\ntime.sleep(600)", timeout=1)
    assert run("print('next')") == ["next"]


@pytest.mark.parametrize(
    ("files", "is_warm"),
    [
        ({"main.py": f"{IS_WARM}import decimal"}, True),
        ({"main.py": IS_WARM}, False),
        ({"main.py": f"{IS_WARM}import os\nos.environ['A'] = '1'\nimport decimal"}, False),
        ({"main.py": f"{IS_WARM}import decimal", "decimal.py": ""}, False),
    ],
)
def test_a_library_is_preloaded_only_where_that_changes_nothing(python, tmp_path, files, is_warm):
    for name, code in files.items():
        (tmp_path / name).write_text(code)
    assert python(tmp_path, "main.py") == [str(is_warm)]
