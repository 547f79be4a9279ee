"""Unedited, each old program prints on the current stack what it printed on its own."""

import subprocess

import pytest

from legacy_tests.program import all_programs
from rl_migrate.codemods.options import Options
from rl_migrate.runner.launching import Program, prepared
from rl_migrate.runner.plan import START
from rl_migrate.runner.planning import make_plan

pytestmark = [pytest.mark.stack, pytest.mark.newest]

PROGRAMS = [each for each in all_programs() if each.allows("run")]
# Under `install()` alone these raise, or give a MeaningWarning or numpy's warning of an overflow.
# All others must print what they did.
NEED_RUN = {
    *(f"gymnasium-{each}" for each in ("029-vector", "attribute-forwarding", "autoreset-wrapper", "renamed-wrappers")),
    *(f"gymnasium-vector-{each}" for each in ("replay", "statistics")),
    "gymnasium-make-vec",
    *(f"torch-{each}" for each in ("byte-masks", "natural-gradient", "numpy-idioms", "shared-gradients")),
    "torch-split-in-place",
    *(f"torchrl-{each}" for each in ("composite-log-prob", "env-is-done", "functional-params", "memmap-tensor")),
    *(f"torchrl-{each}" for each in ("norm-default-keys", "recurrent-mode", "spec-edit", "spec-subclass")),
    *(f"pettingzoo-{each}" for each in ("aec-author", "callers", "old-api", "parallel-author", "particles")),
    *(f"torch-{each}" for each in ("byte-mask-assignment", "dqn-on-frames", "policy-bounds")),
    *(f"yaml-load-{each}" for each in ("loader", "tags")),
    "array-lost-in-a-list",
    "gym_env_package",
    "library-names",
    "matplotlib-tostring-rgb",
    "numpy-byte-scores",
    "numpy-replay-memory",
    "numpy-scaled-rewards",
    "pandas-append",
    "prefilter-dtype-in-other-file",
    "python-collections-abc",
    "sb3-removed-arguments",
    "sb3-set-env",
    "sb3-trained-alike",
    "sb3-workers-and-saving",
    "torch-mask-arithmetic",
    "torchrl-done-loop",
    "torchrl-input-map",
    "torchrl-parameter-views",
    "torchrl-policy-hash",
    "torchrl-stack-of-functional-params",
    "uint8-half-widened",
    "uint8-observation-arithmetic",
}
# These compare values in their own code, which only an edit reaches. docs/shims.md lists both.
KEPT_BY_RUN_ALONE = {"pettingzoo-space-classes", "torchrl-unbounded-limits"}


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*.py*")}


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda each: each.name)
def test_run(program, tmp_path, run_python, monkeypatch):
    copy = program.copy_into(tmp_path)
    before = files_in(copy)
    monkeypatch.chdir(copy)
    plan = make_plan(Program("main.py"), Options(jobs=1, unsafe_fixes="--unsafe-fixes" in program.flags))
    assert plan.notes == ()
    with prepared(plan) as folder:
        assert run_python(copy, str(folder / START), "main.py") == program.expected
    assert files_in(copy) == before


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda each: each.name)
def test_install_alone(program, tmp_path, run_python):
    copy = program.copy_into(tmp_path)
    needs_run = program.name in NEED_RUN
    start = "import warnings; from rl_migrate import shims; "
    if needs_run:
        start += "warnings.simplefilter('error', shims.MeaningWarning); "
        start += "warnings.filterwarnings('error', 'overflow encountered'); "
    start += "shims.install()\n"
    lines = (copy / "main.py").read_text("utf-8").splitlines(keepends=True)
    after = max((number for number, line in enumerate(lines, 1) if line.startswith("from __future__")), default=0)
    (copy / "main.py").write_text("".join([*lines[:after], start, *lines[after:]]), "utf-8")
    if needs_run:
        with pytest.raises(subprocess.CalledProcessError):
            run_python(copy, "main.py")
    elif program.name in KEPT_BY_RUN_ALONE:
        assert run_python(copy, "main.py") != program.expected
    else:
        assert run_python(copy, "main.py") == program.expected
