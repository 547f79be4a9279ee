"""The product on every public path that some release had and the newest lacks."""

import ast
from pathlib import Path

import pytest

from rl_migrate.codemods import migrate

_LINES = (Path(__file__).parents[3] / "compat/gone_paths.txt").read_text().splitlines()
KINDS = dict(line.split() for line in _LINES if not line.startswith("#"))


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each path, the migrated text of a file that imports it, and the findings that remain."""
    root = tmp_path_factory.mktemp("gone")
    (root / "setup.cfg").touch()
    files = {path: root / f"file_{number}.py" for number, path in enumerate(KINDS)}
    for path, file in files.items():
        module, _, name = path.rpartition(".")
        file.write_text(f"from {module} import {name}\nthing = {name}\n")
    report = migrate(root)
    assert report.failures == ()
    assert migrate(root, write=False).changes == ()
    return {
        path: (file.read_text(), [each for each in report.remaining if Path(each.path).name == file.name])
        for path, file in files.items()
    }


def is_rewritten(path, text):
    statement = ast.parse(text).body[0]
    return f"{getattr(statement, 'module', '')}.{statement.names[0].name}" != path


def test_every_removed_path_is_rewritten_or_gets_advice(outcomes):
    removed = [path for path, kind in KINDS.items() if kind == "removed"]
    assert len(removed) == 208
    for path in removed:
        text, findings = outcomes[path]
        advice = [each.message.partition(". ")[2] for each in findings if each.kind == "manual"]
        assert is_rewritten(path, text) or any(advice), path


@pytest.mark.stack
@pytest.mark.filterwarnings("ignore")
def test_every_moved_or_renamed_path_is_rewritten_to_something_that_imports(outcomes):
    moved = [path for path, kind in KINDS.items() if kind != "removed"]
    assert len(moved) == 258
    broken = {}
    for path in moved:
        try:
            exec(outcomes[path][0], {})
        except (ImportError, NameError) as error:
            broken[path] = error
    assert broken == {}
