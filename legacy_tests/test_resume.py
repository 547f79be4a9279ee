"""What the `torchrl-resume` programs show beyond printing what they did."""

import re
import subprocess
import sys

import pytest

from legacy_tests.migration import migrated_copy
from legacy_tests.program import Program, all_programs, printed_lines
from rl_migrate.codemods import migrate

pytestmark = [pytest.mark.stack, pytest.mark.newest]

PROGRAMS = {each.name: each for each in all_programs()}
OLDEST = PROGRAMS["torchrl-resume-0.1"]
FORMULAS = [
    "`DQNLoss` defaulted to TD(lambda)",
    "`SACLoss` now weighs `loss_alpha`",
    "`loss_actor` of `SACLoss`",
    "`SACLoss` without a value network took",
]


def differing(lines, expected):
    """The algorithms whose update is another."""
    sections = [re.split(r"\n(?=\w)", "\n".join(each)) for each in (lines, expected)]
    return {new.split()[0] for new, old in zip(*sections, strict=True) if new != old}


def run_unedited(copy):
    command = [sys.executable, "-m", "rl_migrate.cli", "run", "main.py"]
    result = subprocess.run(command, cwd=copy, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return printed_lines(result.stdout), result.stderr


def test_a_rewrite_resumes_from_0_1_and_reports_each_formula_that_changed(tmp_path, run_python):
    copy = migrated_copy(OLDEST, tmp_path)
    assert differing(run_python(copy, "main.py"), OLDEST.expected) == {"DQN", "SAC"}
    messages = "\n".join(each.message for each in migrate(copy, write=False).remaining)
    assert [each for each in FORMULAS if each not in messages] == []


def test_run_resumes_from_0_1_and_warns_of_each_formula_that_changed(tmp_path):
    lines, warnings = run_unedited(OLDEST.copy_into(tmp_path))
    assert differing(lines, OLDEST.expected) == {"DQN", "SAC"}
    warned = "\n".join(line for line in warnings.splitlines() if "MeaningWarning" in line)
    assert [each for each in FORMULAS if each not in warned] == []


def test_with_its_old_estimator_dqn_makes_the_same_update_from_0_1(tmp_path, run_python):
    script = OLDEST.copy_into(tmp_path / "edited") / "dqn.py"
    code = script.read_text("utf-8").replace("DQNLoss, SoftUpdate", "DQNLoss, SoftUpdate, ValueEstimators")
    script.write_text(code.replace("estimator(gamma", "estimator(ValueEstimators.TDLambda, gamma"), "utf-8")
    lines = run_python(migrated_copy(Program(script.parent), tmp_path), "main.py")
    assert differing(lines, OLDEST.expected) == {"SAC"}


@pytest.mark.parametrize("name", ["torchrl-resume-0.5", "torchrl-resume-parts-0.1"])
def test_a_migrated_program_resumes_from_what_it_saves_itself(name, tmp_path, run_python):
    copy = migrated_copy(PROGRAMS[name], tmp_path)
    for file in copy.glob("*.pt"):
        file.unlink()
    assert run_python(copy, "main.py") == PROGRAMS[name].expected
