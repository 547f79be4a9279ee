"""Migrated code gets copies of the helpers, and does not import rl-migrate."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate import compat
from rl_migrate.cli.diff import patch
from rl_migrate.codemods import migrate, migrate_source
from rl_migrate.codemods.engine import partitions
from rl_migrate.codemods.engine.helpers.sources import helpers_for
from rl_migrate.codemods.writing.undoing import undo

RUNTIME = Path(compat.__file__).with_name("runtime")
PINS = {"requirements.txt": "gym==0.23.1\n"}
# An env that is out of sight gets a helper.
USER = "import gym\n\n\ndef play(env):\n    state, reward, done, info = env.step(0)\n    return done\n"
SEEDER = "import gym\n\n\ndef prepare(env):\n    env.seed(1)\n    env.step(env.action_space.sample())\n"
MARK = "# Copied by rl-migrate (gym helper old_step)."


def files_of(project):
    return {file.relative_to(project.root).as_posix(): file.read_text() for file in project.root.rglob("*.py")}


def with_copies(project):
    texts = files_of(project)
    assert [name for name, text in texts.items() if "rl_migrate" in text] == []
    return sorted(name for name, text in texts.items() if "# Copied by" in text)


def test_a_lone_user_gets_the_helper_after_its_imports(project):
    text = project.migrate({**PINS, "main.py": USER}).read()
    assert text.startswith(f"from typing import Any\n\nimport gymnasium as gym\n\n\n{MARK}\ndef old_step(result: Any")
    assert "info\n\n\ndef play(env):\n    state, reward, done, info = old_step(env.step(0))\n" in text
    assert with_copies(project) == ["main.py"]


@pytest.mark.stack
@pytest.mark.parametrize(
    "head",
    [
        "import gym\nimport random; random.seed(0)\n",
        "import gym\nimport random; random.seed(\n    0\n)\n",
        "import abc\nimport gym\nimport random; gym.spaces.Discrete(2).seed(0)\n",
        "import gym\nfrom typing import Any; import numpy as np\n",
    ],
)
def test_a_copy_follows_the_imports_that_share_a_line(project, head):
    code = f"{head}space = gym.spaces.Discrete(1000)\nspace.seed(0)\nprint(space.sample())\n"
    project.migrate(code, source="gym==0.21")
    done = subprocess.run([sys.executable, "-c", project.read()], capture_output=True, text=True, check=False)
    assert done.stdout == "624\n", done.stderr


def test_a_package_gets_one_module_which_its_scripts_share(project):
    package = {"rl/__init__.py": "from .sub import b\nfrom . import a\n", "rl/sub/__init__.py": ""}
    scripts = {"examples/run.py": f"import rl\n{USER}", "examples/alone.py": USER}
    project.migrate({**PINS, **package, **scripts, "rl/a.py": USER, "rl/sub/b.py": SEEDER})
    assert with_copies(project) == ["examples/alone.py", "rl/gym_compat.py"]
    assert "from .gym_compat import old_step\n" in project.read("rl/a.py")
    assert "from ..gym_compat import seed_env\n" in project.read("rl/sub/b.py")
    assert "from rl.gym_compat import old_step\n" in project.read("examples/run.py")


def test_scripts_share_a_module_only_where_they_import_their_neighbours(project):
    users = {"a.py": f"import utils\n{USER}", "b.py": f"from utils import x\n{USER}", "c.py": USER}
    project.migrate({**PINS, **users, "utils.py": "x = 1\n"})
    assert with_copies(project) == ["c.py", "gym_compat.py"]


def test_a_member_that_is_also_imported_by_its_own_name_gets_no_relative_import(project):
    package = {"rl/__init__.py": "", "rl/a.py": USER, "rl/b.py": USER, "rl/main.py": "import a\nimport b\n"}
    assert with_copies(project.migrate({**PINS, **package})) == ["rl/a.py", "rl/b.py"]


def test_the_import_follows_the_line_that_makes_the_package_reachable(project):
    script = f"import gym\nimport sys\nsys.path.append('..')\nimport rl.a\n{USER.removeprefix('import gym')}"
    project.migrate({**PINS, "rl/__init__.py": "", "rl/a.py": USER, "scripts/run.py": script})
    assert "sys.path.append('..')\nimport rl.a\nfrom rl.gym_compat import old_step\n" in project.read("scripts/run.py")


def test_two_partitions_do_not_make_the_same_module(project, monkeypatch):
    for limit in ("MOST_UNCUT_BYTES", "PARTITION_BYTES", "SMALL_GROUP_BYTES"):
        monkeypatch.setattr(partitions, limit, 1)
    players = dict.fromkeys(("a.py", "b.py"), f"import utils\n{USER}")
    seeders = dict.fromkeys(("c.py", "d.py"), f"import tools\n{SEEDER}")
    project.migrate({**PINS, **players, **seeders, "utils.py": "", "tools.py": ""}, jobs=1)
    assert with_copies(project) == ["a.py", "b.py", "c.py", "d.py"]


def test_top_level_modules_of_two_folders_get_different_names(project):
    for folder, code in (("algos", USER), ("My Scripts", SEEDER)):
        project.write({f"{folder}/{name}.py": f"import utils\n{code}" for name in "ab"} | {f"{folder}/utils.py": ""})
    assert with_copies(project.migrate(PINS)) == ["My Scripts/gym_compat_my_scripts.py", "algos/gym_compat_algos.py"]
    project.migrate({"algos/c.py": f"import utils\n{USER}"}, source="gym==0.23")
    assert "from gym_compat_algos import old_step\n" in project.read("algos/c.py")


def test_a_relative_import_with_a_fallback_shows_no_package(project):
    code = f"try:\n    from . import config\nexcept ImportError:\n    import settings\n{USER}"
    project.migrate(
        {**PINS, "rl/__init__.py": "from . import a, b", "rl/config.py": "", "rl/a.py": code, "rl/b.py": code}
    )
    assert with_copies(project) == ["rl/a.py", "rl/b.py"]


@pytest.mark.parametrize("names", ["a", "ab"])
@pytest.mark.parametrize(
    "head",
    ["try:\n    import gym\nexcept ImportError:\n    gym = None\n", "def make():\n    import gym\n    return gym\n"],
)
def test_an_optional_library_stays_optional(project, head, names):
    code = f"import utils\n{head}{SEEDER.removeprefix('import gym')}"
    project.migrate({**PINS, "utils.py": "", **{f"{name}.py": code for name in names}})
    assert with_copies(project) == ["a.py" if names == "a" else "gym_compat.py"]
    without = "import sys; sys.modules.update(gymnasium=None, numpy=None); import a"
    assert subprocess.run([sys.executable, "-c", without], check=False).returncode == 0


OPTIONAL_CLASSES = {
    "module": """\
try:
    import gym
except ImportError:
    gym = None
def make():
    return gym.wrappers.ClipAction(gym.make("Pendulum-v1"))
assert gym is None
""",
    "name": """\
try:
    from gym.wrappers import ClipAction
    has_gym = True
except ImportError:
    has_gym = False
def wrap(env):
    return ClipAction(env) if has_gym else env
assert wrap(1) == 1
""",
    "function": "def wrap(env):\n    from gym.wrappers import FlattenObservation\n    return FlattenObservation(env)\n",
    "subclass": """\
try:
    import gym
    class Clipped(gym.wrappers.ClipAction):
        pass
except ImportError:
    Clipped = None
assert Clipped is None
""",
}


@pytest.mark.parametrize("code", OPTIONAL_CLASSES.values(), ids=OPTIONAL_CLASSES)
def test_a_copied_class_leaves_its_library_optional(project, code):
    after = project.migrate({"a.py": code}, source="gym==0.19").read("a.py")
    assert "else:\n    # Copied by rl-migrate" in after and "rl_migrate" not in after
    without = "import sys; sys.modules.update(gymnasium=None, numpy=None); import a"
    assert subprocess.run([sys.executable, "-c", without], check=False).returncode == 0
    assert project.migrate({}, source="gym==0.19").read("a.py") == after


@pytest.mark.stack
def test_a_later_run_uses_a_class_that_is_copied_under_a_guard(project):
    first = project.migrate({"a.py": OPTIONAL_CLASSES["function"]}, source="gym==0.21").read("a.py")
    more = "def both():\n    import gym\n    env = gym.make('Pendulum-v1')\n"
    more += "    return gym.wrappers.ClipAction(gym.wrappers.FlattenObservation(env))\n"
    after = project.migrate({"a.py": first + more}, source="gym==0.21").read("a.py")
    assert after.count("class FlattenObservation") == 1
    check = "import a; assert a.wrap(a.both()).action_space.high == 2"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_a_module_of_that_name_is_left_alone(project):
    users = dict.fromkeys(("a.py", "b.py"), f"import utils\n{USER}")
    project.migrate({**PINS, **users, "utils.py": "", "gym_compat.py": "x = 1\n"})
    assert (with_copies(project), project.read("gym_compat.py")) == (["a.py", "b.py"], "x = 1\n")


def test_a_later_run_uses_the_copies_and_adds_what_is_missing(project):
    users = dict.fromkeys(("a.py", "b.py"), f"import utils\n{USER}")
    project.migrate({**PINS, **users, "utils.py": "", "lone.py": USER})
    lone = project.read("lone.py").replace("gymnasium as gym", "gym") + USER.removeprefix("import gym")
    project.migrate({"lone.py": lone, "c.py": f"import utils\n{SEEDER}"}, source="gym==0.23")
    assert project.read("lone.py").count("def old_step") == 1
    assert project.read("lone.py").count("= old_step(env.step(0))") == 2
    assert "from gym_compat import seed_env\n" in project.read("c.py")
    assert [project.read("gym_compat.py").count(f"def {name}(") for name in ("old_step", "seed_env")] == [1, 1]


def test_a_file_that_imports_rl_migrate_already_goes_on_doing_so(project):
    code = USER.replace("gym\n", "gym\nfrom rl_migrate.compat.legacy_gym import render_as\n", 1)
    assert "legacy_gym import old_step, render_as\n" in project.migrate({**PINS, "main.py": code}).read()


def test_undo_deletes_the_new_module_and_the_diff_makes_it(project):
    files = {**PINS, "a.py": f"import utils\n{USER}", "b.py": f"import utils\n{USER}", "utils.py": ""}
    project.write(files)
    project.root.chmod(0o755)
    before, diff = files_of(project), b"".join(map(patch, migrate(".", write=False).changes))
    after = files_of(project.migrate({}))
    assert (project.root / "gym_compat.py").stat().st_mode & 0o777 == 0o644
    undo(project.root)
    assert files_of(project) == before
    subprocess.run(["git", "apply"], input=diff, check=True)
    assert files_of(project) == after


def test_undo_keeps_the_module_for_an_edited_file(project):
    project.migrate({**PINS, "a.py": f"import utils\n{USER}", "b.py": f"import utils\n{USER}", "utils.py": ""})
    project.write({"a.py": project.read("a.py") + "x = 1\n"})
    undo(project.root, keep_edited=True)
    assert with_copies(project) == ["gym_compat.py"]


def test_a_notebook_gets_the_helper_in_the_cell_of_its_imports(project):
    cells = [{"cell_type": "code", "source": text, "outputs": [], "metadata": {}} for text in USER.split("\n\n\n")]
    project.migrate({**PINS, "a.ipynb": json.dumps({"cells": cells, "nbformat": 4, "metadata": {}}, indent=1)})
    first, second = ("".join(cell["source"]) for cell in json.loads(project.read("a.ipynb"))["cells"])
    assert first.endswith("    return observation, reward, truncated or terminated, info")
    assert second.startswith("def play")


def test_a_notebook_imports_the_library_no_earlier_than_it_did(project):
    head = 'import sys\nif "google.colab" in sys.modules:\n    !pip install tqdm\n'
    cells = [{"cell_type": "code", "source": text, "outputs": [], "metadata": {}} for text in (head, SEEDER)]
    project.migrate({**PINS, "a.ipynb": json.dumps({"cells": cells, "nbformat": 4, "metadata": {}}, indent=1)})
    first, second = ("".join(cell["source"]) for cell in json.loads(project.read("a.ipynb"))["cells"])
    assert ("gymnasium" in first, "numpy" in first, "def seed_env" in second) == (False, False, True)


def test_line_endings_stay():
    text, _ = migrate_source(USER.replace("\n", "\r\n"), source="gym==0.23")
    assert MARK in text
    assert "\n" not in text.replace("\r\n", "")


@pytest.mark.stack
def test_the_copies_work_beside_globals_of_the_same_names(project):
    code = """
        import gym
        from numpy import *
        list, Any, contextlib, seed_env, _layers_of, gymnasium = range(6)
        def play(env):
            env.seed(1)
            env.reset()
            state, reward, done, info = env.step(0)
            return round(float(state[0]), 4), done, env.gravity
        print(*eval("play")(gym.make("CartPole-v1")), list, Any, contextlib, seed_env, _layers_of, gymnasium)
    """
    assert with_copies(project.migrate({**PINS, "main.py": code})) == ["main.py"]
    printed = subprocess.run([sys.executable, "main.py"], stdout=subprocess.PIPE, text=True, check=True).stdout
    assert printed == "0.0021 False 9.8 0 1 2 3 4 5\n"


@pytest.mark.parametrize("file", sorted(RUNTIME.glob("[!_]*.py")), ids=lambda file: file.stem)
def test_a_helper_can_be_copied(file):
    tree = ast.parse(file.read_text("utf-8"), feature_version=(3, 8))
    definitions = [node for node in tree.body[1:] if not isinstance(node, ast.Import | ast.ImportFrom)]
    assert all(isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.decorator_list for node in definitions)
    for node in definitions:  # With no names for its libraries, it imports them by itself.
        compile(helpers_for([node.name])[0].text({node.name: node.name}), node.name, "exec")
    needed = {
        each.module for helper in helpers_for(node.name for node in definitions) for each in helper.imports.values()
    }
    packages = {each.partition(".")[0] for each in needed}
    assert packages <= {*sys.stdlib_module_names, "gymnasium", "numpy", "tensordict", "torch", "torchrl"}
