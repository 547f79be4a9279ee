"""The trainer hooks that log a batch's scalars and a validation run."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat import has_version
from rl_migrate.compat.catalogue.layout import BOOKKEEPING, OUTCOME, PREFIXED
from rl_migrate.compat.envs.exploration import exploration_for_release
from rl_migrate.compat.keys import NestedKey
from rl_migrate.compat.keys.paths import as_path
from rl_migrate.compat.stand_ins import Arguments, by_name, for_release, load, todays

_VALIDATION = "torchrl.trainers.LogValidationReward"
_Hook: Any = load("torchrl.trainers.trainers.TrainerHookBase") if has_version("torchrl", "0.0.3") else object


class BackportedLogScalar(_Hook):  # type: ignore[misc]
    """Logs the `reduction` of one entry of each batch under `logname`, and its spread under `<logname>_std`."""

    def __init__(
        self,
        key: NestedKey = ("next", "reward"),
        logname: str | None = None,
        log_pbar: bool = False,
        include_std: bool = True,
        reduction: str = "mean",
    ) -> None:
        if reduction not in ("mean", "sum", "min", "max"):
            raise ValueError(f"reduction must be one of 'mean', 'sum', 'min' and 'max', not {reduction!r}.")
        self.key, self.log_pbar, self.include_std, self.reduction = key, log_pbar, include_std, reduction
        self.logname = str(key) if logname is None else logname

    def __call__(self, batch: Any) -> dict[str, Any]:
        values = _entry(batch, self.key)
        if values is None and (values := _entry(batch, _key_for_release(self.key))) is None:
            raise KeyError(f"The batch has no entry {self.key!r} to log.")
        mask = _entry(batch, ("collector", "mask") if has_version("torchrl", str(BOOKKEEPING.changed)) else "mask")
        if mask is not None:
            values = values[mask.reshape(batch.batch_size)]
        reduced = values.float().mean() if self.reduction == "mean" else getattr(values, self.reduction)()
        logged = {self.logname: reduced.item(), "log_pbar": self.log_pbar}
        if self.include_std and values.numel() > 1:
            logged[f"{self.logname}_std"] = values.float().std().item()
        return logged

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """The hook has no state, but a trainer's checkpoint asks every module."""

    def register(self, trainer: Any, name: str | None = None) -> None:
        trainer.register_op("pre_steps_log", self)
        if has_version("torchrl", "0.0.3"):
            trainer.register_module(f"log_{self.logname}" if name is None else name, self)


def _entry(batch: Any, key: NestedKey) -> Any:
    for name in as_path(key):
        if (batch := batch.get(name, None)) is None:
            break
    return batch


def _key_for_release(key: NestedKey) -> NestedKey:
    """Where the installed release's batches hold today's `key`."""
    first, *rest = as_path(key)
    if first != "next" or len(rest) != 1 or has_version("torchrl", str(OUTCOME.changed)):
        return key
    if rest[0] in OUTCOME.keys:
        return rest[0]
    return key if has_version("torchrl", str(PREFIXED.changed)) else f"{PREFIXED.prefix}{rest[0]}"


def _validation(*args: Any, **kwargs: Any) -> Arguments:
    given = {key: value for key, value in by_name(_VALIDATION, args, kwargs).items() if value is not None}
    arguments = {"frame_skip": 1, "exploration_type": "random"} | given
    arguments["exploration_type"] = exploration_for_release(arguments["exploration_type"])
    if "environment" in arguments and not has_version("torchrl", "0.1.1"):
        arguments["recorder"] = arguments.pop("environment")
    if "log_keys" in arguments:
        arguments["log_keys"] = [_key_for_release(key) for key in given["log_keys"]]
    if "out_keys" in arguments and not has_version("torchrl", "0.0.5"):
        arguments["out_keys"] = {_key_for_release(key): name for key, name in given["out_keys"].items()}
    return for_release(_VALIDATION, arguments)


# TorchRL 0.7 to 0.9 have the name, with the log name first and no `key`.
LogScalar: Any = load("torchrl.trainers.LogScalar") if has_version("torchrl", "0.10") else BackportedLogScalar
LogValidationReward = todays(_VALIDATION, __name__, _validation)
