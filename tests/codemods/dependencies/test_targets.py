"""The default target is the newest set that installs together, and a later release is never taken for an older one."""

import pytest
from packaging.version import Version

from rl_migrate.cli.main import main
from rl_migrate.codemods import migrate
from rl_migrate.compat.catalogue.stack import python_floor

CODE = "import numpy\nimport tensordict\nimport torch\n"
NEWEST = {"numpy": "2.6.0", "tensordict": "0.16.2", "torch": "2.16.0"}


def report_of(project, files, **options):
    project.write({"main.py": CODE, **files})
    return migrate(".", write=False, **options)


def choices(project, files, **options):
    return {choice.package: choice for choice in report_of(project, files, **options).versions}


def targets(project, files, **options):
    return {
        package: choice.target for package, choice in choices(project, files, **options).items() if package in NEWEST
    }


def requires_python(specifier):
    return {"pyproject.toml": f"[project]\nrequires-python = '{specifier}'"}


def conda_python(release):
    return {"environment.yml": f"dependencies:\n  - python={release}\n"}


def test_the_releases_of_today_are_sources_and_targets(project, capsys):
    project.write({"requirements.txt": "torch==2.16.0\ntensordict==0.16.2\n", "m.py": "import torch, tensordict\n"})
    assert main(["--jobs", "1", "--no-cache", "."]) == 0
    out = capsys.readouterr().out
    assert "torch: written for 2.16.0 (torch==2.16.0 in requirements.txt), target 2.16.0" in out
    assert "tensordict: written for 0.16.2 (tensordict==0.16.2 in requirements.txt), target 0.16.2" in out
    assert "newer than" not in out
    assert [main(["--to", target, "."]) for target in ("torch==2.16", "tensordict==0.16", "numpy==2.5")] == [0, 0, 0]
    assert project.read("requirements.txt") == "torch==2.16.0\ntensordict==0.16.2\n"


def test_a_given_series_starts_at_the_source(project):
    assert targets(project, {}, source="tensordict==0.16.2", target="tensordict==0.16")["tensordict"] == "0.16.2"


def test_a_pinned_release_brings_its_python(project):
    assert choices(project, {"requirements.txt": "torch==2.16.0"})["python"].target == "3.11"


def test_without_torchrl_each_target_is_the_newest(project):
    assert targets(project, {}) == NEWEST


@pytest.mark.parametrize(
    "files",
    [
        {"other.py": "import torchrl"},
        {"requirements.txt": "torchrl"},
        {"requirements.txt": "benchmarl==1.2"},
        {"pyproject.toml": "[project.optional-dependencies]\nrl = ['torchrl']"},
    ],
)
def test_torchrl_holds_tensordict_back(project, files):
    assert targets(project, files) == {**NEWEST, "tensordict": "0.15.7"}
    assert choices(project, files)["tensordict"].target_reason == "the newest that goes with torchrl 0.15.0"


def test_a_tensordict_that_no_torchrl_takes(project):
    torchrl = choices(project, {"other.py": "import torchrl"}, target="tensordict==0.16")["torchrl"]
    assert (torchrl.target, "does not install with tensordict 0.16" in torchrl.target_reason) == ("0.15.0", True)
    pinned = choices(project, {"requirements.txt": "tensordict==0.16.2"})
    assert (pinned["torchrl"].source, pinned["tensordict"].target) == ("0.15.0", "0.16.2")


@pytest.mark.parametrize(
    ("files", "options", "numpy", "torch"),
    [
        (requires_python(">=3.10"), {}, "2.6.0", "2.16.0"),
        (requires_python(">=3.10,<4"), {}, "2.6.0", "2.16.0"),
        (requires_python(">=3.8,<3.12"), {}, "2.4.0", "2.16.0"),
        (requires_python("==3.10.*"), {}, "2.2.0", "2.14.0"),
        (conda_python("3.10"), {}, "2.2.0", "2.14.0"),
        (conda_python("3.12"), {}, "2.6.0", "2.16.0"),
        ({**conda_python("3.10"), **requires_python(">=3.10")}, {}, "2.6.0", "2.16.0"),
        # These Pythons have to move, so they hold nothing back.
        (conda_python("3.6"), {}, "2.6.0", "2.16.0"),
        (conda_python("3.9"), {}, "2.6.0", "2.16.0"),
        (conda_python("3.10"), {"target": "python==3.12"}, "2.6.0", "2.16.0"),
        (conda_python("3.10"), {"target": "numpy==2.5"}, "2.5.0", "2.16.0"),
    ],
)
def test_the_last_python_of_a_project_bounds_its_targets(project, files, options, numpy, torch):
    assert targets(project, files, **options) == {**NEWEST, "numpy": numpy, "torch": torch}


@pytest.mark.parametrize(
    ("target", "python"), [("numpy==2.2", "3.10"), ("torch==2.16", "3.11"), ("numpy==2.5", "3.12")]
)
def test_a_given_target_brings_its_python(project, target, python):
    assert choices(project, {}, target=target)["python"].target == python


@pytest.mark.parametrize(
    ("package", "release", "python"),
    [
        ("torch", "2.14.1", "3.10"),
        ("torch", "2.15", "3.11"),
        ("numpy", "2.4.6", "3.11"),
        ("numpy", "2.6", "3.12"),
        ("gymnasium", "1.1", "3.8"),
        ("gymnasium", "1.4", "3.10"),
        ("tensordict", "0.16.2", "3.10"),
    ],
)
def test_the_lowest_python_of_a_release(package, release, python):
    assert python_floor(package, Version(release)) == Version(python)


@pytest.mark.parametrize(
    ("package", "specifier", "release", "known"),
    [
        ("torch", "==2.99.1", "2.99.1", "2.16"),
        ("torch", ">=3", "3", "2.16"),
        ("numpy", "==2.99.*", "2.99", "2.6"),
        ("numpy", "~=3.1", "3.1", "2.6"),
        ("tensordict", "==0.16.9", "0.16.9", "0.16.2"),
        ("tensordict", ">=1.0,<2", "1.0", "0.16.2"),
    ],
)
def test_a_pin_beyond_the_catalogue_is_named(project, package, specifier, release, known):
    report = report_of(project, {"requirements.txt": package + specifier})
    (choice,) = (choice for choice in report.versions if choice.package == package)
    assert (choice.source, choice.target, report.changes) == (release, release, ())
    (note,) = report.notes
    assert note.startswith(package)
    assert f" in requirements.txt is newer than {package} {known}, the newest that rl-migrate knows." in note


@pytest.mark.parametrize("pin", ["torch==2.16.1", "torch>=2.0", "numpy<9", "tensordict==2026.12.1"])
def test_a_patch_a_range_and_a_nightly_are_not_beyond_it(project, pin):
    assert [note for note in report_of(project, {"requirements.txt": pin}).notes if "newer than" in note] == []


@pytest.mark.parametrize("specifier", [">=3.15", ">=3.99"])
def test_a_late_python_is_not_taken_for_the_first(project, specifier):
    assert choices(project, requires_python(specifier))["python"].target == "3.15"
