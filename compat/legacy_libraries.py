"""The helpers for names that other libraries dropped. A rewrite copies them, and `run` imports them here."""

from rl_migrate.compat.runtime.libraries import (
    LooseVersion,
    as_matrix,
    getargspec,
    imresize,
    load_source,
    load_yaml,
    pandas_append,
    resource_filename,
    resource_stream,
    resource_string,
    strtobool,
    tostring_rgb,
    widened,
)

__all__ = [
    "LooseVersion",
    "as_matrix",
    "getargspec",
    "imresize",
    "load_source",
    "load_yaml",
    "pandas_append",
    "resource_filename",
    "resource_stream",
    "resource_string",
    "strtobool",
    "tostring_rgb",
    "widened",
]
