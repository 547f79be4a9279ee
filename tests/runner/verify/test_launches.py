"""What each side has for itself, and the lines that ran."""

import sys
from pathlib import Path

from rl_migrate.runner.launching import Program
from rl_migrate.runner.verify.verification import Launch, Request, verify


def outcome(**fields):
    return verify(Request(Path("old"), Path("new"), Program("main.py"), sys.executable, **fields))


def test_each_side_has_its_variables_and_its_words(trees):
    trees.write("import os, sys, walk\nwalk.play(int(os.environ['A']) + int(sys.argv[1]))", ("sys, walk", "walk, sys"))
    old, new = Launch({"A": "1"}, ("main.py", "4")), Launch({"A": "3"}, ("main.py", "2"))
    assert outcome(old_launch=old, new_launch=new).verdict.summary.startswith("5 env steps")


def test_the_watched_lines_that_ran(trees):
    trees.write("import walk\nif walk:\n    walk.play(3)\nelse:\n    pass", ("pass", "walk.play(4)"))
    executed = outcome(watched={"main.py": {3, 5}, "walk.py": {9, 10, 18, 19}}).executed
    assert executed == {"main.py": {3}, "walk.py": {9, 10, 18}}
