"""Look-ups in the generated tables of gym, where gymnasium's releases follow gym's and its paths are spelled as gym's.

Beside the tables that `read_releases.py` describes, there is one more.

    ids        spans, the ids that the library itself registered in them
"""

from __future__ import annotations

from functools import cache

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.read_releases import ReadReleases
from rl_migrate.compat.catalogue.read_releases import series_of as series_of
from rl_migrate.compat.catalogue.rows import Lifetime
from rl_migrate.compat.catalogue.storage import table


def as_gyms(path: str) -> str:
    return ".".join(["gym", *path.split(".")[1:]])


READ = ReadReleases(("gym", "gymnasium"), as_gyms)
releases_in, last_of, lifetimes, exists = READ.releases_in, READ.last_of, READ.lifetimes, READ.exists
signatures, defaults, default_in = READ.signatures, READ.defaults, READ.default_in


@cache
def id_lifetimes() -> dict[str, tuple[Lifetime, ...]]:
    return {each: facts.spans_in(when) for when, (ids,) in table("gym-ids").items() for each in ids.split()}
