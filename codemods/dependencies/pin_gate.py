"""Whether anything is left open for a package, so that its pin must stay."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rl_migrate.codemods.analysis.models.kept_gym import homes_of_both
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.dependencies.needs import waits_for_pin
from rl_migrate.codemods.dependencies.pin_targets import listed_in
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.ignores import covers, skips_unparsed
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.project.reading import open_document
from rl_migrate.codemods.report import Finding, Report
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.stack import NEEDS_GYM, modules_that_need_gym
from rl_migrate.compat.pins.reading import Reading, home_of
from rl_migrate.compat.pins.syntax import is_below

TORCH_STACK = ("tensordict", "torch", "torchrl")
# The modules of a package, which are also the groups of its rules.
_MODULES = {
    **dict.fromkeys(("gym", "gymnasium"), ("gym", "gymnasium")),
    **dict.fromkeys(TORCH_STACK, TORCH_STACK),
    "numpy": ("numpy",),
}
# A file can drive an env without importing anything.
_ENV_CALL = re.compile(rb"\.(?:step|reset)\(")


@dataclass(frozen=True)
class Gate:
    names: Names
    report: Report
    """What the other rules made of the project."""
    examined: Collection[Path]
    covered: Collection[Path]
    """The files among those that went through the rules."""
    unsearched: Sequence[Path]
    turned_off: Collection[str]
    served: Sequence[Path]
    """The code that runs on the pins in question."""
    left_out: Callable[[], Mapping[Path, Sequence[Finding]]]
    """What the rules would find in the files that are not part of the run."""

    def for_files(self, files: Collection[Path]) -> Gate:
        labels = set(map(label_of, files))
        report = replace(self.report, findings=tuple(each for each in self.report.findings if each.path in labels))
        return replace(self, report=report, served=[file for file in self.served if file in files])

    def reason_to_stay(self, package: str) -> str | None:
        return next(self._open(_MODULES[package]), None)

    def reason_to_keep_bound(self, package: str) -> str | None:
        """A higher bound would hide the findings of a file that this run cannot mark."""
        for file in (each for each in self.served if each not in self.examined):
            if any(covers(group, each.rule) for each in self.left_out().get(file, ()) for group in _MODULES[package]):
                return f"{label_of(file)} has findings and was not part of this run"
        return None

    def reason_to_keep_gym(self, file: Path, reading: Reading) -> str | None:
        """A folder that requires gym for itself is installed by itself, so its needs are not another's."""
        requirements = reading.installed_with(file)
        for pin in listed_in(NEEDS_GYM, sorted(requirements, key=lambda each: each.file != file)):
            return f"{pin.package}{pin.specifier} in {label_of(pin.file)} needs it"
        gyms = [pin for pin in requirements if pin.package == "gym"]
        own = {home_of(pin.file) for pin in gyms}
        homes = {home_of(pin.file) for pin in reading.pins if pin.package == "gym"}
        for importer, name in self._importers_of_gym:
            home = next((folder for folder in importer.parents if folder in homes), None)
            if home is None or home in own:
                return f"{label_of(importer)} still imports {name}"
        for folder in map(Path, sorted(homes_of_both(self.names))):
            if any(folder.is_relative_to(home) for home in own):
                return f"{label_of(folder)} supports it beside gymnasium"
        is_old = any(is_below(pin.specifier, catalogue.releases("gym")[-1]) for pin in gyms)
        if any(pin.package == "gymnasium" for pin in requirements) and not is_old and not self.moves_to_gymnasium:
            return "it is required beside gymnasium, so another package may be what needs it"
        is_wrapped = self._mends_torchrl and self.names.project.has_any("GymEnv") and not any(self._open(TORCH_STACK))
        if self.names.project.files and not is_wrapped and not self._imports_gymnasium:
            return "the project does not import it, so another package may be what needs it"
        return None

    @cached_property
    def moves_to_gymnasium(self) -> bool:
        """This run makes the code depend on it."""
        is_mended = any(each.fixed and each.rule == "gym-import" for each in self.report.findings)
        return is_mended and self._imports_gymnasium

    def reason_to_doubt(self, versions: Versions) -> str | None:
        """With a range for the source, a run may be silent only because an earlier one took the evidence away."""
        series = [{release.release[:2] for release in versions.sources[package]} for package in catalogue.PACKAGES]
        is_known = 1 in map(len, series) or self._mends_torchrl or self._is_ahead_of_pins
        return None if is_known else "pass --from to say which release the code was written for"

    @cached_property
    def _is_ahead_of_pins(self) -> bool:
        return any(map(waits_for_pin, self.report.findings))

    @cached_property
    def _mends_torchrl(self) -> bool:
        return any(each.fixed and covers("torchrl", each.rule) for each in self.report.findings)

    def _open(self, modules: Sequence[str]) -> Iterator[str]:
        def is_own(rule: str) -> bool:
            return any(covers(group, rule) for group in modules)

        if self.report.failures:
            yield "the run is incomplete"
        for rule in sorted(filter(is_own, self.turned_off)):
            yield f"the rule {rule} is turned off"
        own = [each for each in self.report.findings if is_own(each.rule)]
        # Once code has moved the pin follows it, and todo comments keep the other findings open.
        has_moved = any(each.fixed for each in own) or self._is_ahead_of_pins
        for finding in own:
            if not has_moved and not finding.from_todo:
                yield f"findings are left, the first at {finding.path}:{finding.line}"
        for folder in self.unsearched:
            yield f"{label_of(folder)} was not migrated"
        project = self.names.project
        for file in (each for each in self.served if each not in self.covered):
            try:
                data = project.read(file).replace(b"\0", b"")  # UTF-16
            except UnreadableError:
                yield f"{label_of(file)} cannot be read"
                continue
            drives_env = "gym" in modules and _ENV_CALL.search(data) is not None
            if not (drives_env or re.search(rf"\b(?:{'|'.join(modules)})\b".encode(), data)):
                continue
            module = project.load(file)
            is_passed_over = file not in self.examined or skips_unparsed(data)
            if not isinstance(module, Module):
                yield f"{label_of(file)} may use it and cannot be read"
            elif is_passed_over and (drives_env or self._imported(module, modules)):
                has_work = not has_moved or any(is_own(each.rule) for each in self.left_out().get(file, ()))
                if has_work:
                    yield f"{label_of(file)} may use it and was not part of this run"
        # A file can read the keys of a batch without importing anything.
        if has_moved and modules == TORCH_STACK and (reason := self.reason_to_keep_bound("torchrl")):
            yield reason

    @cached_property
    def _importers_of_gym(self) -> list[tuple[Path, str]]:
        return list(self._importers(("gym", *modules_that_need_gym())))

    @cached_property
    def _imports_gymnasium(self) -> bool:
        return any(self._importers(("gymnasium",)))

    def _importers(self, modules: Sequence[str]) -> Iterator[tuple[Path, str]]:
        """After the rewrite."""
        project, rewritten = self.names.project, {change.file: change.after for change in self.report.changes}
        statement = rf"(?:from|import(?:(?:[\w. \t]|\\\r?\n)+,)*)[\s\\]*({'|'.join(modules)})\b"
        for file in project.files:
            after = rewritten.get(file)
            names = set(re.findall(statement.encode(), project.read(file) if after is None else after))
            # Parsing is the cost, and a project may itself be one of these packages.
            if any(project.find(file, name.decode()) is None for name in names):
                module = project.load(file) if after is None else Module(file, open_document(file, after))
                if isinstance(module, Module):
                    yield from ((file, name) for name in self._imported(module, modules))

    def _imported(self, module: Module, modules: Sequence[str]) -> list[str]:
        paths = [alias.name for statement in module.all(ast.Import) for alias in statement.names]
        paths += [statement.module or "" for statement in module.all(ast.ImportFrom) if not statement.level]
        tops = sorted({path.partition(".")[0] for path in paths}.intersection(modules))
        return [top for top in tops if isinstance(self.names.module_named(module, top), External)]
