"""Whether code is older than a change, where the declared range of releases does not settle it."""

from __future__ import annotations

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules.base import Context
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.numeric import earlier_than


def predates(context: Context, package: str, release: str) -> bool:
    """By the package's own range; or else by another package's, or by the use of `Variable`."""
    versions = context.versions
    answer = versions.crosses(package, catalogue.version(release))
    if answer != "maybe":
        return answer == "yes"
    others = earlier_than(package, release).items()
    return any(versions.sources[other][-1] < bound for other, bound in others) or (
        may_need_variables(context) and not has_merged_variables(context)
    )


def may_need_variables(context: Context) -> bool:
    """At least a part of the code seems older than torch 0.4."""
    crosses = context.versions.crosses("torch", catalogue.version("0.4"))
    return crosses == "yes" or (crosses == "maybe" and context.names.shared(uses_variable))


def has_merged_variables(context: Context) -> bool:
    """The code has been run on torch 0.4 or later, whatever old forms are left in it."""
    is_pinned_before = context.versions.crosses("torch", catalogue.version("0.4")) == "yes"
    return not is_pinned_before and context.names.shared(_uses_later_names)


def uses_variable(names: Names) -> bool:
    mentions = names.project.mentions("Variable")
    return any((names.path(module, node) or "").startswith("torch.") for module, node in mentions)


def _uses_later_names(names: Names) -> bool:
    """Not `no_grad` or `item`, which an earlier run may have written."""
    return any(
        names.path(module, node) == f"torch.{name}"
        for name in ("as_tensor", "set_grad_enabled", "device", "tensor")
        for module, node in names.project.mentions(name)
    )
