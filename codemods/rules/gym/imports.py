"""`gym` becomes `gymnasium`, and the names that moved inside it follow."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.kept_gym import BY_NAME, keeps_gym
from rl_migrate.codemods.analysis.kinds import Constant
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Edit, Fix, Import
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.survey import PACKAGES, survey
from rl_migrate.codemods.rules.gym.writing import FROM_HELPERS, HELPERS, helper
from rl_migrate.codemods.rules.spelling import (
    imported_path,
    is_free,
    is_importable,
    rebind,
    rename_attribute,
    replacing,
    respell,
)
from rl_migrate.compat.catalogue import gym as rows

_NAME = "gym-import"
_LOADED_WITH_THE_PACKAGE = {
    "",
    "core",
    "envs",
    "envs.registration",
    "error",
    "logger",
    "spaces",
    "utils",
    "utils.seeding",
    "vector",
    "wrappers",
}
_DOTTED = re.compile(r"gym\.(envs|wrappers|spaces|vector|core|make)\b[\w.:]*")
_TAKE_A_BACKEND = {"set_gym_backend": 0, "GymEnv": None}
_GOAL_ENV = "GoalEnv is gone since gym 0.22. As a base class it only checked the observation space, so Env serves"
HANDLED_AT_CALLS = ("Monitor", "set_level", "setLevel")
"""Other rules rewrite the calls of these."""


def check(context: Context) -> Iterator[Proposal]:
    for binding in context.module.imports:
        path = imported_path(context, binding) or ""
        package = path.partition(".")[0]
        if package == "gymnasium" or (package == "gym" and not _is_kept(context)):
            yield from _import(context, binding, path)
        elif package in rows.table("env_packages") and not _is_kept(context):
            successor = rows.table("env_packages")[package]
            advice = f"Use {successor} instead, or" if successor else "Find a release for gymnasium, or"
            yield Proposal(
                binding.node, "manual", f"{package} makes its envs with gym. {advice} run rl-migrate on its code."
            )
    yield from _attributes(context)
    yield from _strings(context)
    yield from _backends(context)


def moves_with_gym(context: Context, node: ast.AST) -> bool:
    """It is an import of gym. One that stayed behind in some branch would mix the two packages."""
    binding = context.module.index.binding_of[node] if isinstance(node, ast.alias) else None
    return binding is not None and (imported_path(context, binding) or "").partition(".")[0] == "gym"


def _is_kept(context: Context) -> bool:
    return keeps_gym(context.names, context.module)


def _backends(context: Context) -> Iterator[Proposal]:
    """TorchRL imports the library that it is told to use."""
    module = context.module
    for name, position in _TAKE_A_BACKEND.items():
        for node in module.mentions(name):
            call = call_of(module, node)
            given = argument(call, position, "backend") if call else None
            if given is None or not (context.names.path(module, node) or "").startswith("torchrl."):
                continue
            names = {each.value for each in context.values.of(module, given) if isinstance(each, Constant)}
            if "gym" not in names or not is_importable(context, "gym") or _is_kept(context):
                continue
            span = module.string_span(given) if isinstance(given, ast.Constant) else None
            if span and all(text != "gymnasium" for _, text in module.strings):
                yield Proposal(given, "fix", "TorchRL's backend is gymnasium", Fix((Edit(*span, "gymnasium"),)))
            else:
                yield Proposal(given, "manual", 'this may ask TorchRL for gym by name. Pass "gymnasium".')


def _strings(context: Context) -> Iterator[Proposal]:
    module = context.module
    for node, text in module.strings:
        if not text.startswith("gym") or not is_importable(context, "gym") or _is_kept(context):
            continue
        parent = module.parent(node)
        if _DOTTED.fullmatch(text) and not isinstance(parent, ast.Expr) and (span := module.string_span(node)):
            yield from _string(context, node, span, text)
        elif text == "gym" and isinstance(parent, ast.Call) and module.imported_name(parent.func) in BY_NAME:
            knows_both = any(each == "gymnasium" for _, each in module.strings)
            advice = "Name gymnasium here, and check the calls on its envs: they cannot be followed from a string."
            yield from () if knows_both else [Proposal(node, "manual", f"this looks for gym by name. {advice}")]


def _message(old: str, change: rows.Replacement) -> str:
    if change.new is None:
        package = "gym" if change.since.release < (0, 27) else "gymnasium"
        return f"{old} is gone since {package} {change.since}. {change.note}"
    return f"{old} is {change.new}" + (f"; {FROM_HELPERS}" if change.new.startswith(HELPERS) else "")


def _import(context: Context, binding: Binding, path: str) -> Iterator[Proposal]:
    alias, module = binding.node, context.module
    assert isinstance(alias, ast.alias)
    change = rows.path_on(path, survey(context).target)
    is_plain = isinstance(module.parent(alias), ast.Import)
    if change.new == path:
        return
    if is_plain and not alias.asname:
        yield Proposal(alias, "fix", f"{path} is in gymnasium", _package_import(context, binding, change.new))
    elif change.new is None:
        uses = context.names.uses(module, binding)
        is_private = not context.exports.must_stay(module, binding)
        if is_private and alias.name in HANDLED_AT_CALLS and all(call_of(module, use) for use in uses):
            yield Proposal(alias, "fix", f"{path} is gone", Fix(replaces=((alias, None),)))
        elif (
            is_private and alias.name == "GoalEnv" and all(isinstance(module.parent(use), ast.ClassDef) for use in uses)
        ):
            yield Proposal(alias, "fix", _GOAL_ENV, rebind(context, _NAME, binding, "gymnasium.Env"))
        else:
            yield Proposal(alias, "manual", _message(path, change))
    elif is_plain or binding.name == "*":
        new = Import(change.new, "*") if binding.name == "*" else Import(change.new, None, binding.name)
        yield Proposal(alias, "fix", _message(path, change), Fix(replaces=((alias, new),)))
    else:
        is_module = change.new.endswith((".wrappers", ".spaces", ".utils", HELPERS)) and not change.new.endswith(
            alias.name
        )
        fix = rebind(context, _NAME, binding, change.new, keep_name=is_module or alias.name == "make")
        yield Proposal(alias, "fix", _message(path, change), fix)


def _package_import(context: Context, binding: Binding, new: str | None) -> Fix:
    """`import gym.a.b` binds the package, and loads a module of it."""
    assert isinstance(binding.node, ast.alias)
    statement = context.module.parent(binding.node)
    assert isinstance(statement, ast.stmt)
    inner = (new or "").removeprefix("gymnasium").lstrip(".")
    loads = inner not in _LOADED_WITH_THE_PACKAGE and not inner.startswith(("spaces.", HELPERS))
    if binding.name == "gymnasium":
        return Fix(replaces=((binding.node, Import(new if new and loads else "gymnasium")),))
    can_load = loads and new and is_free(context, "gymnasium", lambda each: each == "gymnasium")
    needs = ((Import(new), statement),) if new and can_load else ()
    return Fix(needs=needs, replaces=((binding.node, Import("gymnasium", None, "gym")),))


def _reads_of_gym(context: Context) -> list[ast.Name]:
    """The reads of each name that an import may bind to something of gym's."""
    module = context.module
    found = set(module.index.reads) if module.index.has_star_import else set()
    for binding in module.imports:
        origins = context.names.origins_of(module, binding, binding.name)
        if any(isinstance(each, External) and each.path.startswith(PACKAGES) for each in origins):
            found.add(binding.name)
    return [read for name in found for read in module.index.reads.get(name, ())]


def _attributes(context: Context) -> Iterator[Proposal]:
    module, target = context.module, survey(context).target
    for root in _reads_of_gym(context):
        node = module.parent(root)
        if not isinstance(node, ast.Attribute):
            continue
        while isinstance(parent := module.parent(node), ast.Attribute):
            node = parent
        start = context.names.path(module, root) or ""
        if start.partition(".")[0] not in PACKAGES or (new_start := rows.path_on(start, target).new) is None:
            continue
        # The shortest part of the chain from which the rest goes on unchanged.
        path, part = context.names.path(module, node) or "", node
        change = rows.path_on(path, target)
        if change.new == new_start + path.removeprefix(start):
            continue
        while isinstance(part.value, ast.Attribute) and _follows_its_owner(path, target):
            path, part = path.rpartition(".")[0], part.value
            change = rows.path_on(path, target)
        if node.attr == "GoalEnv" and isinstance(parent, ast.ClassDef):
            yield Proposal(node, "fix", _GOAL_ENV, Fix((rename_attribute(context, node, "Env"),)))
        elif change.new:
            yield Proposal(
                part, "fix", _message(path, change), _respelled(context, part, root.id, new_start, change.new)
            )
        elif node.attr not in HANDLED_AT_CALLS or not call_of(module, node):
            yield Proposal(node, "manual", _message(path, change))
        elif node.attr != "Monitor":
            yield _log_level(context, node, _message(path, change))


def _follows_its_owner(path: str, target: Version) -> bool:
    """It has kept its name inside whatever became of its owner. A helper is imported by its own name."""
    owner, _, name = path.rpartition(".")
    new_owner = rows.path_on(owner, target).new
    return new_owner not in (None, HELPERS) and rows.path_on(path, target).new == f"{new_owner}.{name}"


def _respelled(context: Context, node: ast.Attribute, root: str, new_start: str, new: str) -> Fix:
    if new.startswith(f"{HELPERS}."):
        text, needs = helper(context, new.rpartition(".")[2], node)
        return Fix((replacing(context, node, text),), needs.needs)
    if new.startswith(f"{new_start}.") and not new.startswith("gymnasium.utils.save_video"):
        return Fix((replacing(context, node, root + new.removeprefix(new_start)),))
    return respell(context, node, "", new)


def _log_level(context: Context, node: ast.Attribute, message: str) -> Proposal:
    module = context.module
    call = call_of(module, node)
    if call is None or not isinstance(module.parent(call), ast.Expr) or len(call.args) != 1:
        return Proposal(node, "manual", message)
    owner, level = module.text(node.value), module.text(call.args[0])
    edit = wrapping(module, call, lambda _: f"{owner}.min_level = {level}")
    return Proposal(node, "fix", "gymnasium's log level is the variable logger.min_level", Fix((edit,)))


def _string(context: Context, node: ast.Constant, span: tuple[int, int], text: str) -> Iterator[Proposal]:
    owner, colon, name = text.partition(":")
    change = rows.path_on(f"{owner}.{name}" if colon else owner, survey(context).target)
    if change.new is None:
        yield Proposal(node, "manual", _message(text, change))
    else:
        new = ":".join(change.new.rsplit(".", 1)) if colon else change.new
        yield Proposal(node, "fix", _message(text, change), Fix((Edit(*span, new),)))


RULE = Rule(
    name=_NAME,
    summary="Import gymnasium in place of gym, and follow the names that moved.",
    description="""\
`import gym` becomes `import gymnasium as gym`. Renamed wrappers, the wrappers' old modules and entry point strings
follow. A name without a successor is reported with what to write, and so is a package that is known to make its envs
with gym. An import of gym that is the fallback for gymnasium is left alone. TorchRL's `set_gym_backend("gym")`
and `GymEnv(..., backend="gym")` get `"gymnasium"`.""",
    gate="the target release has the new name",
    example=Example(
        before="""\
import gym
from gym.wrappers.frame_stack import FrameStack

env = FrameStack(gym.make("CartPole-v1"), 4)
""",
        after="""\
import gymnasium as gym
from gymnasium.wrappers import FrameStackObservation

env = FrameStackObservation(gym.make("CartPole-v1"), 4)
""",
    ),
    check=check,
    needs_any=PACKAGES,
)
