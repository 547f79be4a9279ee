"""Yes or no, from text and from environment variables."""

from __future__ import annotations

import os

_YES = ("1", "true", "t", "yes", "y", "on")
_NO = ("0", "false", "f", "no", "n", "off")


def strtobool(val: object) -> bool:
    """Read `1, true, t, yes, y, on` and their opposites, in any case. A bool, 0 and 1 stand for themselves."""
    text = str(val).strip().lower()
    if text not in _YES + _NO:
        raise ValueError(f"{val!r} is neither true ({', '.join(_YES)}) nor false ({', '.join(_NO)})")
    return text in _YES


def get_binary_env_var(key: str, default: bool = False) -> bool:
    """The environment variable as `strtobool` reads it, or `default` if it is unset or empty."""
    try:
        return strtobool(os.environ.get(key) or default)
    except ValueError as error:
        raise ValueError(f"environment variable {key}: {error}") from None


def rl_warnings() -> bool:
    """Whether `RL_WARNINGS` asks for TorchRL's optional warnings, as it does by default."""
    return get_binary_env_var("RL_WARNINGS", default=True)
