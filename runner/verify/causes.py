"""Names the catalogue's causes that fit a difference, and finds what the releases are known to have changed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import inf

from packaging.version import Version

from rl_migrate.compat.catalogue.causes import Cause, causes, env_change, optimizer_changes
from rl_migrate.runner.verify.comparison import Difference
from rl_migrate.runner.verify.trace import Facts


def known_causes(difference: Difference, old: Facts, new: Facts) -> Iterator[str]:
    yield from (cause.text for cause in causes() if _fits(cause, difference, old, new))
    # Any other change of an env is made up for by feeding it the old results.
    if "observation" in difference.field and difference.old.startswith("shape "):
        yield from (f"{env_id} has changed: {note}" for env_id, note in changed_envs(old).items())


def _fits(cause: Cause, difference: Difference, old: Facts, new: Facts) -> bool:
    if cause.package:
        before, after = old.release(cause.package), new.release(cause.package)
        if before is None or after is None or not before < Version(cause.since) <= after:
            return False
    return bool(
        re.match(cause.field, difference.field)
        and re.fullmatch(cause.old, difference.old, re.S)
        and re.fullmatch(cause.new, difference.new, re.S)
        and cause.old_class in {"", *old.marks}
        and cause.new_class in {"", *new.marks}
        and cause.unless_class not in new.marks
        and (cause.below == inf or difference.gap < cause.below)
        and cause.evidence in ("", difference.evidence)
    )


def changed_envs(old: Facts) -> dict[str, str]:
    """By id, those of the old run's envs whose successors give other results."""
    release = old.release("gym")
    return {env_id: note for env_id in old.env_ids if release and (note := env_change(env_id, release))}


def changed_optimizers(old: Facts) -> dict[str, str]:
    release = old.release("torch")
    return optimizer_changes(release) if release else {}
