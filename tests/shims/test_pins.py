"""The shims and the codemods take the same old release from a project."""

import pytest

from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.options import Options
from rl_migrate.shims._core import legacy

OLDEST_TO_NEWEST = "0.1.0 to 0.26.0"
POETRY = '[tool.poetry.dependencies]\ngym = {version = "0.21.0", optional = true}'


@pytest.mark.parametrize(
    ("files", "span"),
    [
        ({"requirements.txt": "gym", "constraints.txt": "gym==0.23.1"}, "0.23.0"),
        ({"requirements.txt": "-r deps/base.txt", "deps/base.txt": "gym==0.19.0"}, "0.19.0"),
        ({"requirements.txt": "git+https://example.org/openai/gym@v0.20.0"}, "0.20.0"),
        ({"requirements.txt": "gym>=0.26.2"}, "0.26.0"),
        ({"Pipfile": "", "Pipfile.lock": '{"default": {"gym": {"version": "==0.17.3"}}}'}, "0.17.0"),
        ({"env.yaml": "dependencies:\n  - pip:\n    - gym==0.25.2"}, "0.25.0"),
        ({"setup.py": 'V = "0.22.0"\nsetup(install_requires=[f"gym=={V}"])'}, "0.22.0"),
        ({"setup.py": 'setup(extras_require={"old": ["gym==0.21.0"]})'}, OLDEST_TO_NEWEST),
        ({"setup.cfg": "[options.extras_require]\nold = gym==0.21.0"}, OLDEST_TO_NEWEST),
        ({"pyproject.toml": POETRY}, OLDEST_TO_NEWEST),
        (
            {"pyproject.toml": '[project]\ndependencies = ["gym>=0.23"]\noptional-dependencies.a = ["gym==0.24.1"]'},
            "0.23.0 to 0.26.0",
        ),
        ({"pyproject.toml": '[tool.rl-migrate]\nfrom = "gym==0.18"', "requirements.txt": "gym==0.26.2"}, "0.18.0"),
        ({"requirements.txt": "gym==0.21.0", "uv.lock": "not [ TOML"}, "0.21.0"),
        (
            {
                "requirements.txt": "gym==0.21.0",
                "app/main.py": '# /// script\n# dependencies = ["gym==0.24.1"]\n# ///\nimport gym',
            },
            "0.24.0",
        ),
    ],
)
def test_both_read_the_same_release(project, files, span):
    project.write({"app/main.py": "import gym\n", **files})
    script = project.root / "app/main.py"
    report = engine.run([script], Options(select=("gym-import",), jobs=1), write=False)
    releases = legacy.declared_source("gym", [legacy.scope_of("__main__", str(script), (), {})]).releases
    assert [each.source for each in report.versions if each.package == "gym"] == [span]
    assert " to ".join(map(str, sorted({releases[0], releases[-1]}))) == span


def test_an_extra_of_an_installed_package_does_not_date_it(tmp_path, monkeypatch):
    (tmp_path / "labyrinth-1.0.dist-info").mkdir()
    (tmp_path / "labyrinth-1.0.dist-info/METADATA").write_text(
        'Name: labyrinth\nRequires-Dist: gym>=0.25\nRequires-Dist: gym==0.25.1; extra == "old"\n'
    )
    monkeypatch.syspath_prepend(tmp_path)
    source = legacy.declared_source("gym", [legacy.Scope(None, ("labyrinth",))], "labyrinth")
    assert list(map(str, source.releases)) == ["0.25.0", "0.26.0"]
