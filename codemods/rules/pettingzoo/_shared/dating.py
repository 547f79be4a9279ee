"""Whether code for PettingZoo is from before a change, and the site that says so."""

from __future__ import annotations

import ast
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.codemods.rules.gates import Gate, Target
from rl_migrate.codemods.rules.gym._shared.widths import width_of
from rl_migrate.codemods.rules.gym._shared.writing import PASS_FROM
from rl_migrate.compat.catalogue import pettingzoo

FOR_TODAY: Gate = (Target(pettingzoo.PACKAGE, pettingzoo.since("reset")),)
WORDS = (pettingzoo.PACKAGE,)
REQUIRES = (f"{pettingzoo.PACKAGE}>={pettingzoo.rows()['floor']}",)


def predates(context: Context, change: str) -> Answer:
    """Where the pins do not say, the project's other uses of PettingZoo may."""
    answer = context.versions.crosses(pettingzoo.PACKAGE, pettingzoo.since(change))
    if answer != "maybe":
        return answer
    has_dones, has_truncations = context.names.shared(_flags)
    if has_dones == has_truncations:
        return answer
    is_later = pettingzoo.since(change) >= pettingzoo.since("dones")
    return ("yes" if is_later else "maybe") if has_dones else ("maybe" if change == "reset" else "no")


def shown_or_known(context: Context, change: str) -> Answer:
    """For a form that no later release takes."""
    return "no" if context.versions.crosses(pettingzoo.PACKAGE, pettingzoo.since(change)) == "no" else "yes"


def age_out_of_sight(context: Context, change: str, has_signs: bool) -> Answer:
    """Of an old form on an object that may be another library's env, for which that form is still right."""
    answer = predates(context, change)
    return "yes" if answer == "yes" or (answer == "maybe" and has_signs) else "maybe"


def _flags(names: Names) -> tuple[bool, bool]:
    project = names.project
    lasts = {
        width_of(each, call) for each in project.modules_with("agent_iter") for _, call in method_calls(each, "last")
    }
    has_dones = 4 in lasts or project.has_any(*pettingzoo.rows()["renamed_methods"])
    steps = {
        width_of(each, call) for each in project.modules_with("parallel_env") for _, call in method_calls(each, "step")
    }
    has_truncations = 5 in lasts | steps or project.has_any("truncations", "_was_dead_step")
    return has_dones or (4 in steps and not project.has_any("supersuit")), has_truncations


def site(at: ast.AST, change: str, age: Answer, fix: Fix | None, affected: Answer = "yes") -> Suspect:
    found = Suspect(at, affected, pettingzoo.message(change), fix, is_old=age, requires=REQUIRES if fix else ())
    return replace(found, doubt=PASS_FROM) if age == "maybe" else found
