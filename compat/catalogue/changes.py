"""Changes of TorchRL that need code of their own, in a rule or in a shim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from rl_migrate.compat.catalogue.storage import torchrl_rows


@dataclass(frozen=True, eq=False)
class Change:
    rule: str
    package: str
    since: str | None
    """The first release with the old behaviour, unless all earlier ones had it."""
    changed: str
    """The release that brought the change."""
    message: str
    """Empty where the wording depends on the site. It may have fields for `str.format`."""
    names: Mapping[str, tuple[str, ...]]
    """Lists of the library's names that the change concerns."""


def change(rule: str, part: str | None = None) -> Change:
    """The row of a rule, or one of the further rows below it."""
    row = torchrl_rows()[rule][part] if part else torchrl_rows()[rule]
    message = row.get("message", "").replace("{changed}", row["changed"])
    names = {key: tuple(listed) for key, listed in row.items() if isinstance(listed, list)}
    return Change(rule, row.get("package", "torchrl"), row.get("since"), row["changed"], message, names)


BATCHED_SPEC = change("torchrl-batched-spec")
COUNTED_DONE = change("torchrl-counted-done")
COUNTER_DONE = change("torchrl-counted-done", "counter")
ENV_DEVICE = change("torchrl-env-device")
ENV_DONE = change("torchrl-env-done")
ENV_STEP = change("torchrl-env-step")
ENV_BATCH_SIZE = change("torchrl-env-step", "batch-size")
GLOBAL_SEED = change("torchrl-global-seed")
INPUT_MAP = change("torchrl-input-map")
INPUT_SPEC = change("torchrl-input-spec")
LOCKED_SPEC = change("torchrl-locked-spec")
MISSING_KEY = change("torchrl-missing-key")
MISSING_NON_TENSOR = change("torchrl-missing-key", "non-tensor")
STATE_METADATA = change("torchrl-missing-key", "metadata")
MULTI_STEP = change("torchrl-multi-step")
NEEDLESS_CAST = change("torchrl-needless-cast")
STRING_LIST = change("torchrl-non-tensor", "list")
STRING_STACK = change("torchrl-non-tensor", "stack")
PRIORITY_WEIGHT = change("torchrl-priority-weight")
WEIGHTED_LOSS = change("torchrl-priority-weight", "loss")
SAMPLED_TRIPLE = change("torchrl-priority-weight", "triple")
ROLLOUT = change("torchrl-rollout")
SECOND_COUNTER = change("torchrl-second-counter")
SPEC_ENTRY = change("torchrl-spec-entry")
LISTED_OUTCOME = change("torchrl-step-key", "listing")
PARTIAL_RESET = change("torchrl-step-key", "partial-reset")
PREVIOUS_REWARD = change("torchrl-step-key", "previous-reward")
STEP_COUNT = change("torchrl-step-key", "step-count")
TRAILING_DIM = change("torchrl-trailing-dim")
COPIED_KEYS = change("torchrl-transform-keys", "copied")
INVERSE_KEYS = change("torchrl-transform-keys", "inverse")
KEY_WITHOUT_SPEC = change("torchrl-transform-keys", "spec")
TRANSFORM_RESET = change("torchrl-transform-reset")
BASE_RESET = change("torchrl-transform-reset", "base")
FORWARD_ON_STEP = change("torchrl-transform-reset", "step")
FORWARD_ON_RESET = change("torchrl-transform-reset", "forward")
INPLACE_CHECK = change("torchrl-transform-reset", "inplace")
ACTION_IN_HOOK = change("torchrl-transform-reset", "action")
CARRIED_IN_HOOK = change("torchrl-transform-reset", "carried")
TRANSFORM_STEP = change("torchrl-transform-step")
TRUNCATION = change("torchrl-truncation")
UNDECLARED_STATE = change("torchrl-undeclared-state")
