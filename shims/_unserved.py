"""Warns of silent changes in torch, numpy, gymnasium and Stable-Baselines3 that only the codemods can undo."""

from __future__ import annotations

import linecache
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import PathFinder

from rl_migrate.compat.catalogue import module_of, sb3
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._core.source import is_installed


@dataclass(frozen=True)
class _Change:
    package: str
    release: str
    sign: str
    """A pattern for the first line of a file that may be affected."""
    rule: str
    message: str
    remedy: str = "`rl-migrate run` does"


_CHANGES = (
    _Change(sb3.PACKAGE, "1.8", r"\bnet_arch\b", "sb3-net-arch", "Actor and critic no longer share any layers."),
    _Change(sb3.PACKAGE, "2.2", r"def _on_step", "sb3-callback", "A callback that returns None now ends training."),
    _Change(sb3.PACKAGE, "2.3", r"\b(DQN|TD3|DDPG)\(", "sb3-defaults", "This algorithm has other defaults."),
    _Change("torch", "0.4", r"\bvolatile\b", "torch-volatile", "volatile=True no longer turns gradients off."),
    _Change("torch", "1.2", r"ByteTensor|\.byte\(|uint8", "torch-masks", "Comparisons gave byte masks, now bool ones."),
    _Change("torch", "1.6", r"^\s*(import|from) torch\b", "torch-division", "`/` on integer tensors no longer rounds."),
    _Change("torch", "2.0", r"\._grad\s*=", "torch-optimizer", "zero_grad() now unties gradients that were shared."),
    _Change(
        "gymnasium", "1.0", r"\.vector\b|VectorEnv|make_vec", "gym-vector", "A vector env now resets one step later."
    ),
    _Change(
        "numpy",
        "2.0",
        r"""^(?!.*\bBox\().*(\b(np|numpy)\.|["'])(uint8|float32)\b""",
        "numpy-promotion",
        "A Python number no longer widens a uint8 or float32 scalar, and a float64 scalar now widens a float32 array.",
        "`rl-migrate run` does where the code shows the dtypes",
    ),
    _Change(
        "numpy",
        "2.0",
        r"\b(np|numpy)\.(bool|long)\(|\b(isinstance|type)\(.*\b(np|numpy)\.(bool|long)\b",
        "numpy-names",
        "np.bool and np.long were Python's bool and int, and are now numpy's own scalars.",
    ),
)


def install(patches: Patches) -> None:
    patches.add_finder(_Reader(), first=True)


def refresh() -> None:
    running = legacy.nearest_legacy(sys._getframe())
    for _, code in [*legacy.loaded_legacy_modules(), *filter(None, [running])]:
        _warn(code)


class _Reader:
    """Finds nothing. It looks at each module of the project or of a named package as that is imported."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        importer = legacy.asker(sys._getframe(1))[1]
        if importer and not importer.rewritten and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            _warn(legacy.legacy_module({"__name__": name, "__file__": spec.origin}))


def _warn(code: legacy.Legacy | None) -> None:
    if code is None or code.file is None or legacy.is_planned(code.file):
        return
    for change in _CHANGES:
        is_old = code.source(change.package).before(change.release) == "yes"
        lines = linecache.getlines(code.file) if is_old else []
        line = next((number for number, text in enumerate(lines, 1) if re.search(change.sign, text)), None)
        if (
            line
            and any(module_of(change.package) in text for text in lines)
            and is_installed(change.package, change.release)
        ):
            message = f"{change.message} No shim keeps the old behaviour; {change.remedy}."
            notices.give(notices.Notice(code.file, line, change.rule, message, False), code.module)
