import textwrap

import pytest

HEAD = """\
import random

import numpy as np
import torch
from torch import nn
from torch.autograd import Variable

KEPT = random, np, torch, nn, Variable
"""


class Snippet:
    """Code below the usual imports, seen by the rules of this package alone."""

    def __init__(self, project):
        self.project = project

    def becomes(self, before, after, left=(), **options):
        self.project.migrate(HEAD + _plain(before), select=["numpy", "torch", "python"], **options)
        assert self.project.read().partition(HEAD.splitlines(keepends=True)[-1])[2] == _plain(after)
        assert [kind for _, _, kind in self.project.left] == list(left)

    def stays(self, code, left=(), **options):
        self.becomes(code, code, left, **options)

    def may_become(self, before, after, **options):
        self.stays(before, ["unsafe"], **options)
        self.becomes(before, after, unsafe_fixes=True, **options)

    @property
    def message(self):
        return self.project.report.findings[0].message


def _plain(code):
    return textwrap.dedent(code).strip("\n") + "\n"


@pytest.fixture
def snippet(project):
    return Snippet(project)
