"""Callers of `env.render(mode)`. The mode is now chosen when the env is made."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Site
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.listing import Listing, reshape
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.calls import EnvUse, call_of, env_uses, path_is_old
from rl_migrate.codemods.rules.gym.env_render import takes_render_mode
from rl_migrate.codemods.rules.gym.envs import Held, argument
from rl_migrate.codemods.rules.gym.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym.writing import (
    FROM_HELPERS,
    has_stars,
    helper,
    keyword_of,
    quoted,
    with_keywords,
)
from rl_migrate.codemods.rules.spelling import rename_attribute

_MESSAGE = "the render mode is chosen when the env is made since gym 0.26"


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    for site, mode in chosen_modes(envs).items():
        if site.module is module:
            edit = with_keywords(module, site.call, [f"render_mode={quoted(module, mode, site.call)}"])
            yield Proposal(site.call, "fix", _MESSAGE, Fix((edit,)))
    for use in context.shared(env_uses)["render"]:
        if use.call and (use.is_old or use.call.args or use.call.keywords) and (fix := _call(context, use, use.call)):
            yield Proposal(use.node, use.kind, use.says(f"{_MESSAGE}; {FROM_HELPERS}" if fix.needs else _MESSAGE), fix)


def _call(context: Context, use: EnvUse, call: ast.Call) -> Fix | None:
    envs, module = survey(context), context.module
    has_arguments, stack = bool(call.args or call.keywords), envs.stack(use.held)
    if _reaches_own_method(envs, use) or (
        not has_arguments and any(keyword_of(each.call, "render_mode") for each in stack.makes)
    ):
        return None
    if use.is_inherited and not any(envs.is_wrapper(each.of) for each in use.held.envs if isinstance(each.of, Class)):
        keeps = int(not isinstance(use.node.value, ast.Call))
        return Fix((_without_arguments(module, call, keeps),)) if len(call.args) + len(call.keywords) > keeps else None
    if (close := keyword_of(call, "close")) and ast.unparse(close.value) == "True" and not stack.classes:
        return Fix((rename_attribute(context, use.node, "close"), _without_arguments(module, call)))
    mode = _mode(envs, module, call, use.held)
    if mode and stack.makes and all(chosen_modes(envs).get(site) == mode for site in stack.makes):
        return Fix((_without_arguments(module, call),)) if has_arguments else None
    drawers = [cls for cls in stack.classes if envs.method(cls, "render") or envs.method(cls, "_render")]
    if (
        drawers
        and not stack.has_library_env
        and not use.is_mixed
        and not use.is_inherited
        and not any(map(envs.is_wrapper, drawers))
    ):
        return Fix((rename_attribute(context, use.node, "unwrapped.render"),)) if has_arguments else None
    name, needs = helper(context, "render_as", call)

    def pass_env(listing: Listing) -> None:
        receiver = listing.opening.rpartition(".")[0].rstrip()
        if not use.is_inherited or isinstance(use.node.value, ast.Call):
            listing.insert(0, "self.env" if use.is_inherited else receiver)
        else:
            listing.items[0].text += ".env"
        listing.opening = f"{name}("

    return Fix((reshape(module, call, pass_env),), needs.needs)


def _reaches_own_method(envs: Survey, use: EnvUse) -> bool:
    """The project's `render` methods keep their `mode`, so a direct call works as it stands."""
    skip = int(use.is_inherited and isinstance(use.node.value, ast.Call))
    if use.held.envs and all(envs.sort(each) == "bare" for each in use.held.envs):
        return not envs.stack(use.held).has_library_env
    return bool(use.held.envs) and all(
        isinstance(each.of, Class)
        and any(
            envs.method(base, "render") or envs.method(base, "_render") for base in envs.own_lineage(each.of)[skip:]
        )
        for each in use.held.envs
    )


def _without_arguments(module: Module, call: ast.Call, keep: int = 0) -> Edit:
    def clear(listing: Listing) -> None:
        while len(listing.items) > keep:
            listing.remove(keep)

    return reshape(module, call, clear)


@once
def chosen_modes(envs: Survey) -> dict[Site, str]:
    """The `make` calls whose env is only ever drawn in one mode, with that mode."""
    wishes: list[tuple[set[Site], str | None]] = []
    for module, node in envs.project.mentions("render"):
        call = call_of(module, node)
        held = envs.held(module, node.value) if call and isinstance(node, ast.Attribute) else Held()
        if call and held.envs and (call.args or call.keywords or path_is_old(envs, envs.packages(held)[0])):
            wishes.append((envs.stack(held).makes, _mode(envs, module, call, held)))
    filmed = set()
    for name in ("RecordVideo", "Monitor", "PixelObservationWrapper"):
        for module in envs.project.modules_with(name):
            for call, path in envs.library_calls(module, name):
                wants_none = ast.unparse(argument(call, 2, "video_callable") or call) == "False"
                if (inner := argument(call, 0, "env")) and path.startswith("gym.") and not wants_none:
                    filmed |= envs.stack(envs.held(module, inner)).makes
    modes: dict[Site, set[str | None]] = defaultdict(set, {site: {"rgb_array"} for site in filmed})
    for _ in wishes:  # a call that one of its envs cannot serve needs the helper for all of them
        for sites, mode in wishes:
            is_possible = all(modes[site] <= {mode} and _can_take_mode(envs, site) for site in sites)
            for site in sites:
                modes[site].add(mode if is_possible else None)
    chosen = {site: mode for site, (mode, *others) in modes.items() if mode and not others}
    return {
        site: mode
        for site, mode in {**dict.fromkeys(filmed, "rgb_array"), **chosen}.items()
        if _can_take_mode(envs, site)
    }


def _mode(envs: Survey, module: Module, call: ast.Call, held: Held) -> str | None:
    """None where fixing the mode at `make` would not do what the call did."""
    given, stack = argument(call, 0, "mode"), envs.stack(held)
    if len(call.args) + len(call.keywords) > (given is not None) or held.others or stack.is_open:
        return None
    mode, *others = (envs.constants(module, given) or {None}) if given else {"human"}
    if others or not isinstance(mode, str) or (given is not None and not isinstance(given, ast.Constant)):
        return None
    # With "human", the library's envs draw in every step, so the code must have done that too.
    return (
        mode if mode != "human" or (not stack.classes and _draws_every_step(envs, module, call, stack.makes)) else None
    )


def _draws_every_step(envs: Survey, module: Module, call: ast.Call, makes: set[Site]) -> bool:
    block = module.block(module.statement(call))
    steps = [(where, node) for where, node in envs.project.mentions("step") if isinstance(node, ast.Attribute)]
    own = [(where, node) for where, node in steps if envs.stack(envs.held(where, node.value)).makes & makes]
    return (
        bool(own)
        and isinstance(module.parent(call), ast.Expr)
        and all(where is module and module.statement(node) in block for where, node in own)
    )


def _can_take_mode(envs: Survey, site: Site) -> bool:
    if has_stars(site.call) or keyword_of(site.call, "render_mode"):
        return False
    classes = envs.stack(envs.held(site.module, site.call)).classes
    return all(takes_render_mode(envs, cls) for cls in classes)


RULE = Rule(
    name="gym-render",
    summary="Choose the render mode in `make`, or draw one frame in a mode as `render(mode)` did.",
    description="""\
Where an env is only drawn in one mode, or is filmed by `RecordVideo`, that mode moves into its `make`. `"human"` moves
only if the code drew in every step, because gymnasium then does. All other calls, such as `if show: env.render()`, go
through a helper that draws one frame and leaves the steps alone.""",
    gate="the call passes a mode, or the source is gym before 0.26",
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
    check=check,
    needs_any=("render", "RecordVideo", "Monitor", "PixelObservationWrapper"),
)
