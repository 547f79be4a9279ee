"""Custom envs that were written for an earlier contract, and hand-made transitions on their way into the library."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from rl_migrate.compat import legacy_torchrl
from rl_migrate.compat.catalogue.changes import ENV_DEVICE, ENV_STEP, INPUT_SPEC, Change
from rl_migrate.compat.catalogue.layout import PREFIXED, SPEC_ENTRIES
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl import layout
from rl_migrate.shims._torchrl.data import family
from rl_migrate.shims._torchrl.site import assigner, caller, is_library, library_object

ADAPTED = "_rl_migrate_adapted"
_TAKE_TRANSITIONS = (
    "torchrl.objectives.LossModule",
    "torchrl.objectives.value.ValueEstimatorBase",
    "torchrl.data.MultiStep",
)


def on_subclassing(patches: Patches, base: Any, adopt: Callable[[type], None]) -> None:
    """For the classes that derive from `base` now, and those to come."""
    own = vars(base).get("__init_subclass__")

    def init_subclass(cls: Any, /, **keywords: Any) -> None:
        (own.__get__(None, cls) if own else super(base, cls).__init_subclass__)(**keywords)
        adopt(cls)

    patches.set(base, "__init_subclass__", classmethod(init_subclass))
    for cls in dict.fromkeys(family(base)):
        if not is_library(cls):
            adopt(cls)


def old_hook(cls: type, name: str) -> tuple[FunctionType, Legacy] | None:
    hook = vars(cls).get(name)
    hook = hook.__func__ if isinstance(hook, staticmethod) else hook
    if not isinstance(hook, FunctionType) or hasattr(hook, ADAPTED):
        return None
    innermost = hook
    while isinstance(inner := getattr(innermost, "__wrapped__", None), FunctionType):
        innermost = inner
    code = legacy.legacy_module(innermost.__globals__)
    return (hook, code) if code else None


def place_of(hook: Any) -> tuple[str, int]:
    code = getattr(hook, "__wrapped__", hook).__code__
    return code.co_filename, code.co_firstlineno


def restore_env_contract(patches: Patches) -> None:
    base = library_object("torchrl.envs.EnvBase")
    on_subclassing(patches, base, _adopt)
    patches.set(base, "__new__", classmethod(_regrouping(vars(base)["__new__"].__func__)))
    patches.set(base, "device", _assignable(vars(base)["device"], _assign_device, ENV_DEVICE))
    patches.set(base, "input_spec", _assignable(vars(base)["input_spec"], _assign_input_spec, INPUT_SPEC))


def restore_transitions(patches: Patches) -> None:
    def taking(base: Any) -> Callable[..., Any]:
        def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
            if arguments and (site := caller()):
                arguments = (layout.in_todays_layout(arguments[0], site), *arguments[1:])
            return super(base, self).__call__(*arguments, **keywords)

        return call

    for base in map(library_object, _TAKE_TRANSITIONS):
        if "__call__" not in vars(base):
            patches.set(base, "__call__", taking(base))


def _adopt(cls: type) -> None:
    for name in ("_step", "_reset"):
        if (found := old_hook(cls, name)) and found[1].source("torchrl").crosses(ENV_STEP.changed) != "no":
            is_flat = not found[1].rewritten and found[1].source("torchrl").crosses(PREFIXED.changed) == "yes"
            adapted = _with_plain_output(found[0], is_flat)
            setattr(cls, name, staticmethod(adapted) if isinstance(vars(cls)[name], staticmethod) else adapted)


def _with_plain_output(hook: FunctionType, is_flat: bool) -> Callable[..., Any]:
    place = place_of(hook)

    @wraps(hook)
    def adapted(*arguments: Any, **keywords: Any) -> Any:
        output = hook(*arguments, **keywords)
        return output if caller() else _plain(output, is_flat, place)  # A subclass's own hook gets the old form.

    setattr(adapted, ADAPTED, True)
    return adapted


def _plain(output: Any, is_flat: bool, place: tuple[str, int]) -> Any:
    keys = list(output.keys()) if hasattr(output, "batch_size") else []
    prefixed = [key for key in keys if is_flat and key.startswith(layout.PREFIX)]
    if not prefixed and not (layout.NEXT in keys and hasattr(output.get(layout.NEXT), "batch_size")):
        return output
    rule = "torchrl-next-key" if is_flat else "torchrl-env-step"
    notices.give(notices.Notice(*place, rule, "An env's hooks now return their entries under the plain keys.", True))
    plain = output.exclude(layout.NEXT, *prefixed)
    for key in prefixed:
        plain.set(layout.unprefixed(key), output.get(key))
    return plain.update(output.get(layout.NEXT)) if layout.NEXT in keys else plain


def _regrouping(today: Callable[..., Any]) -> Callable[..., Any]:
    """For the specs that a class gives its envs under the private names."""

    def new(cls: type, /, *arguments: Any, **keywords: Any) -> Any:
        env = today(cls, *arguments, **keywords)
        inputs, outputs = (vars(env).get(name) for name in ("_input_spec", "_output_spec"))
        if inputs is not None and "action" in inputs.keys() and (site := caller()):  # noqa: SIM118
            site.served(INPUT_SPEC.rule, INPUT_SPEC.message)
            vars(env)["_input_spec"] = legacy_torchrl.grouped_inputs(inputs)
            for key, path in SPEC_ENTRIES["output_spec"].items():
                if outputs is not None and key in outputs.keys():  # noqa: SIM118
                    outputs[path] = outputs[key]
                    del outputs[key]
        return env

    return new


def _assignable(today: Any, assign: Callable[[Any, Any], None], change: Change) -> property:
    def setter(self: Any, value: Any) -> None:
        if (site := assigner()) and site.crosses("torchrl", change.changed) != "no":
            assign(self, value)
            name = today.fget.__name__
            site.served(change.rule, f"An env's {name} cannot be assigned since torchrl {change.changed}.")
        else:
            today.fset(self, value)

    return property(today.fget, setter, today.fdel, today.__doc__)


def _assign_device(env: Any, device: Any) -> None:
    vars(env)["_device"] = None if device is None else library_object("torch.device")(device)


def _assign_input_spec(env: Any, spec: Any) -> None:
    state = spec.clone().unlock_(recurse=True)
    if "action" in state.keys():  # noqa: SIM118
        env.action_spec = state["action"]
        del state["action"]
    env.state_spec = state
