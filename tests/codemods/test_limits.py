"""Files past the limits in docs/safety.md, and those just inside them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.codemods import UsageError, migrate
from rl_migrate.codemods.project import limits
from rl_migrate.compat.pins import limits as shared_limits

TYPED = "from typing import List\nx: List[int]\n"
HYDRA = "_target_: torchrl.data.CompositeSpec\nshape: "


def notebook(*cells, output=""):
    cells = [{"cell_type": "code", "source": each.splitlines(True), "outputs": [{"text": output}]} for each in cells]
    return json.dumps({"cells": cells}, indent=1)


def chain(length):
    return f"{TYPED}y = 1{' + 1' * length}\n"


def branches(length):
    return f"{TYPED}if x: pass\n" + "elif x: pass\n" * length


REFUSED = {
    "long.py": (lambda: TYPED + "#" * 2_000_000, "too large: 2,000,037 bytes"),
    "dense.py": (lambda: TYPED + "a\n" * 300_000, "words and signs, and the limit is 500,000"),
    "chain.py": (lambda: chain(1001), "nested too deeply"),
    "longer_chain.py": (lambda: chain(20_000), "nested too deeply"),
    "branches.py": (lambda: branches(1001), "nested too deeply"),
    "decorated.py": (lambda: f"{TYPED}@f(1{' + 1' * 1001})\ndef g(): pass\n", "nested too deeply"),
    "brackets.py": (lambda: TYPED + "[" * 5000 + "]" * 5000, "too many nested parentheses"),
    "long.ipynb": (lambda: notebook(TYPED, "#" * 1_100_000, "#" * 1_100_000), "its code is too large"),
    "deep.ipynb": (lambda: "[" * 1_000_000, "too deep"),
    "long.yaml": (lambda: HYDRA + "1" * 250_000, "too large"),
    "deep.yaml": (lambda: HYDRA + "[" * 100_000, "nested too deeply"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory of a process")
def test_each_file_past_a_limit_is_refused_under_a_cap_and_the_others_go_on(project):
    project.write({name: make().encode() for name, (make, _) in REFUSED.items()} | {"fine.py": TYPED})
    for name in ("huge.py", "huge.ipynb"):
        with Path(name).open("wb") as stream:
            stream.truncate(4 << 30)  # sparse
    program = """if True:
        import resource, sys
        resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        from rl_migrate.cli.main import main
        sys.exit(main(["--output-format", "json", "."]))
    """
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (1, "")
    report = json.loads(result.stdout)
    said = {each["path"]: each["message"] for each in report["findings"] if each["rule"] == "unreadable"}
    causes = {name: cause for name, (_, cause) in REFUSED.items()} | {"huge.py": "too large", "huge.ipynb": "too large"}
    assert {name: said.get(name) for name, cause in causes.items() if cause not in said.get(name, "")} == {}
    assert report["changed_files"] == ["fine.py"]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.py", lambda: chain(900)),
        ("a.py", lambda: branches(900)),
        ("a.py", lambda: TYPED + "#" * 1_900_000),
        ("a.ipynb", lambda: notebook(TYPED, output="=" * 3_000_000)),
        # Each of these takes for ever if some search is worse than linear.
        ("a.ipynb", lambda: notebook(TYPED, "# note\r\n" * 100 + "y = 1")),
        ("a.ipynb", lambda: notebook(TYPED, "y = '''\n" + "% a\n" * 20_000 + "'''", " " * 100_000)),
    ],
)
def test_a_file_inside_the_limits_is_migrated(project, name, make):
    assert "x: list[int]" in project.migrate({name: make().encode()}, select="typing").read(name)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("setup.py", "import setuptools\nx = " + "-" * 100_000 + "1", "nested too deeply"),
        ("environment.yml", "dependencies:\n - " + "[" * 100_000, "nested too deeply"),
        ("Pipfile.lock", "[" * 1_000_000, "nested too deeply"),
        ("uv.lock", "a = " + "[" * 100_000, "nested too deeply"),
        ("requirements.txt", "#" * 10_000_001, "too large"),
    ],
    ids=lambda value: value[:16],
)
def test_a_dependency_file_past_a_limit_is_named(project, name, text, cause):
    project.migrate({"main.py": TYPED, name: text.encode()})
    assert project.read() == "x: list[int]\n"
    assert [note for note in project.report.notes if note.startswith(name) and cause in note]


def test_so_are_settings(project):
    project.write({"pyproject.toml": "[tool.rl-migrate]\nselect = " + "[" * 100_000})
    with pytest.raises(UsageError, match=r"pyproject\.toml.*nested too deeply"):
        migrate(".")


@pytest.mark.parametrize("line", ["numpy" + " >=1" * 60 + " !", "a" * 100_000, "scipy==" + "1" * 5000], ids=len)
def test_an_absurd_requirement_does_not_stop_the_others(project, line):
    project.migrate({"main.py": "import gym\n", "requirements.txt": f"gym==0.21\n{line}\n"})
    assert project.read("requirements.txt") == f"gymnasium==1.4.*\n{line}\n"


def test_cycles_of_imports_calls_classes_and_includes_end(project):
    project.migrate(
        {
            "a.py": """
                import gym
                from b import *
                from b import Second, again, nothing

                class First(Second): ...

                def make(n):
                    return again(n - 1) if n else gym.make("CartPole-v1")
            """,
            "b.py": """
                from a import *
                from a import First, make, nothing

                class Second(First): ...

                def again(n):
                    return make(n)

                state, reward, done, info = again(3).step(nothing(Second().step(0)))
            """,
            "requirements.txt": "-r more.txt\n",
            "more.txt": "-r requirements.txt\ngym==0.21\n",
            "loop.yaml": "a: &a\n  _target_: torchrl.data.ReplayBuffer\n  <<: *a\n  b: [*a]\n",
        },
        unsafe_fixes=True,  # Star imports in a circle leave the env in doubt.
    )
    assert "done, info = old_step(again(3).step(" in project.read("b.py")


def test_the_manual_states_the_limits():
    manual = (Path(__file__).parents[2] / "docs/safety.md").read_text("utf-8").partition("## Limits")[2]
    stated = {int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*\d", manual)}
    assert {value for name, value in (vars(limits) | vars(shared_limits)).items() if name.startswith("MOST_")} <= stated
