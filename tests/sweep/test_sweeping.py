"""The whole way from a probe to a verdict, with the installed release on both sides."""

import sys
from pathlib import Path

import pytest

from tools.sweep import programs
from tools.sweep.stack import Stack
from tools.sweep.suites import TORCHRL
from tools.sweep.sweeping import sweep

pytestmark = [pytest.mark.stack, pytest.mark.newest]

PROBE = """
def process():
    import os

    return str(os.getpid())


@case(Categorical, values={"n": [5]})
def drawing():
    subject = Subject(n=3, **(dict(gone=1) if RELEASE < "0.2" else {}))
    see("drawn", subject.rand((4,)))
    see("hot", subject.to_one_hot(torch.tensor(1), **FLAGS))
    see("fails", subject.nothing)
    see("process", process())


@case(Categorical)
def of_another_release():
    see("gone", NoSuchName())
"""


def test_only_what_differs_is_a_fault(tmp_path, monkeypatch):
    (tmp_path / "torchrl").mkdir()
    (tmp_path / "torchrl/probe.py").write_text(PROBE)
    monkeypatch.setattr(programs, "PROBES", tmp_path)
    stack = Stack(Path(sys.executable), tmp_path / "cache", TORCHRL)
    result = sweep(stack, stack, "^probe:")
    [program], [record] = result.programs, result.records
    assert program.flags == ("", "n=5")
    assert {"drawn", "hot", "hot(safe=True)", ".n"} <= record["case_0"]["steps"].keys()
    assert {(each.side, each.difference.place) for each in result.faults} <= {
        (side, "process") for side in ("rewrite", "shims")
    }
    assert result.faults
    assert result.classes()["spec"]["Categorical"]
    assert not result.classes()["spec"]["OneHot"]
    assert [each.partition(":")[0] for each in result.old_errors()] == ["Categorical.drawing fails"]
    assert result.skipped == ["Categorical.of_another_release uses NoSuchName"]
