"""The run command, on programs that need no library: the codemods' Python idioms stand for all rewrites."""

import os
import signal
import subprocess
import sys
import textwrap
import typing
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.cli.run import parse_run
from rl_migrate.codemods.options import Options
from rl_migrate.runner.launching import Program
from rl_migrate.runner.planning import make_plan
from rl_migrate.shims._core.legacy import declared_source

OLD = "def firsts():\n    return zip(*[(1, 2), (3, 4)])[0]\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def call(files, *arguments):
        for name, text in {"requirements.txt": "", **files}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(textwrap.dedent(text), "utf-8")
        return main(["run", *arguments]), *capfd.readouterr()

    return call


def tree(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def test_modules_are_rewritten_in_memory_and_nothing_is_written(run):
    files = {"main.py": "import helper\nprint(helper.firsts())", "helper.py": OLD}
    status, out, err = run(files, "main.py")
    assert (status, out) == (0, "(1, 3)\n")
    assert "python-idioms  helper.py:2" in err
    assert tree(Path()) == {Path(name): text.encode() for name, text in {**files, "requirements.txt": ""}.items()}


def test_of_the_typing_fixes_it_makes_those_that_the_program_needs(run):
    code = """
        import collections, typing
        from collections import Sized, deque
        from typing import Callable, List, Optional
        def first(items: Optional[List[int]], key: Callable, more: typing.Iterable): ...
        print(isinstance({}, collections.Mapping), isinstance(deque(), Sized), *first.__annotations__.values())
    """
    status, out, _ = run({"main.py": code}, "main.py")
    assert (status, out) == (0, f"True True {typing.Optional[typing.List[int]]} typing.Callable typing.Iterable\n")  # noqa: UP006, UP045


@pytest.mark.parametrize(
    ("pin", "flags", "line", "warns"),
    [
        ("==0.26.2", [], "a, b, c, d = env.step(0)", True),
        (">=0.26", [], "a, b, c, d = env.step(\n        0)", True),
        ("==0.26.2", ["--from", "gym==0.25"], "a, b, c, d = env.step(0)", False),
        ("==0.21", [], "a, b, c, d = env.step(0)", False),
        ("==0.26.2", [], "a, b, c, d, e = env.step(0)", False),
        ("==0.26.2", [], "a, b, c, *d = env.step(0)", False),
        ("==0.26.2", [], "a, b, c, d = other.step(0)", False),
    ],
)
def test_a_step_that_does_not_fit_the_pin_is_told_of_first(run, pin, flags, line, warns):
    code = f"def play(other):\n    import gym\n    env = gym.make('CartPole-v1')\n    {line}\n"
    status, _, err = run({"main.py": code, "requirements.txt": f"gym{pin}\n"}, *flags, "main.py")
    assert status == 0
    assert err.startswith("rl-migrate: warning: main.py:4 takes four values") == ("--from gym==0.25" in err) == warns


def test_bytecode_of_the_old_text_is_neither_used_nor_replaced(run):
    Path("helper.py").write_text(OLD)
    subprocess.run([sys.executable, "-m", "compileall", "-q", "helper.py"], check=True)
    cached = tree(Path("__pycache__"))
    assert run({"main.py": "import helper\nprint(helper.firsts())"}, "main.py")[:2] == (0, "(1, 3)\n")
    assert tree(Path("__pycache__")) == cached != {}


@pytest.mark.parametrize("words", [["inner/main.py"], ["-m", "inner.main"], ["inner"]])
def test_the_program_sees_what_python_would_show_it(run, words):
    code = (
        "import sys\nprint(__name__, __file__, sys.argv, sys.path[0].endswith('inner'), __spec__ is None)\nsys.exit(7)"
    )
    status, out, _ = run({"inner/main.py": code, "inner/__main__.py": code}, *words, "--from", "-m")
    plain = subprocess.run([sys.executable, *words, "--from", "-m"], capture_output=True, text=True)
    assert (status, out) == (7, plain.stdout)


def test_a_traceback_shows_the_lines_on_disk_and_no_frame_of_the_tool(run):
    status, _, err = run({"main.py": "rows = []\nfirst = zip(*rows)[0]\n"}, "main.py")
    assert status == 1
    assert 'main.py", line 2, in <module>\n    first = zip(*rows)[0]\nIndexError' in err
    assert err.count('  File "') == 1


@pytest.mark.parametrize("method", ["spawn", "fork", "forkserver"])
def test_workers_get_the_rewritten_main_module(run, method):
    code = f"import multiprocessing\n{OLD}if __name__ == '__main__':\n"
    code += f"    with multiprocessing.get_context({method!r}).Pool(1) as pool:\n        print(pool.apply(firsts))"
    assert run({"main.py": code}, "main.py")[:2] == (0, "(1, 3)\n")


def test_so_does_a_script_that_the_program_starts(run):
    code = "import subprocess, sys\nsubprocess.run([sys.executable, '-u', 'job.py', 'a'], check=True)"
    status, out, err = run({"main.py": code, "job.py": f"import sys\n{OLD}print(firsts(), sys.argv)"}, "main.py")
    assert (status, out) == (0, "(1, 3) ['job.py', 'a']\n")
    assert "job.py:3" in err


def test_a_sitecustomize_of_the_user_still_runs_in_children(run, tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/sitecustomize.py").write_text("print('own', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "own"), prepend=os.pathsep)
    code = "import subprocess, sys\nsubprocess.run([sys.executable, '-c', ''], check=True)"
    assert run({"main.py": code}, "main.py")[:2] == (0, "own\nown\n")


def test_pytest_gets_rewritten_tests_and_still_explains_an_assertion(run):
    files = {"test_old.py": f"{OLD}def test_it():\n    assert firsts() == (1, 4)"}
    status, out, _ = run(files, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest")
    assert status == 1
    assert "assert (1, 3) == (1, 4)" in out
    assert "test_old.py:4: AssertionError" in out
    assert sorted(map(str, tree(Path()))) == ["requirements.txt", "test_old.py"]


def test_an_installed_package_is_rewritten_only_when_named(run, tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    (site / "old_pack").mkdir(parents=True)
    (site / "old_pack/__init__.py").write_text(OLD)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    files = {"main.py": "import old_pack\nprint(old_pack.firsts())"}
    assert run(files, "main.py")[:2] == (1, "")
    assert run(files, "--package", "old-pack", "main.py")[:2] == (0, "(1, 3)\n")


def test_a_file_edited_after_planning_runs_as_it_is(run):
    code = "open('helper.py', 'w').write('value = 5')\nimport helper\nprint(helper.value)"
    assert run({"main.py": code, "helper.py": OLD}, "main.py")[:2] == (0, "5\n")


def test_a_signal_gives_the_status_that_a_shell_would(run):
    assert (
        run({"main.py": "import os, signal\nos.kill(os.getpid(), signal.SIGTERM)"}, "main.py")[0]
        == 128 + signal.SIGTERM
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a SCRIPT"),
        (["-m"], "give a SCRIPT"),
        (["absent.py"], "absent.py: No such file"),
        (["--from", "gym", "main.py"], "'gym' is not a package with a version"),
        (["--package", "absent", "main.py"], "no Python package is imported as 'absent'"),
        (["--pakage", "main.py"], "did you mean --package?"),
        (["a.ipynb"], "a.ipynb: No such file"),
    ],
)
def test_a_wrong_call_starts_nothing(run, arguments, message):
    status, out, err = run({"main.py": "print('started')"}, *arguments)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(("release", "message"), [("gym=0.21", "not a package with"), ("gymm==0.21", "did you mean")])
def test_a_wrong_release_is_refused_where_there_is_no_code_to_examine(tmp_path, monkeypatch, capfd, release, message):
    (tmp_path / "site-packages").mkdir()
    monkeypatch.chdir(tmp_path / "site-packages")
    assert main(["run", "--from", release, "-m", "this"]) == 2
    assert message in capfd.readouterr().err


def test_flags_after_the_script_are_the_programs():
    call = parse_run(["--from=gym==0.21", "--package", "a", "-mpytest", "--package", "b"])
    assert (call.words, call.is_module, call.packages) == (("pytest", "--package", "b"), True, ("a",))


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.parametrize("opening", ["\ufeff", "import os; ", "if True: "])
def test_gym_gets_the_shim_however_it_is_imported(run, opening):
    code = opening + "import gym\nenv = gym.make('CartPole-v1')\nenv.seed(0)\nprint(f'{env.reset()[0]:.6f}')"
    assert run({"requirements.txt": "gym==0.21.0", "main.py": code}, "main.py")[:2] == (0, "-0.044564\n")


@pytest.mark.stack
@pytest.mark.newest
def test_gym_gets_the_shim_and_an_old_gymnasium_beside_it_the_rules(run):
    code = """
        import gym, gymnasium
        old = gym.vector.SyncVectorEnv([lambda: gym.make("CartPole-v1")])
        old.seed(0)
        print(f"{old.reset()[0, 0]:.6f}", len(old.step([0])))
        new = gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make("CartPole-v1", max_episode_steps=1)])
        new.reset(seed=0)
        for _ in range(2):
            observations, rewards, terminated, truncated, infos = new.step([0])
            print(rewards, truncated, "final_observation" in infos)
        print(gymnasium.wrappers.FrameStack(gymnasium.make("CartPole-v1"), 2).gravity)
    """
    status, out, err = run({"requirements.txt": "gym==0.21.0\ngymnasium==0.29.1", "app/main.py": code}, "app/main.py")
    assert (status, out.splitlines()) == (0, ["-0.044564 4", "[1.] [ True] True", "[1.] [ True] True", "9.8"])
    assert "gym-attribute  app/main.py:11" in err


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.parametrize("flags", [(), ("--unsafe-fixes",)])
def test_beside_an_old_gymnasium_a_gym_loop_is_never_half_rewritten(run, flags):
    code = """
        import gym, gymnasium
        class Doubled(gym.Wrapper):
            def step(self, action):
                observation, reward, done, info = self.env.step(action)
                return observation, 2 * reward, done, info
        env = Doubled(gym.make("CartPole-v1"))
        env.reset()
        observation, reward, done, info = env.step(0)
        print(reward, gym is gymnasium)
    """
    status, out, err = run({"requirements.txt": "gym==0.23.1\ngymnasium==0.29.1", "main.py": code}, *flags, "main.py")
    assert (status, out) == (0, "2.0 False\n")
    assert "MeaningWarning" not in err


def test_an_optional_extra_does_not_date_the_program(project):
    listed = '[project]\ndependencies = ["numpy>=1.20"]\noptional-dependencies.old = ["numpy==1.21.0"]\n'
    project.write({"pyproject.toml": listed, "main.py": "import numpy\n"})
    releases = declared_source("numpy", list(make_plan(Program("main.py"), Options(jobs=1)).scopes)).releases
    assert (str(releases[0]), releases[-1].major) == ("1.20.0", 2)


@pytest.mark.stack
@pytest.mark.newest
def test_the_shims_serve_a_statement_that_a_rule_has_edited(run):
    pytest.importorskip("tensordict")
    code = """
        from tensordict import TensorDict
        print(TensorDict({}, [], _run_checks=True).get("absent"))
    """
    status, _, err = run({"main.py": code, "requirements.txt": "tensordict==0.1.2"}, "main.py")
    assert (status, "KeyError: \"key 'absent' not found" in err, "torchrl-keyword" in err) == (1, True, True)


@pytest.mark.stack
def test_a_crash_at_an_unchecked_site_gets_advice(run):
    code = "import pickle, numpy\nfloat(pickle.loads(pickle.dumps(numpy.ones(1))))\n"
    status, _, err = run({"main.py": code}, "main.py")
    assert (status, "See `rl-migrate rules numpy-item`" in err) == (1, True)
    assert "numpy-item" not in run({"main.py": "float('a')"}, "main.py")[2]


def test_identity_stays_for_other_things_than_space_classes(run):
    code = "spaces = Box = []\nprint(type(Box) is list, spaces is list(), Box is None)"
    assert run({"main.py": code}, "main.py")[1] == "True False False\n"
