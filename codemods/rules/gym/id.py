"""Env ids that were retired, and Atari's, which no longer register themselves."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import Site
from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import Module, root_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.statements import after, before, stands_alone
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared import atari
from rl_migrate.codemods.rules.gym._shared.id_makers import Maker
from rl_migrate.codemods.rules.gym._shared.id_routes import Route, registers, routes
from rl_migrate.codemods.rules.gym._shared.id_sources import is_atari, written_ids
from rl_migrate.codemods.rules.gym._shared.restoring import Restoration, keywords_for, package_of, restoration
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Survey, survey
from rl_migrate.codemods.rules.gym._shared.writing import differing, gymnasium, helper, reported
from rl_migrate.compat.catalogue import gym as rows

_ATARI = "Atari ids are registered by importing ale_py since gymnasium 1.0; install gymnasium[atari]"
_IMPORT_ALE = "import ale_py  # noqa: F401"
# They send a function to a process that never imports its module.
_SEND_BY_VALUE = ("ray", "joblib", "dask", "submitit")


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    aliased: dict[str, tuple[Route, set[Maker]]] = {}
    playing, games = set(atari.unproved_makers(envs, module)), set[str]()
    is_any_game = bool(playing)
    for route in routes(envs):
        change, node = rows.id_on(route.id, envs.target), route.node if route.module is module else None
        own = {each for each in route.makers if each.module is module}
        at = node or (_first(own).callee if own and not route.module else None)
        restored = {each for each in route.makers if _needs_own_spec(envs, route.id, each)}
        if restored and not route.foreign:
            if served := own if change else own & restored:
                aliased.setdefault(route.id, (route, set()))[1].update(served)
        elif is_atari(route.id) and (change is None or atari.is_kept(envs, route.id)):
            playing |= {each for each in own if atari.needs_helper(envs) or not _registers_atari(each, route.id)}
            games |= {route.id} if own else set()
            if node and route.foreign:
                fix = _atari_ids(context, _top_statement(module, node), False, [_IMPORT_ALE])
                yield Suspect(node, "maybe", f"{_ATARI}, if {route.foreign} makes {route.id}", fix)
        elif change is None:
            row = rows.table("changed_envs").get(route.id)
            if row and at and envs.uses_gym and envs.predates("gym.", row["since"]) != "no":
                yield differing(at, f"{route.id} changed in gym {row['since']}. {row['differs']}")
        elif at and (route.foreign or not change.new):
            doubt = f", and {route.foreign} may make it" if route.foreign else ""
            advice = f"Write {change.new} where it is made. {change.note}" if change.new else change.note
            yield reported(at, f"{_named(context, route)} is retired{doubt}. {advice}".rstrip())
        elif change.new and route.is_only_made:
            if isinstance(node, ast.Constant) and (span := module.string_span(node)):
                message = f"{route.id} is retired; {change.new} follows it."
                yield _fixed(context, route.makers, node, change, message, Fix((Edit(*span, change.new),)))
        elif change.new and own:
            aliased.setdefault(route.id, (route, set()))[1].update(own)
    done = {text for node, text in written_ids(module) if registers(module, node)} if aliased else set()
    for env_id in sorted(aliased.keys() - done):
        yield _alias(context, *aliased[env_id])
    if playing:
        yield _ale_import(context, playing, set() if is_any_game else games)


def _named(context: Context, route: Route) -> str:
    is_here = context.names.project.root / route.file == context.module.file
    return route.id if is_here else f"{route.id} of {route.file}"


def _first(makers: set[Maker]) -> Maker:
    return min(makers, key=lambda each: (each.module.span(each.callee), each.path))


def _fixed(
    context: Context, makers: Iterable[Maker], at: ast.AST, change: rows.Replacement, message: str, fix: Fix
) -> Suspect:
    message = f"{message} {change.note}".rstrip()
    if any(_may_be_gym(context, each) for each in makers):
        return Suspect(at, "maybe", message, fix, doubt="The fallback to gym may not have it.")
    return Suspect(at, "yes", message, fix, differs=bool(change.note), requires=(f"gymnasium>={change.since}",))


def _restoration(envs: Survey, env_id: str, maker: Maker) -> Restoration:
    return restoration(envs, env_id, package_of(envs, maker.path), maker.module.file)


def _needs_own_spec(envs: Survey, env_id: str, maker: Maker) -> bool:
    """Today's spec of the id, or of its successor, would not give the old results."""
    change, call = rows.id_on(env_id, envs.target), call_of(maker.module, maker.callee)
    if change and any(envs.project.has_any(name) for name in change.spec):
        return True
    # TorchRL chooses between gym and gymnasium by itself.
    if (not change and maker.path.startswith("torchrl.")) or not _restoration(envs, env_id, maker).row:
        return False
    return not (call and keywords_for(envs, Site(maker.module, call), maker.path))


def _alias(context: Context, route: Route, makers: set[Maker]) -> Suspect:
    """The id stays in use, so it is registered for the env of its successor, or for a copied subclass."""
    envs, module = survey(context), context.module
    change = rows.id_on(route.id, envs.target) or rows.Replacement(route.id, rows.release_of("gymnasium"))
    kept = _restoration(envs, route.id, _first(makers))
    fields = {**({"id": route.id} if change.new != route.id else {}), **change.spec, **(kept.row or {}).get("spec", {})}
    fixes = []
    for statement, is_local in _places(context, makers):
        last = _import_before(module, statement, is_local)
        at = module.tree.body[module.tree.body.index(last) + 1] if last else statement
        (registry, first), (spec, second) = (gymnasium(context, each, at) for each in ("envs.registry", "spec"))
        copy, third = spell(context, "dataclasses.replace", at, None, dotted=True)
        old, new = (quoted(module, str(each), statement) for each in (route.id, change.new))
        given = [f"{spec}({new})", *(f"{name}={old if name == 'id' else value}" for name, value in fields.items())]
        if kept.row:
            cls, needs = helper(context, kept.row["helper"], at)
            given.insert(1 + ("id" in fields), f"entry_point={cls}")
            fixes.append(needs)
        lines = [f"{registry}[{old}] = {copy}(", f"\t{', '.join(given)}", ")"]
        lines = lines if len(given) > 2 else ["".join(map(str.strip, lines))]
        fixes += [first, second, third, _inserted(context, statement, lines, is_local)]
    message = f"{_named(context, route)} is retired; it now stands for {change.new}."
    if kept.row:
        cls = "a subclass" if change.new == route.id else f"a subclass of {change.new}"
        message = f"{_named(context, route)} now makes {cls} that is copied into the project: {kept.message}."
        change = replace(change, note="") if re.fullmatch(kept.row.get("is_for", ""), route.id) else change
    site = _fixed(context, makers, _first(makers).callee, change, message, Fix.joined(fixes))
    site = replace(site, differs=site.differs or bool(kept.caveat))
    if _sends_by_value(module) and not all(_in_function(module, each.callee) for each in makers):
        return replace(site, affected="maybe", doubt=f"{site.doubt} A worker needs that line too.".lstrip())
    return site


def _ale_import(context: Context, makers: set[Maker], ids: set[str]) -> Suspect:
    """As under gym, code that can also make other envs needs ale-py only for Atari's."""
    envs, module = survey(context), context.module
    given = [envs.constants(module, each.given) for each in makers]
    is_certain = (
        not any(_may_be_gym(context, each) for each in makers)
        and all(ids and all(is_atari(str(each)) for each in ids) for ids in given)
        and any(module.parent(module.statement(each.callee)) is module.tree for each in makers)
    )
    lines = [_IMPORT_ALE] if is_certain else ["try:", f"\t{_IMPORT_ALE}", "except ImportError:", "\tpass"]
    fix = Fix.joined(_atari_ids(context, *place, lines) for place in _places(context, makers))
    if not atari.needs_helper(envs):
        return Suspect(_first(makers).callee, "yes", _ATARI, fix, differs=True)
    message, differs = atari.message(envs, ids)
    if any(_may_be_gym(context, each) for each in makers):
        return Suspect(_first(makers).callee, "maybe", message, fix, doubt="The fallback to gym does not get it.")
    return Suspect(_first(makers).callee, "yes", message, fix, differs=differs)


def _atari_ids(context: Context, statement: ast.stmt, is_local: bool, importing: list[str]) -> Fix:
    """Registers them for the helper, or where today's ale-py serves, with these lines."""
    envs, module = survey(context), context.module
    if not atari.needs_helper(envs):
        return _inserted(context, statement, importing, is_local)
    last = _import_before(module, statement, is_local)
    at = module.tree.body[module.tree.body.index(last) + 1] if last else statement
    names = atari.REGISTER, atari.engines(envs)[0]["env"]
    (register, first), (cls, second) = (helper(context, each, at) for each in names)
    return Fix.joined([first, second, _inserted(context, statement, [f"{register}({cls})"], is_local)])


def _may_be_gym(context: Context, maker: Maker) -> bool:
    """The module takes gym where gymnasium is missing."""
    root = root_of(maker.callee)
    is_either = isinstance(root, ast.Name) and len(context.names.bindings(maker.module, root)) > 1
    return is_either and keeps_gym(context.names, maker.module)


def _registers_atari(maker: Maker, env_id: str) -> bool:
    """`GymEnv` imports ale_py for these ids."""
    return maker.path.endswith("GymEnv") and (env_id.startswith("ALE/") or "NoFrameskip" in env_id)


def _sends_by_value(module: Module) -> bool:
    return any(each in module.document.words for each in _SEND_BY_VALUE)


def _in_function(module: Module, node: ast.AST) -> bool:
    scopes = (each for each in module.ancestors(node) if isinstance(each, ast.FunctionDef | ast.Lambda))
    return isinstance(next(scopes, None), ast.FunctionDef)


def _places(context: Context, makers: set[Maker]) -> list[tuple[ast.stmt, bool]]:
    """The statements that a registration must come before, and whether right before.

    It belongs with the imports, where a subprocess runs it too, unless the module imports the library only on demand.
    """
    module, local, shared = context.module, [], []
    for maker in sorted(makers, key=lambda each: module.span(each.callee)):
        root, statement = root_of(maker.callee), module.statement(maker.callee)
        bindings = context.names.bindings(module, root) if isinstance(root, ast.Name) else ()
        imports = [module.parent(each.node) for each in bindings if each and isinstance(each.node, ast.alias)]
        is_lazy = any(module.parent(each) is not module.tree for each in imports)
        is_sent = (module.file.suffix == ".ipynb" or _sends_by_value(module)) and _in_function(module, maker.callee)
        assert isinstance(statement, ast.stmt)
        if is_lazy or is_sent:
            local.append((statement, True))
        else:
            shared.append((_top_statement(module, statement), False))
    return [*shared[:1], *dict.fromkeys(local)]


def _top_statement(module: Module, node: ast.AST) -> ast.stmt:
    top = next(each for each in (node, *module.ancestors(node)) if module.parent(each) is module.tree)
    assert isinstance(top, ast.stmt)
    return top


def _import_before(module: Module, statement: ast.stmt, is_local: bool) -> ast.stmt | None:
    """The one that new lines follow. In a notebook they go into the cell that needs them, and spare those before."""
    if is_local or (module.file.suffix == ".ipynb" and not getattr(statement, "decorator_list", None)):
        return None
    earlier = module.tree.body[: module.tree.body.index(statement)]
    return next((each for each in reversed(earlier) if isinstance(each, ast.Import | ast.ImportFrom)), None)


def _inserted(context: Context, statement: ast.stmt, lines: list[str], is_local: bool) -> Fix:
    module = context.module
    if (last := _import_before(module, statement, is_local)) is None:
        return Fix((before(module, statement, lines),))
    gap = [after(module, last, [""])] if stands_alone(module, last) else []
    return Fix((*gap, after(module, last, lines)))


RULE = Rule(
    name="gym-id",
    summary="Make the successor of a retired env id, and register Atari's.",
    description="""\
An id is followed to `make`, `make_vec`, `spec`, the registry, TorchRL's `GymEnv`, and the env makers and algorithms of
Stable-Baselines3. Where the successor behaves differently, as the MuJoCo v4 envs do, the finding says how.

| The id is | Result |
|---|---|
| Only made | It is replaced. |
| Only a label, a key or a file name, or the project registers it | It stays. |
| Both, or the program reads `spec.id` | It stays, and the module that makes it registers it for the successor's env. |
| Computed, configured, or out of sight on its way | The same, in each module that may make it. |
| Of an env whose [results changed](gym.md#the-built-in-envs) | It stays, and is registered for a copied subclass. |
| Given to another library that may make it, or without a successor | It is reported. |

YAML, JSON, TOML, INI and gin files and shell scripts are searched for ids, and this rule never edits them. A module
that may make an Atari id registers [the games as they were](gym.md#atari). Where today's ale-py gives the same, it only
imports `ale_py`, within a `try` if it can also run without Atari.

It applies where the target release has retired the id.""",
    example=Example(
        before="""\
import gym

TASK = "Taxi-v3"
lake, taxi = gym.make("FrozenLake-v0"), gym.make(TASK)
scores = open(TASK + ".csv")
""",
        after="""\
import dataclasses
import gymnasium as gym

gym.envs.registry["Taxi-v3"] = dataclasses.replace(gym.spec("Taxi-v4"), id="Taxi-v3")

TASK = "Taxi-v3"
lake, taxi = gym.make("FrozenLake-v1"), gym.make(TASK)
scores = open(TASK + ".csv")
""",
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=(*PACKAGES, "GymEnv", "stable_baselines3", "sb3_contrib", "rllib"),
)
