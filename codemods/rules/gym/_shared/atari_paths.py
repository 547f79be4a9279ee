"""The classes and functions of the old Atari emulators, which become helpers."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, wrapping
from rl_migrate.codemods.rules._shared.spelling import imported_path, rebind, replacing, spell
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared import atari
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_hasattr, look_ups
from rl_migrate.codemods.rules.gym._shared.writing import HELPERS, fixed, helper, reported
from rl_migrate.compat.catalogue import gym as rows

_ROW = rows.table("atari")
_HELPER_OF = {path: name for name, paths in _ROW["paths"].items() for path in paths}
EMULATORS = ("atari_py", "ale_py", "shimmy")
_ROM = re.compile(r"ale_py\.roms\.([A-Z]\w+)")
_GONE = "{} is gone; a helper that does the same on today's ale-py is copied into the project"


def atari_sites(context: Context) -> tuple[list[Suspect], set[ast.AST]]:
    """And the nodes that they settle, on which the other paths of gym then say nothing."""
    module, sites, settled = context.module, list[Suspect](), set[ast.AST]()
    if module.document.words.isdisjoint(("atari", *EMULATORS)) or keeps_gym(context.names, module):
        return [], settled
    for binding in module.imports:
        sites += _of_import(context, binding, settled)
    for node, text in module.strings:
        is_entry = node is argument(call, 1, "entry_point") if (call := _call_with(context, node)) else False
        if is_entry and (name := _helper_for(context, text.replace(":", "."))):
            cls, needs = helper(context, name, node)
            sites.append(Suspect(node, "yes", _GONE.format(text), Fix((Edit(*module.span(node), cls),), needs.needs)))
            settled.add(node)
        elif "atari" in text and _ROW["entry_point"].startswith(text) and _is_compared(context, node):
            settled.add(node)  # The helper's entry point still reads so.
    for call in look_ups(context, "atari"):
        if is_hasattr(call) and context.names.path(module, call.args[0]) == "gym.envs":
            sites.append(_test_for_module(context, call, sites))
            settled.update(ast.walk(call))
    return sites, settled


def _call_with(context: Context, node: ast.AST) -> ast.Call | None:
    call = next(each for each in context.module.ancestors(node) if not isinstance(each, ast.keyword))
    return call if isinstance(call, ast.Call) else None


def _is_compared(context: Context, node: ast.AST) -> bool:
    parent = context.module.parent(node)
    return isinstance(parent, ast.Compare) or last_name(getattr(parent, "func", node)) in ("startswith", "find")


def _helper_for(context: Context, path: str) -> str | None:
    envs, name = survey(context), _HELPER_OF.get(path)
    if name == "env":
        is_gone = path.startswith("gym.") or envs.target_has("atari_by_import")
        return atari.engines(envs)[0]["env"] if is_gone else None
    return None if path.startswith("ale_py.") and not atari.has_old_ale(envs) else name


def _of_import(context: Context, binding: Binding, settled: set[ast.AST]) -> Iterator[Suspect]:
    module, alias, path = context.module, binding.node, imported_path(context, binding) or ""
    assert isinstance(alias, ast.alias)
    if path.partition(".")[0] not in ("gym", *EMULATORS):
        return
    if (name := _helper_for(context, path)) and context.exports.must_stay(module, binding):
        settled.add(alias)
        yield Suspect(alias, "yes", _GONE.format(path), rebind(context, "gym-import", binding, f"{HELPERS}.{name}"))
        return
    uses = context.names.uses(module, binding)
    found = {use: site for use in uses if (site := _of_use(context, use))}
    settled.update(part for site in found.values() for part in ast.walk(site.at))
    is_gone = path.startswith(("atari_py", "gym.envs.atari")) or bool(name or _ROM.fullmatch(path))
    is_gone = is_gone or ("." in path and bool(_helper_for(context, f"{path}.AtariEnv")))
    is_package = path.startswith("gym") and isinstance(module.parent(alias), ast.Import) and not alias.asname
    if not is_gone or is_package:
        yield from found.values()
    elif len(found) == len(uses) and binding.name != "*" and not context.exports.must_stay(module, binding):
        settled.add(alias)
        fixes = [Fix(replaces=((alias, None),)), *(each.exact for each in found.values() if each.exact)]
        message = next((each.message for each in found.values()), f"{path} is gone, and nothing here uses it")
        yield Suspect(alias, "yes", message, Fix.joined(fixes))
    else:
        yield from found.values()
        if not path.startswith("gym."):
            yield reported(alias, f"{path} is gone. {_ROW['advice']}")


def _of_use(context: Context, root: ast.expr) -> Suspect | None:
    """The chain of attributes from an imported name up to something that is gone."""
    module, node = context.module, root
    while True:
        path = context.names.path(module, node) or ""
        if name := _helper_for(context, path):
            return _as_helper(context, node, path, name)
        if rom := _ROM.fullmatch(path):
            # The helper also runs on an old ale-py, whose pin may stay.
            function, first = helper(context, "atari_game_path", node)
            cls, second = spell(context, "pathlib.Path", node, None, dotted=True)
            game = quoted(module, re.sub("(?<=.)([A-Z])", r"_\1", rom[1]).lower(), node)
            fix = Fix.joined([first, second, Fix((replacing(context, node, f"{cls}({function}({game}))"),))])
            is_gone = survey(context).target_has("atari_by_import")
            return Suspect(node, "yes", _GONE.format(path), fix) if is_gone else None
        if not isinstance(parent := module.parent(node), ast.Attribute):
            return None
        node = parent


def _as_helper(context: Context, node: ast.expr, path: str, name: str) -> Suspect:
    module, call = context.module, context.module.parent(node)
    is_test = isinstance(call, ast.Call) and module.imported_name(call.func) == "isinstance" and call.args[1:] == [node]
    # Each file may have a copy of the class to itself.
    if is_test and _HELPER_OF[path] == "env" and isinstance(call, ast.Call) and last_name(call.args[0]) == "unwrapped":
        edits = Edit(*module.span(call.func), "hasattr"), wrapping(module, node, lambda _: quoted(module, "ale", node))
        return fixed(node, f"{path} is gone; an Atari game is the env that has an emulator", *edits)
    text, needs = helper(context, name, node)
    return Suspect(node, "yes", _GONE.format(path), Fix((replacing(context, node, text),), needs.needs))


def _test_for_module(context: Context, call: ast.Call, sites: list[Suspect]) -> Suspect:
    """It was true once a game had been made, and guarded a use of the module.

    The engine takes that use for another release's code, so its edit moves from `sites` into this one.
    """
    module, both = context.module, context.module.parent(call)
    message = "gymnasium has no module envs.atari"
    if isinstance(both, ast.BoolOp) and call in both.values[:-1]:
        guarded = both.values[both.values.index(call) + 1]
        (start, end), after = module.span(call), module.span(guarded)[0]
        inner = [each for each in sites if each.exact and guarded in module.ancestors(each.at)]
        if inner and module.document.code[end:after].replace(b"\\", b"").split() == [b"and"]:
            sites[:] = [each for each in sites if each not in inner]
            fix = Fix.joined([Fix((Edit(start, after, ""),)), *(each.exact for each in inner if each.exact)])
            return Suspect(call, "yes", f"{message}, and the test after this one needs none", fix)
    return reported(call, f'{message}, so this is always false. Write `hasattr(env.unwrapped, "ale")`.')
