"""Python 2's imports of a package's own modules by their bare names."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Callable, Iterator

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Proposal


def sibling_imports(context: Context) -> Iterator[Proposal]:
    module = context.module
    # Any other file may be run as a script, where the bare name works.
    if module.file.name != "__init__.py" or _edits_path(context, module):
        return
    for statement in module.tree.body:
        if isinstance(statement, ast.Import):
            if all(_has(context, alias.name, _read_from(context, alias)) for alias in statement.names):
                names = [alias.name for alias in statement.names]
                yield _proposal(context, statement, names, "from . {}".format)
        elif isinstance(statement, ast.ImportFrom) and not statement.level and statement.module:
            wanted = {alias.name for alias in statement.names}
            if _has(context, statement.module, wanted):
                yield _proposal(context, statement, [statement.module], _with_dot)


def _with_dot(text: str) -> str:
    return re.sub(r"^from\s+", r"\g<0>.", text)


def _proposal(context: Context, statement: ast.stmt, names: list[str], change: Callable[[str], str]) -> Proposal:
    module = context.module
    message = (
        f"Python 3 does not look for this module in the package {module.file.parent.name}; the import must say so."
    )
    # With the package's folder on the path, the bare name works, and the two forms would load the module twice.
    is_on_path = any(
        _edits_path(context, each) and not each.document.words.isdisjoint(names)
        for each in context.names.project.modules_with("sys")
    )
    message += " But another file changes sys.path, and may import it by its bare name." * is_on_path
    return Proposal(
        statement, "unsafe" if is_on_path else "fix", message, Fix((Edit(*module.span(statement), change),))
    )


def _edits_path(context: Context, module: Module) -> bool:
    return any(context.names.path(module, each) == "sys.path" for each in module.mentions("path"))


def _read_from(context: Context, alias: ast.alias) -> set[str]:
    module = context.module
    uses = context.names.uses(module, module.index.binding_of[alias])
    return {getattr(module.parent(use), "attr", "") for use in uses}


def _has(context: Context, name: str, members: set[str]) -> bool:
    """The name is a module of this package with these members, and no wrapper of a library of that name."""
    project, folder = context.names.project, context.module.file.parent
    sibling = None if "." in name or name in sys.stdlib_module_names else project.module_at(folder / name)
    if sibling is None or any(project.module_at(each / name) for each in (folder.parent, project.root)):
        return False
    imported = {alias.name for each in sibling.all(ast.Import) for alias in each.names}
    imported |= {each.module or "" for each in sibling.all(ast.ImportFrom) if not each.level}
    is_wrapper = any(each.partition(".")[0] == name for each in imported)
    return not is_wrapper and members - {"*"} <= sibling.index.top.bindings.keys()
