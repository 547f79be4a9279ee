"""A rewrite uses only what the declared lower bounds have, or raises them."""

import pytest

PERCENTILE = 'import numpy as np\n\nmiddle = np.percentile([1, 2], 50, interpolation="lower")\n'
DIVISION = "import torch\n\nwins = torch.tensor([7, 9])\nhalf = wins / 2\n"
NEW_LINE = "third = wins / 3\n"
TYPED = "from typing import List, Optional\n\n\ndef f(a: Optional[List[int]]): ...\n"


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("requirements.txt", "numpy>=1.19  # arrays\n", "numpy>=1.22  # arrays\n"),
        ("requirements.txt", "numpy>=1.19,!=1.20.1,!=1.24.0,<3\n", "numpy>=1.22,!=1.24.0,<3\n"),
        ("setup.py", "setup(extras_require={'a': ['numpy>1.16']})\n", "setup(extras_require={'a': ['numpy>=1.22']})\n"),
        ("environment.yml", "dependencies:\n- numpy >=1.19\n", "dependencies:\n- numpy>=1.22\n"),
        ("Pipfile", '[packages]\nnumpy = ">=1.19"\n', '[packages]\nnumpy = ">=1.22"\n'),
        ("requirements.txt", "numpy>=1.23\n", "numpy>=1.23\n"),
        ("requirements.txt", "numpy\n", "numpy\n"),
    ],
)
def test_a_bound_rises_to_what_the_edit_needs(project, name, before, after):
    project.migrate({name: before, "main.py": PERCENTILE})
    assert "method=" in project.read()
    assert (project.read(name), project.report.remaining, project.report.notes) == (after, (), ())


def test_an_edit_that_works_on_every_release_raises_nothing(project):
    project.migrate({"requirements.txt": "numpy>=1.19\n", "main.py": "import numpy as np\n\nx = np.float(1)\n"})
    assert [change.path for change in project.report.changes] == ["main.py"]


def test_new_names_of_torchrl_raise_its_bound(project):
    project.migrate({"requirements.txt": "torchrl>=0.2\n", "main.py": "from torchrl.data import CompositeSpec\n"})
    assert project.read("requirements.txt") == "torchrl>=0.15\n"


def test_code_that_leaves_gym_raises_the_bound_of_gymnasium(project):
    project.migrate({"requirements.txt": "gym\ngymnasium>=0.26\n", "main.py": "import gym\n"})
    assert project.read("requirements.txt") == "gymnasium>=1.4\n"


@pytest.mark.parametrize("options", [{"ignore": "pins"}, {"exclude": "requirements.txt"}])
def test_a_bound_that_may_not_be_edited_is_named(project, options):
    project.migrate({"requirements.txt": "numpy>=1.19\n", "main.py": PERCENTILE}, **options)
    assert project.report.notes == ("The edits need numpy>=1.22, but requirements.txt allows numpy>=1.19.",)


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "torch==1.1.0\n"},
        {"requirements.txt": "torch==1.1.0\n", "open.py": "import torch\n\ntorch.gels(a, b)\n"},
        {"requirements.txt": "torch==1.1.0\n", "python2.py": "import torch\nprint 'old'\n"},
        {"requirements.txt": "torch==1.1.0 --hash=sha256:00\n"},
        {
            "Pipfile": '[packages]\ntorch = "==1.1.0"\n',
            "Pipfile.lock": '{"default": {"torch": {"version": "==1.1.0"}}}',
        },
        {"Pipfile": '[packages]\ntorch = "*"\n', "Pipfile.lock": '{"default": {"torch": {"version": "==1.1.0"}}}'},
    ],
    ids=["plain", "open finding", "unreadable file", "hashes", "lock and pin", "lock alone"],
)
def test_a_line_written_after_the_migration_is_not_taken_for_old(project, files):
    migrated = project.migrate({**files, "main.py": DIVISION}).read(todos=True)
    assert "trunc" in migrated
    assert project.migrate({"main.py": migrated + NEW_LINE}).read(todos=True) == migrated + NEW_LINE


def test_a_pin_that_had_to_wait_is_reported_until_a_run_raises_it(project):
    project.migrate({"requirements.txt": "torch==1.1.0\n", "main.py": DIVISION, "other.py": DIVISION}, paths="main.py")
    assert project.read(todos=True).endswith("  # rl-migrate: todo[pins] from torch==1.1\n")
    assert (project.left, project.read("requirements.txt")) == ([(4, "pins", "manual")], "torch==1.1.0\n")
    project.migrate({})
    assert (project.left, project.read("requirements.txt")) == ([], "torch>=2.11,<2.17\n")
    assert project.read(todos=True) == project.read("other.py", todos=True) == project.read()


def test_a_file_that_only_some_rules_have_seen_is_not_marked_as_migrated(project):
    project.migrate({"requirements.txt": "torch==1.1.0\n", "main.py": DIVISION}, select=["torch-division", "pins"])
    assert "todo" not in project.read(todos=True)
    assert any(note.startswith("The edits need torch>=1.8") for note in project.report.notes)


def test_a_torch_on_which_the_code_still_works_stays(project):
    project.leaves({"requirements.txt": "torch==2.4.1\ntorchvision==0.19.1\n", "main.py": DIVISION})


@pytest.mark.parametrize(
    ("files", "annotation"),
    [
        ({"pyproject.toml": "[project]\nrequires-python = '>=3.8'\n"}, "Optional[List[int]]"),
        ({"setup.py": "setup(python_requires='>=3.9')\n"}, "Optional[list[int]]"),
        ({"environment.yml": "dependencies:\n- python=3.7\n"}, "Optional[List[int]]"),
        ({"Pipfile": '[requires]\npython_version = "3.9"\n'}, "Optional[list[int]]"),
        ({"setup.py": "setup(python_requires='>=3.8')\n", "a/requirements.txt": "numpy\n"}, "Optional[List[int]]"),
        ({}, "list[int] | None"),
    ],
)
def test_syntax_is_that_of_the_lowest_python(project, files, annotation):
    assert f"a: {annotation})" in project.migrate({**files, "a/main.py": TYPED}).read("a/main.py")


@pytest.mark.parametrize(
    ("name", "text", "before", "after"),
    [
        ("pyproject.toml", '[project]\r\nrequires-python = "{}"  # 3.8 is old\r\n', ">=3.8, <4", ">=3.11,<4"),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "{}"\n', "^3.8", ">=3.11,<4"),
        ("setup.py", "setup(name='a', python_requires='{}')\n", ">=3.6,<3.9", ">=3.11"),
        ("setup.cfg", "[options]\npython_requires = {}\n", ">=3.7, !=3.9.0", ">=3.11"),
    ],
)
def test_a_higher_target_python_is_declared_in_the_same_run(project, name, text, before, after):
    project.migrate({name: text.format(before).encode(), "main.py": TYPED}, target="python==3.11")
    assert "list[int] | None" in project.read()
    assert project.read(name) == text.format(after)


def test_a_python_that_cannot_be_edited_is_named(project):
    project.migrate(
        {"setup.py": "LOW = '3.8'\nsetup(python_requires='>=' + LOW)\n", "main.py": TYPED}, target="python==3.11"
    )
    assert project.report.notes == ("The project now needs Python 3.11, but setup.py allows >=3.8.",)


def test_a_source_in_the_settings_gets_a_note_once_the_code_has_moved(project):
    project.migrate({"pyproject.toml": "[tool.rl-migrate]\nfrom = 'torch==1.1'\n", "main.py": DIVISION})
    assert any("remove `from` in pyproject.toml" in note for note in project.report.notes)
    assert project.migrate({}).report.notes == ()


CURRENT = {
    "requirements.txt": "gymnasium>=0.29.1,<1.3.0\nnumpy==2.1.0\n",
    "main.py": "import gymnasium\nimport numpy\n",
}


def test_pins_of_the_targets_major_version_stay(project):
    project.leaves(CURRENT)


def test_a_stated_target_moves_them(project):
    assert (
        project.migrate(CURRENT, target="gymnasium==1.4").read("requirements.txt") == "gymnasium==1.4.*\nnumpy==2.1.0\n"
    )


def test_a_file_that_is_marked_as_migrated_keeps_its_open_findings(project):
    code = DIVISION + "\n\ndef rate(games):\n    return wins / games\n"
    project.migrate({"requirements.txt": "torch==1.4.0\n", "main.py": code, "other.py": DIVISION}, paths="main.py")
    assert project.left == [(4, "pins", "manual"), (8, "torch-division", "unsafe")]
    assert project.migrate({}).left == [(8, "torch-division", "unsafe")]


def test_gymnasium_is_added_while_a_file_keeps_gym(project):
    project.migrate({"requirements.txt": "gym==0.21\n", "main.py": "import gym\n", "two.py": "import gym\nprint 'a'\n"})
    assert project.read("requirements.txt") == "gymnasium==1.4.*\ngym==0.21\n"


def test_has_wrapper_attr_is_written_only_with_the_bound_that_it_needs(project):
    code = 'import gymnasium as gym\n\nprint(hasattr(gym.make("CartPole-v1"), "horizon"))\n'
    assert project.migrate({"requirements.txt": "gymnasium>=0.29.1\n", "main.py": code}).report.changes == ()
    assert "has_wrapper_attr" in project.migrate({}, unsafe_fixes=True).read()
    assert project.read("requirements.txt") == "gymnasium>=1.0\n"


@pytest.mark.parametrize(
    "files",
    [{"requirements.txt": "torch==1.1.0 --hash=sha256:00\n"}, {"python2.py": "import torch\nprint 'old'\n"}],
    ids=["hashes", "unreadable file"],
)
def test_a_file_written_after_the_migration_is_not_taken_for_old(project, files):
    project.migrate({"requirements.txt": "torch==1.1.0\n", "main.py": DIVISION, **files})
    assert project.migrate({"new.py": DIVISION}).read("new.py") == DIVISION
    assert ("new.py", "unsafe") in {(each.path, each.kind) for each in project.report.remaining}


def test_a_file_that_is_left_out_and_needs_nothing_holds_no_pin_behind_the_code(project):
    project.migrate(
        {"requirements.txt": "torch==1.1.0\n", "main.py": DIVISION, "v.py": "import torch\n"}, exclude="v.py"
    )
    assert (project.read("requirements.txt"), project.left) == ("torch>=2.11,<2.17\n", [])


def test_a_bound_waits_for_the_findings_that_it_would_hide(project):
    files = {"requirements.txt": "torch>=1.1\n", "main.py": "import torch\ntorch.symeig(a)\n", "other.py": DIVISION}
    assert project.migrate(files, paths="main.py").left == [(2, "pins", "manual")]
    assert project.migrate({}).left == [(4, "torch-division", "unsafe")]
    assert (project.read("requirements.txt"), project.read(todos=True)) == ("torch>=2.11\n", project.read())


@pytest.mark.parametrize(("before", "after"), [(">=3.6,<3.9", ">=3.10"), (">=3.8", ">=3.10"), (">=3.11", ">=3.11")])
def test_the_declared_python_rises_to_what_the_raised_pins_need(project, before, after):
    text = "[options]\npython_requires = {}\ninstall_requires = {}\n"
    project.migrate({"setup.cfg": text.format(before, "gym==0.21"), "main.py": "import gym\n" + TYPED})
    assert project.read("setup.cfg") == text.format(after, "gymnasium==1.4.*")
    assert "list[int] | None" in project.read()
