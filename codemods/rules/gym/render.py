"""Callers of `env.render(mode)`. The mode is now chosen when the env is made."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import keyword_of, known_argument
from rl_migrate.codemods.analysis.kinds import Class, Site
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import authored_at
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, env_uses
from rl_migrate.codemods.rules.gym._shared.dating import path_is_old
from rl_migrate.codemods.rules.gym._shared.forwarding import is_known_to_lack, may_be_no_env
from rl_migrate.codemods.rules.gym._shared.order import follows_reset
from rl_migrate.codemods.rules.gym._shared.render_modes import (
    chosen_modes,
    filmed_makes,
    filming_calls,
    fixed_mode,
    possible_boards,
    printed_text,
)
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, Survey, survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, is_on_super
from rl_migrate.codemods.rules.gym._shared.writing import (
    fixed,
    helper,
    method_as_helper,
    receiver_in,
    renaming,
    reported,
)

_MESSAGE = "the render mode is chosen when the env is made since gym 0.26"


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for site, mode in chosen_modes(envs).items():
        if site.module is module:
            text = quoted(module, mode.name, site.call) + (f" if {mode.condition} else None" if mode.condition else "")
            yield fixed(site.call, _MESSAGE, with_keywords(module, site.call, [f"render_mode={text}"]))
    yield from _filmed_without_a_mode(context)
    for use in context.shared(env_uses)["render"]:
        if use.call is None or (old := _as_old(context, use, use.call)) is None:
            continue
        stack = envs.stack(use.objects)
        options = [each.arg for each in use.call.keywords if each.arg not in (None, "mode", "close")]
        if options and stack.has_library_env and not stack.classes and not stack.is_open:
            yield reported(use.node, f"{_MESSAGE}. Pass the mode and {options[0]}= to make.")
        elif fix := _call(context, old, use.call):
            yield old.suspect(_MESSAGE, fix, is_tolerant=bool(use.objects.envs) or not use.is_inherited)


def _filmed_without_a_mode(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    may_film = not module.document.words.isdisjoint(("RecordVideo", "PixelObservationWrapper"))
    for where, call in filming_calls(envs) if may_film and path_is_old(envs, "gym.") else ():
        makes = filmed_makes(envs, where, call) if where is module else None
        if makes is not None and not (makes and all(site in chosen_modes(envs) or _has_mode(site) for site in makes)):
            yield reported(call, f'{_MESSAGE}. Give the env inside this one render_mode="rgb_array".')


def _has_mode(site: Site) -> bool:
    return keyword_of(site.call, "render_mode") is not None


def _as_old(context: Context, use: EnvUse, call: ast.Call) -> EnvUse | None:
    """The use, if it is one of the old API. In code for the new one, only a mode that is spelled out shows that."""
    envs, module = survey(context), context.module
    if not (call.args or call.keywords):
        return use if use.is_old else None
    method = authored_at(context, call)
    paths = envs.packages(use.objects) or ["gym."] * envs.uses_gym
    if (method and method.is_old) or any(path_is_old(envs, each) is not False for each in paths):
        return use
    given = known_argument(call, 0, "mode") or keyword_of(call, "close")
    if given is None or may_be_no_env(envs, module, use.node.value):
        return None
    if use.objects.envs and (isinstance(given, ast.Constant) or is_known_to_lack(envs, module, use.node.value, "mode")):
        return use
    is_mode = keyword_of(call, "mode") or string_of(given) or len(arguments_of(call)) == 1
    return replace(use, doubt=use.doubt or "this env may take a mode all the same", is_dated=False) if is_mode else None


def _call(context: Context, use: EnvUse, call: ast.Call) -> Fix | None:
    envs, module = survey(context), context.module
    has_arguments, stack = bool(call.args or call.keywords), envs.stack(use.objects)
    # A plain call of an own method would now follow the mode that the env is given for a video.
    is_filmed = not has_arguments and not use.is_inherited and any(site in chosen_modes(envs) for site in stack.makes)
    if (_reaches_own_method(envs, use) and not is_filmed) or (any(map(_has_mode, stack.makes)) and not has_arguments):
        return None
    mode = fixed_mode(envs, module, call, use.objects)
    is_chosen = mode and stack.makes and all(chosen_modes(envs).get(site) == mode for site in stack.makes)
    if printed_text(envs, module, call, use.objects):
        env, board, needs = module.text(use.node.value), f"{module.text(use.node)}()", Fix()
        if not is_chosen:
            name, needs = helper(context, "render_frame" if mode else "render_as", call)
            board = f"{name}({env}, {quoted(module, 'ansi', call)})"
        return Fix((Edit(*module.span(call), f"print({board}, end={quoted(module, '', call)})"),), needs.needs)
    if use.is_inherited and not any(map(envs.is_wrapper, use.objects.classes)):
        keeps = int(not is_on_super(use.node))
        return Fix((_without_arguments(module, call, keeps),)) if len(arguments_of(call)) > keeps else None
    close = keyword_of(call, "close")
    if close and ast.unparse(close.value) == "True" and not stack.classes and (use.objects.envs or not use.is_mixed):
        return Fix((rename_attribute(context, use.node, "close"), _without_arguments(module, call)))
    if is_chosen:
        return Fix((_without_arguments(module, call),)) if has_arguments else None
    drawers = [cls for cls in stack.classes if envs.hook(cls, "render")]
    is_drawn_by_own_base = drawers and not stack.has_library_env and not any(map(envs.is_wrapper, drawers))
    # A wrapper passed "human" where it got no mode, and let the env be drawn before its first reset.
    keeps_mode = has_arguments or (not is_filmed and all(_is_human_by_default(envs, cls) for cls in drawers))
    if is_drawn_by_own_base and keeps_mode and not use.is_mixed and not use.is_inherited:
        return renaming(context, use.node, "unwrapped.render")
    if not use.is_inherited and (boards := possible_boards(envs, module, call, use.objects)):
        return _printing_if_one_of(context, call, boards)
    if not (drawers or stack.is_open or stack.has_vector or use.is_inherited) and _is_one_frame(context, use, call):
        return method_as_helper(context, "render_frame", call)
    if not use.is_inherited or is_on_super(use.node):
        return method_as_helper(context, "render_as", call, "self.env" * use.is_inherited)
    name, needs = helper(context, "render_as", call)

    def pass_inner(listing: Listing) -> None:
        listing.opening = f"{name}("
        listing.items[0].text += ".env"

    return Fix((reshape(module, call, pass_inner),), needs.needs)


def _printing_if_one_of(context: Context, call: ast.Call, boards: list[str]) -> Fix:
    name, needs = helper(context, "render_or_print", call)
    names = ", ".join(quoted(context.module, each, call) for each in boards)

    def pass_env(listing: Listing) -> None:
        listing.insert(0, f"[{names}]")
        listing.insert(0, receiver_in(listing))
        listing.opening = f"{name}("

    return Fix((reshape(context.module, call, pass_env),), needs.needs)


def _is_one_frame(context: Context, use: EnvUse, call: ast.Call) -> bool:
    """It asks an env that has been reset for nothing but a mode."""
    given = known_argument(call, 0, "mode")
    is_plain = len(arguments_of(call)) == (string_of(given) is not None)
    return is_plain and bool(use.objects.envs) and not use.is_mixed and follows_reset(context.module, use.node)


def _is_human_by_default(envs: Survey, cls: Class) -> bool:
    method = envs.hook(cls, "render")
    defaults = list(parameters(method.node).values()) if method else []
    return not defaults or defaults[0] is None or string_of(defaults[0]) == "human"


def _reaches_own_method(envs: Survey, use: EnvUse) -> bool:
    """The project's `render` methods keep their `mode`, so a direct call works as it stands."""
    if envs.are_all(use.objects, "bare"):
        return not envs.stack(use.objects).has_library_env
    lineages = (envs.own_lineage(cls)[is_on_super(use.node) :] for cls in use.objects.classes)
    return use.objects.are_own and all(any(envs.hook(base, "render") for base in each) for each in lineages)


def _without_arguments(module: Module, call: ast.Call, keep: int = 0) -> Edit:
    def clear(listing: Listing) -> None:
        while len(listing.items) > keep:
            listing.remove(keep)

    return reshape(module, call, clear)


RULE = Rule(
    name="gym-render",
    summary="Choose the render mode in `make`, or draw one frame in a mode as `render(mode)` did.",
    description="""\
Where an env is only drawn in one mode, or is filmed by `RecordVideo`, that mode moves into its `make`. `"human"`
moves only if the code drew in every step, because gymnasium then does. If it did so under a switch that never changes,
as in `if args.render: env.render()`, the `make` tests that switch too. All other calls go through a helper that draws
one frame and leaves the steps alone. FrozenLake, Taxi and CliffWalking go on printing their boards if they did in the
source release. In code for gymnasium, arguments that are only handed on are left alone.

It applies where the call passes a mode, or the source is gym before 0.26.""",
    example=Example(
        before="""\
import gym

env = gym.make("FrozenLake-v1")
env.reset()
print(env.render(mode="ansi"))
""",
        after="""\
import gymnasium as gym

env = gym.make("FrozenLake-v1", render_mode="ansi")
env.reset()
print(env.render())
""",
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=("render", "RecordVideo", "PixelObservationWrapper"),
)
