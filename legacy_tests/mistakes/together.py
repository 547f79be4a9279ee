"""Compares many pairs of programs in one run of each side: each is a forked worker, so torch is imported only once."""

import sys

from rl_migrate.runner.verify.comparison import compare
from rl_migrate.runner.verify.isolation.copies import Copies
from rl_migrate.runner.verify.isolation.scratch import scratch_folder
from rl_migrate.runner.verify.recording import Settings, Setup, Side, install_recorder, record

_MAIN = """\
import importlib, multiprocessing
{imports}
for number in range(1, {count} + 1):
    worker = multiprocessing.get_context("fork").Process(target=importlib.import_module, args=[f"case_{{number}}"])
    worker.start()
    worker.join()
"""


def edited(source, *texts):
    """`texts` are what to replace and with what, in turns."""
    for right, wrong in zip(texts[::2], texts[1::2], strict=True):
        assert source.count(right) == 1, right
        source = source.replace(right, wrong)
    return source


def first_differences(folder, imports, pairs, old_python=sys.executable):
    """By the names of `pairs`, which holds an old and a new source for each. None where they agree."""
    trees = [folder.resolve() / "old", folder.resolve() / "new"]
    for side, tree in enumerate(trees):
        tree.mkdir()
        (tree / "main.py").write_text(_MAIN.format(imports=imports, count=len(pairs)), "utf-8")
        for number, sources in enumerate(pairs.values(), 1):
            (tree / f"case_{number}.py").write_text(sources[side], "utf-8")
    with scratch_folder(folder) as scratch:
        setup = Setup(scratch, install_recorder(scratch.folder / "site"), Copies(trees, scratch.folder))

        def run(tree, other, python, leader):
            trace = record(Side(tree, other, [python, "main.py"]), setup, Settings(10**6, 1e-5, leader), 1800, int)
            problems = trace.ending, trace.messages("crashes"), trace.messages("faults")
            assert problems == ("finished", [], []), (problems, *trace.last_errors())
            return trace

        old = run(*trees, old_python, "")
        new = run(*trees[::-1], sys.executable, str(old.folder))
        assert len([strand for strand in new.strands() if any(new.events(strand))]) == len(pairs)
        found = {difference.strand.process: difference for difference in compare(old, new, 1e-5).numbers[::-1]}
    return {name: found.get(f"worker {number}") for number, name in enumerate(pairs, 1)}
