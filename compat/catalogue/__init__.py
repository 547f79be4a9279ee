"""What changed in TorchRL and tensordict, and in which release. Internal: `docs/catalogue.md` describes it."""

from rl_migrate.compat.catalogue.arguments import (
    changed_keywords,
    changed_methods,
    keyword_changes,
    signatures,
    steady_positions,
)
from rl_migrate.compat.catalogue.behaviour import (
    attribute_class,
    cautioned_members,
    cautions,
    default_changes,
    method_defaults,
)
from rl_migrate.compat.catalogue.lineage import bases, canonical, first_seen, is_class, lifetime
from rl_migrate.compat.catalogue.names import changed_names, name_change, name_changes
from rl_migrate.compat.catalogue.release_list import (
    PACKAGES,
    SERIES_PACKAGES,
    companions,
    is_beyond,
    module_of,
    newest_known,
    newest_on,
    python_needed,
    releases,
)
from rl_migrate.compat.catalogue.rows import (
    Caution,
    DefaultChange,
    KeywordChange,
    Lifetime,
    NameChange,
    Signature,
    Successor,
)
from rl_migrate.compat.catalogue.storage import version

__all__ = [
    "PACKAGES",
    "SERIES_PACKAGES",
    "Caution",
    "DefaultChange",
    "KeywordChange",
    "Lifetime",
    "NameChange",
    "Signature",
    "Successor",
    "attribute_class",
    "bases",
    "canonical",
    "cautioned_members",
    "cautions",
    "changed_keywords",
    "changed_methods",
    "changed_names",
    "companions",
    "default_changes",
    "first_seen",
    "is_beyond",
    "is_class",
    "keyword_changes",
    "lifetime",
    "method_defaults",
    "module_of",
    "name_change",
    "name_changes",
    "newest_known",
    "newest_on",
    "python_needed",
    "releases",
    "signatures",
    "steady_positions",
    "version",
]
