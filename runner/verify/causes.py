"""What is known to make two runs part in the way that these did."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.compat.catalogue import releases
from rl_migrate.compat.catalogue.gym import builtin_ids, id_on, table
from rl_migrate.runner.verify.comparison import Difference
from rl_migrate.runner.verify.recorder import OLD_STREAM
from rl_migrate.runner.verify.trace import Facts

_DRIFT = 1e-2
"""A first difference that is smaller than this may be rounding that has grown."""


def known_causes(difference: Difference, old: Facts, new: Facts) -> Iterator[str]:
    field = re.split(r"[\[.,]", difference.field)[0]
    is_drawn = field in ("reset observation", "action", "observation", "reward", "done")
    is_drift = difference.gap < _DRIFT
    gym = old.release("gym")
    to_numpy_2 = (0,) < old.release("numpy") < (2,) <= new.release("numpy")
    if field == "action" and (0,) < gym < (0, 11) and not is_drift:
        yield (
            "The spaces of gym up to 0.10: they drew from one generator that was always seeded, so `sample()` "
            "gives other actions today. To check the rest, draw them from numpy on both sides."
        )
    elif is_drawn and OLD_STREAM in old.marks - new.marks and not is_drift:
        yield (
            "gym 0.21's random stream: up to that release a seed gave other draws than it does today, so the episodes "
            "differ however faithful the migration. To check the rest, verify without the env's seed."
        )
    if is_drawn and gym:
        yield from _changed_envs(old)
    if "PendulumEnv" in new.marks and to_numpy_2 and (is_drift or difference.is_printed):
        yield "Pendulum on numpy 2: scalars are promoted in another way, so it drifts from the last digits up."
    elif to_numpy_2 and is_drift:
        yield "numpy 2 keeps float32 where numpy 1 went to float64, so sums drift from the last digits up."
    if is_drawn and gym and {"NormalizeObservation", "NormalizeReward"} & old.marks:
        yield "gymnasium's NormalizeObservation and NormalizeReward give other numbers than gym's."
    if field == "observation" and difference.ends_episode and "VectorEnv" in new.marks:
        yield (
            "Next-step autoreset: since gymnasium 1.0 a vector env resets one step after an episode ends, unless it is "
            "given autoreset_mode=AutoresetMode.SAME_STEP."
        )
    if field == "reset" and difference.new == "no reset":
        hint = 'read ("next", "done"), not the root\'s "done"' if "EnvBase" in new.marks else "check `truncated` too"
        yield f"The new script may have missed the end of an episode: {hint}."
    is_blank = set(difference.old) <= set("[0., ]")
    if field == "observation passed to step" and is_blank and (0,) < old.release("torchrl") < (0, 1):
        yield "The collectors of the first TorchRL releases show the policy zeros after a reset. Today's do not."
    if field == "action" and (pair := _changed(old, new, "torchrl")):
        yield f"Another TorchRL ({pair}): its specs, exploration and collectors draw random numbers in other ways."
    if (field in ("parameters", "action") or is_drift) and (pair := _changed(old, new, "torch")):
        yield f"Another torch ({pair}): releases round, and sometimes draw, differently. Try one for both sides."


def _changed_envs(old: Facts) -> Iterator[str]:
    """Those of the old run's envs that a later gym replaced or changed."""
    gym = Version(".".join(map(str, old.release("gym"))))
    classes = {env_id: f"{env_id.rpartition('-v')[0]}Env" for env_id in builtin_ids(gym)}
    ids_served = Counter(classes.values())
    for env_id, name in classes.items():
        if name in old.marks and ids_served[name] == 1:  # A run records the class, and not the id.
            row = id_on(env_id, releases("gymnasium")[-1])
            if row and row.new and row.note:
                yield f"{env_id} became {row.new}: {row.note}"
            later = table("changed_envs").get(row.new if row and row.new else env_id)
            if later and gym < Version(later["since"]):
                yield f"{env_id} changed in gym {later['since']}: {later['differs']}"


def _changed(old: Facts, new: Facts, library: str) -> str | None:
    before, after = old.versions.get(library), new.versions.get(library)
    return f"{before}, then {after}" if before and after and before != after else None
