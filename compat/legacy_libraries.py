"""The helpers for names that other libraries dropped. A rewrite copies them, and `run` imports them here."""

from rl_migrate.compat.runtime.libraries import (
    LooseVersion,
    as_matrix,
    getargspec,
    imresize,
    load_source,
    load_yaml,
    pandas_append,
    strtobool,
    tostring_rgb,
)

__all__ = [
    "LooseVersion",
    "as_matrix",
    "getargspec",
    "imresize",
    "load_source",
    "load_yaml",
    "pandas_append",
    "strtobool",
    "tostring_rgb",
]
