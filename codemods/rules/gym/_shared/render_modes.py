"""Which render mode an env can be given once, when it is made."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, known_argument
from rl_migrate.codemods.analysis.kinds import Class, Site
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.rules.gym._shared.dating import path_is_old
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.human_mode import drawing_condition
from rl_migrate.codemods.rules.gym._shared.mode_parameter import takes_render_mode
from rl_migrate.codemods.rules.gym._shared.order import follows_reset
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of
from rl_migrate.compat.catalogue import gym as rows


class Mode(NamedTuple):
    name: str
    condition: str = ""
    """The test under which the code draws, if it has one."""


@once
def chosen_modes(envs: Survey) -> dict[Site, Mode]:
    """The `make` calls whose env is only ever drawn in one mode, with that mode."""
    wishes: list[tuple[set[Site], Mode | None]] = []
    self_drawn: set[Class] = set()  # A render mode would change what their plain `render()` does.
    for module, node, call in envs.calls_of("render"):
        if not (objects := envs.objects(module, node.value)).envs:
            continue
        is_old, stack = path_is_old(envs, envs.path_of(objects)), envs.stack(objects)
        # In code for gymnasium, a mode that goes straight to the project's own method works as it is.
        is_direct = all(isinstance(each.of, Class) or envs.sort(each) == "bare" for each in objects.envs)
        works = is_direct and is_old is False and any(envs.method(cls, "render") for cls in stack.classes)
        if arguments_of(call) or is_old:
            wishes.append((stack.makes, None if works else fixed_mode(envs, module, call, objects)))
        self_drawn.update(() if arguments_of(call) else objects.classes)
    filmed = {site: Mode("rgb_array") for call in filming_calls(envs) for site in filmed_makes(envs, *call)}
    modes: dict[Site, set[Mode | None]] = defaultdict(set, {site: {mode} for site, mode in filmed.items()})
    for _ in wishes:  # a call that one of its envs cannot serve needs the helper for all of them
        for sites, mode in wishes:
            is_possible = all(modes[site] <= {mode} and _can_take_mode(envs, site) for site in sites)
            for site in sites:
                modes[site].add(mode if is_possible else None)
    chosen = {site: mode for site, (mode, *others) in modes.items() if mode and not others}
    if any(not self_drawn.isdisjoint(envs.own_lineage(cls)) for site in chosen for cls in _classes(envs, site)):
        chosen = {}
    return {site: mode for site, mode in (filmed | chosen).items() if _can_take_mode(envs, site)}


def filming_calls(envs: Survey) -> Iterator[tuple[Module, ast.Call]]:
    """The calls of gym's wrappers that drew frames, and now need the env to have been made for that."""
    for name in ("RecordVideo", "PixelObservationWrapper"):
        for module in envs.project.modules_with(name):
            calls = envs.library_calls(module, name)
            yield from ((module, call) for call, path in calls if path.startswith("gym.") and not envs.kept(path))


def filmed_makes(envs: Survey, module: Module, call: ast.Call) -> set[Site]:
    inner = known_argument(call, 0, "env")
    return envs.stack_at(module, inner).makes if inner else set()


def fixed_mode(envs: Survey, module: Module, call: ast.Call, objects: Objects) -> Mode | None:
    """None where fixing the mode at `make` would not do what the call did."""
    given, stack = known_argument(call, 0, "mode"), envs.stack(objects)
    if len(arguments_of(call)) > (given is not None) or objects.others or stack.is_open:
        return None
    if printed_text(envs, module, call, objects):
        return Mode("ansi") if isinstance(call.func, ast.Attribute) and follows_reset(module, call.func) else None
    if _precedes_reset(module, call, stack.makes) or possible_boards(envs, module, call, objects):
        return None
    mode = string_of(given) if given else "human"
    if mode != "human":
        return Mode(mode) if mode else None
    is_plain = all(envs.is_wrapper(cls) and not envs.hook(cls, "render") for cls in stack.classes)
    condition = drawing_condition(envs, module, call, frozenset(stack.makes)) if is_plain else None
    return None if condition is None else Mode(mode, condition)


def printed_text(envs: Survey, module: Module, call: ast.Call, objects: Objects) -> bool:
    """The call printed a toy text env's board, where today's "human" mode opens a window."""
    stack = envs.stack(objects)
    if not _is_human(envs, module, call) or objects.others:
        return False
    if stack.is_open or any(envs.method(cls, "render") for cls in stack.classes):
        return False
    ids = (each for site in stack.makes for each in envs.ids_of(site) or [""])
    names = [_library_name(envs, str(each)) for each in ids]
    paths = [*stack.built, *(envs.base_of(cls) for cls in stack.classes if not envs.is_wrapper(cls))]
    names += [path.rpartition(".")[2].removesuffix("Env") for path in paths if not stack.makes]
    releases = [rows.table("printed_envs").get(name) for name in names]
    is_gyms = bool(names) and envs.path_of(objects).startswith("gym.")
    return is_gyms and all(each and envs.predates("gym.", each) != "no" for each in releases)


def possible_boards(envs: Survey, module: Module, call: ast.Call, objects: Objects) -> list[str]:
    """The toy text envs that the call printed if it met one. An env that cannot be told may be any that is named."""
    if not _is_human(envs, module, call) or len(arguments_of(call)) > 1:
        return []
    if objects.envs and not envs.path_of(objects).startswith("gym."):
        return []
    stack, table = envs.stack(objects), rows.table("printed_envs")
    ids = [envs.ids_of(site) for site in stack.makes]
    names = {_library_name(envs, str(each)) for known in ids for each in known or ()}
    names.update(path.rpartition(".")[2].removesuffix("Env") for path in stack.built)
    if stack.is_open or not objects.envs or None in ids:
        names.update(name for name in table if any(envs.project.modules_with(name)))
    printed = (name for name in names if name in table and envs.predates("gym.", table[name]) != "no")
    # FrozenLake8x8 has the class of FrozenLake.
    return sorted({min(each for each in table if name.startswith(each)) for name in printed})


def _is_human(envs: Survey, module: Module, call: ast.Call) -> bool:
    given = known_argument(call, 0, "mode")
    return envs.constants(module, given) == {"human"} if given else not (call.args or call.keywords)


def _library_name(envs: Survey, env_id: str) -> str:
    """FrozenLake, both for FrozenLake-v1 and for an id that the project registers for FrozenLakeEnv."""
    entry = next((each.library_entry for each in envs.registrations if env_id in (each.ids or ())), None)
    return env_id.rpartition("-v")[0] if entry is None else re.split("[.:]", entry)[-1].removesuffix("Env")


def _precedes_reset(module: Module, call: ast.Call, makes: set[Site]) -> bool:
    """It follows the `make` with no reset between. gymnasium's wrappers refuse that, and gym's did not."""
    scopes, resets = module.index.scope_at, [module.span(each) for each in module.attributes.get("reset", ())]
    starts = (module.span(each.call) for each in makes if each.module is module and scopes[each.call] is scopes[call])
    return any(not any(start < each < module.span(call) for each in resets) for start in starts)


def _can_take_mode(envs: Survey, site: Site) -> bool:
    if has_stars(site.call) or keyword_of(site.call, "render_mode"):
        return False
    return all(takes_render_mode(envs, cls) for cls in _classes(envs, site))


def _classes(envs: Survey, site: Site) -> set[Class]:
    return envs.stack_at(site.module, site.call).classes
