"""The examples that show settings, messages or fragments, and so are not programs to run as they stand."""

import doctest
import re
from pathlib import Path

import pytest
import yaml

from rl_migrate.cli import doctor
from rl_migrate.cli.main import main
from rl_migrate.cli.stack import Installed
from rl_migrate.compat import UnsupportedVersionError, implement_for

ROOT = Path(__file__).parents[1]
OLD = "from torchrl.data import CompositeSpec\nspec = CompositeSpec()\n"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text("utf-8"), re.M | re.S)


def test_the_look_up_in_the_catalogue():
    [code] = blocks("catalogue", "python")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(code, {}, "catalogue", None, 0))
    assert result.attempted and not result.failed


def test_the_row_of_the_catalogue():
    [row] = blocks("catalogue", "toml")
    assert row in (ROOT / "compat/catalogue/data/names.toml").read_text("utf-8")


def test_the_cell_of_the_matrix():
    [cell] = blocks("matrix", "ini")
    assert cell.rstrip() in (ROOT / "tox.ini").read_text("utf-8")


def test_the_settings(project):
    [settings] = blocks("command-line", "toml")
    files = {"main.py": OLD, "play.py": "import gym\n", "third_party/lib.py": OLD, "data_pb2.py": OLD}
    report = project.migrate({"pyproject.toml": settings, **files}).report
    assert [change.path for change in report.changes] == ["main.py"]
    versions = {each.package: each for each in report.versions}
    assert (versions["torchrl"].source, versions["python"].target) == ("0.5.0", "3.12")


def test_the_pre_commit_hook_and_the_form_of_a_finding(project, capsys):
    [shown] = yaml.safe_load(blocks("command-line", "yaml")[0])["repos"][0]["hooks"]
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    assert shown["id"] == hook["id"]
    project.write({"main.py": OLD})
    assert main([*shown["args"], "--check", "main.py"]) == 1
    parts = {"path": "main.py", "line": "1", "column": "26", "kind": "fix", "rule": "torchrl-name", "message": ""}
    form = blocks("command-line", "text")[1].strip()
    assert re.sub(r"\w+", lambda word: parts[word[0]], form) in capsys.readouterr().out
    assert main([*shown["args"], "main.py"]) == 0
    assert "CompositeSpec" not in project.read()


@pytest.mark.parametrize(
    ("position", "source", "opening"),
    [
        (0, "0.0.2a0", "from torchrl.envs import GymEnv, ObservationNorm, TransformedEnv\n"),
        (
            1,
            "0.1.1",
            'from torchrl.envs import GymEnv\nfrom torchrl.objectives import DDPGLoss\nGymEnv("Pendulum-v1")\n',
        ),
    ],
    ids=["keys", "defaults"],
)
def test_a_diff_of_the_torchrl_guide(project, position, source, opening):
    lines = blocks("torchrl", "diff")[position].splitlines(keepends=True)
    before, after = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    project.rewrites(opening + before, opening + after, source=f"torchrl=={source}")


def test_the_error_when_no_implementation_fits(tmp_path, monkeypatch):
    # Under another name, since the real gym may be loaded.
    (tmp_path / "shown_gym.py").write_text("__version__ = '0.24.1'")
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "shim"}
    exec("def seed(): ...", names)
    seed = implement_for("shown_gym", None, "0.22")(names["seed"])
    seed.register("0.26")(lambda: None)
    with pytest.raises(UnsupportedVersionError) as caught:
        seed()
    assert f"{caught.typename}: {caught.value}\n".replace("shown_gym", "gym") == blocks("compat", "text")[0]


def test_what_the_doctor_says(monkeypatch, capsys):
    command, _, *shown = blocks("compat", "text")[1].splitlines()
    stack = {"python": "3.10.0", "gym": "0.26.2", "numpy": "2.2.6"}
    monkeypatch.setattr(doctor, "examine", lambda _: {name: Installed("old", each) for name, each in stack.items()})
    assert main(command.split()[2:]) == 1
    assert "\n".join(shown) in capsys.readouterr().out
