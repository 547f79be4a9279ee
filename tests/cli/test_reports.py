import json
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from rl_migrate.cli.github_report import github_report
from rl_migrate.cli.json_report import json_report
from rl_migrate.cli.sarif_report import sarif_report
from rl_migrate.cli.text_report import print_text_report
from rl_migrate.codemods.report import Change, Finding, VersionChoice

FIXED = Finding("a.py", 1, 1, "typing-builtins", "fix", "List is list", fixed=True)
UNSAFE = Finding("a.py", 3, 5, "gym-step", "unsafe", "step gives five values")
MANUAL = Finding("n.ipynb", 40, 6, "gym-step", "manual", "write it anew", cell=3, cell_line=2)
CHANGE = Change("a.py", Path("a.py"), b"a\n", b"b\n")
VERSIONS = (
    VersionChoice("gym", "0.9 to 0.21", "the code", "0.26", "newest", repeat_with="gym>=0.9,<=0.21"),
    VersionChoice("python", None, None, "3.10", "the stack"),
)


@pytest.fixture
def text_of(make_outcome, make_stream):
    def text_of(*arguments, **report):
        stream = make_stream()
        print_text_report(make_outcome(*arguments, **report), stream)
        return stream.file.text

    return text_of


@pytest.mark.parametrize(
    ("arguments", "report", "status"),
    [
        (["."], {}, 0),
        (["--check", "."], {}, 0),
        (["."], {"findings": (FIXED,), "changes": (CHANGE,), "written": True}, 0),
        (["-"], {"findings": (FIXED,), "changes": (CHANGE,)}, 0),
        (["--check", "-"], {"findings": (FIXED,), "changes": (CHANGE,)}, 1),
        (["--diff", "."], {"changes": (CHANGE,)}, 1),
        (["."], {"findings": (UNSAFE,)}, 1),
        (["."], {"findings": (MANUAL,), "failures": ("no space",)}, 2),
    ],
)
def test_exit_status(make_outcome, arguments, report, status):
    assert make_outcome(*arguments, **report).status == status


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX quoting")
def test_text_after_a_rewrite(text_of):
    text = text_of(
        *("my src", "--from", "Gym>=0.9", "--from", "torch==1.9"),
        findings=(FIXED, UNSAFE, MANUAL),
        changes=(CHANGE,),
        versions=VERSIONS,
        notes=("a note",),
        written=True,
    )
    expected = """\
Versions
  gym: written for 0.9 to 0.21 (the code), target 0.26 (newest)
  python: target 3.10 (the stack)

Left to do
a.py:3:5: unsafe [gym-step] step gives five values
n.ipynb:40:6: manual [gym-step] cell 3, line 2: write it anew

Notes
  a note

Fixed 1 finding in 1 of 5 files:
  1  typing-builtins
2 findings left in 2 of 5 files (1 manual, 1 unsafe):
  2  gym-step

Next
  Make the unsafe fixes too, which rest on a guess (add --diff to see them first):
    rl-migrate --unsafe-fixes --from 'Gym>=0.9' --from torch==1.9 'my src'
  Do what the findings marked manual say, delete the todo comments of lines that you edit, and check again:
    rl-migrate --check --from 'Gym>=0.9' --from torch==1.9 'my src'
  Read what a rule does and why:
    rl-migrate rules gym-step
  Review the changes and run your tests.
"""
    assert text == expected


@pytest.mark.parametrize(("flag", "listed"), [("--check", True), ("--diff", False)])
def test_a_preview_says_what_it_would_fix(text_of, flag, listed):
    text = text_of(flag, "src", findings=(FIXED,), changes=(CHANGE,))
    assert ("a.py:1:1: fix [typing-builtins] List is list" in text) == listed
    assert "Would fix 1 finding" in text
    assert text.endswith("    rl-migrate src\n")


def test_a_link_is_not_counted_among_the_examined_files(text_of):
    link = Finding("envs", 1, 1, "unreadable", "manual", "not migrated: it is a link")
    assert "2 findings left in 2 paths (1 manual, 1 unsafe):" in text_of(findings=(UNSAFE, link), files=1)


def test_a_failed_write_is_not_called_fixed(text_of):
    text = text_of(findings=(FIXED,), changes=(CHANGE,), failures=("a.py: read-only",))
    assert text.startswith("Could not write the fixes for 1 finding")


def test_text_with_nothing_to_do(text_of):
    assert (text_of(), text_of(files=0)) == ("Nothing to do in 5 files.\n", "No files to examine.\n")


def test_a_long_message_is_printed_once(text_of):
    long = replace(UNSAFE, message="advice " * 20)
    lines = text_of(findings=(long, MANUAL, replace(long, path="z.py"))).splitlines()
    assert lines[1:3] == [f"a.py:3:5: unsafe [gym-step] {long.message}", "z.py:3:5: unsafe [gym-step] (as above)"]


def test_no_format_passes_on_escapes_or_commands(text_of, make_outcome):
    nasty = "::error::\x1b[2J\n::error::##[error]\udce9"
    report = {"findings": (replace(MANUAL, path=nasty[:-1], message=nasty),), "notes": (nasty,)}
    outcome = make_outcome(**report)
    for output in (text_of(nasty, **report), json_report(outcome), sarif_report(outcome, ()), github_report(outcome)):
        assert output.isascii()
        assert "\x1b" not in output
        assert "##[" not in output
        assert not any(line.lstrip().startswith("::error::") for line in output.splitlines())
    assert json.loads(json_report(outcome))["notes"] == [nasty]


def test_json(make_outcome):
    outcome = make_outcome(findings=(FIXED,), changes=(CHANGE,), versions=VERSIONS, written=True)
    document = json.loads(json_report(outcome))
    assert document.pop("versions")[0]["source"] == "0.9 to 0.21"
    place = {"path": "a.py", "line": 1, "column": 1, "cell": None, "cell_line": None}
    fix = {"rule": "typing-builtins", "kind": "fix", "message": "List is list", "fixed": True, "differs": False}
    assert document == {
        "format_version": 1,
        "findings": [place | fix | {"requires": [], "from_todo": False}],
        "unchecked": [],
        "files_examined": 5,
        "changed_files": ["a.py"],
        "written": True,
        "notes": [],
        "failures": [],
    }


def test_sarif(make_outcome, tmp_path):
    findings = (replace(FIXED, path="my code/é#.py"), replace(MANUAL, path=(tmp_path / "n.ipynb").as_posix()))
    rule = SimpleNamespace(name="gym-step", summary="Five values", description="Since 0.26.")
    [run] = json.loads(sarif_report(make_outcome("--check", ".", findings=findings, failures=("x",)), [rule]))["runs"]
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    assert [rules[result["ruleIndex"]]["id"] for result in results] == ["typing-builtins", "gym-step"]
    assert [result["locations"][0]["physicalLocation"]["artifactLocation"] for result in results] == [
        {"uri": "my%20code/%C3%A9%23.py", "uriBaseId": "%SRCROOT%"},
        {"uri": (tmp_path / "n.ipynb").as_uri()},
    ]
    assert run["columnKind"] == "unicodeCodePoints"
    assert run["invocations"][0]["executionSuccessful"] is False


def test_github_annotates_what_is_still_in_the_code(make_outcome):
    findings = (FIXED, replace(MANUAL, path="a,b:c%.ipynb", message="100%\nsure"))
    assert github_report(make_outcome(findings=findings, changes=(CHANGE,), written=True)) == (
        "::error title=rl-migrate%3A manual [gym-step],file=a%2Cb%3Ac%25.ipynb,line=40,col=6"
        "::cell 3, line 2: 100%25%0Asure\n"
    )
    assert github_report(make_outcome("--check", ".", findings=findings)).startswith("::warning ")
