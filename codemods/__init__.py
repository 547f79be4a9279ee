"""Source in, source out. Never imports or runs the code that it reads."""

from rl_migrate.codemods.api import migrate, migrate_source
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.report import Change, Finding, Report, Unchecked, VersionChoice

__all__ = ["Change", "Finding", "Report", "Unchecked", "UsageError", "VersionChoice", "migrate", "migrate_source"]
