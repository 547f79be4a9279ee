"""Changes of TorchRL that need code of their own, in a rule and in a shim."""

from __future__ import annotations

from dataclasses import dataclass

from rl_migrate.compat.catalogue.storage import curated


@dataclass(frozen=True)
class Change:
    rule: str
    changed: str
    """The release that brought it."""
    message: str
    """Empty where the wording depends on the site."""


def _change(rule: str) -> Change:
    row = curated("changes")[rule]
    return Change(rule, row["changed"], row.get("message", "").format(**row))


GLOBAL_SEED = _change("torchrl-global-seed")
MULTI_STEP = _change("torchrl-multi-step")
PRIORITY_WEIGHT = _change("torchrl-priority-weight")
SPEC_ENTRY = _change("torchrl-spec-entry")
TRANSFORM_RESET = _change("torchrl-transform-reset")
TRUNCATION = _change("torchrl-truncation")
UNDECLARED_STATE = _change("torchrl-undeclared-state")
