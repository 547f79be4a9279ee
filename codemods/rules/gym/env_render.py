"""The `render` of a project's envs and wrappers, their `render_mode`, and the keys of `metadata`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, wrapping
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym._shared.authored import Authored, authored
from rl_migrate.codemods.rules.gym._shared.calls import class_is_old
from rl_migrate.codemods.rules.gym._shared.mode_parameter import (
    hands_on,
    has_no_constructor,
    has_own_mode,
    needs_parameter,
)
from rl_migrate.codemods.rules.gym._shared.signatures import (
    above_method,
    add_parameters,
    at_start,
    has_instance,
    is_abstract,
    parameters,
    self_name,
)
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, survey
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "an env is given its render mode when it is made since gym 0.26"


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    for node, text in module.strings:
        if (
            (new := rows.table("metadata").get(text))
            and (span := module.string_span(node))
            and _is_stale(context, node, text, new)
        ):
            yield Proposal(node, "fix", f"the metadata key {text} is {new}", Fix((Edit(*span, new),)))
    for method in context.shared(authored).values():
        if method.is_old and method.name == "render" and (fix := _render(context, method)):
            yield Proposal(method.node, "fix", _MESSAGE, fix)
        if (
            method.is_old
            and method.name == "__init__"
            and needs_parameter(envs, method.cls)
            and not hands_on(method.node)
        ):
            yield Proposal(method.node, "fix", _MESSAGE, _constructor(context, method))
        is_first = method.is_old and method.name == "render" and has_no_constructor(envs, method.cls)
        if is_first and needs_parameter(envs, method.cls):
            yield Proposal(method.cls.node, "fix", _MESSAGE, _new_constructor(context, method))


def _is_stale(context: Context, key: ast.AST, old: str, new: str) -> bool:
    """Code that names both keys serves both releases. Code for gymnasium only fails where it reads the old one."""
    envs, module = survey(context), context.module
    if any(string_of(each) == new for each in ast.walk(module.statement(key))):
        return False
    if uses_package(context.names, "gym") or any(class_is_old(envs, cls) for cls in envs.env_classes):
        return True
    places = (
        (each, node)
        for each in envs.project.modules_with(old.partition(".")[0])
        for node, text in each.strings
        if text == old
    )
    return all(
        isinstance(getattr(each.parent(node), "ctx", None), ast.Load) and isinstance(each.parent(node), ast.Subscript)
        for each, node in places
    )


def _render(context: Context, method: Authored) -> Fix | None:
    """`mode` stays, for callers that the run did not reach, and defaults to the env's render mode."""
    module, node = context.module, method.node
    name, default = next(iter(parameters(node).items()), ("", None))
    if (
        name != "mode"
        or is_abstract(node)
        or (default is not None and string_of(default) is None and literal(default) is not None)
    ):
        return None
    parameter = next(
        each for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs) if each.arg == name
    )
    end = module.span(parameter)[1]
    if not context.names.uses(module, module.index.binding_of[parameter]):
        return None if default else Fix((Edit(end, end, "=None"),))
    if not has_instance(node):  # It cannot see the env's render mode.
        return None if default else Fix((Edit(end, end, f"={quoted(module, 'human', node)}"),))
    if default and not method.is_wrapper and has_own_mode(survey(context), method.cls):
        return None
    old = module.text(default) if default else quoted(module, "human", node)
    signature = Edit(*module.span(default), "None") if default else Edit(end, end, "=None")
    edits = [signature, at_start(module, node, [f"mode = mode or {self_name(node)}.render_mode or {old}"])]
    if isinstance(parameter.annotation, ast.Name) and context.versions.has_python(10):
        edits.append(wrapping(module, parameter.annotation, "{} | None".format))
    return Fix(tuple(edits))


def _constructor(context: Context, method: Authored) -> Fix:
    """The assignment comes last, behind that of a base class's constructor."""
    module, node, layout = context.module, method.node, Lines(context.module)
    last = node.body[-1]
    end = module.span(last)[1] + len(layout.trailing_comment(last).encode())
    gap = "; " if last.lineno == node.lineno else layout.newline_of(last) + layout.indent(node.body[0])
    assignment = Edit(end, end, f"{gap}{self_name(node)}.render_mode = render_mode")
    if isinstance(last, ast.Return):
        assignment = at_start(module, node, [f"{self_name(node)}.render_mode = render_mode"])
    return Fix((add_parameters(module, node, ["render_mode=None"], keyword_only=False), assignment))


def _new_constructor(context: Context, method: Authored) -> Fix:
    module, layout = context.module, Lines(context.module)
    first = next(each for each in method.cls.node.body if isinstance(each, ast.FunctionDef))
    level = layout.indent(first).removeprefix(layout.indent(method.cls.node))
    lines = ["def __init__(self, render_mode=None):", f"{level}self.render_mode = render_mode"]
    return Fix((above_method(module, first, lines),))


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
    check=check,
    needs_any=PACKAGES,
)
