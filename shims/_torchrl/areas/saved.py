"""What the rows cannot say about saved states."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import Any

from rl_migrate.compat import stored
from rl_migrate.compat.catalogue.changes import Change, change
from rl_migrate.compat.runtime.torchrl_saved import without_size_marks
from rl_migrate.compat.stored.reading import Reading
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._core.source import is_installed
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.site import Site, caller, library_object

_ROW = change("torchrl-checkpoint")
_MARKS, _STACKS, _BUFFER, _TRAINER = (change(_ROW.rule, part) for part in ("marks", "stacks", "buffer", "trainer"))
_LOADING = (
    "torch.nn.Module",
    "tensordict.nn.TensorDictParams",
    "torchrl.objectives.LossModule",
    "torchrl.envs.TransformedEnv",
    "torchrl.envs.SerialEnv",
    "torchrl.envs.ParallelEnv",
    "torchrl.data.ReplayBuffer",
    "torchrl.collectors.Collector",
    "torchrl.collectors.MultiCollector",
    "torchrl.trainers.Trainer",
)


def _drop_marks(patches: Patches) -> None:
    """This much needs no TorchRL."""
    module = library_object("torch.nn.Module")
    today = module.load_state_dict

    @wraps(today)
    def passing_on(self: Any, state_dict: Any, *arguments: Any, **keywords: Any) -> Any:
        if (site := caller()) and (mended := without_size_marks(state_dict)) is not state_dict:
            site.served(_ROW.rule, _MARKS.message)
            state_dict = mended
        return today(self, state_dict, *arguments, **keywords)

    if is_installed("tensordict", _MARKS.changed):
        patches.set(module, "load_state_dict", passing_on)


def _read_old_states(patches: Patches) -> None:
    if not is_installed("torchrl", _ROW.changed):
        return
    for cls in {each for path in _LOADING for each in _with_overriders(library_object(path))}:
        patches.set(cls, "load_state_dict", _loading_state(cls.load_state_dict, _MARKS))
    optimizer = library_object("torch.optim.Optimizer")
    patches.set(optimizer, "load_state_dict", _loading_state(optimizer.load_state_dict, _STACKS))
    trainer, buffer = library_object("torchrl.trainers.Trainer"), library_object("torchrl.data.ReplayBuffer")
    patches.set(
        trainer, "load_from_file", _loading_file(trainer.load_from_file, _TRAINER, os.path.isfile, gives_self=True)
    )
    for name in ("loads", "load"):
        patches.set(buffer, name, _loading_file(getattr(buffer, name), _BUFFER, os.path.isdir))


def _with_overriders(cls: Any) -> Iterator[Any]:
    """Some losses and collectors have a method of their own, which hides the caller from that of their base."""
    if "load_state_dict" in vars(cls):
        yield cls
    if cls.__module__.startswith(("torchrl.objectives", "torchrl.collectors")):
        for each in cls.__subclasses__():
            yield from _with_overriders(each) if each.__module__.startswith("torchrl.") else ()


def _loading_state(today: Any, last: Change) -> Callable[..., Any]:
    """`last` is the latest change to the states that the method takes."""

    @wraps(today)
    def passing_on(self: Any, state_dict: Any, *arguments: Any, **keywords: Any) -> Any:
        site = caller()
        is_plain = len(arguments) < 2 and keywords.keys() <= {"strict"} and isinstance(state_dict, Mapping)
        if site is None or not is_plain or site.crosses("torchrl", last.changed) == "no":
            return today(self, state_dict, *arguments, **keywords)
        from rl_migrate.compat.stored.restoring import Restoring, needs_nothing  # It imports TorchRL.

        if needs_nothing(self, state_dict):
            return today(self, state_dict, *arguments, **keywords)
        restoring = Restoring(Reading(None), strict=arguments[0] if arguments else keywords.get("strict"))
        result = restoring.into(self, state_dict, today.__get__(self))
        _tell(site, restoring.reading)
        return result

    return passing_on


def _tell(site: Site, reading: Reading) -> None:
    if reading.changes:
        site.served(_ROW.rule, _ROW.message)
    for caution in reading.cautions:
        warnings.warn(f"{reading.name}: {caution}", stored.StoredDataWarning, stacklevel=3)


def _loading_file(today: Any, row: Change, is_ours: Callable[[Any], bool], gives_self: bool = False) -> Any:
    @wraps(today)
    def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
        site, given = caller(), [*arguments, *keywords.values()]
        if site is None or site.crosses("torchrl", row.changed) != "yes" or len(given) != 1 or not is_ours(given[0]):
            return today(self, *arguments, **keywords)
        site.served(_ROW.rule, _ROW.message)
        stored.load_state_dict(self, stored.load(given[0]))
        return self if gives_self else None

    return passing_on


SPECIAL: tuple[Special, ...] = ()
PATCHES: tuple[Patch, ...] = (
    Patch(_drop_marks, "tensordict", "tensordict", _MARKS.changed),
    Patch(_read_old_states, "torchrl", "torchrl", _MARKS.changed),
)
