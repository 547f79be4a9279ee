"""Paths into PettingZoo that are gone, and the envs that have a later version."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Fix, Import
from rl_migrate.codemods.rules._shared.spelling import imported_paths, rebind, respell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.writing import passed_to_helper
from rl_migrate.codemods.rules.pettingzoo._shared.dating import FOR_TODAY, REQUIRES, WORDS, predates, site
from rl_migrate.codemods.rules.sb3._shared.calls import is_passed_to
from rl_migrate.compat.catalogue import pettingzoo
from rl_migrate.compat.catalogue.gym_paths import Replacement

_MAKERS = ("env", "parallel_env", "raw_env")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for binding, path in context.shared(imported_paths).items():
        alias, uses = binding.node, context.names.uses(module, binding) if path.startswith(WORDS) else []
        assert isinstance(alias, ast.alias)
        is_from = isinstance(module.parent(alias), ast.ImportFrom) and binding.name != "*"
        is_module = not is_from or any(isinstance(module.parent(each), ast.Attribute) for each in uses)
        if (gone := _gone(context, path, is_module)) and not _may_expect_failure(context, alias, gone):
            fix = None
            if gone.new and is_from and "." in gone.new:
                fix = rebind(context, RULE.name, binding, gone.new)
            elif gone.new:
                name, asname = ("*", None) if binding.name == "*" else (None, binding.name if is_from else alias.asname)
                fix = Fix(replaces=((alias, Import(gone.new, name, asname)),))
            yield _site(alias, path, gone, fix)
    for node in module.all(ast.Attribute) if _imports_it(context) else ():
        yield from _attribute(context, node)
    for name in _MAKERS:
        for mention in module.mentions(name):
            if isinstance(mention, ast.Name | ast.Attribute) and isinstance(mention.ctx, ast.Load):
                yield from _restored(context, mention)
    for text_node, text in module.strings:
        if text.startswith(WORDS) and " " not in text and (gone := _gone(context, text, True)):
            yield _site(text_node, text, gone, None)


def _may_expect_failure(context: Context, alias: ast.alias, gone: Replacement) -> bool:
    """Code that may be for the target already handles the loss."""
    is_old = context.versions.crosses(pettingzoo.PACKAGE, gone.since) == "yes" or predates(context, "dones") == "yes"
    return not is_old and any(isinstance(each, ast.Try) for each in context.module.ancestors(alias))


def _imports_it(context: Context) -> bool:
    return any(each.startswith(WORDS) for each in context.shared(imported_paths).values())


def _gone(context: Context, path: str, is_module: bool) -> Replacement | None:
    gone = pettingzoo.path_on(path, context.versions.targets[pettingzoo.PACKAGE])
    is_still_there = is_module and any(
        each.get("only_itself") and path.endswith(each["old"]) for each in pettingzoo.rows()["path"]
    )
    return None if is_still_there else gone


def _attribute(context: Context, node: ast.Attribute) -> Iterator[Suspect]:
    """The site is the last part of the path that changes."""
    module, parent = context.module, context.module.parent(node)
    path = context.names.path(module, node) or ""
    is_inner = isinstance(parent, ast.Attribute)
    if not (gone := _gone(context, path, is_inner)):
        return
    outer = _gone(context, f"{path}.{getattr(parent, 'attr', '')}", True) if is_inner else None
    inner = _gone(context, path.rpartition(".")[0], True)
    if inner and gone.new == (inner.new and f"{inner.new}.{node.attr}"):
        return
    if not outer or outer.new == (gone.new and f"{gone.new}.{getattr(parent, 'attr', '')}"):
        is_dotted = gone.new is not None and "." in gone.new
        yield _site(node, path, gone, respell(context, node, path, gone.new) if gone.new and is_dotted else None)


def _site(at: ast.AST, path: str, gone: Replacement, fix: Fix | None) -> Suspect:
    start = f"{path} is {gone.new}" if gone.new else f"{path} is gone since PettingZoo {gone.since}"
    message, requires = f"{start}. {gone.note}".removesuffix(". "), [*REQUIRES, f"{pettingzoo.PACKAGE}>={gone.since}"]
    requires += pettingzoo.rows()["with_mpe2"] if gone.new and not gone.new.startswith(WORDS) else []
    return Suspect(at, "yes", message, fix, differs=bool(gone.note), requires=tuple(requires) if fix else ())


def _restored(context: Context, node: ast.Name | ast.Attribute) -> Iterator[Suspect]:
    """At a function that makes an env whose rules have changed."""
    module, values = context.module, context.values.of(context.module, node)
    paths = [each.path for each in values if isinstance(each, External) and each.path.endswith(_MAKERS)]
    particles = [each for each in paths if pettingzoo.has_old_particles(each)]
    successors = [_gone(context, each, False) for each in particles]
    made, is_base = call_of(module, node) or node, isinstance(module.parent(node), ast.ClassDef)
    if any(successors):
        is_moved = all(each and each.new and not each.new.startswith(WORDS) for each in successors)
        fix = passed_to_helper(context, "old_particles", made) if is_moved and not is_base else None
        yield site(node, "particles", "yes", fix, "yes" if len(particles) == len(values) else "maybe")
    games = [each for each in paths if pettingzoo.rows()["change"]["last_turn"]["env"] in each]
    is_done = is_passed_to(context, module.parent(made), "old_connect_four")
    if games and not is_done and predates(context, "last_turn") == "yes":
        fix = passed_to_helper(context, "old_connect_four", made) if len(games) == len(values) and not is_base else None
        yield site(node, "last_turn", "yes", fix)


RULE = Rule(
    name="pettingzoo-import",
    summary="Follow the names and envs of PettingZoo that moved, and report those that are gone.",
    description="""\
An env with a later version becomes that version, and the report says that its results may differ. The particle envs
(MPE) come from the package mpe2, which is added to the requirements. Those from before PettingZoo 1.23 go through
`old_particles`, which keeps their motion, rewards and continuous actions. `old_connect_four` keeps the order
in which that game's players get its result.""",
    example=Example(
        before="from pettingzoo.utils import agent_selector\n\norder = agent_selector([0, 1])\n",
        after="from pettingzoo.utils import AgentSelector\n\norder = AgentSelector([0, 1])\n",
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=WORDS,
)
