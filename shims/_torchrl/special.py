"""What the catalogue's rows cannot say about old calls."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._torchrl.areas import SPECIAL
from rl_migrate.shims._torchrl.areas.base import Special


def for_call(path: str, method: str | None, code: Legacy) -> tuple[Special, ...]:
    family = {catalogue.canonical(path), *catalogue.bases(path)}
    return tuple(
        each
        for each in SPECIAL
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
