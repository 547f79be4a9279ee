"""What the rows cannot say about losses, value estimators and updaters."""

from __future__ import annotations

import re
from functools import partial, wraps
from typing import Any

from rl_migrate.compat import legacy_torchrl
from rl_migrate.compat.catalogue.behaviour import rows_of
from rl_migrate.compat.catalogue.changes import TRUNCATION, change
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl import (
    leniency,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import library_object

_SHIFTED, _RECURRENT = change("torchrl-shifted"), change("torchrl-shifted", "recurrent")
_FOLLOWING_ROW, _MARKING = change("torchrl-shifted", "following-row"), change("torchrl-shifted", "marking")
_STUB = change("torchrl-loss-option", "stub")
_INTERVAL = change("torchrl-update-interval")
_EXTRA = change("torchrl-extra-outputs")
_LENIENT = "_rl_migrate_drops_outputs"
_GRADIENTS = change("torchrl-loss-option", "gradients")
_VTRACE = next(row for row in rows_of("caution") if row.get("matters_if") == "vtrace_chosen")
_OPTIONS = [row for row in rows_of("caution") if row.get("rule") == "torchrl-loss-option" and "becomes" in row]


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


def _keep_samples(call: Call) -> None:
    if not call.keywords.get("shifted") or "shifted_budget" in call.keywords:
        return
    crosses = call.site.silently_crosses("torchrl", _SHIFTED.changed)
    if crosses == "maybe":
        call.site.unsure(_SHIFTED.rule, "torchrl", _SHIFTED.message)
    elif crosses == "yes" and _is_recurrent(call):
        call.site.differs(_SHIFTED.rule, f"{_SHIFTED.message} {_RECURRENT.message}")
    elif crosses == "yes":
        call.keywords["shifted"] = False
        call.afterwards.append(_avoid_vmap)
        note = _MARKING if call.site.crosses("torchrl", _FOLLOWING_ROW.changed) == "no" else _FOLLOWING_ROW
        call.site.differs(_SHIFTED.rule, f"{_SHIFTED.message} {note.message}")


def _avoid_vmap(built: Any) -> None:
    """`make_value_estimator` gives no estimator back."""
    if hasattr(built, "shifted"):
        built.deactivate_vmap = True


def _is_recurrent(call: Call) -> bool:
    network: Any = call.given.get("value_network")
    layers = network.modules() if hasattr(network, "modules") else ()
    return any(cls.__name__ in _RECURRENT.names["layers"] for each in layers for cls in type(each).__mro__)


def _set_option(row: dict[str, Any], call: Call) -> None:
    """Runs what the rewrite writes. It is right for any program, so `matters_if` is not asked."""
    given = {name: value for name, value in call.given.items() if value is not None}
    if any(name in given and repr(given[name]) not in row.get("unset", ()) for name in row.get("without_keywords", ())):
        return
    if "since" in row and call.site.code.source("torchrl").before(row["since"]) != "no":
        return
    text = row["becomes"].replace("{", "").replace("}", "")
    if "{owner}" not in row["becomes"]:
        if call.site.crosses("torchrl", row["changed"]) == "yes":
            call.keywords.update(eval(f"dict({text})", given))
            call.site.served(row["rule"], row["message"])
    elif call.site.silently_crosses("torchrl", row["changed"]) == "yes":
        names = set(re.findall(r"\{(\w+)\}", row["becomes"])) - {"owner"}
        helpers = {name: getattr(legacy_torchrl, name) for name in names}
        call.afterwards.append(lambda built: exec(text, {"owner": built, **helpers}))


def _one_more_step(call: Call) -> None:
    keyword, default = _INTERVAL.names["default"]
    crosses = call.site.silently_crosses("torchrl", _INTERVAL.changed)
    if crosses == "yes":
        call.set(keyword, call.given.get(keyword, int(default)) + 1)
        call.site.served(_INTERVAL.rule, _INTERVAL.message)
    elif crosses == "maybe":
        call.site.unsure(_INTERVAL.rule, "torchrl", _INTERVAL.message)


def _warn_of_vtrace(call: Call) -> None:
    if any(getattr(each, "name", "") == "VTrace" for each in (*call.arguments, call.keywords.get("value_type"))):
        call.site.differs(_VTRACE["rule"], _VTRACE["message"])


def _warn_of_gradients(call: Call) -> None:
    if call.keywords.get("gradient_mode"):
        call.site.differs("torchrl-loss-setup", _GRADIENTS.message)


def _mark_lenient(call: Call) -> None:
    call.afterwards.append(lambda built: vars(built).update({_LENIENT: True}))


def _drop_extra_outputs(patches: Patches) -> None:
    """Outputs and keys were paired until either ran out."""
    cls = library_object(_MODULE)
    today = cls._write_to_tensordict

    @wraps(today)
    def write(self: Any, tensordict: Any, tensors: Any, tensordict_out: Any = None, out_keys: Any = None) -> Any:
        if _LENIENT in self.__dict__:
            keys = self.out_keys_source if out_keys is None else out_keys
            tensors, out_keys = tensors[: len(keys)], keys[: len(tensors)]
        return today(self, tensordict, tensors, tensordict_out, out_keys)

    patches.set(cls, "_write_to_tensordict", write)


def _replace_stub(patches: Patches) -> None:
    """No code can build what has that name today."""
    old, new = _STUB.names["classes"]
    for module in map(library_object, _STUB.names["modules"]):
        patches.set(module, old, getattr(module, new))


_MODULE = "tensordict.nn.TensorDictModule"
_LOSS, _ESTIMATOR = "torchrl.objectives.LossModule", "torchrl.objectives.value.ValueEstimatorBase"
SPECIAL: tuple[Special, ...] = (
    Special((_LOSS, _ESTIMATOR), "torchrl", TRUNCATION.changed, after=_end_at_truncation),
    Special(("torchrl.objectives.value.VTrace",), "tensordict", "0.9.0", after=_actors_log_prob),
    Special((_ESTIMATOR,), "torchrl", _SHIFTED.changed, after=_keep_samples),
    Special((_LOSS,), "torchrl", _SHIFTED.changed, after=_keep_samples, method="make_value_estimator"),
    Special((_LOSS,), "torchrl", _VTRACE["changed"], after=_warn_of_vtrace, method="make_value_estimator"),
    Special(("torchrl.objectives.HardUpdate",), "torchrl", _INTERVAL.changed, after=_one_more_step),
    Special((_MODULE,), _EXTRA.package, _EXTRA.changed, after=_mark_lenient),
    Special((_ESTIMATOR,), "torchrl", _GRADIENTS.changed, before=_warn_of_gradients),
    *(Special(tuple(row["on"]), "torchrl", row["changed"], after=partial(_set_option, row)) for row in _OPTIONS),
)
PATCHES: tuple[Patch, ...] = (
    Patch(leniency.restore_idle_updaters, "torchrl", "torchrl", leniency.REFUSED),
    Patch(_drop_extra_outputs, _EXTRA.package, _EXTRA.package, _EXTRA.changed),
    Patch(_replace_stub, "torchrl", "torchrl", _STUB.changed),
)
