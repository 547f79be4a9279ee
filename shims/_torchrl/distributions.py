"""The methods that a `TanhNormal` has from torch, which the catalogue's rows do not reach by themselves."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.site import caller, library_object

_PATH = "torchrl.modules.TanhNormal"


def warn_of_margin(patches: Patches) -> None:
    distribution = library_object(_PATH)
    today = distribution.log_prob
    row = next(each for each in catalogue.cautions(_PATH) if (each.use, each.member) == ("call", "log_prob"))

    def log_prob(self: Any, value: Any) -> Any:
        if (site := caller()) and site.crosses(row.package, row.changed) == "yes":
            site.differs("torchrl-behaviour", row.message)
        return today(self, value)

    patches.set(distribution, "log_prob", log_prob)


def keep_overrides(patches: Patches) -> None:
    """Without the joint methods, policies and losses draw and score through those of the subclass."""
    distribution = library_object(_PATH)
    rows = [each for each in catalogue.cautions(_PATH) if each.use == "override"]

    def subclassed(cls: Any, /, **keywords: Any) -> None:
        super(distribution, cls).__init_subclass__(**keywords)
        site, own = caller(), vars(cls)
        if site and any(row.member in own and site.crosses(row.package, row.changed) == "yes" for row in rows):
            for name in {"rsample_and_log_prob", "sample_and_log_prob"} - own.keys():
                setattr(cls, name, None)

    patches.set(distribution, "__init_subclass__", classmethod(subclassed))
