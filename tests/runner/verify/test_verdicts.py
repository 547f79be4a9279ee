import re
import shlex
import sys
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.codemods.engine.examiner import Examiner

PLAY = "import os, sys, time, walk\nwalk.play(25, lambda step: 1.0)\n"
PAGE = (Path(__file__).parents[3] / "docs/verify.md").read_text("utf-8")


def test_identical_names_the_real_environment(trees):
    trees.write(PLAY + "print('done', os.getcwd())").verify()
    assert trees.verdict == "identical: 25 env steps, 0 optimizer steps and 1 printed line, to the end of the script"
    assert f"old side: in the real old environment {sys.executable}" in trees.output
    assert sorted(each.name for each in Path("old").iterdir()) == ["main.py", "setup.cfg", "walk.py"]


def test_a_difference_has_its_step_its_values_and_its_lines(trees):
    trees.write(PLAY, ("1.0", "1.0 if step < 13 else 1.5")).verify().parts("at step 13, in action")
    line = "if env.step(action(step))[2]:"
    sides = [
        "  old: 1.0",
        f"    {Path('old/walk.py')}:18  {line}",
        "  new: 1.5",
        f"    {Path('new/walk.py')}:18  {line}",
    ]
    assert trees.output.splitlines()[1:5] == sides


def test_the_tolerance_can_be_set(trees):
    trees.write(PLAY, ("1.0", "1.000001")).verify()
    assert (trees.status, trees.verdict[:37]) == (0, "equal: within a tolerance of 1e-05 (l")
    trees.verify("--tolerance", "0").parts("at step 1, in action")


def test_steps_stops_an_endless_script_before_its_clean_up(trees):
    trees.write("import walk\ntry:\n    walk.play(10**12)\nfinally:\n    open('../checkpoint', 'w')")
    Path("checkpoint").write_text("trained")
    trees.verify("--steps", "40").is_identical(40)
    assert Path("checkpoint").read_text() == "trained"


@pytest.mark.parametrize(("steps", "step", "ended"), [("20", 21, "new"), ("30", 26, "old")])
def test_one_side_ends_early(trees, steps, step, ended):
    trees.write(PLAY, ("25", steps)).verify().parts(f"at step {step}, in what the script does")
    assert f"{ended}: has ended" in trees.output


def test_one_side_ends_just_at_the_limit(trees):
    trees.write(PLAY, ("25", "30")).verify("--steps", "25").parts("at step 26, in what the script does")


@pytest.mark.parametrize(
    ("old", "new", "status", "verdict"),
    [
        ("print('hello')", None, 2, "nothing recorded: no env step"),
        (PLAY, PLAY + "1 / 0", 1, "crashed: the new side exited with status 1"),
        (PLAY + "sys.exit(3)", None, 2, "crashed: the old side exited with status 3"),
        (PLAY.replace("1.0", "os.urandom(4)[0]"), None, 2, "unrepeatable: the old script differs from itself"),
        (PLAY + "sys.settrace(None)", None, 2, "not proved: the recorder failed on the old side: a debugger"),
        ("import sys; sys.path.insert(0, '../new')\n" + PLAY, None, 2, "not proved: the old side imported walk.py"),
    ],
)
def test_what_proves_nothing_is_never_agreement(trees, old, new, status, verdict):
    trees.write(old, new).verify()
    assert (trees.status, trees.verdict[: len(verdict)]) == (status, verdict)
    assert "identical" not in trees.output


def test_a_side_hangs(trees):
    trees.write(PLAY + "time.sleep(600)").verify("--timeout", "1")
    assert (trees.status, trees.verdict[:47]) == (2, "hung: the old side was stopped after 1 seconds ")


def test_a_crash_outranks_a_difference_before_it(trees):
    trees.write(PLAY, ("1.0", "1 / (4 - step) * 3")).verify()
    assert (trees.status, trees.verdict) == (1, "crashed: the new side exited with status 1")
    assert "Before that, the runs part at step 2, in action: 1.0 against 1.5." in trees.output
    assert "| ZeroDivisionError" in trees.output


@pytest.mark.parametrize(
    ("printed", "note"),
    [("'SPS:', time.time_ns()", "Times and speeds were left out"), ("'id', os.getpid()", "differs from itself")],
)
def test_output_that_never_repeats_is_left_out_and_the_rest_still_counts(trees, printed, note):
    trees.write(PLAY + f"print({printed}, 'return', 7)").verify()
    assert (trees.status, trees.verdict[:6]) == (0, "equal:")
    assert note in trees.output
    trees.write(PLAY + f"print({printed}, 'return', 7)", ("7", "8")).verify().parts("after step 25, in printed text")


def test_logging_counts_and_warnings_do_not(trees):
    script = PLAY + "import logging, warnings\nwarnings.warn('old')\nlogging.error('loss 1')"
    trees.write(script, ("'old'", "'new'")).verify().is_identical(25)
    trees.write(script, ("loss 1", "loss 2")).verify().parts("after step 25, in printed text")


WRAPPER = """\
import sys


def patch(stream):
    original = stream.write

    def write_with_callbacks(text):
        return original(text)

    stream.write = write_with_callbacks
    return stream


class Proxy:
    def __init__(self, stream):
        self.stream, self.flush = stream, stream.flush

    def write(self, text):
        return self.pass_on(text)

    def pass_on(self, text):
        return self.stream.write(text)
"""


@pytest.mark.parametrize("wrap", ["patch", "Proxy"])
@pytest.mark.parametrize("is_own", [False, True])
def test_a_wrapped_stream_does_not_hide_who_writes(trees, tmp_path, wrap, is_own):
    for folder in ("old", "new") if is_own else ("site-packages",):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "capture.py").write_text(WRAPPER, "utf-8")
    script = (
        f"{PLAY}import sys\nsys.path.append({str(tmp_path / 'site-packages')!r})\nimport capture, warnings\n"
        f"sys.stdout, sys.stderr = capture.{wrap}(sys.stdout), capture.{wrap}(sys.stderr)\n"
        "warnings.showwarning('old', UserWarning, 'a.py', 1, sys.stdout)\n"
        "print('loss 1', file=sys.stderr)\n"
    )
    trees.write(script, ("'old', U", "'new', U")).verify().is_identical(25)
    trees.write(script, ("loss 1", "loss 2")).verify().parts("after step 25, in printed text")


def test_a_module_and_its_arguments(trees):
    trees.write("import sys, walk\nwalk.play(int(sys.argv[2]))")
    trees.verify(script=("-m", "main", "--steps", "7")).is_identical(7)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--new new -- main.py", "give the old tree as --old DIR"),
        ("--old old --new new", "give a SCRIPT"),
        ("--old old --new new -- -m", "give a SCRIPT"),
        ("--old gone --new new -- main.py", "--old gone: no such folder"),
        ("--old old --new new -- train.py", "train.py: no such file"),
        ("--old old --new new -- ../new/main.py", "within the two trees"),
        ("--old old --new new --old-python nowhere -- main.py", "--old-python nowhere: no such program"),
        ("--old old --new new --steps 0 -- main.py", "1 or more"),
        ("--old old --new new --tolerance nan -- main.py", "0 or more"),
        ("--old old --new new --timeout x -- main.py", "above 0"),
        ("--old old --new new --report gone/r.html -- main.py", "there is no folder gone"),
        ("--old old --new new --report new/main.py main.py", "would replace this Python file"),
        ("--old old --new new --step 5 -- main.py", "did you mean --steps?"),
    ],
)
def test_a_wrong_call(trees, capsys, words, message):
    trees.write(PLAY)
    assert main(["verify", *words.split()]) == 2
    assert message in capsys.readouterr().err


def test_the_manual_names_every_flag(capsys):
    assert main(["verify", "--help"]) == 0
    flags = set(re.findall(r"--\w[\w-]+", capsys.readouterr().out)) - {"--help"}
    assert flags == set(re.findall(r"^\| `(--[\w-]+)", PAGE, re.M))


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.skipif(sys.platform == "win32", reason="the page shows POSIX paths")
def test_the_example_of_the_manual(trees, capsys):
    trees.write(*re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S))
    command, *shown = re.findall(r"^```console\n\$ (.*?)^```", PAGE, re.M | re.S)[0].splitlines()
    assert main(shlex.split(command)[1:]) == 1
    expected = "\n".join(".*".join(map(re.escape, line.split("..."))) for line in shown)
    assert re.fullmatch(expected, capsys.readouterr().out.rstrip())


def test_a_number_outranks_text(trees):
    script = "from walk import play\nprint({!r})\nplay(5, lambda step: {})\n"
    trees.write(script.format("Old()", "1.0"), script.format("New()", "1.0")).verify()
    trees.parts("before the first step, in printed text")
    assert "Apart from printed text, 5 env steps and 0 optimizer steps agree." in trees.output
    trees.write(script.format("Old()", "1.0"), script.format("New()", "1.0 + (step == 3)")).verify()
    trees.parts("at step 3, in action")


def test_a_failure_of_the_rules_on_the_old_side_is_told(trees, monkeypatch):
    monkeypatch.setattr(Examiner, "_python", lambda *_: 1 / 0)
    trees.write(PLAY).verify(python=None)
    assert "On the old side: main.py: not migrated: ZeroDivisionError" in trees.output
