"""Where modern code takes in an env or an id, one of the shim's turns into gymnasium's. Other envs are not touched."""

from __future__ import annotations

import importlib
import inspect
import sys
from collections.abc import Callable
from functools import partial, wraps
from types import ModuleType
from typing import Any

from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._gym.modern import SHIM, is_gym_the_shim, is_modern_module

# The module, and the function or class in it whose first argument is an env.
_TAKERS = (
    ("gymnasium.core", "Wrapper"),
    ("gymnasium.utils.env_checker", "check_env"),
    ("stable_baselines3.common.env_checker", "check_env"),
    ("torchrl.envs.libs.gym", "GymWrapper"),
)


def install(patches: Patches) -> None:
    patches.when_imported(SHIM, lambda shim: _open_doors(patches))
    patches.when_imported(f"{SHIM}._registration", partial(_share_ids, patches))


def modern(env: Any) -> Any:
    shim = sys.modules.get(SHIM)
    return env if shim is None else shim.to_gymnasium(env)


def _built(make_env: Callable[[], Any]) -> Any:
    return modern(make_env())


def _open_doors(patches: Patches) -> None:
    for module, name in _TAKERS:
        patches.when_imported(module, partial(_convert_argument, patches, name, "env", modern))
    for name in ("SyncVectorEnv", "AsyncVectorEnv"):
        each_built = lambda makers: [partial(_built, each) for each in makers]  # noqa: E731
        patches.when_imported("gymnasium.vector", partial(_convert_argument, patches, name, "env_fns", each_built))
    patches.when_imported("stable_baselines3", partial(_adapt_baselines, patches), submodules=True)
    patches.when_imported("torchrl.envs.utils", partial(_deny_gym, patches))


def _convert_argument(patches: Patches, name: str, keyword: str, convert: Callable[[Any], Any], module: Any) -> None:
    if not is_modern_module(module.__name__):
        return
    taker = getattr(module, name)
    owner, attribute, at = (taker, "__init__", 1) if inspect.isclass(taker) else (module, name, 0)
    original = getattr(owner, attribute)

    @wraps(original)
    def converting(*args: Any, **kwargs: Any) -> Any:
        if len(args) > at:
            args = (*args[:at], convert(args[at]), *args[at + 1 :])
        elif keyword in kwargs:
            kwargs[keyword] = convert(kwargs[keyword])
        return original(*args, **kwargs)

    patches.set(owner, attribute, converting)


def _adapt_baselines(patches: Patches, module: ModuleType) -> None:
    """Stable-Baselines3 2 passes each env through `_patch_env`, which several of its modules import by name."""
    if "_patch_env" in vars(module):
        original = inspect.unwrap(module._patch_env)
        patches.set(module, "_patch_env", wraps(original)(lambda env: original(_for_baselines(env))))
    if vars(module).get("gym_installed") and is_gym_the_shim():
        module.gym_installed = False  # type: ignore[attr-defined]


def _for_baselines(env: Any) -> Any:
    is_old = isinstance(env, importlib.import_module(f"{SHIM}._core").Env) and not getattr(env, "is_vector_env", False)
    return importlib.import_module("rl_migrate.shims._sb3.classes").for_baselines(env) if is_old else modern(env)


def _deny_gym(patches: Patches, module: ModuleType) -> None:
    """`find_spec` answers from `sys.modules`, without asking the finder."""
    if original := vars(module).get("_check_gym"):
        patches.set(module, "_check_gym", lambda: not is_gym_the_shim() and original())
        if "gym" in (supported := vars(module).get("_SUPPORTED_LIBRARIES", {})):
            supported["gym"] = module._check_gym()


def _share_ids(patches: Patches, registration: Any) -> None:
    """`gymnasium.make` finds what was registered with gym, unless it has an env of that id itself."""
    theirs = sys.modules["gymnasium"].registry
    shared: dict[str, Any] = {}

    def share(spec: Any) -> None:
        if theirs.get(spec.id) is shared.get(spec.id):
            theirs[spec.id] = shared[spec.id] = spec.for_gymnasium()

    def take_back() -> None:
        registration.on_register.remove(share)
        for id in [id for id, spec in shared.items() if theirs.get(id) is spec]:
            del theirs[id]

    for spec in registration.registry.values():
        if not isinstance(spec, registration.ids.BuiltinSpec):
            share(spec)
    registration.on_register.append(share)
    patches.on_undo(take_back)
