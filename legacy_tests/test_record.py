import sys

import pytest

from legacy_tests.program import Program
from legacy_tests.record import record


def test_the_output_is_recorded_and_the_folder_stays_clean(tmp_path):
    (tmp_path / "main.py").write_text("open('log', 'w')\nprint('12:00 [torchrl] started')\nprint('return 9')\n")
    assert record(Program(tmp_path), sys.executable) is None
    assert (tmp_path / "expected.txt").read_bytes() == b"return 9\n"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["expected.txt", "main.py"]


@pytest.mark.parametrize(
    ("code", "reason"),
    [("print(1 / 0)", "exit status 1"), ("", "prints nothing"), ("import os; print(os.urandom(16))", "different")],
)
def test_a_run_that_proves_nothing_is_not_recorded(tmp_path, code, reason):
    (tmp_path / "main.py").write_text(code)
    assert reason in record(Program(tmp_path), sys.executable)
    assert not (tmp_path / "expected.txt").exists()


def test_the_optional_files(tmp_path):
    program = Program(tmp_path)
    assert (program.flags, program.gone, program.allows("rewrite")) == ([], [], True)
    (tmp_path / "flags").write_text("# only its use shows the env\n--unsafe-fixes\n--from 'gym==0.21'\n")
    (tmp_path / "gone.txt").write_text("env.seed(\n\n")
    (tmp_path / "modes").write_text("run\n")
    assert program.flags == ["--unsafe-fixes", "--from", "gym==0.21"]
    assert (program.gone, program.allows("rewrite"), program.allows("run")) == (["env.seed("], False, True)


def test_requirements_must_be_exact(tmp_path):
    (tmp_path / "requirements.txt").write_text("# the old stack\nGym == 0.21.0\nnumpy==1.23.5  # not 2\n")
    assert Program(tmp_path).requirements == {"gym": "0.21.0", "numpy": "1.23.5"}
    (tmp_path / "requirements.txt").write_text("gym>=0.21\n")
    with pytest.raises(ValueError, match=r"requirements\.txt must hold"):
        _ = Program(tmp_path).requirements


def test_an_unpinned_package_is_in_the_stack_and_not_in_the_copy(tmp_path):
    folder = tmp_path / "program"
    folder.mkdir()
    (folder / "requirements.txt").write_text("numpy==1.23.5\n")
    (folder / "unpinned.txt").write_text("gym==0.21.0\n")
    assert Program(folder).requirements == {"gym": "0.21.0", "numpy": "1.23.5"}
    assert [each.name for each in Program(folder).copy_into(tmp_path).iterdir()] == ["requirements.txt"]
