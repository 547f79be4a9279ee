"""The functions of `vector.utils` whose space moved to the front in gym 0.22."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, known_argument
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.gym._shared.survey import has_call, survey

_OLD_POSITION = {"concatenate": 2, "read_from_shared_memory": 1, "write_to_shared_memory": 3}


def space_first(context: Context) -> Iterator[Proposal]:
    envs = survey(context)
    for name, position in _OLD_POSITION.items() if envs.project.has_any("vector") else ():
        for call, path in envs.library_calls(context.module, name):
            is_old = envs.predates(path, "0.22") if path.startswith("gym.vector.") else "no"
            if is_old != "no":
                yield _moved(context, call, known_argument(call, position, "space"), name, is_old == "yes")


def _moved(context: Context, call: ast.Call, space: ast.expr | None, name: str, is_certain: bool) -> Proposal:
    message = f"{name} takes its space first since gym 0.22"
    if space is None or has_stars(call) or has_call(space):
        return Proposal(call, "manual", f"{message}. Move it there.")
    given = sorted([*call.args, *(each.value for each in call.keywords)], key=context.module.span)

    def move(listing: Listing) -> None:
        listing.remove(given.index(space))
        listing.insert(0, context.module.text(space))

    fix = Fix((reshape(context.module, call, move),))
    if is_certain:
        return Proposal(call, "fix", message, fix)
    return Proposal(call, "unsafe", f"{message}. Pass --from to say which release this is for", fix)
