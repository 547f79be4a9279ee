"""The rules for the standard library, PyYAML, pandas, scipy, matplotlib and seaborn."""

import pytest
import yaml

from rl_migrate.compat.legacy_libraries import as_matrix, load_source, load_yaml, pandas_append, strtobool

TSPLOT = 'import seaborn as sns\nsns.tsplot(runs, time="t", value="v", unit="seed", **more)\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from time import clock\nclock()", "from time import process_time\nprocess_time()"),
        ("import pkg_resources\npkg_resources.resource_filename(__name__, 'a')", "resource_filename(__name__, 'a')"),
        ("from pkg_resources import resource_string as read\nread('a', 'b')", "read('a', 'b')"),
        ("import imp\nimp.load_source('', path)", "load_source('', path)"),
        ("from scipy.misc import imresize as resize\nresize(a, 2)", "resize(a, 2)"),
        ("from scipy import misc\nmisc.imresize(a, 2)", "imresize(a, 2)"),
        ("import distutils.util\nkind = distutils.util.strtobool", "kind = strtobool"),
        ("import inspect\ninspect.getargspec(f).keywords", "getargspec(f).keywords"),
        ("from yaml import load\nload(text)", "from yaml import safe_load\nsafe_load(text)"),
        ("import pandas\ndef f(t):\n    t = t.append(row)", "t = pandas_append(t, row)"),
        (
            "import pandas\ndef f(t):\n    return t.append(r, ignore_index=True)",
            "pandas_append(t, r, ignore_index=True)",
        ),
        ("import pandas as pd\nprint(pd.DataFrame().append(row))", "print(pandas_append(pd.DataFrame(), row))"),
        ("import pandas\ndef f(t):\n    return t.iloc[0].as_matrix()", "return as_matrix(t.iloc[0])"),
        ("import pandas\nt.fillna(method='bfill').fillna(axis=1, method='ffill')", "t.bfill().ffill(axis=1)"),
        ("import pandas\nt.as_matrix(a).as_matrix(b)", "as_matrix(as_matrix(t, a), b)"),
        ("import pandas\nt = t.append(a).append(b)", "t = pandas_append(pandas_append(t, a), b)"),
        ("figure.canvas.tostring_rgb()", "tostring_rgb(figure.canvas)"),
        (TSPLOT, 'sns.lineplot(runs, x="t", y="v", errorbar=("ci", 68), **more)'),
    ],
)
def test_rewritten(project, before, after):
    text = project.migrate(before).without_copies()
    assert text.rstrip().endswith(after)
    assert not any(
        gone in text for gone in ("import imp\n", "import scipy", "from scipy", "import distutils", "rl_migrate")
    )
    assert project.left == []


@pytest.mark.parametrize(
    "code",
    [
        "import time\nnow = time.clock if hasattr(time, 'clock') else time.perf_counter",
        "def f(game):\n    return game.clock(), game.imresize",
        "import yaml\nyaml.load(f, yaml.Loader), yaml.load(f, Loader=yaml.FullLoader), yaml.load(*given)",
        "from ruamel.yaml import YAML\nyaml = YAML()\nyaml.load(f)",
        "import pandas as pd\nrows = []\nrows.append(1)\nnothing = rows.append(2)",
        "import numpy as np, pandas\nlonger = np.append(a, 1)",
        "import pandas as pd\nboth = pd.Index([1]).append(pd.Index([2]))\nmore = table.columns.append(both)",
        "import pandas\ndef f(rows):\n    return lambda row: rows.append(row)",
        "import pandas\nfrom scipy.spatial.transform import Rotation\ndef f(turn):\n    return turn.as_matrix()",
        "import pandas\ndef f(buffer):\n    buffer.append(state=1, reward=2)",
        "import pandas\ntable.fillna(0), table.fillna(0, method=None)",
        "def f(table):\n    table = table.append(1)",
        {"plot.py": "import pandas\n", "main.py": "def f(history):\n    history = history.append(1)"},
        "import pandas\nclass Chat:\n    def append(self, x):\n        return self\ndef f(h):\n    h = h.append(1)",
        {"requirements.txt": "pandas>=2.1\n", "main.py": "import pandas\ndef f(index):\n    index = index.append(1)"},
        {"setup.py": "from distutils.version import LooseVersion\nLooseVersion('1')"},
    ],
)
def test_left_alone(project, code):
    project.leaves(code)


def test_an_old_pin_dates_an_append_in_a_file_without_pandas(project):
    files = {"requirements.txt": "pandas==1.1.5\n", "plot.py": "import pandas\n"}
    project.migrate({**files, "main.py": "def f(t):\n    t = t.append(1)\n"})
    assert "t = pandas_append(t, 1)" in project.read("main.py")


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("import pandas\ntable.fillna(method=how)", "manual"),
        ("import seaborn\nseaborn.tsplot(array)", "manual"),
        (
            "try:\n    from scipy.misc import imresize\nexcept ImportError:\n    from cv2 import resize as imresize",
            "unsafe",
        ),
    ],
)
def test_reported(project, code, kind):
    assert [(line, found) for line, _, found in project.migrate(code).left] == [(2, kind)]


@pytest.mark.parametrize(
    ("pin", "raised"), [("==0.8.1", ">=0.12"), (">=0.8", ">=0.12"), ("", ""), (">=0.13", ">=0.13")]
)
def test_seaborns_pin_moves_with_the_code(project, pin, raised):
    project.migrate({"main.py": TSPLOT, "requirements.txt": f"seaborn{pin}\ntqdm==4.1\n"})
    assert project.read("requirements.txt") == f"seaborn{raised}\ntqdm==4.1\n"


def test_a_pin_that_may_not_move_is_named(project):
    project.migrate({"main.py": TSPLOT, "requirements.txt": "seaborn==0.8.1\n"}, ignore="pins")
    assert any("need seaborn>=0.12" in note for note in project.report.notes)


@pytest.mark.parametrize(("tag", "is_named"), [("tuple [1]", False), ("object:agent.Config {}", True)])
def test_a_python_tag_in_the_project_gets_the_helper(project, tag, is_named):
    project.migrate({"main.py": "import yaml\nyaml.load(text)\n", "agent.yaml": f"a: !!python/{tag}\n"})
    assert project.without_copies().endswith("load_yaml(text)\n")
    [finding] = project.report.findings
    assert finding.differs
    assert ("agent.yaml has !!python/object:agent.Config" in finding.message) == is_named


@pytest.mark.parametrize("tag", ["object/apply:print [ran]", "object/new:list []", "name:print ''", "module:os ''"])
def test_the_yaml_helper_imports_and_calls_nothing(tag, capsys):
    with pytest.raises(yaml.YAMLError, match=r"yaml\.unsafe_load"):
        load_yaml(f"!!python/{tag}")
    assert capsys.readouterr().out == ""
    with pytest.raises(yaml.YAMLError):  # The library's own loader is as it was.
        yaml.safe_load("!!python/tuple [1]")


def test_the_helpers_leave_other_objects_alone():
    class Turn(list):
        def as_matrix(self):
            return list(self)

    turn = Turn()
    assert (pandas_append(turn, 1), as_matrix(turn)) == (None, [1])


def test_bad_input_to_the_helpers(tmp_path):
    with pytest.raises(ValueError, match="maybe"):
        strtobool("maybe")
    with pytest.raises(FileNotFoundError, match="absent"):
        load_source("absent", tmp_path / "absent.py")
    with pytest.raises(ModuleNotFoundError):
        __import__("absent")


def test_a_branch_on_the_copied_loose_version_is_still_understood(project):
    start = "import numpy as np\nfrom distutils.version import LooseVersion\n"
    text = project.migrate(f"{start}if LooseVersion(np.__version__) < '2':\n    np.trapz(y)\n").read()
    assert "class LooseVersion" in text
    assert text.endswith("np.trapz(y)\n")


@pytest.mark.parametrize(
    "code", ["import pkg_resources\npkg_resources.require('a')\n", "from pkg_resources import require\nrequire('a')\n"]
)
def test_other_uses_of_pkg_resources_are_reported(project, code):
    assert (project.migrate(code).read(), project.left) == (code, [(1, "library-names", "manual")])


def test_an_idle_import_of_pkg_resources_goes(project):
    project.rewrites("import pkg_resources\nprint(1)\n", "print(1)\n")


def test_pkg_resources_stays_where_it_works(project):
    project.leaves("try:\n    import pkg_resources\nexcept ImportError:\n    pkg_resources = None\n")
    code = "import pkg_resources\npkg_resources.resource_filename('a', 'b')\n"
    project.leaves({"main.py": code, "requirements.txt": "setuptools<70\n"})


def test_modules_of_a_package_share_a_helper(project):
    code = "import pkg_resources\nprint(pkg_resources.resource_filename(__name__, 'a'))\n"
    project.migrate(
        {
            "own/__init__.py": "",
            "own/a.py": "from . import b\n" + code,
            "own/b.py": "from . import c\n" + code,
            "own/c.py": "",
        }
    )
    assert "def resource_filename" in project.read("own/libraries_compat.py")
    assert "pkg_resources" not in project.read("own/a.py") + project.read("own/b.py")
