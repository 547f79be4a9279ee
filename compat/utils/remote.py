"""TorchRL's Ray and RPC helpers, with the calls that they fail on made to work."""

from __future__ import annotations

import inspect
from typing import Any, TypeVar

from rl_migrate.compat.utils.passthrough import from_torchrl, require

C = TypeVar("C", bound=type)


def accept_remote_rref_udf_invocation(decorated_class: C) -> C:
    """Let each public instance method take an `RRef` as `self`."""
    require("accept_remote_rref_udf_invocation")
    accept = from_torchrl("accept_remote_rref_invocation")
    for name in dir(decorated_class):
        member = inspect.getattr_static(decorated_class, name)
        if not name.startswith("_") and inspect.isfunction(member):
            setattr(decorated_class, name, accept(member))
    return decorated_class


def merge_ray_runtime_env(ray_init_config: dict[str, Any]) -> Any:
    """Add TorchRL's default excludes to the arguments of `ray.init`, in place, and return them."""
    merge = from_torchrl("merge_ray_runtime_env")
    runtime = ray_init_config.get("runtime_env") or {}
    if not isinstance(excludes := runtime.get("excludes", []), list):
        listed = [excludes] if isinstance(excludes, str) else list(excludes or ())
        ray_init_config["runtime_env"] = {**runtime, "excludes": listed}
    return merge(ray_init_config)


class _AsRemote:
    """`as_remote(cls, remote_config=None)` makes a Ray actor class. Set in a class body, it is a class method."""

    def __call__(self, cls: type, remote_config: dict[str, Any] | None = None) -> Any:
        return self.__get__(None, cls)(remote_config)

    def __get__(self, instance: object, owner: type) -> Any:
        def bound(remote_config: dict[str, Any] | None = None) -> Any:
            return from_torchrl("as_remote").__func__(owner, remote_config)

        return bound


as_remote = _AsRemote()
