"""One API on every release of the libraries that RL code stands on. `docs/compat.md` describes it.

Each name is imported when first used, so that importing this package loads no RL library. To add one, import it under
`TYPE_CHECKING` and list it in `_HOMES` and `__all__`; a test holds the three together.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rl_migrate.compat.dispatch import implement_for
    from rl_migrate.compat.installed import UnsupportedVersionError, has_version, installed_version, require_version

__all__ = ["UnsupportedVersionError", "has_version", "implement_for", "installed_version", "require_version"]

_SUBMODULES = ("envs", "gym", "keys", "specs")
_HOMES = {
    "dispatch": ("implement_for",),
    "installed": ("UnsupportedVersionError", "has_version", "installed_version", "require_version"),
}

if not TYPE_CHECKING:  # Hidden, so that a type checker still reports a misspelt name.

    def __getattr__(name):
        if name in _SUBMODULES:
            return importlib.import_module(f"{__name__}.{name}")
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = value = getattr(importlib.import_module(f"{__name__}.{module}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *_SUBMODULES, *(name for names in _HOMES.values() for name in names)})
