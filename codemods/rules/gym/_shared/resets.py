"""What a project's `reset` and its callers must agree on: keywords of its own, and the info dict.

gymnasium's wrappers pass on other keywords than `seed` only inside `options`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import keyword_of, literal
from rl_migrate.codemods.analysis.kinds import Class, Value
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.analysis.scopes import FunctionNode
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import Authored, authored_at, passed_on
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, env_uses, env_uses_in
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_dropped, is_plain_assignment
from rl_migrate.codemods.rules.gym._shared.writing import reported

_STANDARD = ("seed", "options", "return_info")
_LOST = "gymnasium's wrappers pass on no {}= to reset. Put it in options=."


def into_options(context: Context, use: EnvUse, call: ast.Call) -> Iterator[Suspect]:
    envs, module, method = survey(context), context.module, authored_at(context, call)
    names = _through_wrappers(envs, call, use.objects) if not use.is_inherited else []
    resets = _resets(envs, envs.stack(use.objects).classes) if call.keywords else []
    by_key = {string_of(node) for each in resets if each.args.kwarg for node in ast.walk(each)}
    if not all(each.arg for each in call.keywords) and not (method and method.name == "reset"):
        own = sorted({name for each in resets for name in parameters(each)} - {*_STANDARD})
        yield from (reported(call, _LOST.format(name)) for name in _unnamed(envs, own, use.objects)[:1])

    def gather(listing: Listing) -> None:
        given = [item for item in listing.items if item.keyword in names]
        pairs = ((quoted(module, item.keyword or "", call), item.text.partition("=")[2].strip()) for item in given)
        given[0].text, given[0].keyword = f"options={{{', '.join(map(': '.join, pairs))}}}", "options"
        for item in given[1:]:
            listing.remove(listing.items.index(item))

    if names and (keyword_of(call, "options") or not set(names) <= option_names(envs) - by_key):
        yield reported(call, _LOST.format(names[0]))
    elif names:
        message = "gymnasium's wrappers pass on only seed and options to reset"
        yield replace(use.suspect(message, Fix((reshape(module, call, gather),))), at=call)


def _through_wrappers(envs: Survey, call: ast.Call, objects: Objects) -> list[str]:
    """The keywords of the project's own that would have to pass one of the library's wrappers."""
    return _unnamed(envs, [each.arg for each in call.keywords if each.arg and each.arg not in _STANDARD], objects)


def _unnamed(envs: Survey, names: list[str], objects: Objects) -> list[str]:
    """Those that the `reset` of an outermost wrapper does not take by name."""
    if not objects.envs or envs.are_all(objects, "env", "bare"):
        return []
    resets = _resets(envs, objects.classes)
    are_own = len(resets) == len(objects.envs)
    return [name for name in names if not (are_own and all(name in parameters(each) for each in resets))]


@once
def option_names(envs: Survey) -> set[str]:
    """The parameters of the project's `reset` methods that some call gives through a wrapper."""
    wanted: set[str] = set()
    for module, node, call in envs.calls_of("reset"):
        wanted.update(_through_wrappers(envs, call, envs.objects(module, node.value)) if call.keywords else ())
    # An `options` with a default of its own is not the dict that gymnasium means.
    taken = map(parameters, _resets(envs, envs.env_classes))
    defaults = [each for each in taken if not each.get("options") or literal(each["options"]) is None]
    return {name for each in defaults for name, default in each.items() if default is not None} & wanted


def given_to_reset(envs: Survey, cls: Class, name: str) -> set[Value]:
    """What the project's calls that may reach the class's `reset` give for a keyword."""
    given: set[Value] = set()
    for module, node, call in envs.calls_of("reset"):
        keyword = keyword_of(call, name)
        if keyword and any(cls in envs.own_lineage(each) for each in envs.stack_at(module, node.value).classes):
            given |= envs.values.of(module, keyword.value)
    return given


def _resets(envs: Survey, classes: Iterable[Class]) -> list[FunctionNode]:
    return [method.node for cls in classes if (method := envs.method(cls, "reset"))]


def switches_on_info(context: Context, method: Authored) -> bool:
    """What a `reset` returns may depend on its `return_info`. Many take it, and only pass it on or ignore it."""
    module = context.module
    if "return_info" not in module.document.words:
        return False
    reads = (each for each in module.index.reads.get("return_info", ()) if method.node in module.ancestors(each))
    resets = (use.call for use in context.shared(env_uses)["reset"] if use.call)
    passed = {given.value for call in resets if (given := keyword_of(call, "return_info"))}
    is_named = any(string_of(each) == "return_info" for each in ast.walk(method.node))
    return is_named or not passed.issuperset(reads)


def info_taker(context: Context, method: Authored) -> ast.AST | None:
    """The statement in a `reset` whose info dict the method can hand on, since it always runs."""
    if method.name != "reset" or not method.is_old or switches_on_info(context, method):
        return None
    for use in env_uses_in(context, method.node, "reset"):
        if use.call and use.is_old and not (use.doubt or use.is_mixed or keyword_of(use.call, "return_info")):
            statement = context.module.parent(use.call)
            is_kept = is_dropped(context, use.call) or passed_on(context, method, use)
            if statement in method.node.body and is_plain_assignment(statement) and not is_kept:
                return statement
    return None
