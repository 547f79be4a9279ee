"""When the rule `pins` acts, and what it says when it does not."""

from pathlib import Path

import pytest

from rl_migrate.codemods import migrate, migrate_source
from rl_migrate.codemods.dependencies.pin_raising import helper_notes
from rl_migrate.codemods.report import Change

OLD = "gym==0.23.1\nnumpy==1.23.5\n"
GYM, NUMPY = "gymnasium==1.4.*\n", "numpy>=2.2,<2.7\n"
PROJECT = {"requirements.txt": OLD, "main.py": "import gymnasium\nimport numpy\n"}


def staying(project):
    """By package, the reason."""
    notes = [note.partition(" stays as it is in requirements.txt: ") for note in project.report.notes]
    reasons = {package: reason for package, _, reason in notes if reason}
    pins = project.read("requirements.txt")
    assert reasons.keys() == {package for package, new in (("gym", GYM), ("numpy", NUMPY)) if new not in pins}
    return reasons


def test_code_and_pins_move_in_one_run(project):
    project.migrate(
        {**PROJECT, "main.py": "import gym\nimport numpy as np\nx = np.float(gym.make('CartPole-v1').reset()[0])\n"}
    )
    assert project.read("requirements.txt") == GYM + NUMPY


def test_a_preview_writes_nothing(project):
    project.write(PROJECT)
    assert [change.after.decode() for change in migrate(".", write=False).changes] == [GYM + NUMPY]
    assert project.read("requirements.txt") == OLD


@pytest.mark.parametrize("options", [{"ignore": "pins"}, {"select": "typing"}, {"exclude": "requirements.txt"}])
def test_it_can_be_turned_off(project, options):
    project.leaves(PROJECT, **options)
    assert project.report.notes == ()


def test_a_text_that_is_not_on_disk_moves_no_pin(project):
    project.write(PROJECT)
    assert migrate_source(PROJECT["main.py"], filename="main.py")[1].changes == ()


def test_a_finding_that_is_left_holds_its_own_package(project):
    project.migrate({**PROJECT, "old.py": "import numpy as np\nnp.find_common_type([], [])\n"})
    assert staying(project) == {"numpy": "findings are left, the first at old.py:2."}


@pytest.mark.parametrize("group", ["gym", "numpy"])
def test_a_rule_that_is_turned_off(project, group):
    [(package, reason)] = staying(project.migrate(PROJECT, ignore=group)).items()
    assert package == group
    assert reason.startswith(f"the rule {group}-")


@pytest.mark.parametrize(
    ("code", "packages"),
    [("import gym", {"gym"}), ("env.step(0)", {"gym"}), ("import numpy", {"numpy"}), ("import os", set())],
)
@pytest.mark.parametrize(
    ("ending", "options", "reason"),
    [
        ("\nprint 'old'", {"ignore": "unreadable"}, "cannot be read"),
        ("", {"exclude": "other.py"}, "was not part of this run"),
        ("", {"paths": "main.py"}, "was not part of this run"),
        ("\n# rl-migrate: skip-file", {}, "was not part of this run"),
    ],
)
def test_a_file_that_was_not_migrated(project, code, packages, ending, options, reason):
    reasons = staying(project.migrate({**PROJECT, "other.py": code + ending}, **options))
    assert reasons.keys() == packages
    assert all(each.startswith(f"other.py may use it and {reason}") for each in reasons.values())


def test_a_mention_is_no_use(project):
    project.migrate({**PROJECT, "other.py": "print('gym and numpy')\n"}, paths="main.py")
    assert staying(project) == {}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"old.py": "import gym  # rl-migrate: ignore\n"}, "old.py still imports gym"),
        ({"old.py": "import d4rl  # rl-migrate: ignore\n"}, "old.py still imports d4rl"),
        ({"old.py": "import pfrl\n"}, "old.py still imports pfrl"),
        ({"requirements-dev.txt": "procgen"}, "procgen in requirements-dev.txt needs it"),
        ({"main.py": "import numpy\n"}, "the project does not import it, so another package may be what needs it"),
    ],
)
def test_gym_is_still_needed(project, files, reason):
    assert staying(project.migrate(PROJECT | files)) == {"gym": f"{reason}."}
    is_named = "The code imports gymnasium, which requirements.txt does not list." in project.report.notes
    assert is_named == ("main.py" not in files)


@pytest.mark.parametrize(
    "files", [{"requirements-dev.txt": "stable-baselines3>=1.0"}, {"baselines.py": "", "old.py": "import baselines\n"}]
)
def test_gym_only_seems_needed(project, files):
    assert staying(project.migrate(PROJECT | files)) == {}


def test_a_file_outside_the_project_is_not_edited(project):
    project.migrate({"shared.txt": "gym\n", "app/requirements.txt": "-r ../shared.txt\n"}, paths="app")
    assert project.read("shared.txt") == "gym\n"
    assert project.report.notes == ("gym stays as it is in shared.txt: that file is outside the project.",)


def test_a_read_only_dependency_file_holds_back_the_code(project):
    project.write({**PROJECT, "typed.py": "from typing import List\nx: List[int]\n"})
    Path("requirements.txt").chmod(0o444)
    assert "read-only" in migrate(".").failures[0]
    assert "List" in project.read("typed.py")


def test_a_new_import_of_a_helper_gets_a_note():
    helper = b"from rl_migrate.compat.gym import seed\n"
    [note] = helper_notes([Change("a.py", Path("a.py"), b"", helper)])
    assert "pip install path/to/rl-migrate" in note and "a.py" in note
    assert helper_notes([Change("a.py", Path("a.py"), helper, helper + b"\n")]) == []


OLD_TORCHRL = "torchrl==0.1.1\ntensordict==0.1.2\ntorch==2.0.1\n"
SPEC = "from torchrl.data import CompositeSpec\n"


@pytest.mark.parametrize(
    ("target", "pins"),
    [
        ((), "torchrl==0.15.*\ntensordict==0.15.*\ntorch>=2.11,<2.17\n"),
        ("torchrl==0.8", "torchrl==0.8.*\ntensordict==0.8.*\ntorch==2.7.*\n"),
        ("torchrl==0.6", "torchrl==0.6.*\ntensordict==0.6.*\ntorch==2.5.*\n"),
        ("torchrl==0.10", "torchrl==0.10.*\ntensordict==0.10.*\ntorch>=2.7,<2.10\n"),
        (["torchrl==0.8", "torch==2.13"], "torchrl==0.8.*\ntensordict==0.8.*\ntorch>=2.7,<2.14\n"),
        ("torch==2.8", "torchrl==0.15.*\ntensordict==0.15.*\ntorch==2.8.*\n"),
    ],
)
def test_torchrl_moves_with_tensordict_and_torch(project, target, pins):
    assert (
        project.migrate({"requirements.txt": OLD_TORCHRL, "main.py": SPEC}, target=target).read("requirements.txt")
        == pins
    )


def test_a_finding_holds_all_three(project):
    code = "from torchrl.trainers.helpers import make_ppo_model; model = make_ppo_model()"
    project.migrate({"requirements.txt": OLD_TORCHRL, "main.py": code})
    assert project.read("requirements.txt") == OLD_TORCHRL
    assert project.report.notes[0].startswith("tensordict and torchrl stay as they are in requirements.txt: find")


def test_a_range_moves_only_in_the_run_that_mends_the_code(project):
    project.leaves({"requirements.txt": "torchrl<0.9\n", "main.py": "import torchrl\n"})
    assert "pass --from" in project.report.notes[0]
    assert project.migrate(SPEC).read("requirements.txt") == "torchrl==0.15.*\n"


def test_the_gym_of_a_gym_env_moves_with_torchrl(project):
    project.migrate(
        {"requirements.txt": OLD_TORCHRL + "gym==0.26.2\n", "main.py": SPEC + "from torchrl.envs import GymEnv"}
    )
    assert project.read("requirements.txt").endswith(GYM)


OLD_CODE, HELD = "import gym\n", {"requirements-dev.txt": "procgen\n"}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("requirements.txt", "gym==0.23.1", "gymnasium==1.4.*\ngym==0.23.1"),
        ("requirements.txt", "a\r\ngym[box2d]  # envs\r\n", "a\r\ngymnasium[box2d]>=1.4\r\ngym  # envs\r\n"),
        ("requirements.txt", "a\rgym\r", "a\rgymnasium>=1.4\rgym\r"),
        ("requirements.txt", "gym; os_name == 'nt'\n", "gymnasium>=1.4; os_name == 'nt'\ngym; os_name == 'nt'\n"),
        ("setup.py", "setup(install_requires=['gym'])\n", "setup(install_requires=['gymnasium>=1.4', 'gym'])\n"),
        (
            "pyproject.toml",
            '[project]\ndependencies = [\n  "a",  # first\n  "gym"\n]\n',
            '[project]\ndependencies = [\n  "a",  # first\n  "gymnasium>=1.4",\n  "gym"\n]\n',
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\ngym = "^0.26"\n',
            '[tool.poetry.dependencies]\ngymnasium = "==1.4.*"\ngym = "^0.26"\n',
        ),
        (
            "setup.cfg",
            "[options]\ninstall_requires =\n\tgym\n",
            "[options]\ninstall_requires =\n\tgymnasium>=1.4\n\tgym\n",
        ),
        (
            "environment.yml",
            "dependencies:\n  - pip:\n    - 'gym==0.21'\n",
            "dependencies:\n  - pip:\n    - 'gymnasium==1.4.*'\n    - 'gym==0.23.*'\n",
        ),
    ],
)
def test_gymnasium_is_added_where_gym_stays(project, name, text, expected):
    project.migrate({**HELD, name: text, "main.py": OLD_CODE})
    assert Path(name).read_bytes().decode() == expected
    assert f"gym stays as it is in {name}: procgen in requirements-dev.txt needs it." in project.report.notes


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.py", "GYM = 'gym'\nsetup(install_requires=[GYM])\n"),
        ("setup.py", "needs = []\nneeds.append('gym')\nsetup(install_requires=needs)\n"),
        ("setup.cfg", "[options]\ninstall_requires = gym\n"),
        ("requirements.txt", "gym==0.23.1 --hash=sha256:00\n"),
    ],
)
def test_gymnasium_is_asked_for_where_no_list_can_take_it(project, name, text):
    project.migrate({**HELD, name: text, "main.py": OLD_CODE})
    assert project.read(name) == text
    assert any(each.message.startswith("the migrated code needs gymnasium") for each in project.report.remaining)


def test_gymnasium_is_added_where_gym_came_with_another_package(project):
    project.migrate({"requirements.txt": "procgen\n", "main.py": OLD_CODE})
    assert project.read("requirements.txt") == "gymnasium>=1.4\nprocgen\n"


TWO_FOLDERS = {"requirements.txt": "gym==0.23.1\n", "main.py": OLD_CODE, "part/main.py": OLD_CODE}


@pytest.mark.parametrize(
    ("files", "top"),
    [
        ({"part/requirements.txt": "gym\nstable-baselines\n"}, GYM),
        ({"part/requirements.txt": "gym\n", "part/old.py": "import pfrl\n"}, GYM),
        ({"part/requirements.txt": "pytest\n", "part/old.py": "import pfrl\n"}, GYM + "gym==0.23.1\n"),
        ({"part/requirements.txt": "-r ../requirements.txt\nstable-baselines\n"}, GYM + "gym==0.23.1\n"),
        ({"part/requirements.txt": "gymnasium\n", "requirements/dev.txt": "procgen\n"}, GYM + "gym==0.23.1\n"),
    ],
)
def test_a_folder_with_its_own_requirements_holds_only_what_it_installs(project, files, top):
    assert project.migrate(TWO_FOLDERS | files).read("requirements.txt") == top
