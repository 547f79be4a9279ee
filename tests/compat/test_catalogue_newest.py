"""The rows for torch 2.14 to 2.16, numpy 2.5 and tensordict 0.16. The programs run on whichever is installed."""

import subprocess
import sys
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.stack import python_floor

PROGRAM = """
import numpy as np
import torch
from torch import jit
from torch.jit import ScriptModule, script


@torch.jit.script
def double(x):
    return x * 2


@script
def later(x):
    return torch.jit.wait(torch.jit.fork(double, x)) + 1


class Cell(ScriptModule):
    @jit.script_method
    def forward(self, x):
        return double(x)


torch.jit.save(torch.jit.trace(torch.nn.ReLU(), torch.ones(1)), "net.pt")
a = torch.tensor([[4.0]])
with torch.autograd.profiler.profile(use_cuda=False):
    results = later(a), Cell()(a), jit.load("net.pt")(-a), torch.cholesky(a), torch.qr(a).R
print([result.item() for result in results], np.row_stack([[1], [2]]).shape)
"""
PRINTED = "[9.0, 8.0, 0.0, 2.0, 4.0] (2, 1)\n"
OLD = ["torch==2.4", "numpy==1.26"]


def printed(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_names_change_only_for_a_target_that_lacks_them(project):
    project.leaves(PROGRAM, source=OLD, target=["torch==2.13", "numpy==2.4"])
    code = project.migrate(PROGRAM, source=OLD).read()
    gone = ("jit.script", "jit.trace", "jit.load", "jit.save", "jit.fork", "use_cuda", "torch.qr", "row_stack")
    assert ([name for name in gone if name in code], project.left) == ([], [])


@pytest.mark.stack
@pytest.mark.newest
def test_the_rewritten_program_prints_the_same(project):
    project.migrate(PROGRAM, source=OLD)
    assert printed("main.py") == PRINTED


@pytest.mark.stack
@pytest.mark.newest
def test_the_shims_serve_the_program(project):
    # TorchScript's compiler looks names up for itself, and the shims answer only old code.
    code = PROGRAM.replace("@script\n", "")
    project.write({"main.py": code, "start.py": "from rl_migrate import shims\nshims.install()\nimport main\n"})
    assert printed("start.py") == PRINTED


@pytest.mark.parametrize(
    ("call", "target", "lines"),
    [
        ("TensorDict.load_memmap(path)", "0.16", [2]),
        ("TensorDict({}, []).load_(path)", "0.16", [2]),
        ("TensorDict.load_memmap(path, allow_pickle=True)", "0.16", []),
        ("TensorDict.load_memmap(path)", "0.15", []),
        ("model.load(path)", "0.16", []),
    ],
)
def test_a_load_that_may_meet_pickled_values_is_reported(project, call, target, lines):
    project.migrate(
        f"from tensordict import TensorDict\n{call}\n", source="tensordict==0.8", target=f"tensordict=={target}"
    )
    assert [line for line, _, _ in project.left] == lines


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.parametrize("package", ["gymnasium", "numpy", "tensordict", "torch", "torchrl"])
def test_the_lowest_python_is_that_of_the_installed_metadata(package):
    release = Version(metadata.version(package))
    if catalogue.is_beyond(package, release):
        pytest.skip("newer than the catalogue")
    floor, allowed = python_floor(package, release), SpecifierSet(metadata.metadata(package)["Requires-Python"])
    assert (floor in allowed, f"3.{floor.minor - 1}" in allowed) == (True, False)


@pytest.mark.stack
@pytest.mark.newest
def test_the_companions_are_what_the_installed_torchrl_allows():
    (needed,) = (each for each in map(Requirement, metadata.requires("torchrl")) if each.name == "tensordict")
    allowed = tuple(needed.specifier.filter(catalogue.releases("tensordict")))
    assert catalogue.companions("torchrl", Version(metadata.version("torchrl"))) == allowed
