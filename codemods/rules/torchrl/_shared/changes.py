"""How a run's releases stand to a rule's row in the catalogue."""

from __future__ import annotations

from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.gates import Crosses, Gate, Target
from rl_migrate.codemods.rules.torchrl._shared.gates import between
from rl_migrate.compat.catalogue.changes import Change
from rl_migrate.compat.catalogue.layout import Move


def crosses(context: Context, change: Change | Move) -> Answer:
    """Whether the source had the old behaviour, and the target has the new."""
    return between(context.versions, change.package, change.since, change.changed)


def crossing(*changes: Change | Move) -> Gate:
    return tuple(Crosses(change.package, change.changed) for change in changes)


def reaching(change: Change) -> Gate:
    """For an old form that shows the code's age by itself."""
    return (Target(change.package, change.changed),)
