"""What the catalogue's rows cannot say about old calls."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import (
    COPIED_KEYS,
    COUNTED_DONE,
    INVERSE_KEYS,
    MULTI_STEP,
    NEEDLESS_CAST,
    ROLLOUT,
    STEP_COUNT,
    STRING_LIST,
    TRUNCATION,
)
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._torchrl import exploration, history, layout, leniency
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import library_object

Step = Callable[[Call], None]


def _nothing(call: Call) -> None:
    pass


@dataclass(frozen=True)
class Special:
    on: tuple[str, ...]
    """With their subclasses."""
    package: str
    changed: str
    before: Step = _nothing
    """Sees the old keywords."""
    after: Step = _nothing
    """Sees today's."""
    method: str | None = None


def for_call(path: str, method: str | None, code: Legacy) -> tuple[Special, ...]:
    family = {catalogue.canonical(path), *catalogue.bases(path)}
    return tuple(
        each
        for each in _SPECIAL
        if each.method == method and not family.isdisjoint(map(catalogue.canonical, each.on))
        if code.source(each.package).crosses(each.changed) != "no"
    )


def set_up(method: str, keywords: dict[str, Any], built: Any) -> None:
    if method == "register_forward_pre_hook":
        built.register_forward_pre_hook(_Estimating(*keywords.values()))
    else:
        getattr(built, method)(**keywords)
    # An estimator that the code makes later takes its discount from there.
    if method == "make_value_estimator" and "gamma" in keywords and not hasattr(built, "gamma"):
        built.gamma = keywords["gamma"]


def takes_default(keyword: str, given: dict[str, Any]) -> bool:
    """Today's modules refuse one `log_prob_key` for several samples."""
    is_composite = "Composite" in getattr(given.get("distribution_class"), "__name__", "")
    return keyword != "log_prob_key" or not (is_composite or len(_listed(given.get("out_keys"))) > 1)


@dataclass
class _Estimating:
    estimator: Any

    def __call__(self, loss: object, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return (self.estimator(arguments[0]), *arguments[1:])


def _listed(keys: object) -> list[Any]:
    return keys if isinstance(keys, list) else [] if keys is None else [keys]


def _one_more_step(call: Call) -> None:
    crosses = call.site.silently_crosses("torchrl", MULTI_STEP.changed)
    if "n_steps_max" in call.keywords:
        call.add("n_steps", call.keywords.pop("n_steps_max") + 1)
    elif crosses == "yes" and "n_steps" in call.given:
        call.set("n_steps", call.given["n_steps"] + 1)
    else:
        return call.site.unsure(MULTI_STEP.rule, "torchrl", MULTI_STEP.message)
    return call.site.served(MULTI_STEP.rule, MULTI_STEP.message)


def _storage_for_size(call: Call) -> None:
    if "size" in call.keywords:
        size = call.keywords.pop("size")
        call.site.served("torchrl-buffer-size", "A replay buffer's size now belongs to its storage.")
        if call.keywords.get("storage") is None:
            call.keywords["storage"] = library_object("torchrl.data.ListStorage")(size)


def _exploration_types(call: Call) -> None:
    for name in ("exploration_type", "default_interaction_type"):
        if type(value := call.given.get(name)) is str:
            call.set(name, exploration.as_type(value))


def _distribution_keywords(call: Call) -> None:
    from rl_migrate.shims._torchrl.calls import adapted  # It imports this module.

    distribution, keywords = call.given.get("distribution_class"), call.given.get("distribution_kwargs")
    path = history.path_of(distribution) if isinstance(distribution, type) else None
    if path and (new := adapted(path, None, (), dict(keywords or {}), call.site).keywords):
        call.set("distribution_kwargs", new)


def _off_centre(call: Call) -> None:
    low, high = (call.given.get(name, default) for name, default in (("low", -1), ("high", 1)))
    is_restored = call.name == "TanhNormal" and call.given.get("tanh_loc")
    if not is_restored and library_object("torch").as_tensor(low + high).any():
        call.site.differs("torchrl-default", f"Before torchrl 0.2.0, {call.name} added the middle of its range to loc.")


def _end_at_truncation(call: Call) -> None:
    def set_keys(built: Any) -> None:
        if hasattr(getattr(built, "tensor_keys", None), "terminated") and type(built).__module__.startswith("torchrl."):
            built.set_keys(terminated="done")

    if call.site.silently_crosses("torchrl", TRUNCATION.changed) == "yes":
        call.afterwards.insert(0, set_keys)


def _actors_log_prob(call: Call) -> None:
    """`VTrace` does not ask its actor for the key."""
    if getattr(call.given.get("actor_network"), "log_prob_keys", None) == ["sample_log_prob"]:
        call.afterwards.insert(0, lambda built: built.set_keys(sample_log_prob="sample_log_prob"))


def _counted_steps(call: Call) -> None:
    limit = call.given.get("max_steps") or call.given.get("max_frames_per_traj") or 0
    if limit > 0 and call.site.silently_crosses("torchrl", COUNTED_DONE.changed) == "yes":
        call.site.differs("torchrl-truncation", f'At its limit, {call.name} now sets "done" too, which cuts returns.')


def _dense_rollout(call: Call) -> None:
    def dense(steps: Any) -> Any:
        if not isinstance(steps, library_object("tensordict.LazyStackedTensorDict")):
            return steps
        call.site.served("torchrl-default", f"A rollout was contiguous by default before torchrl {ROLLOUT.changed}.")
        return steps.contiguous()

    if "return_contiguous" not in call.given and call.site.silently_crosses("torchrl", ROLLOUT.changed) == "yes":
        call.converted = dense


def _frame_order(call: Call) -> None:
    if call.site.silently_crosses("torchrl", "0.0.4") == "yes":
        call.site.differs("torchrl-keyword", "CatFrames now puts the newest frame last, where it came first.")


def _copied_keys(call: Call) -> None:
    def copy(built: Any) -> None:
        for source, target in (("in_keys", "out_keys"), ("in_keys_inv", "out_keys_inv")):
            if getattr(built, source) and not getattr(built, target):
                message = f"{target} was a copy of {source} before torchrl {COPIED_KEYS.changed}."
                call.site.served(COPIED_KEYS.rule, message)
                setattr(built, target, list(getattr(built, source)))

    if call.name in ("Transform", "ObservationTransform"):
        call.afterwards.append(copy)


def _inverse_keys(call: Call) -> None:
    given = call.given
    if given.get("out_keys_inv") not in (None, given.get("in_keys_inv")) and call.name != "RenameTransform":
        message = "A transform's inverse now reads out_keys_inv and writes in_keys_inv. Old releases did the reverse."
        call.site.differs("torchrl-transform-keys", message)


def _string_lists(call: Call) -> None:
    entries = call.given.get("source")
    if isinstance(entries, dict) and any(map(layout.is_string_list, entries.values())):
        call.site.differs("torchrl-behaviour", "A list of strings is now spread over the batch, and was one entry.")


_PROBABILISTIC = ("tensordict.nn.ProbabilisticTensorDictModule", "torchrl.modules.ProbabilisticActor")
_TAKE_TYPES = (*_PROBABILISTIC, "torchrl.collectors.BaseCollector", "torchrl.trainers.LogValidationReward")
_ESTIMATING = ("torchrl.objectives.LossModule", "torchrl.objectives.value.ValueEstimatorBase")
_COUNTING = ("torchrl.envs.StepCounter", "torchrl.collectors.BaseCollector")
_TRANSFORM, _FLAT = ("torchrl.envs.Transform",), str(PREFIXED.changed)
_SPECIAL = (
    Special(("torchrl.data.MultiStep",), "torchrl", MULTI_STEP.changed, before=_one_more_step),
    Special(("torchrl.data.ReplayBuffer",), "torchrl", "0.0.4", before=_storage_for_size),
    Special(_TAKE_TYPES, "torchrl", "0.6.0", after=_exploration_types),
    Special(_PROBABILISTIC, "torchrl", "0.6.0", after=_distribution_keywords),
    Special(("torchrl.modules.TanhNormal", "torchrl.modules.TruncatedNormal"), "torchrl", "0.2.0", after=_off_centre),
    Special(_ESTIMATING, "torchrl", TRUNCATION.changed, after=_end_at_truncation),
    Special(("torchrl.objectives.value.VTrace",), "tensordict", "0.9.0", after=_actors_log_prob),
    Special(_COUNTING, "torchrl", COUNTED_DONE.changed, after=_counted_steps),
    Special(("torchrl.collectors.Collector",), "torchrl", STEP_COUNT.changed, after=leniency.count_apart),
    Special(("torchrl.envs.CatFrames",), "torchrl", "0.0.4", after=_frame_order),
    Special(("torchrl.envs.DoubleToFloat",), "torchrl", NEEDLESS_CAST.changed, after=leniency.mark_cast),
    Special(_TRANSFORM, "torchrl", COPIED_KEYS.changed, after=_copied_keys),
    Special(_TRANSFORM, "torchrl", INVERSE_KEYS.changed, after=_inverse_keys),
    Special(_TRANSFORM, "torchrl", _FLAT, after=layout.transform_keys),
    Special(_TRANSFORM, "torchrl", _FLAT, after=layout.transform_keys, method="init_stats"),
    Special(("tensordict.nn.TensorDictModuleBase",), "torchrl", str(OUTCOME.changed), after=layout.module_keys),
    Special(("torchrl.data.Composite",), "torchrl", _FLAT, before=layout.spec_keys),
    Special(("torchrl.envs.step_mdp",), "torchrl", str(OUTCOME.changed), after=layout.stepped_data),
    Special(("torchrl.envs.EnvBase",), "torchrl", _FLAT, before=layout.unstepped_reset, method="reset"),
    Special(("torchrl.envs.EnvBase",), "torchrl", ROLLOUT.changed, after=_dense_rollout, method="rollout"),
    Special(("tensordict.TensorDict",), "tensordict", STRING_LIST.changed, after=_string_lists),
)
