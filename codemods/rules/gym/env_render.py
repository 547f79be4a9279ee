"""The `render` of a project's envs and wrappers, their `render_mode`, and the keys of `metadata`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.functions import positional_parameters
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, wrapping
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import Authored, authored
from rl_migrate.codemods.rules.gym._shared.dating import class_is_old
from rl_migrate.codemods.rules.gym._shared.mode_parameter import (
    hands_on,
    has_no_constructor,
    has_own_mode,
    needs_parameter,
)
from rl_migrate.codemods.rules.gym._shared.signatures import (
    above_methods,
    add_parameters,
    at_end,
    at_start,
    has_instance,
    is_abstract,
    parameters,
    self_name,
)
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import reads_of
from rl_migrate.codemods.rules.gym._shared.writing import fixed
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "an env is given its render mode when it is made since gym 0.26"


def check(context: Context) -> Iterator[Suspect]:
    envs, module, keys = survey(context), context.module, rows.table("metadata")
    for node, text in module.strings:
        if text in keys and (span := module.string_span(node)) and _is_stale(context, node, text, keys[text]):
            yield fixed(node, f"the metadata key {text} is {keys[text]}", Edit(*span, keys[text]))
    for method in (each for each in context.shared(authored).values() if each.is_old):
        if method.name == "render" and (fix := _render(context, method)):
            yield Suspect(method.node, "yes", _MESSAGE, fix)
        if method.name == "render" and has_no_constructor(envs, method.cls) and needs_parameter(envs, method.cls):
            yield fixed(method.cls.node, _MESSAGE, _new_constructor(module, method.cls.node))
        if method.name == "__init__" and needs_parameter(envs, method.cls) and not hands_on(method.node):
            yield fixed(method.node, _MESSAGE, *_constructor(module, method.node))


def _is_stale(context: Context, key: ast.AST, old: str, new: str) -> bool:
    """Code that names both keys serves both releases. Code for gymnasium only fails where it reads the old one."""
    envs = survey(context)
    if new in map(string_of, ast.walk(context.module.statement(key))):
        return False
    if envs.uses_gym or any(class_is_old(envs, cls) for cls in envs.env_classes):
        return True
    users = (module.parent(node) for module, node in envs.strings(old))
    return all(isinstance(each, ast.Subscript) and isinstance(each.ctx, ast.Load) for each in users)


def _render(context: Context, method: Authored) -> Fix | None:
    """`mode` stays, for callers that the run did not reach, and defaults to the env's render mode."""
    module, node = context.module, method.node
    name, default = next(iter(parameters(node).items()), ("", None))
    if name != "mode" or is_abstract(node) or (default and not isinstance(literal(default), str | None)):
        return None
    parameter = next(each for each in (*positional_parameters(node), *node.args.kwonlyargs) if each.arg == name)
    end, human = module.span(parameter)[1], quoted(module, "human", node)
    if not reads_of(context.names, module, parameter):
        return None if default else Fix((Edit(end, end, "=None"),))
    if not has_instance(node):  # It cannot see the env's render mode.
        return None if default else Fix((Edit(end, end, f"={human}"),))
    if default and not method.is_wrapper and has_own_mode(survey(context), method.cls):
        return None
    signature = Edit(*module.span(default), "None") if default else Edit(end, end, "=None")
    line = f"mode = mode or {self_name(node)}.render_mode or {module.text(default) if default else human}"
    edits = signature, at_start(module, node, [line])
    if not isinstance(parameter.annotation, ast.Name):
        return Fix(edits)
    if context.versions.has_python(10) or module.postpones_annotations:
        return Fix((*edits, wrapping(module, parameter.annotation, "{} | None".format)))
    optional, needs = spell(context, "typing.Optional", node, None)
    return Fix((*edits, wrapping(module, parameter.annotation, f"{optional}[{{}}]".format)), needs.needs)


def _constructor(module: Module, node: ast.FunctionDef) -> tuple[Edit, Edit]:
    """The assignment comes last, behind that of a base class's constructor."""
    line = f"{self_name(node)}.render_mode = render_mode"
    assignment = at_start(module, node, [line]) if isinstance(node.body[-1], ast.Return) else at_end(module, node, line)
    return add_parameters(module, node, ["render_mode=None"], keyword_only=False), assignment


def _new_constructor(module: Module, cls: ast.ClassDef) -> Edit:
    return above_methods(module, cls, ["def __init__(self, render_mode=None):", "\tself.render_mode = render_mode"])


RULE = Rule(
    name="gym-env-render",
    summary="Let your envs be made with `render_mode=`, and rename the keys of their metadata.",
    description="""\
The constructor of an env that can draw takes `render_mode`. Its `render` keeps the parameter `mode`, which now
defaults to the env's render mode and then to the old default, so that both old and new callers get what they ask
for. A class that already means something of its own by `render_mode` keeps that, and metadata with both keys stays
as it is.

It applies where the class's `step` returns four values, or the source is gym before 0.26.""",
    example=Example(
        before="""\
import gym


class Board(gym.Env):
    metadata = {"render.modes": ["ansi"]}

    def __init__(self, size):
        self.size = size

    def render(self, mode="ansi"):
        return "." * self.size if mode == "ansi" else None
""",
        after="""\
import gymnasium as gym


class Board(gym.Env):
    metadata = {"render_modes": ["ansi"]}

    def __init__(self, size, render_mode=None):
        self.size = size
        self.render_mode = render_mode

    def render(self, mode=None):
        mode = mode or self.render_mode or "ansi"
        return "." * self.size if mode == "ansi" else None
""",
        source=("gym==0.23",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
