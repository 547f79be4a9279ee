"""The names that stay TorchRL's own. Asking for one on a release that lacks it names the release needed."""

from __future__ import annotations

import importlib
from typing import Any

from rl_migrate.compat.installed import UnsupportedVersionError, describe_installed, require_version

FIRST_RELEASE = {
    "BATCHED_PIPE_TIMEOUT": "0.3.0",
    "CKPT_BACKEND": "0.0.3",
    "ContextManager": "0.7.0",
    "RL_WARNINGS": "0.1.1",
    "VERBOSE": "0.1.0",
    "WEIGHT_SYNC_TIMEOUT": "0.11.0",
    "accept_remote_rref_invocation": "0.1.0",
    "accept_remote_rref_udf_invocation": "0.1.0",
    "as_remote": "0.9.0",
    "get_ray_default_runtime_env": "0.11.0",
    "get_trace": "0.2.0",
    "logger": "0.3.0",
    "merge_ray_runtime_env": "0.11.0",
    "print_directory_tree": "0.3.0",
    "safe_is_current_stream_capturing": "0.8.1",
}


def require(name: str) -> None:
    require_version("torchrl", FIRST_RELEASE[name], feature=name)


def from_torchrl(name: str) -> Any:
    require(name)
    theirs = vars(importlib.import_module("torchrl._utils"))
    for spelling in (name, f"_{name}"):
        if spelling in theirs:
            return theirs[spelling]
    raise UnsupportedVersionError(
        f"{name} came with torchrl {FIRST_RELEASE[name]}; {describe_installed('torchrl')} and no longer has it",
        name="torchrl",
    )


def __getattr__(name: str) -> Any:
    if name not in FIRST_RELEASE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return from_torchrl(name)
