"""Keywords of the project's own for `reset`, which gymnasium's wrappers only pass on inside `options`."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import call_of, keyword_of, literal
from rl_migrate.codemods.analysis.kinds import Class, Value
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Proposal, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import authored_at
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey

_STANDARD = ("seed", "options", "return_info")


def into_options(context: Context, use: EnvUse, call: ast.Call) -> Iterator[Proposal | Suspect]:
    envs, module = survey(context), context.module
    names = _through_wrappers(envs, call, use.objects) if not use.is_inherited else []
    resets = _resets(envs, envs.stack(use.objects).classes) if call.keywords else []
    by_key = {string_of(node) for each in resets if each.args.kwarg for node in ast.walk(each)}
    method = authored_at(context, call)
    if not all(each.arg for each in call.keywords) and not (method and method.name == "reset"):
        own = sorted({name for each in resets for name in parameters(each)} - {*_STANDARD})
        if use.objects.envs and (lost := _unnamed(envs, own, use.objects)):
            yield Proposal(call, "manual", f"gymnasium's wrappers pass on no {lost[0]}= to reset. Put it in options=.")
    if names and (keyword_of(call, "options") or not set(names) <= option_names(envs) - by_key):
        yield Proposal(call, "manual", f"gymnasium's wrappers pass on no {names[0]}= to reset. Put it in options=.")
    elif names:

        def gather(listing: Listing) -> None:
            given = [item for item in listing.items if item.keyword in names]
            entries = [
                f"{quoted(module, item.keyword or '', call)}: {item.text.partition('=')[2].strip()}" for item in given
            ]
            given[0].text, given[0].keyword = f"options={{{', '.join(entries)}}}", "options"
            for item in given[1:]:
                listing.remove(listing.items.index(item))

        message = "gymnasium's wrappers pass on only seed and options to reset"
        yield replace(use.suspect(message, Fix((reshape(module, call, gather),))), at=call)


def _through_wrappers(envs: Survey, call: ast.Call, objects: Objects) -> list[str]:
    """The keywords of the project's own that would have to pass one of the library's wrappers."""
    return _unnamed(envs, [each.arg for each in call.keywords if each.arg and each.arg not in _STANDARD], objects)


def _unnamed(envs: Survey, names: list[str], objects: Objects) -> list[str]:
    methods = [envs.method(each.of, "reset") if isinstance(each.of, Class) else None for each in objects.envs]
    named = [parameters(each.node) if each and isinstance(each.node, ast.FunctionDef) else {} for each in methods]
    is_bare = all(envs.sort(each) in ("env", "bare") for each in objects.envs)
    return [] if is_bare else [name for name in names if not all(name in each for each in named)]


@once
def option_names(envs: Survey) -> set[str]:
    """The parameters of the project's `reset` methods that some call gives through a wrapper."""
    wanted: set[str] = set()
    for module, node in envs.project.mentions("reset"):
        if isinstance(node, ast.Attribute) and (call := call_of(module, node)) and call.keywords:
            wanted.update(_through_wrappers(envs, call, envs.objects(module, node.value)))
    # An `options` with a default of its own is not the dict that gymnasium means.
    taken = map(parameters, _resets(envs, envs.env_classes))
    defaults = [each for each in taken if not each.get("options") or literal(each["options"]) is None]
    return {name for each in defaults for name, default in each.items() if default is not None} & wanted


def given_to_reset(envs: Survey, cls: Class, name: str) -> set[Value]:
    """What the project's calls that may reach the class's `reset` give for a keyword."""
    given: set[Value] = set()
    for module, node in envs.project.mentions("reset"):
        if isinstance(node, ast.Attribute) and (call := call_of(module, node)) and (keyword := keyword_of(call, name)):
            reached = envs.stack(envs.objects(module, node.value)).classes
            if any(cls in envs.own_lineage(each) for each in reached):
                given |= envs.values.of(module, keyword.value)
    return given


def _resets(envs: Survey, classes: Iterable[Class]) -> list[ast.FunctionDef]:
    methods = (envs.method(cls, "reset") for cls in classes)
    return [each.node for each in methods if each and isinstance(each.node, ast.FunctionDef)]
