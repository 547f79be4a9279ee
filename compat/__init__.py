"""One API on every release of the libraries that RL code stands on. `docs/compat.md` describes it.

Each name is imported when first used, so that importing this package loads no RL library. To add one, list it in
`_HOMES` and import it under `TYPE_CHECKING`; a test holds the two together. No name may be that of a submodule.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rl_migrate.compat import envs as envs
    from rl_migrate.compat import gym as gym
    from rl_migrate.compat import keys as keys
    from rl_migrate.compat import specs as specs
    from rl_migrate.compat.dispatch import implement_for as implement_for
    from rl_migrate.compat.installed import UnsupportedVersionError as UnsupportedVersionError
    from rl_migrate.compat.installed import has_version as has_version
    from rl_migrate.compat.installed import installed_version as installed_version
    from rl_migrate.compat.installed import require_version as require_version
    from rl_migrate.compat.keys import append_last as append_last
    from rl_migrate.compat.keys import ends_with as ends_with
    from rl_migrate.compat.keys import replace_last as replace_last
    from rl_migrate.compat.stored import StoredDataError as StoredDataError
    from rl_migrate.compat.stored import StoredDataWarning as StoredDataWarning
    from rl_migrate.compat.stored import converted as converted
    from rl_migrate.compat.stored import load as load
    from rl_migrate.compat.stored import load_state_dict as load_state_dict
    from rl_migrate.compat.utils.compiling import compile_with_warmup as compile_with_warmup
    from rl_migrate.compat.utils.containers import KeyDependentDefaultDict as KeyDependentDefaultDict
    from rl_migrate.compat.utils.containers import prod as prod
    from rl_migrate.compat.utils.contexts import DecoratorContextManager as DecoratorContextManager
    from rl_migrate.compat.utils.contexts import context_decorator as context_decorator
    from rl_migrate.compat.utils.devices import get_available_device as get_available_device
    from rl_migrate.compat.utils.devices import make_ordinal_device as make_ordinal_device
    from rl_migrate.compat.utils.dtypes import DTYPE2STRDTYPE as DTYPE2STRDTYPE
    from rl_migrate.compat.utils.dtypes import DTYPE_TO_STR_DTYPE as DTYPE_TO_STR_DTYPE
    from rl_migrate.compat.utils.dtypes import STR_DTYPE_TO_DTYPE as STR_DTYPE_TO_DTYPE
    from rl_migrate.compat.utils.dtypes import STRDTYPE2DTYPE as STRDTYPE2DTYPE
    from rl_migrate.compat.utils.dtypes import TORCH_DTYPES as TORCH_DTYPES
    from rl_migrate.compat.utils.flags import get_binary_env_var as get_binary_env_var
    from rl_migrate.compat.utils.flags import rl_warnings as rl_warnings
    from rl_migrate.compat.utils.flags import strtobool as strtobool
    from rl_migrate.compat.utils.passthrough import BATCHED_PIPE_TIMEOUT as BATCHED_PIPE_TIMEOUT
    from rl_migrate.compat.utils.passthrough import CKPT_BACKEND as CKPT_BACKEND
    from rl_migrate.compat.utils.passthrough import RL_WARNINGS as RL_WARNINGS
    from rl_migrate.compat.utils.passthrough import VERBOSE as VERBOSE
    from rl_migrate.compat.utils.passthrough import WEIGHT_SYNC_TIMEOUT as WEIGHT_SYNC_TIMEOUT
    from rl_migrate.compat.utils.passthrough import ContextManager as ContextManager
    from rl_migrate.compat.utils.passthrough import accept_remote_rref_invocation as accept_remote_rref_invocation
    from rl_migrate.compat.utils.passthrough import get_ray_default_runtime_env as get_ray_default_runtime_env
    from rl_migrate.compat.utils.passthrough import get_trace as get_trace
    from rl_migrate.compat.utils.passthrough import logger as logger
    from rl_migrate.compat.utils.passthrough import print_directory_tree as print_directory_tree
    from rl_migrate.compat.utils.passthrough import safe_is_current_stream_capturing as safe_is_current_stream_capturing
    from rl_migrate.compat.utils.processes import ProcessNoWarn as ProcessNoWarn
    from rl_migrate.compat.utils.processes import can_be_pickled as can_be_pickled
    from rl_migrate.compat.utils.processes import check_for_faulty_process as check_for_faulty_process
    from rl_migrate.compat.utils.processes import get_default_mp_start_method as get_default_mp_start_method
    from rl_migrate.compat.utils.processes import get_mp_ctx as get_mp_ctx
    from rl_migrate.compat.utils.processes import make_process_no_warn_cls as make_process_no_warn_cls
    from rl_migrate.compat.utils.processes import mp_sharing_strategy_for_spawn as mp_sharing_strategy_for_spawn
    from rl_migrate.compat.utils.processes import set_mp_start_method_if_unset as set_mp_start_method_if_unset
    from rl_migrate.compat.utils.profiling import maybe_record_function as maybe_record_function
    from rl_migrate.compat.utils.profiling import maybe_record_function_decorator as maybe_record_function_decorator
    from rl_migrate.compat.utils.profiling import maybe_timeit as maybe_timeit
    from rl_migrate.compat.utils.profiling import set_profiling_enabled as set_profiling_enabled
    from rl_migrate.compat.utils.remote import accept_remote_rref_udf_invocation as accept_remote_rref_udf_invocation
    from rl_migrate.compat.utils.remote import as_remote as as_remote
    from rl_migrate.compat.utils.remote import merge_ray_runtime_env as merge_ray_runtime_env
    from rl_migrate.compat.utils.seeding import rng_decorator as rng_decorator
    from rl_migrate.compat.utils.seeding import seed_generator as seed_generator
    from rl_migrate.compat.utils.statistics import standardize as standardize
    from rl_migrate.compat.utils.timing import timeit as timeit
    from rl_migrate.compat.utils.unwrapping import auto_unwrap_transformed_env as auto_unwrap_transformed_env
    from rl_migrate.compat.utils.unwrapping import set_auto_unwrap_transformed_env as set_auto_unwrap_transformed_env

_SUBMODULES = ("envs", "gym", "keys", "specs")
_HOMES = {
    "dispatch": ("implement_for",),
    "installed": ("UnsupportedVersionError", "has_version", "installed_version", "require_version"),
    "keys": ("append_last", "ends_with", "replace_last"),
    "stored": ("StoredDataError", "StoredDataWarning", "converted", "load", "load_state_dict"),
    "utils.compiling": ("compile_with_warmup",),
    "utils.containers": ("KeyDependentDefaultDict", "prod"),
    "utils.contexts": ("DecoratorContextManager", "context_decorator"),
    "utils.devices": ("get_available_device", "make_ordinal_device"),
    "utils.dtypes": ("DTYPE2STRDTYPE", "DTYPE_TO_STR_DTYPE", "STRDTYPE2DTYPE", "STR_DTYPE_TO_DTYPE", "TORCH_DTYPES"),
    "utils.flags": ("get_binary_env_var", "rl_warnings", "strtobool"),
    "utils.passthrough": (
        "BATCHED_PIPE_TIMEOUT",
        "CKPT_BACKEND",
        "ContextManager",
        "RL_WARNINGS",
        "VERBOSE",
        "WEIGHT_SYNC_TIMEOUT",
        "accept_remote_rref_invocation",
        "get_ray_default_runtime_env",
        "get_trace",
        "logger",
        "print_directory_tree",
        "safe_is_current_stream_capturing",
    ),
    "utils.processes": (
        "ProcessNoWarn",
        "can_be_pickled",
        "check_for_faulty_process",
        "get_default_mp_start_method",
        "get_mp_ctx",
        "make_process_no_warn_cls",
        "mp_sharing_strategy_for_spawn",
        "set_mp_start_method_if_unset",
    ),
    "utils.profiling": (
        "maybe_record_function",
        "maybe_record_function_decorator",
        "maybe_timeit",
        "set_profiling_enabled",
    ),
    "utils.remote": ("accept_remote_rref_udf_invocation", "as_remote", "merge_ray_runtime_env"),
    "utils.seeding": ("rng_decorator", "seed_generator"),
    "utils.statistics": ("standardize",),
    "utils.timing": ("timeit",),
    "utils.unwrapping": ("auto_unwrap_transformed_env", "set_auto_unwrap_transformed_env"),
}
# Merely looking up their names needs torch or TorchRL, so `import *`, `dir` and `help` leave them out.
_NEED_A_LIBRARY = ("utils.dtypes", "utils.passthrough")

if not TYPE_CHECKING:  # Hidden, so that a type checker still reports a misspelt name.
    __all__ = sorted(name for home, names in _HOMES.items() if home not in _NEED_A_LIBRARY for name in names)

    def __getattr__(name):
        if name in _SUBMODULES:
            return importlib.import_module(f"{__name__}.{name}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = value = getattr(importlib.import_module(f"{__name__}.{home}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
