"""The library's own envs, where today's compute something else. gym-id serves those that are made by an id."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, known_argument, method_calls
from rl_migrate.codemods.analysis.kinds import Site
from rl_migrate.codemods.analysis.models.gym_library import is_gym
from rl_migrate.codemods.analysis.module import Module, root_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.members import age_of, kinds_of
from rl_migrate.codemods.rules.gym._shared.restoring import keywords_for, missing_keywords, package_of, restoration
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_dropped
from rl_migrate.codemods.rules.gym._shared.writing import helper, reported
from rl_migrate.compat.catalogue import gym as rows

_UNKNOWN_ID = "one of the library's envs keeps its old results only if its id is written somewhere in the project"


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for call, path in envs.library_calls(module, "make"):
        yield from _made(context, Site(module, call), path)
    for name in rows.restored_names():
        for node in module.mentions(name):
            path = context.names.path(module, node) or ""
            if is_gym(path) and path.endswith(f".{name}") and _is_built(module, node):
                yield from _replaced(context, node, path)
    for own in (each for each in envs.registrations if each.site.module is module and ":" in each.library_entry):
        if entry := known_argument(own.site.call, 1, "entry_point"):
            yield from _replaced(context, entry, own.library_entry.replace(":", "."))
    for method, call in method_calls(module, "render"):
        if not is_dropped(context, call):
            yield from _frame(context, method, call)


def _frame(context: Context, method: ast.Attribute, call: ast.Call) -> Iterator[Suspect]:
    envs, module, objects = survey(context), context.module, survey(context).objects(context.module, method.value)
    mode = known_argument(call, 0, "mode")
    is_asked = "rgb_array" in (envs.constants(module, mode) or ()) if mode else bool(envs.strings("rgb_array"))
    for row in rows.redrawn_rows() if objects.envs and is_asked else ():
        kinds = kinds_of(envs, module, method.value)
        answer = answer_of(bool(each and each.intersection(row["on"])) for each in kinds)
        if answer != "no" and (age := age_of(envs, row["since"])) != "no":
            answer = answer if age == "yes" else "maybe"
            yield Suspect(call, answer, row["message"], Fix(), is_ordinary=True, differs=True)


def _made(context: Context, make: Site, path: str) -> Iterator[Suspect]:
    envs = survey(context)
    if (found := keywords_for(envs, make, path)) and found.row:
        if keywords := missing_keywords(make.call, found.row):
            fix = Fix((with_keywords(make.module, make.call, keywords),))
            yield Suspect(make.call, "yes", found.message, fix, requires=(found.row["requires"],))
        return
    if envs.ids_of(make) is None and package_of(envs, path) == "gym" and not envs.registrations:
        yield Suspect(make.call, "maybe", _UNKNOWN_ID, is_ordinary=True)
    for env_id in sorted(map(str, envs.ids_of(make) or ())):
        row, doubt = restoration(envs, env_id, package_of(envs, path), make.module.file)
        if row and "-v" not in env_id:
            yield reported(make.call, f"{row['was']}. Write the id with its version, and run rl-migrate again.")
        elif doubt and not row:
            yield Suspect(make.call, "maybe", doubt, is_ordinary=True)


def _is_built(module: Module, node: ast.expr) -> bool:
    """Not where it is only tested for, or has one of its attributes read or assigned."""
    parent = module.parent(node)
    if isinstance(parent, ast.Attribute):  # `Base.step(self, action)` follows the base of its class.
        return call_of(module, parent) is not None and any(type(x) is ast.ClassDef for x in module.ancestors(node))
    if isinstance(parent, ast.Call) and parent.func is not node:
        return getattr(parent.func, "id", "") not in ("isinstance", "issubclass", "super", "setattr")
    is_annotation = node in (getattr(parent, "annotation", None), getattr(parent, "returns", None))
    is_in_test = isinstance(parent, ast.Tuple) and not _is_built(module, parent)
    return not (is_annotation or is_in_test or isinstance(parent, ast.Compare | ast.Subscript | ast.alias))


def _replaced(context: Context, node: ast.expr, path: str) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    found = restoration(envs, path.rpartition(".")[2], package_of(envs, path), module.file)
    if found.row:
        name, needs = helper(context, found.row["helper"], node)
        releases = (root,) if isinstance(root := root_of(node), ast.Name) else ()
        fix = Fix((wrapping(module, node, lambda _: name),), needs.needs, releases=releases)
        yield Suspect(node, "yes", found.message, fix, differs=bool(found.caveat))
    elif found.doubt:
        yield Suspect(node, "maybe", found.doubt, is_ordinary=True)


RULE = Rule(
    name="gym-builtin",
    summary="Keep the results of the classic control, toy text and Box2D envs.",
    description="""\
Where one of these envs computes something else than it did in the source release, and the program can tell, it gets a
keyword or a small subclass that is copied into the project. [The guide](gym.md#the-built-in-envs) lists the changes.
This rule edits calls of `make` and of the class, your own subclasses, and entry points. `gym-id` registers the
subclass for an id.

It applies where the source is older than the change. Where it only may be, the call is an unchecked site, and so is
one of gym's `make` with an id that is not known. A use of a frame whose pixels have changed is noted in the report.""",
    example=Example(
        before='import gym\n\nenv = gym.make("FrozenLake-v1")\nenv.reset()\nprint(env.step(0)[1])\n',
        after="""\
import gymnasium as gym

env = gym.make("FrozenLake-v1", reward_schedule=(1.0, 0.0, 0.0))
env.reset()
print(env.step(0)[1])
""",
        source=("gym==0.26",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
