"""Whether a project is on its way from gym, or was written for gymnasium."""

from __future__ import annotations

import ast

from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.codemods.rules.gym._shared.widths import step_width


def pins_old_gym(envs: Survey) -> bool:
    return envs.predates("gym.", "0.26") == "yes"


@once
def is_written_for_gymnasium(envs: Survey) -> bool:
    """An import or a pin proves nothing, since a search and replace changes those. Steps with five values do."""
    names = envs.values.names
    if uses_package(names, "gym") or pins_old_gym(envs) or not uses_package(names, "gymnasium"):
        return False
    widths = {len(result.elts) for _, result in envs.step_results()}
    steps = ((module, node) for module, node in envs.project.mentions("step") if isinstance(node, ast.Attribute))
    return 4 not in widths and (5 in widths or any(step_width(*each) == 5 for each in steps))
