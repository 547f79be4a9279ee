"""What a crash costs."""

import multiprocessing
import os
import signal
import sys
import threading
from dataclasses import replace

import libcst
import pytest

from rl_migrate.codemods import migrate
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.engine import examiner, workers
from rl_migrate.codemods.engine.edit_groups import _FAMILIES, _UNTIED
from rl_migrate.codemods.engine.verdicts import verdict
from rl_migrate.codemods.project.ignores import covers
from rl_migrate.codemods.rules import all_rules
from rl_migrate.codemods.rules.base import Suspect

FILES = {
    "world.py": """
        import gym
        from typing import List

        class World(gym.Env):
            seen: List[int]

            def step(self, action):
                return 0, 1.0, action > 2, {}
    """,
    "play.py": "from world import World\n\nstate, reward, done, info = World().step(1)\n",
    "apart.py": "import gym\n\nstate, reward, done, info = gym.make('CartPole-v1').step(1)\n",
    "requirements.txt": "gym==0.21.0\n",
}
COPIES = "import numpy as np\n\na = np.array(first, copy=False)\nb = np.array({}, copy=False)\n"
TYPING_AND_APART = {
    ("world.py", "typing-builtins"),
    ("apart.py", "gym-import"),
    ("apart.py", "gym-step"),
    ("requirements.txt", "pins"),
}


def fixed(report):
    return {(finding.path, finding.rule) for finding in report.findings if finding.fixed}


def sabotage(monkeypatch, name, file, spoil):
    """In one file, each proposal of a rule goes through `spoil`."""

    def spoiled(rule):
        def check(context):
            found = (verdict(each) if isinstance(each, Suspect) else each for each in rule.check(context))
            return map(spoil, found) if context.module.file.name == file else found

        return replace(rule, check=check) if rule.name == name else rule

    rules = {rule.name: spoiled(rule) for rule in all_rules()}
    monkeypatch.setattr(examiner, "rule_named", rules.__getitem__)


def crash(_):
    raise KeyError("oops")


def with_edit(change):
    return lambda proposal: replace(proposal, fix=Fix((Edit(0, 0, change),)))


@pytest.mark.parametrize(("rule", "file"), [("gym-step", "play.py"), ("gym-env-step", "world.py")])
@pytest.mark.parametrize("spoil", [crash, with_edit(crash), with_edit("(")], ids=["rule", "edit", "result"])
def test_a_failure_at_one_end_of_a_call_holds_back_the_other_and_nothing_else(project, monkeypatch, rule, file, spoil):
    project.write(FILES)
    sabotage(monkeypatch, rule, file, spoil)
    report = migrate(".")
    assert fixed(report) == TYPING_AND_APART
    assert project.read("play.py") == FILES["play.py"]
    assert project.read("requirements.txt").endswith(FILES["requirements.txt"])
    assert "import gym\n" in project.read("world.py")
    said = [*report.failures, *(finding.message for finding in report.remaining)]
    assert any("KeyError: 'oops'" in each or "would not parse" in each for each in said)
    assert any(f"Held back with what failed at {file}" in each for each in said)
    assert migrate(".").changes == ()


def test_silencing_the_failed_edit_frees_the_others(project, monkeypatch):
    sabotage(monkeypatch, "gym-step", "play.py", with_edit(crash))
    project.migrate(FILES | {"play.py": FILES["play.py"].replace("(1)", "(1)  # rl-migrate: ignore")})
    assert ("world.py", "gym-env-step") in fixed(project.report)


@pytest.mark.parametrize(
    "link",
    [
        "import kit.world",
        "from kit import (\n    other,\n    world,\n)",
        "from .world import *",
        "from . import World",
        "ENTRY = 'kit.world:World'",
    ],
)
def test_every_way_of_importing_ties_two_files(project, monkeypatch, link):
    files = {"__init__.py": "from .world import World", "world.py": FILES["world.py"]}
    project.write({f"kit/{name}": text for name, text in (files | {"a.py": f"{link}\n{FILES['apart.py']}"}).items()})
    sabotage(monkeypatch, "gym-step", "a.py", crash)
    assert fixed(migrate(".", source="gym==0.21")) == {("kit/world.py", "typing-builtins")}


class Panic(BaseException):
    """As pyo3 raises it."""


@pytest.mark.parametrize("error", [Panic, ValueError, RecursionError])
def test_a_crash_in_libcst_costs_one_edit(project, monkeypatch, error):
    parse_module = libcst.parse_module

    def parse(text):
        if "second" in text:
            raise error("oops")
        return parse_module(text)

    monkeypatch.setattr(libcst, "parse_module", parse)
    project.write({"main.py": COPIES.format("(second)")})
    report = migrate(".", source="numpy==1.19")
    assert project.read().endswith("a = np.asarray(first)\nb = np.array((second), copy=False)\n")
    assert [(finding.line, finding.kind) for finding in report.remaining] == [(4, "manual")]
    assert bool(report.failures) == (error is not RecursionError)


@pytest.mark.parametrize(
    "argument", ["[" * 150 + "]" * 150, "1" + " + 1" * 900, *("(" + "'a' " * n + ")" for n in (2500, 6000))]
)
def test_so_does_an_expression_that_is_too_much_for_libcst(project, argument):
    project.migrate(COPIES.format(argument), source="numpy==1.19")
    assert project.read() == COPIES.format(argument).replace("array(first, copy=False)", "asarray(first)")
    assert project.left == [(4, "numpy-copy", "manual")]


@pytest.mark.parametrize("rest", ["", "return\n"], ids=["in a file that compiles", "in one that does not"])
@pytest.mark.parametrize("text", ["f(a=1, a=2)\n", "def f(a, a): pass\n"])
def test_a_result_that_only_the_compiler_refuses_is_not_written(project, monkeypatch, text, rest):
    sabotage(monkeypatch, "typing-builtins", "main.py", lambda each: replace(each, fix=Fix((Edit(36, 36, text),))))
    code = f"from typing import List\nx: List[()]\n{rest}"
    assert project.migrate(code).read() == code
    assert project.left == [(2, "typing-builtins", "manual")]


def test_the_tables_name_real_rules():
    selectors = [*_UNTIED, *(each for family in _FAMILIES.values() for each in family)]
    assert [each for each in selectors if not any(covers(each, rule.name) for rule in all_rules())] == []


@pytest.fixture
def forking(monkeypatch):
    """Workers inherit the sabotage only from a fork."""
    if sys.platform != "linux":
        pytest.skip("forks")
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(threading, "active_count", lambda: 1)


def test_a_worker_that_dies_costs_its_file_and_what_is_tied_to_it(project, monkeypatch, forking):
    project.write(FILES)
    sabotage(monkeypatch, "gym-step", "play.py", lambda _: os.kill(os.getpid(), signal.SIGKILL))
    report = migrate(".", jobs=2)
    assert report.failures == ("play.py: not migrated: the process that examined it was killed or crashed",)
    assert fixed(report) == TYPING_AND_APART


def test_the_workers_of_a_killed_run_end_and_free_the_project(project, monkeypatch, forking):
    project.write(FILES)
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def run():
        own = os.getpid()
        sabotage(monkeypatch, "gym-step", "play.py", lambda _: os.kill(own, signal.SIGKILL))
        migrate(".", jobs=2)

    process = context.Process(target=run)
    process.start()
    writer.close()
    assert reader.poll(120), "a worker still has the pipe open"
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert ("play.py", "gym-step") in fixed(migrate("."))
