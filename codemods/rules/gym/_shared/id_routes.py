"""Which of a project's ids get to which calls."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.engine.edit_groups import Links
from rl_migrate.codemods.engine.fallbacks.branches import Branches
from rl_migrate.codemods.rules.base import Answer
from rl_migrate.codemods.rules.gym._shared import atari
from rl_migrate.codemods.rules.gym._shared.dating import is_written_for_gymnasium
from rl_migrate.codemods.rules.gym._shared.id_makers import Maker, all_makers, may_get
from rl_migrate.codemods.rules.gym._shared.id_sources import (
    VERSIONS,
    configured_ids,
    filled,
    numbered,
    reads_version,
    scripts_in,
    templates,
    written_ids,
)
from rl_migrate.codemods.rules.gym._shared.id_uses import IdUses
from rl_migrate.codemods.rules.gym._shared.restoring import restoration
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, Survey, once
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.pins.folders import is_project


@dataclass
class Route:
    id: str
    file: str
    """Where the id is written."""
    module: Module | None = None
    node: ast.AST | None = None
    """Its expression. For an id of a configuration that has no maker, the import of what may make it."""
    makers: list[Maker] = field(default_factory=list)
    foreign: str = ""
    """Without a maker, the library call that may be one."""
    is_only_made: bool = False
    """It is a literal, and nothing else depends on its text."""


@once
def routes(envs: Survey) -> list[Route]:
    return list(_Finder(envs).routes())


def registers(module: Module, node: ast.AST) -> bool:
    """The node is the key of `registry[id] = ...`."""
    parent = module.parent(node)
    is_stored = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store)
    return is_stored and last_name(vars(parent)["value"]) in ("registry", "env_specs")


def _is_test(module: Module) -> bool:
    return module.file.stem.startswith("test_") or module.file.stem.endswith(("_test", "conftest"))


class _Finder:
    def __init__(self, envs: Survey) -> None:
        self._envs, self._project, self._names = envs, envs.project, envs.names
        self._branches = self._names.shared(Branches, envs.versions)
        self._program = cache(Links(envs.project).run_with)
        self._needs_something = cache(self._is_affected)
        self._made_from = cache(lambda key: IdUses(envs, set(envs.project.files)).of_entry(key).makers)
        self._reads_spec_ids = cache(self._has_spec_ids)

    def routes(self) -> Iterator[Route]:
        modules = {module for word in (*VERSIONS, "make") for module in self._project.modules_with(word)}
        for module in sorted(modules, key=lambda each: each.file):
            found: list[tuple[ast.AST, str]] = list(written_ids(module))
            found += [(node, each) for node, each in numbered(module) if self._age(each) != "no"]
            for node, template in templates(module):
                loaded = map(self._project.load, sorted(self._program(module.file)))
                ids = sorted(filled(template, (each for each in loaded if isinstance(each, Module))))
                found += [(node, each) for each in ids if rows.is_atari_id(each) or not self._is_outlived(each)]
            own = {module.statement(node) for node, _ in found if registers(module, node)}
            for node, env_id in found:
                if self._needs_something(env_id) and module.statement(node) not in own:
                    yield from self._from_code(module, node, env_id)
        for env_id, file, key, scripts in configured_ids(self._names):
            if self._needs_something(env_id) and not self._is_left_over(env_id):
                yield from self._from_configuration(env_id, file, key, scripts)

    def _is_affected(self, env_id: str) -> bool:
        if atari.is_kept(self._envs, env_id):
            return not self._is_registered(env_id)
        if change := rows.id_on(env_id, self._envs.target):
            is_kept = change.kept_by and uses_package(self._names, change.kept_by)
            return not is_kept and not self._is_registered(env_id)
        is_atari = rows.is_atari_id(env_id) and self._envs.target_has("atari_by_import")
        is_changed = env_id in rows.table("changed_envs") or any(
            restoration(self._envs, env_id, each).row for each in PACKAGES if uses_package(self._names, each)
        )
        return (is_atari or is_changed) and not self._is_registered(env_id)

    def _is_registered(self, env_id: str) -> bool:
        """By the project, perhaps through a function of its own."""
        calls = ((module, module.parent(node)) for module, node in self._project.mentions("register"))
        written = (string_of(argument(call, 0, "id")) for _, call in calls if isinstance(call, ast.Call))
        return env_id in written or any(env_id in (each.ids or ()) for each in self._envs.registrations)

    def _is_stored(self, env_id: str, program: set[Path]) -> bool:
        modules = (each for each in self._project.modules_with("registry") if each.file in program)
        return any(text == env_id and registers(each, node) for each in modules for node, text in written_ids(each))

    def _from_code(self, module: Module, node: ast.AST, env_id: str) -> Iterator[Route]:
        program = self._program(module.file)
        if self._is_served(env_id, program) or self._branches.is_skipped(module, node):
            return
        uses = IdUses(self._envs, program).of(module, node)
        makers = set(uses.makers)
        if self._is_outlived(env_id) and _is_test(module):
            makers = {each for each in makers if _is_test(each.module)}  # The test passes, so it never gets further.
        if not makers and self._project.outermost_package(module.file.parent) and keeps_gym(self._names, module):
            return  # A library for both gym and gymnasium names the ids of many releases.
        if uses.is_lost:
            near = [each for each in all_makers(self._envs) if each.module.file in program]
            scripts = scripts_in(" ".join(text for _, text in module.strings))
            # With none, it may leave through a command line or a computed import.
            makers.update(self._unseen(env_id, near or self._started(scripts)))
        elif not makers:
            makers.update(self._expecting(env_id, module, uses))
        for key in uses.saved_as:
            makers.update(self._unseen(env_id, list(self._made_from(key))))
        route = Route(env_id, module.file.relative_to(self._project.root).as_posix(), module, node, list(makers))
        is_literal = isinstance(node, ast.Constant) and node.value == env_id and module.string_span(node) is not None
        if uses.makers:
            is_literal = is_literal and not self._is_stored(env_id, program)
            route.is_only_made = is_literal and not (uses.is_label or uses.is_lost or self._reads_spec_ids(module.file))
        elif uses.foreign and self._age(env_id) != "no" and not self._is_left_over(env_id):
            route.foreign = min(uses.foreign)
        if route.makers or route.foreign:
            yield route

    def _from_configuration(self, env_id: str, file: str, key: str, scripts: tuple[str, ...]) -> Iterator[Route]:
        root = self._project.root
        home = next((each for each in (root / file).parents if each == root or self._is_subproject(each)), root)
        near = [each for each in self._started(scripts) if each.module.file.is_relative_to(home)]
        by_key = (each for each in near if key and may_get(self._envs, each, env_id) and each in self._made_from(key))
        if makers := self._unseen(env_id, near) or list(by_key):
            unserved = [each for each in makers if not self._is_served(env_id, self._program(each.module.file))]
            yield Route(env_id, file, makers=unserved)
        elif self._age(env_id) != "no":
            for package in rows.table("id_receivers")["read_configurations"]:
                for module in self._project.modules_with(package):
                    imports = [each.node for each in module.imports if self._leads_to(module, each.node, package)]
                    if imports and not self._is_served(env_id, self._program(module.file)):
                        yield Route(env_id, file, module, imports[0], foreign=package)
                        return

    def _started(self, scripts: tuple[str, ...]) -> list[Maker]:
        """The makers of the programs with these names; all of them, if none of those has any."""
        files = {each for file in self._project.files if file.stem in scripts for each in self._program(file)}
        return [each for each in all_makers(self._envs) if each.module.file in files] or all_makers(self._envs)

    def _is_subproject(self, folder: Path) -> bool:
        return is_project(folder) and any(each.is_relative_to(folder) for each in self._project.files)

    def _leads_to(self, module: Module, alias: ast.AST, package: str) -> bool:
        written = getattr(module.parent(alias), "module", None) or vars(alias)["name"]
        return written.partition(".")[0] == package and isinstance(self._names.module_named(module, package), External)

    def _is_served(self, env_id: str, program: set[Path]) -> bool:
        own = (each for each in self._envs.registrations if each.site.module.file in program)
        if self._is_outlived(env_id) and any(each.is_telling and each.may_have(env_id) for each in own):
            return True
        return rows.is_atari_id(env_id) and atari.is_served(self._envs, program, env_id)

    def _unseen(self, env_id: str, makers: list[Maker]) -> list[Maker]:
        if self._is_left_over(env_id):
            return []
        return [each for each in makers if self._age(env_id, each) != "no" and may_get(self._envs, each, env_id)]

    def _expecting(self, env_id: str, module: Module, uses: IdUses) -> list[Maker]:
        """A test for the id shows that a user may give it, unless the module is ready for its successor too."""
        change, program = rows.id_on(env_id, self._envs.target), self._program(module.file)
        if change and any(text == change.new for _, text in module.strings):
            return []
        makers: list[Maker] = []
        for where, other in uses.matched:
            if isinstance(other, ast.Attribute) and other.attr == "id" and reads_version(where, other):
                makers += [each for each in all_makers(self._envs) if each.module.file in program]
            else:
                makers += IdUses(self._envs, program).of_the_same_variable(where, other).makers
        old = [each for each in makers if each.path.startswith("gym.") or self._age(env_id, each) == "yes"]
        return self._unseen(env_id, old)

    def _age(self, env_id: str, maker: Maker | None = None) -> Answer:
        """Whether the code is from a time when the id worked."""
        change = rows.id_on(env_id, self._envs.target)
        package = maker.path.partition(".")[0] if maker else ""
        is_gym = package == "gym" or (package != "gymnasium" and not uses_package(self._names, "gymnasium"))
        return self._envs.predates(
            "gym." if is_gym else "gymnasium.", str(change.since) if change else "atari_by_import"
        )

    def _is_outlived(self, env_id: str) -> bool:
        """The code is written for gymnasium, and no release that it declares has the id."""
        return self._age(env_id) == "no" and is_written_for_gymnasium(self._envs)

    def _is_left_over(self, env_id: str) -> bool:
        """The project runs on a release that lacks the id, or provides the id itself, so a guess at a route is moot."""
        if self._age(env_id) == "yes" or not is_written_for_gymnasium(self._envs):
            return False
        # A range that is open from an earlier major release may just be old. A ceiling shows what was tried.
        declared = self._envs.versions.sources["gymnasium"]
        is_tried = declared[0].major == self._envs.target.major or declared[-1] < catalogue.releases("gymnasium")[-1]
        return (
            is_tried
            or self._is_outlived(env_id)
            or self._is_served(env_id, set(self._project.files))
            or any(each.prefix and each.may_have(env_id) for each in self._envs.registrations)
        )

    def _has_spec_ids(self, file: Path) -> bool:
        modules = (each for each in self._project.modules_with("spec") if each.file in self._program(file))
        return any(reads_version(module, node) for module in modules for node in module.attributes.get("id", ()))
