"""Whether a project plays Atari games, and on which emulator."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.engine.edit_groups import Links
from rl_migrate.codemods.project.document import Document
from rl_migrate.codemods.rules.gym._shared.dating import path_is_old, pins_old_gym
from rl_migrate.codemods.rules.gym._shared.id_makers import Maker, all_makers, may_get
from rl_migrate.codemods.rules.gym._shared.id_sources import ID, configured_ids
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue import gym_atari

REGISTER = "register_atari"
_ROW = rows.table("atari")
_ANY_ID = "Pong-v0"
_WORD = re.compile(rf"{_ROW['words']}|({'|'.join(_ROW['games'].split())})(Deterministic)?")
_FROM_OUTSIDE = ("argv", "parse_args", "parse_known_args", "environ", "getenv", "input")


@once
def _is_for_gym(envs: Survey) -> bool:
    """Beside gymnasium, gym counts if it makes the games: those of gymnasium may already work."""
    if not uses_package(envs.names, "gymnasium"):
        return envs.uses_gym or pins_old_gym(envs)
    makers = (each for each in all_makers(envs) if _may_get_game(envs, each))
    packages = {each.path.partition(".")[0] for each in makers} if envs.uses_gym else set()
    return "gym" in packages and (pins_old_gym(envs) or "gymnasium" not in packages)


def _may_get_game(envs: Survey, maker: Maker) -> bool:
    ids = envs.constants(maker.module, maker.given)
    return ids is None or any(rows.is_atari_id(str(each).rpartition(":")[2]) for each in ids)


def is_old(envs: Survey) -> bool:
    """The code is surely from the time when Atari's ids registered themselves."""
    return _is_for_gym(envs) or envs.predates("gymnasium.", "atari_by_import") == "yes"


def has_old_ale(envs: Survey) -> bool:
    """It is also sure for code that uses the emulator without gym, if that pins it."""
    is_pinned = gym_atari.is_old_pin(envs.versions.declared.get("ale-py", ""))
    return envs.target_has("atari_by_import") and (is_pinned or is_old(envs))


@once
def _shows(envs: Survey, pattern: str) -> bool:
    texts = (envs.project.read(file).decode("utf-8", "replace") for file in envs.project.files)
    configured = (env_id for env_id, *_ in configured_ids(envs.names))
    return any(re.search(pattern, text) for text in (*configured, *texts))


@once
def engines(envs: Survey) -> list[gym_atari.Engine]:
    """Those that the project may have run on. The rewrite keeps the first."""
    if not _is_for_gym(envs):
        return [gym_atari.newest_engine()]
    era, new_api = path_is_old(envs, "gym."), rows.release_of("new_api")
    releases = [each for each in envs.versions.sources["gym"] if era in (None, each < new_api)]
    return gym_atari.engines(releases, envs.versions.declared, lambda pattern: _shows(envs, pattern))


@once
def needs_helper(envs: Survey) -> bool:
    """Today's ale-py would not give what the project had."""
    if engines(envs)[0] is not gym_atari.newest_engine():
        return True
    return envs.target_has("atari_by_import") and is_old(envs) and _shows(envs, _ROW["lost"])


def is_kept(envs: Survey, env_id: str) -> bool:
    """It is a game's, and `register_atari` brings it back."""
    return rows.is_atari_id(env_id) and needs_helper(envs)


def is_served(envs: Survey, program: Collection[Path], env_id: str = _ANY_ID) -> bool:
    """These files register the id already."""
    if any(each in program for each in envs.project.files_with(REGISTER)):
        return True
    modules = (each for each in envs.project.modules_with("ale_py") if each.file in program)
    paths = (envs.names.origins_of(each, one, one.name) for each in modules for one in each.imports)
    is_imported = any(getattr(each, "path", "").partition(".")[0] == "ale_py" for some in paths for each in some)
    return is_imported and not needs_helper(envs) and rows.id_on(env_id, envs.target) is None


def message(envs: Survey, ids: Collection[str]) -> tuple[str, bool]:
    """What the helper does for these ids, and whether the results may differ. Without ids, any game may be played."""
    engine, *others = engines(envs)
    text = f"Atari's ids now make {engine['env']}, which is copied into the project and plays as {_named(engine)} did."
    doubt = _ROW["undated"].format(others=", ".join(dict.fromkeys(map(_named, others)))) if others else ""
    changed = gym_atari.difference(engine, {gym_atari.game_of(each) for each in ids} or {None})
    return " ".join(filter(None, (text, doubt, changed, "It needs gymnasium[atari]."))), bool(doubt or changed)


def _named(engine: gym_atari.Engine) -> str:
    return " ".join([engine["package"], *engine.get("releases", ())[-1:]])


@once
def _links(envs: Survey) -> Links:
    return Links(envs.project)


@once
def _plays(envs: Survey, file: Path) -> bool:
    return any(_speaks_of_atari(envs, each) for each in _links(envs).run_with(file))


@once
def _speaks_of_atari(envs: Survey, file: Path) -> bool:
    """Or of one of its games. What the copied helpers say does not count."""
    words = set(filter(_WORD.fullmatch, envs.project.words(file)))
    if words and isinstance(module := envs.project.load(file), Module) and module.copies.paths:
        line_of, lines = module.document.line_of, module.document.code.splitlines()
        spans = [tuple(map(line_of, module.span(each))) for each in module.copies.paths]
        own = (line for at, line in enumerate(lines, 1) if not any(first <= at <= last for first, last in spans))
        words &= Document(b"\n".join(own)).words
    return bool(words)


@once
def _takes_any_id(envs: Survey, file: Path) -> bool:
    """The project names and registers no env at all, and this program is told one when it is started."""
    is_told = any(not envs.project.words(each).isdisjoint(_FROM_OUTSIDE) for each in _links(envs).run_with(file))
    return is_told and not envs.registrations and not _shows(envs, ID.pattern)


@once
def may_be_played(envs: Survey) -> bool:
    """Anywhere in the project."""
    configured = (env_id for env_id, *_ in configured_ids(envs.names))
    return (
        any(_speaks_of_atari(envs, file) for file in envs.project.files)
        or any(map(rows.is_atari_id, configured))
        or any(may_play(envs, each) for each in all_makers(envs))
    )


def may_play(envs: Survey, maker: Maker) -> bool:
    """Its id is not all in sight, and may be a game's although none can be followed to it."""
    if not is_old(envs) or envs.constants(maker.module, maker.given) is not None:
        return False
    if isinstance(maker.given, ast.JoinedStr):
        start = string_of(maker.given.values[0])
        if start and not start.startswith(("ALE", "ale_py", *_ROW["games"].split())):
            return False
    elif not may_get(envs, maker, _ANY_ID):
        return False
    file, is_required = maker.module.file, not envs.versions.declared.keys().isdisjoint(_ROW["packages"])
    return is_required or _plays(envs, file) or _takes_any_id(envs, file)


def unproved_makers(envs: Survey, module: Module) -> Iterator[Maker]:
    """With the module's reads of the registry, which had Atari's ids from the start."""
    if not envs.target_has("atari_by_import") and not needs_helper(envs):
        return
    if not is_old(envs) or is_served(envs, _links(envs).run_with(module.file)) or keeps_gym(envs.names, module):
        return
    yield from (each for each in all_makers(envs) if each.module is module and may_play(envs, each))
    for node in module.mentions("registry"):
        path = envs.names.path(module, node) or ""
        if path.startswith(("gym.", "gymnasium.")) and _plays(envs, module.file):
            yield Maker(module, node, path, None)
