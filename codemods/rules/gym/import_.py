"""`gym` becomes `gymnasium`, and the names that moved inside it follow."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import call_of, has_stars
from rl_migrate.codemods.analysis.handlers import gives_up
from rl_migrate.codemods.analysis.kinds import NONE, Class
from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import root_of, string_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Edit, Fix, Import
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.engine.fallbacks.branches import Branches
from rl_migrate.codemods.engine.fallbacks.forks import Fork
from rl_migrate.codemods.rules._shared.spelling import imported_path, is_free, rebind, replacing, respell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.atari_paths import EMULATORS, atari_sites
from rl_migrate.codemods.rules.gym._shared.crossings import api, command
from rl_migrate.codemods.rules.gym._shared.dating import is_written_for_gymnasium
from rl_migrate.codemods.rules.gym._shared.hydra_targets import check_yaml
from rl_migrate.codemods.rules.gym._shared.import_strings import string_sites
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Survey, survey
from rl_migrate.codemods.rules.gym._shared.writing import HELPERS, fixed, helper, path_message, renaming, reported
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue.gym_paths import changed_names, offers, wrapper_classes
from rl_migrate.compat.catalogue.gym_tables import exists, lifetimes

_NAME = "gym-import"
_GOAL_ENV = "GoalEnv is gone since gym 0.22. As a base class it only checked the observation space, so Env serves"


def check(context: Context) -> Iterator[Suspect]:
    sites, settled = atari_sites(context)
    yield from sites
    yield from (each for each in _sites(context) if each.at not in settled)


def _sites(context: Context) -> Iterator[Suspect]:
    module, successors = context.module, rows.table("env_packages")
    for binding in module.imports:
        path = imported_path(context, binding) or ""
        package = path.partition(".")[0]
        if package == "gymnasium" or (package == "gym" and not keeps_gym(context.names, module)):
            yield from (_bounded(context, each, path) for each in _import(context, binding, path))
        elif package in successors and not keeps_gym(context.names, module):
            # Code for gymnasium may take a class or a table from it. An import that only registers envs is no use.
            if context.names.uses(module, binding) and is_written_for_gymnasium(survey(context)):
                continue
            if api(survey(context), package) != "gymnasium":
                advice = f"Start the program with {command(survey(context), package)}"
                other = successors[package] or "a release for gymnasium"
                yield reported(binding.node, f"{package} makes its envs with gym. {advice}, or move to {other}.")
    yield from _attributes(context)
    yield from string_sites(context)
    yield from _version_checks(context)


def _bounded(context: Context, site: Suspect, path: str) -> Suspect:
    """Code for gymnasium may allow releases that lack the new name."""
    since = survey(context).path_on(path).since
    return replace(site, requires=(f"gymnasium>={since}",)) if site.exact and path.startswith("gymnasium") else site


def _version_checks(context: Context) -> Iterator[Suspect]:
    module = context.module
    if not module.attributes.keys() & {"__version__", "VERSION"}:
        return
    checks = [Fork(each.test, False, []) for each in module.all(ast.Assert)]
    checks += [Fork(each.test, True, []) for each in module.all(ast.If) if gives_up(each.body)]
    checks += [Fork(each.test, False, []) for each in module.all(ast.If) if gives_up(each.orelse)]
    for failure in checks:
        verdict = context.names.shared(Branches, context.versions).verdict(module, failure)
        if verdict.is_taken and verdict.packages == {"gym"}:
            advice = "Delete it, or let it accept that release."
            yield reported(failure.test, f"this check fails on gymnasium {survey(context).target}. {advice}")


def _import(context: Context, binding: Binding, path: str) -> Iterator[Suspect]:
    alias, module = binding.node, context.module
    assert isinstance(alias, ast.alias)
    change = survey(context).path_on(path)
    is_plain = isinstance(module.parent(alias), ast.Import)
    if binding.name == "*" and change.new == "gymnasium.wrappers" and _star_must_go(context, path):
        yield from _wrappers_by_name(context, binding, path)
    elif change.new == path:
        return
    elif is_plain and not alias.asname:
        yield Suspect(alias, "yes", f"{path} is in gymnasium", _package_import(context, binding, change.new))
    elif change.new is None:
        uses = context.names.uses(module, binding)
        is_private = not context.exports.must_stay(module, binding)
        if is_private and alias.name == "Monitor" and all(call_of(module, use) for use in uses):
            yield Suspect(alias, "yes", f"{path} is gone", Fix(replaces=((alias, None),)))
        elif is_private and alias.name == "GoalEnv" and all(_can_be_env(context, use) for use in uses):
            yield Suspect(alias, "yes", _GOAL_ENV, rebind(context, _NAME, binding, "gymnasium.Env"))
        else:
            yield reported(alias, path_message(path, change))
    elif is_plain or binding.name == "*":
        new = Import(change.new, "*") if binding.name == "*" else Import(change.new, None, binding.name)
        yield Suspect(alias, "yes", path_message(path, change), Fix(replaces=((alias, new),)))
    else:
        is_package = change.new.endswith((".wrappers", ".spaces", ".utils", HELPERS))
        is_module = is_package and not change.new.endswith(alias.name)
        fix = rebind(context, _NAME, binding, change.new, keep_name=is_module or alias.name == "make")
        yield Suspect(alias, "yes", path_message(path, change), fix)


def _star_must_go(context: Context, path: str) -> bool:
    """One that is written for today's gymnasium has what it needs."""
    envs, since = survey(context), "new_wrappers"
    classes = (f"{path}.{name}" for name in context.module.index.reads if name[0].isupper())
    has_old_name = any(lifetimes(each) and not exists(each, envs.target) for each in classes)
    is_old = has_old_name or path != "gymnasium.wrappers" or envs.predates(path, since) == "yes"
    return is_old and envs.target_has(since)


def _wrappers_by_name(context: Context, star: Binding, path: str) -> Iterator[Suspect]:
    """`from gymnasium.wrappers import *` also loads the wrappers that need jax, torch and array-api-compat."""
    module, names, alias = context.module, context.names, star.node
    statement, needs = module.parent(alias), []
    assert isinstance(alias, ast.alias) and isinstance(statement, ast.stmt)
    for name in (name for name in wrapper_classes() if offers(path, name)):
        is_read = any(star in names.bindings(module, each) for each in module.index.reads.get(name, ()))
        if is_read or context.exports.must_stay(module, replace(star, name=name)):
            change = survey(context).path_on(f"{path}.{name}")
            owner, _, new = (change.new or "").rpartition(".")
            needs += [(Import(owner, new, None if new == name else name), statement)] if new else []
            yield from () if new else [reported(alias, path_message(f"{path}.{name}", change))]
    unlisted = (name for name in sorted(module.index.reads) if names.star_provides(module, star, name) is None)
    if lost := [name for name in unlisted if names.bindings(module, module.index.reads[name][0]) == (star,)]:
        yield reported(alias, f"{path} no longer brings {', '.join(lost)}. Import what you need by name.")
    message = "a star import of gymnasium.wrappers needs optional packages, so the wrappers are imported by name"
    yield Suspect(alias, "yes", message, Fix(needs=tuple(needs), replaces=((alias, None),)))


def _can_be_env(context: Context, base: ast.expr) -> bool:
    """It is a base class, and no later one is an env: `Env` cannot stand before its subclass."""
    cls = context.module.parent(base)
    if not isinstance(cls, ast.ClassDef) or base not in cls.bases:
        return False
    later = (each for one in cls.bases[cls.bases.index(base) + 1 :] for each in context.values.of(context.module, one))
    return not any(isinstance(each, Class | External) and survey(context).base_of(each) for each in later)


def _package_import(context: Context, binding: Binding, new: str | None) -> Fix:
    """`import gym.a.b` binds the package, and loads a module of it."""
    assert isinstance(binding.node, ast.alias)
    statement = context.module.parent(binding.node)
    assert isinstance(statement, ast.stmt)
    inner = (new or "").removeprefix("gymnasium").lstrip(".")
    loads = inner not in ("", *rows.table("loaded_modules")["names"]) and not inner.startswith(("spaces.", HELPERS))
    if binding.name == "gymnasium":
        return Fix(replaces=((binding.node, Import(new if new and loads else "gymnasium")),))
    name = None if is_free(context, "gymnasium", lambda each: each == "gymnasium") else f"_{inner.replace('.', '_')}"
    needs = ((Import(new, None, name), statement),) if new and loads else ()
    return Fix(needs=needs, replaces=((binding.node, Import("gymnasium", None, "gym")),))


def _starts(context: Context) -> Iterator[tuple[ast.expr, str]]:
    """The expressions that hold something of gym's and start a chain of attributes, each with its path."""
    module, found = context.module, set()
    imported = set(module.index.reads) if module.index.has_star_import else set()
    for binding in module.imports:
        origins = context.names.origins_of(module, binding, binding.name)
        if any(isinstance(each, External) and each.path.startswith(PACKAGES) for each in origins):
            imported.add(binding.name)
    # A variable or a module of the project may hold one too. `load` and `info` are too common to ask about.
    changed = (each for name in sorted(module.attributes.keys() & changed_names()) for each in module.attributes[name])
    owners = (each.value for each in changed if each.attr[0].isupper() or context.names.path(module, each))
    reads = (read for name in imported for read in module.index.reads.get(name, ()))
    for chain in map(_chain, (*reads, *owners)):
        start, path = next(((each, path) for each in chain if (path := _path_of(context, each))), (None, ""))
        if start and start not in found:
            found.add(start)
            yield start, path


def _chain(node: ast.expr) -> list[ast.expr]:
    """`a`, `a.b` and `a.b.c`."""
    return [*_chain(node.value), node] if isinstance(node, ast.Attribute) else [node]


def _path_of(context: Context, node: ast.expr) -> str:
    """A fallback to gym does not count if the target never takes it."""
    module, values = context.module, context.values.of(context.module, node)
    paths = {each.path for each in values if isinstance(each, External)}
    if isinstance(node, ast.Name) and len(paths) > 1:
        branches = context.names.shared(Branches, context.versions)
        bindings = filter(None, context.names.bindings(module, node))
        taken = [one for one in bindings if not branches.is_skipped(module, one.node)]
        values = frozenset(each for one in taken for each in context.values.of_binding(module, one))
    first, *others = values - {NONE} or {NONE}
    return first.path if isinstance(first, External) and not others and first.path.partition(".")[0] in PACKAGES else ""


def _attributes(context: Context) -> Iterator[Suspect]:
    module, envs = context.module, survey(context)
    for root, start in _starts(context):
        node, path, new_start = root, start, envs.path_on(start).new
        while isinstance(parent := module.parent(node), ast.Attribute):
            node, path = parent, f"{path}.{parent.attr}"
        yield from _looked_up(context, node, path)
        change = envs.path_on(path)
        if node is root or new_start is None or change.new == new_start + path.removeprefix(start):
            continue
        assert isinstance(node, ast.Attribute)
        # The shortest part of the chain from which the rest goes on unchanged.
        part = node
        while isinstance(part.value, ast.Attribute) and part.value is not root and _follows_its_owner(envs, path):
            path, part = path.rpartition(".")[0], part.value
            change = envs.path_on(path)
        message = path_message(path, change)
        if node.attr == "GoalEnv" and _can_be_env(context, node):
            yield Suspect(node, "yes", _GOAL_ENV, renaming(context, node, "Env"))
        elif change.new:
            fix = _respelled(context, part, module.text(root), new_start, change.new)
            yield _bounded(context, Suspect(part, "yes", message, fix), path)
        elif node.attr in ("set_level", "setLevel"):
            yield _log_level(context, node, message)
        elif node.attr != "Monitor" or not call_of(module, node):  # `gym-wrapper` rewrites its calls.
            yield reported(node, message)


def _looked_up(context: Context, owner: ast.expr, path: str) -> Iterator[Suspect]:
    """`getattr(gym.wrappers, "FrameStack")`. With a default, the code allows for the name to be missing."""
    module, call, envs = context.module, context.module.parent(owner), survey(context)
    if not isinstance(call, ast.Call) or len(call.args) != 2 or module.imported_name(call.func) != "getattr":
        return
    if isinstance(name := call.args[1], ast.Constant) and (span := module.string_span(name)):
        old = f"{path}.{string_of(name)}"
        change, new_owner = envs.path_on(old), envs.path_on(path).new
        home, _, new = (change.new or "").rpartition(".")
        if new_owner and (home, new) != (new_owner, name.value):
            fix = Fix((Edit(*span, new),)) if home == new_owner else None
            if home == HELPERS:
                text, needs = helper(context, new, call)
                fix = Fix((wrapping(module, call, lambda _: text),), needs.needs)
            site = Suspect(name, "yes" if home == HELPERS else "maybe", path_message(old, change), fix)
            yield _bounded(context, site, old)
    elif path.partition(".")[2] == "wrappers" and envs.predates(path, "new_wrappers") == "yes":
        advice = "Name the classes in a table, and run again."
        yield reported(call, f"gymnasium 1.0 renamed some wrappers, and changed what others compute. {advice}")


def _follows_its_owner(envs: Survey, path: str) -> bool:
    """It has kept its name inside whatever became of its owner. A helper is imported by its own name."""
    owner, _, name = path.rpartition(".")
    new_owner = envs.path_on(owner).new
    return new_owner not in (None, HELPERS) and envs.path_on(path).new == f"{new_owner}.{name}"


def _respelled(context: Context, node: ast.Attribute, root: str, new_start: str, new: str) -> Fix:
    if new.startswith(f"{HELPERS}."):
        text, needs = helper(context, new.rpartition(".")[2], node)
        start = root_of(node)
        return Fix((replacing(context, node, text),), needs.needs, releases=(start,) if type(start) is ast.Name else ())
    if new.startswith(f"{new_start}.") and not new.startswith("gymnasium.utils.save_video"):
        return Fix((replacing(context, node, root + new.removeprefix(new_start)),))
    return respell(context, node, "", new)


def _log_level(context: Context, node: ast.Attribute, message: str) -> Suspect:
    module, call = context.module, call_of(context.module, node)
    is_plain = (
        call and len(call.args) == 1 and not has_stars(call) and not module.text(call)[:-1].rstrip().endswith(",")
    )
    if call is None or not is_plain or not isinstance(module.parent(call), ast.Expr):
        return reported(node, message)

    def assignment(text: str) -> str:
        level = text[text.index("(") :]
        plain = level if "\n" in level or isinstance(call.args[0], ast.NamedExpr) else level[1:-1].strip()
        return f"{module.text(node.value)}.min_level = {plain}"

    return fixed(node, "gymnasium's log level is the variable logger.min_level", wrapping(module, call, assignment))


RULE = Rule(
    name=_NAME,
    summary="Import gymnasium in place of gym, and follow the names that moved.",
    description="""\
`import gym` becomes `import gymnasium as gym`. Renamed wrappers, the wrappers' old modules and strings that are used
as paths follow, and a star import of the wrappers names those that it brings. A name without a successor is reported
with what to write. So is a package that is known to make its envs with gym, and a check of gym's version that the
target fails. TorchRL's `set_gym_backend("gym")` and `GymEnv(..., backend="gym")` get `"gymnasium"`.

In a Hydra configuration, a `_target_` follows too, with its renamed keywords and the `id` of `make`. One that gives an
env of gym's is also reported, since the calls on that env cannot be found from there.

A wrapper that computes something else today [becomes a helper](gym.md#wrappers-and-vector-envs).
A file that [uses gym on purpose beside gymnasium](versions.md#code-for-two-releases) keeps it.

It applies where the target release has the new name.""",
    example=Example(
        before="""\
import gym
from gym.wrappers.time_limit import TimeLimit

env = TimeLimit(gym.make("CartPole-v1"), 4)
""",
        after="""\
import gymnasium as gym
from gymnasium.wrappers import TimeLimit

env = TimeLimit(gym.make("CartPole-v1"), 4)
""",
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    check_yaml=check_yaml,
    needs_any=(*PACKAGES, *EMULATORS),
)
