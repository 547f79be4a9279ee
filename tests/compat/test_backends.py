"""`implement_for` under the real switches of pyvers and TorchRL. They are global, so each test has its own process."""

import os
import subprocess
import sys
import textwrap

import pytest

from rl_migrate.compat import has_version

DEFINITION = """
from rl_migrate.compat import UnsupportedVersionError, implement_for

@implement_for({0!r}, None, "0.1")
def which(x=0): return "too old"

@which.register("0.1")
def _(x=0): return x + 1

@which.register(package={1!r})
def _(x=0): return x + 2
"""
PYVERS = DEFINITION.format("first", "second") + "import pyvers\n"
SWITCH = "from torchrl.envs.libs.gym import gym_backend, set_gym_backend\n"
switches = pytest.mark.skipif(not has_version("torchrl", "0.1.1"), reason="set_gym_backend came in torchrl 0.1.1")


@pytest.fixture
def printed(tmp_path):
    for name in ("first", "second", "third"):
        (tmp_path / f"{name}.py").write_text("__version__ = '1.0'")

    def run(*parts):
        (tmp_path / "main.py").write_text("".join(map(textwrap.dedent, parts)))
        done = subprocess.run([sys.executable, tmp_path / "main.py"], env=os.environ, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run


def test_a_held_reference_follows_nested_switches_and_their_ends(printed):
    code = """
        held = which
        print(held())
        with pyvers.BackendManager("libs", "first"):
            print(held())
            with pyvers.BackendManager("libs", "second"):
                print(held())
            with pyvers.BackendManager("others", "third"):
                print(held())
            print(held())
        print(held(), held is which)
    """
    assert printed(PYVERS, code) == ["2", "1", "2", "1", "1", "2", "True"]


def test_it_agrees_with_pyvers_own_functions_under_set_backend(printed):
    code = """
        @pyvers.implement_for("first")
        def theirs(): return 1
        @pyvers.implement_for("second")
        def theirs(): return 2
        print(which(), theirs())
        with pyvers.set_backend("libs", "first"):
            print(which(), theirs())
        print(which() == theirs())
    """
    assert printed(PYVERS, code) == ["2", "2", "1", "1", "True"]


def test_a_function_that_is_defined_after_the_switch_follows_it(printed):
    assert printed("import pyvers\npyvers.BackendManager('libs', 'first').set()", PYVERS, "print(which())") == ["1"]


def test_a_backend_without_a_fitting_implementation_fails_the_call_and_not_the_switch(printed):
    code = """
        which.register("2", package="third")(lambda: 3)
        print(which())
        with pyvers.BackendManager("libs", "third"):
            try:
                which()
            except UnsupportedVersionError as error:
                print("third is the backend" in str(error))
        print(which())
    """
    assert printed(PYVERS, code) == ["2", "True", "2"]


def test_a_package_outside_the_backends_group_still_serves(printed):
    code = """
        pyvers.register_backend("libs", {"second": "second", "third": "third"})
        which.register("2", package="third")(lambda: 3)
        with pyvers.BackendManager("libs", "third"):
            print(which())
    """
    assert printed(PYVERS, code) == ["1"]


@pytest.mark.stack
@pytest.mark.skipif(not has_version("torch", "2.1"), reason="needs torch.compile")
def test_compiled_code_follows(printed):
    code = """
        import torch
        compiled = torch.compile(lambda x: which(x + 0), backend="eager", fullgraph=True)
        print(compiled(torch.tensor(0)).item())
        with pyvers.BackendManager("libs", "first"):
            print(compiled(torch.tensor(0)).item())
        print(compiled(torch.tensor(0)).item())
    """
    assert printed(PYVERS, code) == ["2", "1", "2"]


@pytest.mark.stack
@switches
@pytest.mark.parametrize("imported_first", [False, True])
def test_it_follows_torchrls_switch_and_its_end(printed, imported_first):
    default = "gymnasium" if has_version("gymnasium") else "gym"
    other = "gym" if default == "gymnasium" and has_version("gym") else "first"
    definition = DEFINITION.format(other, default) + "print(which())\n"
    code = f"""
        named = implement_for(gym_backend, "0.1")(lambda: 1)
        named.register(package="second")(lambda: 2)
        print(named())
        with set_gym_backend({other!r}):
            print(which(), named())
        print(which())
    """
    parts = [SWITCH, definition] if imported_first else [definition, SWITCH]
    assert printed(*parts, code)[-5:] == ["2", "2", "1", "1", "2"]
