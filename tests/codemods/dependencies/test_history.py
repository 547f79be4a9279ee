"""A project without pins is dated by its commits."""

import os
import subprocess
from datetime import date

import pytest
from packaging.version import Version

from rl_migrate.codemods import migrate
from rl_migrate.compat import catalogue

OLD = "import torch\nprint(torch.tensor([3, 4]) / 2)\n"
TRUNCATED = 'rounding_mode="trunc"'


def commit(project, files, day):
    project.write(files)
    moment = f"{day}T12:00:00+00:00"
    variables = {**os.environ, "GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", day]):
        subprocess.run([*git, *arguments], check=True, env=variables)


def source_of(package, **options):
    choice = next(each for each in migrate(".", write=False, **options).versions if each.package == package)
    return choice.source, choice.source_reason


def test_the_last_commit_bounds_the_source(project):
    commit(project, {"main.py": OLD}, "2019-06-01")
    assert source_of("torch") == ("0.1.0 to 1.1.0", "no pin; last commit on 2019-06-01")
    assert TRUNCATED in project.migrate({}).read()


def test_a_later_commit_counts_only_if_it_changes_code(project):
    commit(project, {"main.py": OLD}, "2019-06-01")
    commit(project, {"README.md": "Cite us.\n"}, "2024-05-01")
    assert source_of("torch")[0] == "0.1.0 to 1.1.0"
    commit(project, {"other.py": "x = 1\n"}, "2024-05-01")
    assert source_of("torch")[0] == "0.1.0 to 2.3.0"


def test_a_new_or_changed_file_may_be_of_any_age(project):
    commit(project, {"main.py": OLD, "edited.py": OLD}, "2019-06-01")
    project.migrate({"new.py": OLD, "edited.py": f"{OLD}# More.\n"})
    assert [TRUNCATED in project.read(name) for name in ("main.py", "new.py", "edited.py")] == [True, False, False]


def test_a_checkout_with_other_line_endings_is_unchanged(project):
    commit(project, {"main.py": OLD}, "2019-06-01")
    assert TRUNCATED in project.migrate({"main.py": OLD.replace("\n", "\r\n").encode()}).read()


def test_a_flag_and_a_later_pin_win(project):
    commit(project, {"main.py": OLD}, "2019-06-01")
    assert source_of("torch", source="torch==1.9") == ("1.9.0", "--from")
    project.write({"requirements.txt": "torch==1.8.1\n"})
    assert source_of("torch")[0] == "1.8.0"


def test_each_subproject_has_its_own_date(project):
    commit(project, {"paper/main.py": OLD, "paper/requirements.txt": "torch\n"}, "2019-06-01")
    commit(project, {"main.py": OLD}, "2024-05-01")
    project.migrate({})
    assert (TRUNCATED in project.read("paper/main.py"), project.read()) == (True, OLD)


def test_an_open_finding_outlives_the_commit_of_the_rewrite(project):
    commit(project, {"main.py": f"{OLD}model = torch.load('model.pt')\nmodel.eval()\n"}, "2019-06-01")
    assert [rule for _, rule, _ in project.migrate({}).left] == ["torch-load"]
    commit(project, {}, "2026-12-01")
    assert [each.rule for each in migrate(".", write=False).remaining] == ["torch-load"]
    assert "todo[torch-load]" in project.read(todos=True)


def test_without_commits_or_git_nothing_is_dated(project, monkeypatch):
    project.write({"main.py": OLD})
    subprocess.run(["git", "init", "-q"], check=True)
    assert source_of("torch")[1] == "no pin"
    commit(project, {}, "2019-06-01")
    monkeypatch.setenv("PATH", "")
    assert source_of("torch")[1] == "no pin"


@pytest.mark.parametrize(
    ("package", "day", "newest"),
    [
        ("gym", date(2022, 1, 1), "0.21.0"),
        ("numpy", date(2024, 6, 15), "1.26.0"),
        ("torchrl", date(2024, 9, 1), "0.6.0"),  # The next release, as git had it.
        ("gymnasium", date(2020, 1, 1), None),
    ],
)
def test_the_newest_release_of_a_day(package, day, newest):
    assert catalogue.newest_on(package, day) == (newest and Version(newest))


@pytest.mark.parametrize("package", [*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES])
def test_the_newest_release_has_a_date(package):
    assert catalogue.newest_on(package, date(2022, 10, 1)) != catalogue.releases(package)[-1] or package == "gym"
