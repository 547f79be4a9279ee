"""Every path that gym, gymnasium, numpy or torch lost is rewritten, or reported with what to write."""

import ast

import pytest

from rl_migrate.codemods.api import migrate
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import facts, gym_tables
from rl_migrate.compat.catalogue.numeric import dropped_modules, dropped_names


def gone(package):
    if package in ("numpy", "torch"):
        names = [path for path, row in dropped_names(package).items() if not (row.is_method or row.restored)]
        return [*names, *dropped_modules(package)]
    newest, first = catalogue.releases("gymnasium")[-1], gym_tables.last_of(catalogue.releases("gymnasium")[0])
    paths = [*facts.all_modules(["gym"]), *(each.path for each in facts.all_spellings(["gym"]) if each.is_exported)]
    paths = [path for path in paths if not gym_tables.exists(path, newest)]
    if package == "gym":
        return [path for path in paths if any(span.since < first for span in gym_tables.lifetimes(path))]
    late = (path for path in paths if any(span.until > first for span in gym_tables.lifetimes(path)))
    return [path.replace("gym", "gymnasium", 1) for path in late]


@pytest.mark.parametrize("form", ["from {owner} import {name} as used", "import {top}; used = {owner}.{name}"])
@pytest.mark.parametrize("package", ["gym", "gymnasium", "numpy", "torch"])
def test_no_path_goes_in_silence(project, package, form):
    paths = sorted(set(gone(package)))
    assert len(paths) > 100
    lines = [form.format(top=package, owner=path.rpartition(".")[0], name=path.rpartition(".")[2]) for path in paths]
    bodies = [
        f"def _{at}():\n    {line.replace('; ', chr(10) + '    ')}\n    return used\n" for at, line in enumerate(lines)
    ]
    project.write({f"part{at}.py": "".join(bodies[at : at + 20]) for at in range(0, len(bodies), 20)})
    report, size = migrate("."), bodies[0].count("\n")
    assert report.failures == ()
    # The import of gym itself is always found, and says nothing about the path.
    told = {(each.path, each.line) for each in (*report.remaining, *report.findings)}
    silent = []
    for at, path in enumerate(paths):
        file, line = f"part{at - at % 20}.py", at % 20 * size + size - 1
        after = next(each for each in ast.parse(project.read(file)).body if getattr(each, "name", "") == f"_{at}")
        old = lines[at].rpartition("; ")[2]
        is_kept = {old, old.replace("gym.", "gymnasium.", 1).replace("gym ", "gymnasium ", 1)} & set(
            map(ast.unparse, after.body)
        )
        if is_kept and (file, line) not in told:
            silent.append(path)
    assert silent == []


def test_a_moved_name_is_followed_by_the_table(project):
    project.rewrites(
        """
        import numpy as np
        from numpy.lib.function_base import average
        from numpy.lib.stride_tricks import as_strided, broadcast_to
        from torch.tensor import Tensor

        values = np.lib.arraysetops.unique([1]), np.core.numeric.Inf, np.dual.inv
        others = average, as_strided, broadcast_to, Tensor
        """,
        """
        import numpy as np
        from numpy import average, broadcast_to
        from numpy.lib.stride_tricks import as_strided
        from torch import Tensor

        values = np.unique([1]), np.inf, np.linalg.inv
        others = average, as_strided, broadcast_to, Tensor
        """,
    )


def test_a_path_without_a_successor_is_reported_once(project):
    project.migrate("""
        import numpy as np
        import torch
        from torch.autograd.gradcheck import zero_gradients
        from numpy.dual import *

        np.lib.financial.npv(0.1, [1])
        np.testing.dec.slow
        kept = torch.symeig, zero_gradients
        torch.zeros(1).refine_names("batch")
    """)
    assert [line for line, _, _ in project.left] == [3, 4, 6, 7, 8, 9]


def test_namesakes_are_left_alone(project):
    project.leaves("""
        import numpy as np
        import torch
        import torch.multiprocessing as mp
        from torch import tensor
        from torch.fx import symbolic_trace

        def use(frame, path):
            return frame.rename(path), frame.names, np.fft.fft(np.load(path)), torch.fft.rfft(tensor([1.0])), mp.Queue()
    """)
