import re
import sys
import textwrap
from pathlib import Path

import pytest

from rl_migrate.cli.main import main

# An env that needs no library, so that a run takes a moment.
WALK = """\
import random


class Walk:
    def reset(self):
        self.place, self.steps = random.random(), 0
        return [self.place]

    def step(self, action):
        self.place, self.steps = self.place + action, self.steps + 1
        return [self.place], float(action), self.steps == 10, {}


def play(steps, action=lambda step: 1.0):
    env = Walk()
    env.reset()
    for step in range(1, steps + 1):
        if env.step(action(step))[2]:
            env.reset()
"""


class Trees:
    def __init__(self, capsys):
        self._capsys = capsys

    def write(self, old, new=None):
        """`new` is a text, or a pair: what to replace in the old one, and with what."""
        old = textwrap.dedent(old).lstrip("\n")
        if isinstance(new, tuple):
            assert new[0] in old
            new = old.replace(*new)
        for name, text in (("old", old), ("new", textwrap.dedent(new or old).lstrip("\n"))):
            Path(name).mkdir(exist_ok=True)
            Path(name, "setup.cfg").write_text(f"# {name}\n")  # The same tree on both sides is refused.
            Path(name, "walk.py").write_text(WALK, "utf-8")
            Path(name, "main.py").write_text(text, "utf-8")
        return self

    def verify(self, *flags, python=sys.executable, script=("main.py",)):
        old_python = ["--old-python", python] if python else []
        self.status = main(["verify", "--old", "old", "--new", "new", *old_python, *flags, "--", *script])
        self.output, self.errors = self._capsys.readouterr()
        self.verdict = self.output.partition("\n")[0]
        print(self.output, self.errors, file=sys.stderr)  # Shown with a failure.
        return self

    def parts(self, where):
        assert (self.status, self.verdict) == (1, f"different: the runs part {where}")
        return self

    def is_identical(self, steps):
        assert self.status == 0
        assert re.match(f"identical: {steps:,} env steps", self.verdict)
        return self


@pytest.fixture
def trees(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return Trees(capsys)
