"""What the sweep takes for a difference, and when a row accounts for one."""

from types import SimpleNamespace

import pytest
from packaging.version import Version

from rl_migrate.codemods.report import Finding
from tools.sweep import accounting
from tools.sweep.accounting import Claim
from tools.sweep.comparison import Difference, differences
from tools.sweep.programs import Program
from tools.sweep.suites import GYM, TORCHRL

TEXT = "def case_0():\n    see('x', 1)\n\n\ndef case_1():\n    see('x', 2)\n"
PROGRAM = Program("losses", "Loss", "plain", TEXT, ("", "flag=True"))
TENSOR = {"type": "tensor", "shape": [2], "dtype": "float32", "value": [1.0, 2.0], "gradient": False}


def seen(paths, random=0):
    return {"x": {"paths": paths, "random": [random]}}


def failed(*classes, label="x", is_wanted=False):
    return {label: {"error": list(classes), "text": "", "lines": [2], "is_wanted": is_wanted}}


def compared(old, new, flagged=None, release="0.5", suite=TORCHRL):
    before = {"case_0": {"steps": old}, "case_1": {"steps": old}}
    after = {"case_0": {"steps": new}, "case_1": {"steps": flagged or new}}
    found = differences(PROGRAM, before, after, SimpleNamespace(release=Version(release), suite=suite))
    return [str(each).removeprefix("Loss.plain ") for each in found]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (seen({"": TENSOR | {"value": [1.000001, 2.0]}}), []),
        (seen({"": TENSOR | {"value": [1.01, 2.0]}}), ["x:value"]),
        (seen({"": TENSOR | {"value": [float("nan"), 2.0]}}), ["x:value"]),
        (seen({"": TENSOR | {"dtype": "float64"}}), ["x:dtype"]),
        (seen({"": TENSOR | {"shape": [2, 1]}}), ["x:shape"]),
        (seen({"": TENSOR | {"gradient": True}}), ["x:gradient"]),
        (seen({"": {"type": "none"}}), ["x:type"]),
        (seen({"": TENSOR, "/a": TENSOR, "/a/b": TENSOR}), ["x/a:added"]),
        (seen({"": TENSOR}, random=1), ["x:random"]),
        (failed("TypeError"), ["x:raises"]),
        (failed("TypeError", label="(case)"), ["(case):raises"]),
    ],
)
def test_each_kind_of_difference(new, expected):
    assert compared(seen({"": TENSOR}), new) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"value": [1.0]}, {"value": [1.00001]}, ["x:value"]),
        ({"class": "int"}, {"class": "np.int64"}, ["x:class"]),
        ({"order": ["a", "b"]}, {"order": ["b", "a"]}, ["x:order"]),
        ({"order": ["a", "b"]}, {"order": ["a", "new", "b"]}, []),
    ],
)
def test_gym_is_compared_more_closely(old, new, expected):
    assert compared(seen({"": old}), seen({"": new}), suite=GYM) == expected


def test_a_flag_adds_only_its_own_differences():
    old, new = seen({"": TENSOR}), seen({"": TENSOR}, random=1)
    assert compared(old, new, seen({}, random=1)) == ["x:random", "x:lost [flag=True]"]


def test_an_old_error_counts_only_where_the_probe_asks_for_it():
    assert compared(failed("KeyError"), seen({})) == []
    assert compared(failed("KeyError", is_wanted=True), seen({})) == ["x:error"]
    assert compared(failed("KeyError", is_wanted=True), failed("Narrower", "KeyError")) == []


def test_a_process_that_died_is_a_difference():
    old = {"case_0": {"steps": seen({})}}
    stack = SimpleNamespace(release=Version("0.5"), suite=TORCHRL)
    assert [each.kind for each in differences(PROGRAM, old, {}, stack)] == ["raises"]


def test_entries_of_the_early_layouts_are_compared_where_they_went():
    old = seen({"/reward": TENSOR, "/next_x": TENSOR})
    new = seen({"/next": {"type": "tensordict"}, "/next/reward": TENSOR | {"value": [0, 0]}, "/next/x": TENSOR})
    assert compared(old, new, release="0.0.2") == ["x/next/reward:value"]


@pytest.mark.parametrize(
    ("claim", "kind", "line", "message", "outcome"),
    [
        (None, "value", 2, "It changed.", "no row"),
        (None, "raises", 2, "It changed.", "reported"),
        (None, "raises", 1, "It changed.", "no row"),
        (Claim("{Loss,Other}.* x:value", False, None, "changed"), "value", 2, "It changed.", "reported"),
        (Claim("Loss.* x:value", False, None, "changed"), "value", 2, "Something else.", "no finding"),
        (Claim("Loss.* x:value", False, None, "changed"), "value", 6, "It changed.", "no finding"),
        (Claim("Loss.* x:value", False, "torchrl-other", ""), "value", 2, "It changed.", "no finding"),
        (Claim("Loss.* x:value [flag=True]", True, None, ""), "value", 2, "", "no row"),
        (Claim("Loss.* x:shape", True, None, ""), "value", 2, "", "no row"),
        (Claim("Loss.* x:value", True, None, ""), "value", 2, "", "harmless"),
    ],
)
def test_a_row_counts_only_with_its_finding_in_the_case(monkeypatch, claim, kind, line, message, outcome):
    monkeypatch.setattr(accounting, "claims", lambda suite: [claim] if claim else [])
    difference = Difference("Loss.plain", "x", kind, "", lines=(2,) if kind == "raises" else ())
    findings = [Finding("program.py", line, 1, "torchrl-behaviour", "manual", message)]
    assert accounting.after_rewrite(difference, PROGRAM, findings) == outcome


def test_a_silent_difference_under_the_shims_needs_a_warning():
    silent, loud = (Difference("Loss.plain", "x", kind, "") for kind in ("value", "raises"))
    assert accounting.under_shims(silent, []) == "no warning"
    assert accounting.under_shims(silent, ["It changed."]) == "reported"
    assert accounting.under_shims(loud, []) == "needs run"


@pytest.mark.parametrize(("text", "outcome"), [("no attribute", "no warning"), ("rl-migrate cannot draw", "reported")])
def test_an_error_under_the_gym_shim_must_be_its_own(text, outcome):
    assert accounting.under_shims(Difference("Env.plain", "x", "raises", text, suite="gym"), []) == outcome
