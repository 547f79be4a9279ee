"""Installing, whose code is legacy, the releases, the warnings and the workers."""

import importlib
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from rl_migrate import shims
from rl_migrate.codemods.rules import all_rules
from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.source import Source

WHO = """
import sys
from rl_migrate.shims._core.legacy import legacy_of
code = legacy_of(sys._getframe())
"""


def python(folder, code, *flags):
    (folder / "requirements.txt").touch()
    (folder / "main.py").write_text(textwrap.dedent(code))
    return subprocess.run([sys.executable, *flags, "main.py"], cwd=folder, capture_output=True, text=True, timeout=300)


def test_install_imports_no_library(tmp_path):
    code = """
        import sys
        from rl_migrate import shims
        shims.install(gym="0.21", torchrl="0.0.3", packages=["yaml"])
        print(*{"gym", "gymnasium", "libcst", "numpy", "tensordict", "torch", "torchrl", "yaml"} & {*sys.modules})
    """
    result = python(tmp_path, code)
    assert (result.stdout, result.stderr) == ("\n", "")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"gym": 0.21}, TypeError, "takes a string"),
        ({"torchrl": "old"}, ValueError, "torchrl='old' is neither a release"),
        ({"packages": ["a b"]}, ValueError, "named as it is imported"),
    ],
)
def test_a_wrong_argument_installs_nothing(options, error, message):
    with pytest.raises(error, match=message):
        shims.install(**options)
    assert legacy.scopes == []


def test_the_project_and_named_packages_are_legacy_and_nothing_else(old_code, tmp_path, monkeypatch):
    installed = "env/site-packages"
    files = {"inner/helper.py": WHO, f"{installed}/named.py": WHO, f"{installed}/other.py": WHO}
    (tmp_path / "project" / installed).mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "project" / installed)
    got = old_code(WHO + "import inner.helper, named, other", files=files, packages=["named"])
    assert [each.code is not None for each in (got, got.inner.helper, got.named, got.other)] == [
        True,
        True,
        True,
        False,
    ]
    assert legacy.legacy_of(sys._getframe()) is None


@pytest.mark.parametrize(
    ("name", "text", "span"),
    [
        ("requirements.txt", "gym[atari]==0.21.0  # gym==0.9\ngym-minigrid==1.0.3", "0.21.0 0.21.0"),
        ("requirements.txt", "gym >= 0.17.2, <0.22", "0.17.0 0.21.0"),
        ("requirements.txt", "gym\n# gym==0.21", "0.1.0 0.26.0"),
        ("requirements/base.txt", "gym==0.23.1", "0.23.0 0.23.0"),
        ("setup.py", 'setup(install_requires=["gym==0.20.0"])', "0.20.0 0.20.0"),
        ("pyproject.toml", '[tool.poetry.dependencies]\ngym = "^0.23.1"', "0.23.0 0.23.0"),
        ("pyproject.toml", 'dependencies = ["gym==0.26.2"]\n[tool.rl-migrate]\nfrom = ["gym==0.21"]', "0.21.0 0.21.0"),
        ("environment.yml", "dependencies:\n  - gym=0.19", "0.19.0 0.19.0"),
        ("uv.lock", '[[package]]\nname = "gym"\nversion = "0.25.2"', "0.25.0 0.25.0"),
    ],
)
def test_the_release_is_read_from_the_project(old_code, name, text, span):
    releases = old_code(WHO, files={name: text}).code.source("gym").releases
    assert f"{releases[0]} {releases[-1]}" == span


def test_a_link_belongs_where_it_leads(tmp_path):
    project, other = tmp_path.resolve() / "project", tmp_path.resolve() / "other"
    for folder in (project, other):
        folder.mkdir()
        (folder / "own.py").touch()
    for folder, target in ((project, other), (other, project)):
        (folder / "file.py").symlink_to(target / "own.py")
        (folder / "folder").symlink_to(target)
    files = [folder / name for folder in (project, other) for name in ("own.py", "file.py", "folder/own.py")]
    assert [legacy.Scope(project).covers("m", str(each)) for each in files] == [True, False, False, False, True, True]


def test_an_argument_overrules_a_pin_and_gives_the_companion(old_code):
    code = old_code(WHO, pins="torchrl==0.8.1", torchrl="0.5").code
    assert [[str(each) for each in code.source(name).releases] for name in ("torchrl", "tensordict")] == [["0.5.0"]] * 2


def test_a_named_package_has_the_release_of_its_own_metadata(old_code, tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    (site / "maze-1.0.dist-info").mkdir(parents=True)
    (site / "maze-1.0.dist-info/METADATA").write_text("Name: maze\nVersion: 1.0\nRequires-Dist: gym (==0.19.0)\n")
    (site / "maze.py").write_text(WHO)
    monkeypatch.syspath_prepend(site)
    got = old_code(WHO + "import maze", pins="gym==0.25.2", packages="maze")
    assert [str(each.code.source("gym").exact) for each in (got, got.maze)] == ["0.25.2", "0.19.0"]


@pytest.mark.parametrize(
    ("text", "answers"), [("0.21", "yes no"), (">=0.20,<0.26", "yes maybe"), ("0.26.2", "no no"), ("0.20.*", "yes yes")]
)
def test_a_range_answers_maybe_for_a_change_inside_it(text, answers):
    source = Source.parse("gym", text)
    assert f"{source.before('0.26')} {source.before('0.21')}" == answers


def test_leaving_a_context_takes_back_that_call_alone():
    finders = list(sys.meta_path)
    with shims.install(gym="0.21"):
        with shims.install(gym="0.25"):
            assert str(legacy.legacy_of(sys._getframe()).source("gym").exact) == "0.25"
        assert str(legacy.legacy_of(sys._getframe()).source("gym").exact) == "0.21"
    assert legacy.legacy_of(sys._getframe()) is None
    assert [each for each in sys.meta_path if "rl_migrate" in type(each).__module__] == []
    assert all(each in sys.meta_path for each in finders)


def test_every_rule_that_a_shim_names_exists():
    root = Path(shims.__file__).parent
    text = "".join(file.read_text("utf-8") for file in root.glob("_*/*.py")) + (root / "_unserved.py").read_text(
        "utf-8"
    )
    named = set(re.findall(r'"((?:torchrl|torch|numpy)-[a-z-]+)"', text))
    assert len(named) > 15
    assert named - {rule.name for rule in all_rules()} == set()


@pytest.mark.stack
class TestWithNumpy:
    @pytest.fixture(autouse=True)
    def _needs_a_numpy_without_the_aliases(self):
        pytest.importorskip("numpy", minversion="1.24")

    def test_a_place_warns_once_with_its_line_and_rule(self, old_code):
        got = old_code("\nimport numpy as np\nfor _ in range(3):\n    np.float\nnp.float")
        assert [(line, kind) for line, kind, _ in got.warnings] == [(4, shims.ShimWarning), (5, shims.ShimWarning)]
        assert "numpy-names" in got.warnings[0][2]

    def test_the_warning_can_be_made_an_error(self, old_code):
        code = """
            import warnings, numpy as np
            warnings.simplefilter("error", shims.ShimWarning)
            np.int
        """
        with pytest.raises(shims.ShimWarning, match=r"numpy\.int went"):
            old_code(code)

    def test_uninstall_gives_numpy_back(self, old_code):
        numpy = importlib.import_module("numpy")
        before = vars(numpy)["__getattr__"]
        got = old_code("\nimport numpy as np\ndef alias():\n    return np.float")
        shims.uninstall()
        assert vars(numpy)["__getattr__"] is before
        with pytest.raises(AttributeError):
            got.alias()

    @pytest.mark.parametrize("method", ["spawn", "fork", "forkserver"])
    def test_workers_have_the_shims_wherever_install_was_called(self, tmp_path, method):
        code = f"""
            import multiprocessing
            import numpy as np
            def work():
                return np.float is float
            if __name__ == "__main__":
                from rl_migrate import shims
                with shims.install(), multiprocessing.get_context({method!r}).Pool(1) as pool:
                    print(pool.apply(work))
        """
        result = python(tmp_path, code)
        assert result.stdout == "True\n", result.stderr
