"""Env ids that were retired, and Atari's, which no longer register themselves."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import known_argument
from rl_migrate.codemods.analysis.kinds import Constant
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, Fix, Import
from rl_migrate.codemods.editing.statements import before, last_import
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.survey import PACKAGES, Stack, Survey, once, survey
from rl_migrate.codemods.versions.evidence import uses_package
from rl_migrate.compat.catalogue import gym as rows

_ID = re.compile(r"[\w/-]+-v\d+")
_ATARI_SUFFIX = re.compile(r"(\{\w*\}|%s)?NoFrameskip-v[04]")


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    literals = [
        (node, text)
        for node, text in _literals(module)
        if all(text not in (each.ids or ()) for each in envs.registrations)
    ]
    for node, text in literals:
        change, span = rows.id_on(text, envs.target), module.string_span(node)
        if change and change.new and span:
            message = f"{text} is retired; {change.new} follows it. {change.note}".rstrip()
            yield Proposal(node, "fix", message, Fix((Edit(*span, change.new),)), differs=bool(change.note))
        elif change:
            yield Proposal(node, "manual", f"{text} is retired. {change.note or f'Write {change.new}.'}")
        elif (row := rows.table("changed_envs").get(text)) and _imports_gym_before(envs, row["since"]):
            yield Proposal(node, "fix", f"{text} changed in gym {row['since']}. {row['differs']}", Fix(), differs=True)
    atari = [
        (node, text)
        for node, text in literals
        if _is_atari(text) and not isinstance(module.parent(node), ast.Compare) and not _torchrl_registers(envs, text)
    ]
    if atari and envs.target.major >= 1 and not _imports_ale(module) and "ale_py" not in module.index.top.bindings:
        used = [
            node
            for node, text in atari
            if text in _made_ids(envs) or getattr(module.parent(node), "arg", None) == "default"
        ]
        message = "Atari ids are registered by importing ale_py since gymnasium 1.0; install gymnasium[atari]"
        if used:
            yield Proposal(used[0], "fix", message, _registration(module, used[0]), differs=True)
        elif not any(map(_imports_ale, envs.project.modules_with("ale_py"))):
            yield Proposal(
                atari[0][0], "unsafe", f"{message}, if this id is ever made", _registration(module, atari[0][0])
            )


def _torchrl_registers(envs: Survey, atari_id: str) -> bool:
    """`GymEnv` imports ale_py for these ids, and a project that imports no gym makes its envs in no other way."""
    is_known = atari_id.startswith("ALE/") or "NoFrameskip" in atari_id
    return is_known and not any(uses_package(envs.values.names, each) for each in PACKAGES)


def _imports_gym_before(envs: Survey, release: str) -> bool:
    return uses_package(envs.values.names, "gym") and envs.predates("gym.", release) != "no"


def may_be_atari(envs: Survey, stack: Stack) -> bool:
    """Going by the ids in the modules that make the env, or where those name none, by the whole project's."""
    ids = [text for site in stack.makes for _, text in _literals(site.module)]
    return any(map(_is_atari, ids)) if ids else _uses_atari(envs)


@once
def _uses_atari(envs: Survey) -> bool:
    modules = {module for word in ("v0", "v4", "v5") for module in envs.project.modules_with(word)}
    return any(_is_atari(text) for module in modules for _, text in _literals(module))


def _literals(module: Module) -> Iterator[tuple[ast.Constant, str]]:
    for node, text in module.strings:
        if (_ID.fullmatch(text) or _ATARI_SUFFIX.fullmatch(text)) and not isinstance(module.parent(node), ast.Expr):
            yield node, text


def _is_atari(text: str) -> bool:
    return rows.is_atari_id(text) or _ATARI_SUFFIX.fullmatch(text) is not None


def _imports_ale(module: Module) -> bool:
    return any(
        (getattr(module.parent(each), "module", None) or each.name).startswith("ale_py")
        for each in module.all(ast.alias)
    )


@once
def _made_ids(envs: Survey) -> set[object]:
    calls = (
        (module, call) for module in envs.project.modules_with("make") for call, _ in envs.library_calls(module, "make")
    )
    given = ((module, known_argument(call, 0, "id")) for module, call in calls)
    nodes = [(module, node) for module, node in given if node]
    found = {
        each.value for module, node in nodes for each in envs.values.of(module, node) if isinstance(each, Constant)
    }
    return found | {each.value for _, node in nodes for each in ast.walk(node) if isinstance(each, ast.Constant)}


def _registration(module: Module, node: ast.AST) -> Fix:
    """In a notebook it goes into the cell that needs it, so that the cells before run without ale_py."""
    if module.file.suffix != ".ipynb":
        return Fix(needs=((Import("ale_py"), last_import(module, node)),))
    top = next(each for each in (node, *module.ancestors(node)) if module.parent(each) is module.tree)
    assert isinstance(top, ast.stmt)
    return (
        Fix(needs=((Import("ale_py"), None),))
        if getattr(top, "decorator_list", None)
        else Fix((before(module, top, ["import ale_py"]),))
    )


RULE = Rule(
    name="gym-id",
    summary="Replace retired env ids, and import `ale_py` for Atari's.",
    description="""\
Any string that is exactly a retired id is replaced, unless the project registers that id itself. Where the successor
behaves differently, such as Pendulum-v1 or the MuJoCo v4 envs, the finding says how. This holds too for a project that
reaches gym only through TorchRL's `GymEnv`.

`import ale_py` registers the Atari ids. It looks unused to a linter, so keep it when you tidy up.""",
    gate="the target release has retired the id",
    example=Example(
        before='import gym\n\nenv = gym.make("FrozenLake-v0")\n',
        after='import gymnasium as gym\n\nenv = gym.make("FrozenLake-v1")\n',
    ),
    check=check,
    needs_any=(*PACKAGES, "GymEnv"),
)
