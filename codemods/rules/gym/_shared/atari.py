"""Whether an env may be one of Atari's."""

from __future__ import annotations

from rl_migrate.codemods.rules.gym._shared.id_sources import is_atari, written_ids
from rl_migrate.codemods.rules.gym._shared.survey import Stack, Survey, once


def may_be_atari(envs: Survey, stack: Stack) -> bool:
    """Going by the ids in the modules that make the env, or where those name none, by the whole project's."""
    ids = [text for site in stack.makes for _, text in written_ids(site.module)]
    return any(map(is_atari, ids)) if ids else _uses_atari(envs)


@once
def _uses_atari(envs: Survey) -> bool:
    modules = {module for word in ("v0", "v4", "v5") for module in envs.project.modules_with(word)}
    return any(is_atari(text) for module in modules for _, text in written_ids(module))
