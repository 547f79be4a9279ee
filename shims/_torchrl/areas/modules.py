"""What the rows cannot say about modules, distributions and exploration."""

from __future__ import annotations

from rl_migrate.compat.catalogue.changes import change
from rl_migrate.compat.catalogue.layout import OUTCOME
from rl_migrate.shims._torchrl import (
    distributions,
    exploration,
    history,
    layout,
    networks,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import library_object

_SUM, _ACTION_SPACE = change("torchrl-composite-log-prob"), change("torchrl-action-space")


def _exploration_types(call: Call) -> None:
    for name in ("exploration_type", "default_interaction_type"):
        if type(value := call.given.get(name)) is str:
            call.set(name, exploration.as_type(value))


def _distribution_keywords(call: Call) -> None:
    from rl_migrate.shims._torchrl.calls import adapted  # It imports this module.

    distribution, keywords = call.given.get("distribution_class"), call.given.get("distribution_kwargs")
    # A subclass with a constructor of its own is served when that calls the library's.
    builder = next((each for each in getattr(distribution, "__mro__", ()) if "__init__" in vars(each)), None)
    path = history.path_of(builder) if builder else None
    if path and (new := adapted(path, None, (), dict(keywords or {}), call.site).keywords):
        call.set("distribution_kwargs", new)


def _off_centre(call: Call) -> None:
    low, high = (call.given.get(name, default) for name, default in (("low", -1), ("high", 1)))
    is_restored = call.name == "TanhNormal" and call.given.get("tanh_loc")
    if not is_restored and library_object("torch").as_tensor(low + high).any():
        call.site.differs("torchrl-default", f"Before torchrl 0.2.0, {call.name} added the middle of its range to loc.")


def _spec_as_action_space(call: Call) -> None:
    spec = call.given.get("action_space")
    if isinstance(spec, library_object("torchrl.data.TensorSpec")):
        call.site.served(_ACTION_SPACE.rule, _ACTION_SPACE.message)
        if call.name in _ACTION_SPACE.names["take_a_spec"] and call.given.get("spec") is None:
            call.set("spec", spec)
        call.set("action_space", library_object("torchrl.data.utils._find_action_space")(spec))


def _unsummed(call: Call) -> None:
    call.site.differs(_SUM.rule, _SUM.message)


_PROBABILISTIC = ("tensordict.nn.ProbabilisticTensorDictModule", "torchrl.modules.ProbabilisticActor")
_TAKE_TYPES = (*_PROBABILISTIC, "torchrl.collectors.BaseCollector", "torchrl.trainers.LogValidationReward")
_Q_VALUES = tuple(f"torchrl.modules.{name}" for name in _ACTION_SPACE.names["classes"])
SPECIAL: tuple[Special, ...] = (
    Special(_TAKE_TYPES, "torchrl", "0.6.0", after=_exploration_types),
    Special(_PROBABILISTIC, "torchrl", "0.6.0", after=_distribution_keywords),
    Special(("torchrl.modules.TanhNormal", "torchrl.modules.TruncatedNormal"), "torchrl", "0.2.0", after=_off_centre),
    Special(_Q_VALUES, "torchrl", str(_ACTION_SPACE.changed), after=_spec_as_action_space),
    *(
        Special(("tensordict.nn.CompositeDistribution",), _SUM.package, str(_SUM.changed), after=_unsummed, method=name)
        for name in ("log_prob", "entropy")
    ),
    Special(("tensordict.nn.TensorDictModuleBase",), "torchrl", str(OUTCOME.changed), after=layout.module_keys),
)
PATCHES: tuple[Patch, ...] = (
    Patch(exploration.restore_tanh_mode, "torchrl", "torchrl", "0.6.0"),
    Patch(exploration.restore_schedule_shape, "torchrl", "torchrl", str(exploration.SCHEDULE.changed)),
    Patch(distributions.warn_of_margin, "torchrl", "torchrl", "0.2.0"),
    Patch(distributions.keep_overrides, "torchrl", "torchrl", "0.14.0"),
    Patch(networks.restore_recurrent_mode, "torchrl", "torchrl", "0.8.0"),
    Patch(networks.fill_sequence_output, "tensordict", "tensordict", str(networks.SEQUENCE_OUTPUT.changed)),
)
