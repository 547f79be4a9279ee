"""What the gym rules write: their usual edits and messages, the name for gymnasium, and the helpers."""

from __future__ import annotations

import ast
from dataclasses import replace

from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import Module, root_of
from rl_migrate.codemods.editing.edits import Edit, Fix, Import
from rl_migrate.codemods.editing.expressions import changing, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.spelling import imported_path, is_free, rename_attribute, spell
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue.gym import Replacement

HELPERS = "rl_migrate.compat.legacy_gym"
"""The rules import from here, and the engine then puts a copy in the place of each import."""
FROM_HELPERS = "it now calls a helper, which is copied into the project"
MAY_BE_OTHER = "this may also be something else"
PASS_FROM = "pass --from to say which release this is for"


def fixed(at: ast.AST, message: str, *edits: Edit) -> Suspect:
    return Suspect(at, "yes", message, Fix(edits))


def reported(at: ast.AST, message: str) -> Suspect:
    return Suspect(at, "yes", message)


def differing(at: ast.AST, message: str) -> Suspect:
    """The code runs as it is and computes something else, which the report must say."""
    return Suspect(at, "yes", message, Fix(), differs=True)


def renaming(context: Context, node: ast.Attribute, new: str) -> Fix:
    return Fix((rename_attribute(context, node, new),))


def around_receiver(module: Module, node: ast.Attribute, template: str, needs: Fix | None = None) -> Fix:
    """`receiver.name` becomes the format, filled with the receiver."""
    edit = changing(module, node, lambda text: template.format(text.rpartition(".")[0]))
    return Fix((edit,), needs.needs if needs else ())


def helper(context: Context, name: str, at: ast.AST) -> tuple[str, Fix]:
    return spell(context, f"{HELPERS}.{name}", at, last_import(context.module, at))


def passed_to_helper(context: Context, name: str, node: ast.expr, arguments: str = "{}", layer: int = 1) -> Fix:
    """`name(node)`, where `arguments` is a format for what stands in the parentheses."""
    function, needs = helper(context, name, node)
    return Fix((wrapping(context.module, node, f"{function}({arguments})".format, layer),), needs.needs)


def method_as_helper(context: Context, name: str, call: ast.Call, env: str = "", layer: int = 0) -> Fix:
    """`receiver.method(...)` becomes `name(receiver, ...)`, or `name(env, ...)`."""
    function, needs = helper(context, name, call)

    def pass_env(listing: Listing) -> None:
        listing.insert(0, env or receiver_in(listing))
        listing.opening = f"{function}("

    return Fix((replace(reshape(context.module, call, pass_env), layer=layer),), needs.needs)


def receiver_in(call: Listing) -> str:
    return call.opening.rpartition(".")[0].rstrip()


def with_callee(context: Context, call: ast.Call, text: str, needs: Fix) -> Fix:
    """The call makes something else, and may have been the last use of an import."""
    root = root_of(call.func)
    releases = (root,) if isinstance(root, ast.Name) and not text.startswith(f"{root.id}.") else ()
    return Fix((wrapping(context.module, call.func, lambda _: text),), needs.needs, releases=releases)


def gymnasium(context: Context, path: str, at: ast.AST) -> tuple[str, Fix]:
    """The text for something in gymnasium, through the module's own name for the package if it has one."""
    module, scope = context.module, context.module.index.scope_at[at]
    packages = ("gymnasium",) if keeps_gym(context.names, module) else ("gym", "gymnasium")
    optional = _optional_import(context, packages, at)
    for binding in module.imports:
        top, _, inner = (imported_path(context, binding) or "").partition(".")
        if (
            isinstance(module.parent(binding.node), ast.Import)
            and top in packages
            and (not inner or binding.name == top)
        ):
            owner = next((each for each in scope.visible(binding.name) if binding.name in each.bindings), None)
            runs_later = scope is not binding.scope or module.span(binding.node) < module.span(at)
            is_only_imported = all(isinstance(each.node, ast.alias) for each in binding.scope.bindings[binding.name])
            if owner is binding.scope and runs_later and is_only_imported:
                return f"{binding.name}.{path}", Fix()
    if is_free(context, "gymnasium", lambda each: each == "gymnasium"):
        return f"gymnasium.{path}", Fix(needs=((Import("gymnasium"), optional or last_import(module, at)),))
    return spell(context, f"gymnasium.{path}", at, optional)


def _optional_import(context: Context, packages: tuple[str, ...], at: ast.AST) -> ast.stmt | None:
    """The import of gym in a `try` or a function that has run by then, in a module that also loads without gym."""
    module, found = context.module, None
    around = {at, *module.ancestors(at)}
    for binding in module.imports:
        if (imported_path(context, binding) or "").partition(".")[0] in packages:
            whole = statement = module.statement(binding.node)
            if module.parent(statement) is module.tree:
                return None
            while isinstance(outer := module.parent(whole), ast.Try) and whole in outer.body:
                whole = outer
            runs_later = module.index.scope_at[at] is not binding.scope or module.span(statement) < module.span(at)
            if runs_later and binding.scope.kind != "class" and not around.isdisjoint(module.block(whole)):
                found = found or statement
    return found if isinstance(found, ast.stmt) else None


def path_message(old: str, change: Replacement) -> str:
    if change.new is None:
        package = "gym" if change.since <= rows.release_of("gymnasium") else "gymnasium"
        return f"{old} is gone since {package} {change.since}. {change.note}"
    if change.new.startswith(HELPERS):
        return f"{change.note or f'{old} is gone'}; a helper that does what it did is copied into the project"
    return f"{old} is {change.new}"
