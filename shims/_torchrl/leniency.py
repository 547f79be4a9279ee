"""What was pointless but harmless, and that today's TorchRL refuses."""

from __future__ import annotations

import sys
from functools import wraps
from typing import Any

from rl_migrate.compat.catalogue.changes import change
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.bypass import LIBRARY
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import Site, library_object

REFUSED = "0.2.0"
PRIMER_SHAPE = change("torchrl-transform-use", "primer")
_PLACE = "_rl_migrate_place"


def restore_idle_updaters(patches: Patches) -> None:
    """A loss without a delay had its own parameters for targets, so its updater changed nothing."""
    base = library_object("torchrl.objectives.utils.TargetNetUpdater")
    today = base.__init__

    @wraps(today)
    def __init__(self: Any, loss_module: Any) -> None:
        if _lacks_targets(loss_module) and (site := _old_builder()):
            site.served("torchrl-idle-updater", "This loss has no target network, so its updater does nothing.")
            vars(self).update(loss_module=loss_module, initialized=True, step=_nothing, init_=_nothing)
        else:
            today(self, loss_module)

    patches.set(base, "__init__", __init__)


def _lacks_targets(loss: Any) -> bool:
    is_loss = isinstance(loss, library_object("torchrl.objectives.LossModule"))
    return is_loss and not any(name.startswith("target_") for name, _ in loss.named_children())


def _old_builder() -> Site | None:
    frame = sys._getframe(2)
    while frame.f_back and (frame.f_code.co_name == "passing_on" or LIBRARY in frame.f_globals):
        frame = frame.f_back
    code = legacy.legacy_of(frame)
    return Site(frame, code) if code and code.source("torchrl").crosses(REFUSED) != "no" else None


def _nothing() -> None:
    pass


def mark_place(call: Call) -> None:
    """The env, which alone knows the dtypes and the batch size, comes later."""
    place = call.site.frame.f_code.co_filename, call.site.frame.f_lineno
    call.afterwards.append(lambda built: setattr(built, _PLACE, place))


def restore_needless_casts(patches: Patches) -> None:
    cls = library_object("torchrl.envs.DoubleToFloat")
    today = cls.transform_observation_spec

    @wraps(today)
    def transform_observation_spec(self: Any, specs: Any) -> Any:
        place: Any = vars(self).get(_PLACE)
        for key, spec in list(specs.items(True, True)) if place else ():
            if key in self.in_keys and spec.dtype != self.dtype_in:
                message = f"DoubleToFloat now refuses {key!r}, which is no double."
                notices.give(notices.Notice(place[0], place[1], "torchrl-needless-cast", message, True))
                specs[key] = spec.clone()
                specs[key].dtype = self.dtype_in
        return today(self, specs)

    patches.set(cls, "transform_observation_spec", transform_observation_spec)


def restore_primer_shapes(patches: Patches) -> None:
    """A primer gave the env's batch dimensions to each of its specs that did not start with them."""
    cls = library_object("torchrl.envs.TensorDictPrimer")

    def fitting(today: Any) -> Any:
        @wraps(today)
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            if (place := vars(self).get(_PLACE)) and self.expand_specs is None and self.parent is not None:
                _fit(self, self.parent.batch_size, place)
            return today(self, *arguments, **keywords)

        return passing_on

    for name in ("transform_observation_spec", "_reset"):  # Either may come first.
        patches.set(cls, name, fitting(vars(cls)[name]))


def _fit(primer: Any, batch: Any, place: tuple[str, int]) -> None:
    if primer.primers.shape[: len(batch)] != batch:
        notices.give(notices.Notice(*place, PRIMER_SHAPE.rule, PRIMER_SHAPE.message, True))
        entries = {
            key: spec if spec.shape[: len(batch)] == batch else spec.expand(*batch, *spec.shape)
            for key, spec in primer.primers.items(True, True)
        }
        primer.primers = type(primer.primers)(entries, shape=batch, device=primer.primers.device)


def count_apart(call: Call) -> None:
    """A collector counted by itself. It now adds a `StepCounter`, but refuses to if that one's key is taken."""
    env, limit = call.given.get("create_env_fn"), call.given.get("max_frames_per_traj") or 0
    envs = library_object("torchrl.envs")
    if limit <= 0 or not callable(env):
        return
    if not isinstance(env, envs.EnvBase):
        env = env(**(call.given.get("create_env_kwargs") or {}))
        call.set("create_env_fn", env)
        call.set("create_env_kwargs", None)
    keys = env.output_spec.keys(True, True)
    if any("step_count" in ((key,) if isinstance(key, str) else key) for key in keys):
        call.site.served("torchrl-second-counter", "A collector now refuses max_frames_per_traj beside a StepCounter.")
        counter = envs.StepCounter(max_steps=int(limit), step_count_key="collector_step_count")
        call.set("create_env_fn", envs.TransformedEnv(env, counter))
        call.set("max_frames_per_traj", 0)
        call.afterwards.append(lambda built: setattr(built, "max_frames_per_traj", limit))
