"""Whether a `TransformedEnv` around another merges with it. Before TorchRL 0.8 that cannot be chosen."""

from __future__ import annotations

import importlib
import os
from contextlib import ExitStack

from rl_migrate.compat.dispatch import implement_for
from rl_migrate.compat.installed import has_version, require_version
from rl_migrate.compat.utils.contexts import DecoratorContextManager

_VARIABLE = "AUTO_UNWRAP_TRANSFORMED_ENV"


@implement_for("torchrl", None, "0.8")
def auto_unwrap_transformed_env(allow_none: bool = False) -> bool | None:
    """The setting in force. With `allow_none`, None if nobody has chosen one."""
    return has_version("torchrl", "0.0.3")


@auto_unwrap_transformed_env.register("0.8")
def _(allow_none: bool = False) -> object:
    return importlib.import_module("torchrl._utils").auto_unwrap_transformed_env(allow_none=allow_none)


class set_auto_unwrap_transformed_env(DecoratorContextManager):
    """Chooses the setting for a block or a function, or with `set()` for good. Child processes inherit it."""

    def __init__(self, mode: bool) -> None:
        self.mode = bool(mode)
        if not has_version("torchrl", None, "0.8") or self.mode != auto_unwrap_transformed_env():
            require_version("torchrl", "0.8", feature=f"set_auto_unwrap_transformed_env({self.mode})")
        self._open: list[ExitStack] = []

    def set(self) -> None:
        self._change(ExitStack())

    def __enter__(self) -> None:
        self._open.append(ExitStack())
        self._change(self._open[-1])

    def __exit__(self, *exception: object) -> None:
        self._open.pop().close()

    def _change(self, undo: ExitStack) -> None:
        if has_version("torchrl", "0.8"):
            # On leaving, some releases write "None" to the variable, which no child process can then read.
            undo.callback(_restore_variable, os.environ.get(_VARIABLE))
            undo.enter_context(importlib.import_module("torchrl._utils").set_auto_unwrap_transformed_env(self.mode))


def _restore_variable(value: str | None) -> None:
    os.environ.pop(_VARIABLE, None)
    if value is not None:
        os.environ[_VARIABLE] = value
