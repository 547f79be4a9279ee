"""`info["episode"]`: who writes it, and its numbers, which were arrays of one in gymnasium before 1.0."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import env_uses
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, passed_to_helper, reported

_MESSAGE = "the episode statistics of a single env are plain numbers since gymnasium 1.0"


def with_one_record(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    """gym's `RecordEpisodeStatistics` replaced the record of a wrapper inside it. gymnasium's fails on one."""
    envs, module, inner = survey(context), context.module, call.inner
    if inner is None:
        return
    objects = envs.objects(module, inner)
    stack = envs.stack(objects)
    recorders = stack.wrappers & {"RecordEpisodeStatistics", "stable_baselines3.Monitor"}
    own = (base.node for cls in stack.classes for base in envs.own_lineage(cls))
    message = 'RecordEpisodeStatistics fails where the env inside it has written info["episode"]'
    if envs.is_vector(objects):
        if recorders:
            yield reported(call.node, f"{message}. Keep one of the two, or give one another stats_key.")
    elif recorders or (stack.is_open and _has_other_recorders(envs)) or any(map(_writes_record, own)):
        fix = passed_to_helper(context, "DropEpisodeInfo", inner, layer=2)
        yield Suspect(inner, "yes", f"{message}; {FROM_HELPERS}", fix)


@once
def _has_other_recorders(envs: Survey) -> bool:
    """There is a second statistics wrapper in the project, or a `Monitor` that is not gym's."""
    uses = list(envs.project.mentions("RecordEpisodeStatistics"))
    monitors = (envs.names.path(module, node) or "" for module, node in envs.project.mentions("Monitor"))
    return len(uses) > 1 or any(not each.startswith("gym.") for each in monitors)


def _writes_record(code: ast.AST) -> bool:
    for node in ast.walk(code):
        is_stored = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        keys = [node.slice] if isinstance(node, ast.Subscript) and is_stored else getattr(node, "keys", ())
        if "episode" in map(string_of, keys) or (isinstance(node, ast.keyword) and node.arg == "episode"):
            return True
    return False


def as_numbers(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    if envs.predates("gymnasium.", "new_wrappers") == "no" or envs.kept("gymnasium.wrappers.RecordEpisodeStatistics"):
        return
    for info, value in _statistics(module):
        if (taker := _taker(module, value)) is None or not envs.project.has_any("RecordEpisodeStatistics"):
            continue
        bindings = context.names.bindings(module, info) if isinstance(info, ast.Name) else ()
        sources = {module.statement(each.node) for each in bindings if each and not isinstance(each.node, ast.arg)}
        steps = [use for use in context.shared(env_uses)["step"] if module.statement(use.node) in sources]
        if any(envs.is_vector(use.objects) for use in steps):
            continue
        single = {module.statement(use.node) for use in steps if use.objects.envs and not use.objects.is_open}
        is_single = bool(sources) and all(each in single or _takes_final_info(each) for each in sources)
        has_own = any(_writes_record(cls.node) for cls in envs.env_classes)
        is_certain = is_single and not has_own and envs.resets_in_the_same_step("gymnasium.") == "yes"
        edit = Edit(module.span(value)[1], module.span(taker)[1], "")
        yield Suspect(value, "yes" if is_certain else "maybe", _MESSAGE, Fix((edit,)))


def _takes_final_info(statement: ast.AST) -> bool:
    """Those are the infos of the single envs in a vector."""
    source = statement.iter if isinstance(statement, ast.For) else statement
    return any(string_of(each) == "final_info" for each in ast.walk(source))


def _statistics(module: Module) -> Iterator[tuple[ast.expr, ast.Subscript]]:
    for key, text in module.strings:
        if text == "episode" and isinstance(episode := module.parent(key), ast.Subscript):
            value = module.parent(episode)
            if isinstance(value, ast.Subscript) and string_of(value.slice) in ("r", "l", "t"):
                yield episode.value, value


def _taker(module: Module, value: ast.expr) -> ast.expr | None:
    """The `[0]` or `.item()` that takes the number out."""
    parent = module.parent(value)
    if isinstance(parent, ast.Attribute) and parent.attr == "item":
        return call_of(module, parent)
    is_first = isinstance(parent, ast.Subscript) and parent.value is value and ast.unparse(parent.slice) == "0"
    return parent if is_first and isinstance(parent, ast.expr) else None
