"""What stands for the names that numpy and torch dropped, by the catalogue's rows."""

from __future__ import annotations

import importlib
import pkgutil
import re
import sys
from collections import namedtuple
from collections.abc import Callable
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any

from rl_migrate.compat.catalogue import numeric
from rl_migrate.compat.catalogue.numeric import DroppedName
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.errors import missing_name
from rl_migrate.shims._core.source import is_installed

_Symeig = namedtuple("_Symeig", "eigenvalues eigenvectors")
_Solve = namedtuple("_Solve", "solution LU")
_Lstsq = namedtuple("_Lstsq", "solution QR")


def symeig(input: Any, eigenvectors: bool = False, upper: bool = True) -> Any:
    values, vectors = importlib.import_module("torch").linalg.eigh(input, UPLO="U" if upper else "L")
    return _Symeig(values, vectors if eigenvectors else vectors.new_empty(0))


def solve(input: Any, A: Any) -> Any:
    linalg = importlib.import_module("torch").linalg
    right = input.unsqueeze(-1) if input.ndim == 1 else input
    return _Solve(linalg.solve(A, right), linalg.lu_factor(A).LU)


def lstsq(input: Any, A: Any) -> Any:
    """As LAPACK's gels: below the solution stand the rows whose squares add up to the residual."""
    torch, (rows, columns) = importlib.import_module("torch"), A.shape
    right = input.unsqueeze(-1) if input.ndim == 1 else input
    if rows < columns:
        return _Lstsq(torch.linalg.lstsq(A, right, driver="gels").solution, torch.geqrf(A.T).a.T)
    factors, reflectors = torch.geqrf(A)
    if not factors.diagonal().all():
        raise RuntimeError("lstsq: A does not have full rank")
    turned = torch.ormqr(factors, reflectors, right, transpose=True)
    solution = torch.linalg.solve_triangular(factors[:columns], turned[:columns], upper=True)
    return _Lstsq(torch.cat([solution, turned[columns:]]), factors)


# No row can say these. Each is a method of tensors too.
LINEAR_ALGEBRA: dict[str, tuple[Callable[..., Any], str]] = {
    "gesv": (solve, "1.2"),
    "lstsq": (lstsq, "1.13"),
    "solve": (solve, "1.12"),
    "symeig": (symeig, "2.0"),
}


def dropped(path: str) -> DroppedName | None:
    package = path.partition(".")[0]
    row = numeric.dropped_names(package).get(path)
    return row if row and is_installed(package, str(row.dropped)) else None


def old_value(path: str, frame: FrameType) -> Any:
    """Raises KeyError for a name that was never dropped, and AttributeError with advice for one without a successor."""
    parent, _, name = path.rpartition(".")
    if (
        parent in ("torch", "torch.Tensor")
        and name in LINEAR_ALGEBRA
        and is_installed("torch", LINEAR_ALGEBRA[name][1])
    ):
        rule = getattr(dropped(path), "rule", "torch-linalg") or "torch-names"
        notices.warn(frame, rule, f"{path} went in torch {LINEAR_ALGEBRA[name][1]}.")
        return LINEAR_ALGEBRA[name][0]
    if (row := dropped(path)) is None:
        return _old_module(path)
    if not (row.new or row.value or row.call):
        raise missing_name(frame, advice_on(row))
    notices.warn(frame, f"{row.package}-names", f"{path} went in {row.package} {row.dropped}.")
    if row.new:
        return pkgutil.resolve_name(row.new)
    return _evaluated(row.value, row.package) if row.value else _OldCall(path)


def advice_on(row: DroppedName) -> str:
    return f"{row.old} went in {row.package} {row.dropped}. {row.advice}"


def is_served(module: str) -> bool:
    """Whether a module that is gone held something that has a successor."""
    rows = numeric.dropped_names(module.partition(".")[0]).values()
    return any(row.old.startswith(f"{module}.") and (row.new or row.value or row.call) for row in rows)


def furnish(module: ModuleType) -> ModuleType:
    """Let an empty module stand for one that is gone."""
    path, package = module.__name__, module.__name__.partition(".")[0]

    def __getattr__(name: str) -> Any:
        frame, code = legacy.asker(sys._getframe(1))
        if code is not None and name == "__all__":
            rows = numeric.dropped_names(package).values()
            return [row.name for row in rows if row.old == f"{path}.{row.name}" and (row.new or row.value or row.call)]
        if code is not None and not name.startswith("__"):
            with suppress(KeyError):
                return old_value(f"{path}.{name}", frame)
            # The table lacks what the module only imported.
            if package == "numpy" and name in vars(sys.modules[package]):
                notices.warn(frame, "numpy-names", f"{path} is gone; its names are in numpy itself.")
                return getattr(sys.modules[package], name)
            with suppress(KeyError):
                return old_value(f"{package}.{name}", frame)
        raise missing_name(frame, f"{path} has no {name}. {numeric.dropped_modules(package)[path].advice}")

    vars(module)["__getattr__"] = __getattr__
    return module


def _old_module(path: str) -> ModuleType:
    row = numeric.dropped_modules(path.partition(".")[0])[path]
    if not is_installed(row.package, str(row.dropped)):
        raise KeyError(path)
    if not is_served(path):
        raise AttributeError(advice_on(row))
    return furnish(ModuleType(path))


class _OldCall:
    def __init__(self, path: str) -> None:
        self._path = path

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        row = numeric.dropped_names(self._path.partition(".")[0])[self._path]
        assert row.call
        if keywords or len(arguments) != len(set(re.findall(r"\{\d\}", row.call))):
            raise TypeError(
                f"{row.old} went in {row.package} {row.dropped}, and has no shim for these arguments. {row.advice}"
            )
        return _evaluated(row.call, row.package, *arguments)


def _evaluated(template: str, package: str, *arguments: Any) -> Any:
    text = template.format(*(f"given[{index}]" for index in range(len(arguments))), **{package: package})
    return eval(text, {package: importlib.import_module(package), "given": arguments})  # The catalogue's own text.
