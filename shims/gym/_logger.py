"""`gym.logger`."""

import sys
import warnings

from gymnasium.utils import colorize

DEBUG, INFO, WARN, ERROR, DISABLED = 10, 20, 30, 40, 50
MIN_LEVEL = min_level = WARN  # Renamed in gym 0.22.


def set_level(level: int) -> None:
    global MIN_LEVEL, min_level
    MIN_LEVEL = min_level = level


setLevel = set_level


def debug(msg: str, *args: object) -> None:
    _print(DEBUG, "DEBUG", msg, args)


def info(msg: str, *args: object) -> None:
    _print(INFO, "INFO", msg, args)


def error(msg: str, *args: object) -> None:
    _print(ERROR, "ERROR", msg, args)


def warn(msg: str, *args: object, category: type[Warning] | None = None, stacklevel: int = 1) -> None:
    if _shows(WARN):
        warnings.warn(colorize(f"WARN: {msg % args if args else msg}", "yellow"), category, stacklevel=stacklevel + 1)


def deprecation(msg: str, *args: object) -> None:
    warn(msg, *args, category=DeprecationWarning, stacklevel=2)


def _shows(level: int) -> bool:
    return level >= (min_level if MIN_LEVEL == WARN else MIN_LEVEL)


def _print(level: int, label: str, message: str, args: tuple[object, ...]) -> None:
    if _shows(level):
        print(f"{label}: {message % args if args else message}", file=sys.stderr)
