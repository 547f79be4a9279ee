"""The calls that load a file which Stable-Baselines3 1.x may have saved."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import NONE, Member
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.sb3._shared.calls import FOR_TODAY, is_hidden, predates
from rl_migrate.compat.catalogue import sb3

_HELPER = "rl_migrate.compat.converted"
_LOADERS = ("load", "load_replay_buffer", "load_from_pkl", "load_from_zip_file", "set_parameters")
_ADVICE = (
    "`converted` gives a copy in today's form, and needs rl-migrate at run time. "
    "To do without it, run `rl-migrate convert OLD NEW` once for each file, and delete the call."
)


def check(context: Context) -> Iterator[Suspect]:
    row, module = sb3.change("saved"), context.module
    if predates(context, row["since"]) != "yes":
        return
    for call in (each for each in module.all(ast.Call) if last_name(each.func) in _LOADERS):
        file = argument(call, 0, "path", "load_path", "load_path_or_dict")
        if file is None or isinstance(file, ast.Starred) or (affected := _is_the_librarys(context, call)) == "no":
            continue
        makers = [(where, each.func) for where, each in context.graph.calls(module, file)]
        if any(context.names.path(*each) == _HELPER or last_name(each[1]) == "get_parameters" for each in makers):
            continue
        if not _is_saved_before(module, call, file):
            name, needs = spell(context, _HELPER, call, last_import(module, call))
            fix = Fix((wrapping(module, file, f"{name}({{}})".format),), needs.needs)
            yield Suspect(call, affected, f"{row['message']}. {_ADVICE}", fix, fix, differs=True)


def _is_the_librarys(context: Context, call: ast.Call) -> Answer:
    """A method of an unknown object counts if it is called as only these are."""
    values = context.values.of(context.module, call.func) - {NONE}
    paths = [each.owner if isinstance(each, Member) else getattr(each, "path", "") for each in values]
    if any(found := [isinstance(each, str) and sb3.is_own(each) for each in paths]):
        return "yes" if all(found) else "maybe"
    is_like = last_name(call.func) == "load_replay_buffer" or argument(call, None, "env", "venv", "custom_objects")
    receiver = getattr(call.func, "value", None)
    return "maybe" if is_like and receiver and is_hidden(context, receiver) else "no"


def _is_saved_before(module: Module, load: ast.Call, file: ast.expr) -> bool:
    """A statement that always runs first has written the file anew."""
    for block in module.ancestors(load):
        body = found if isinstance(found := getattr(block, "body", None), list) else []
        for statement in body:
            call = statement.value if isinstance(statement, ast.Expr) and statement.lineno < load.lineno else None
            is_save = isinstance(call, ast.Call) and last_name(call.func) in ("save", "save_replay_buffer")
            is_same_branch = body[0].lineno <= load.lineno <= body[-1].end_lineno
            if is_save and is_same_branch and ast.dump(file) in map(ast.dump, getattr(call, "args", ())):
                return True
    return False


RULE = Rule(
    name="sb3-load",
    summary="Keep loading the models, statistics and replay buffers that Stable-Baselines3 1.x saved.",
    description="""\
`rl_migrate.compat.converted` gives `load` a temporary copy of an old file in today's form, and passes any other
through. It is too large to copy, so it needs rl-migrate at run time. To do without it, [convert the
files](stored-data.md#saved-agents) once. A call that reads what a statement above it has just saved is left alone.""",
    example=Example(
        before="""\
from stable_baselines3 import PPO

model = PPO.load("agent.zip")
""",
        after="""\
from rl_migrate.compat import converted
from stable_baselines3 import PPO

model = PPO.load(converted("agent.zip"))
""",
        source=("stable-baselines3==1.8",),
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=sb3.MODULES,
)
