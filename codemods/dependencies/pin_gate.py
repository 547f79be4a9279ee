"""Whether anything is left open for a package, so that its pin must stay."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.analysis.models.kept_gym import homes_of_both
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.dependencies.needs import GROUPS, waits_for_pin
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.ignores import covers, skips_unparsed
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.project.reading import open_document
from rl_migrate.codemods.report import HELD_BACK, Finding, Report
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.packages import ALWAYS_NEED_GYM, LEFT_GYM
from rl_migrate.compat.catalogue.stack import modules_that_need_gym
from rl_migrate.compat.pins.reading import Pin, home_of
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
    _imports: dict[Sequence[str], list[tuple[Path, str, bool]]] = field(default_factory=dict)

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

    def reason_to_keep_gym(self, file: Path, requirements: Sequence[Pin], everywhere: Sequence[Pin]) -> str | None:
        """A folder that requires gym for itself is installed by itself, so its needs are not another's."""
        for pin in sorted(requirements, key=lambda each: each.file != file):
            if pin.package in ALWAYS_NEED_GYM and not pin.is_optional:
                return f"{pin.package}{pin.specifier} in {label_of(pin.file)} needs it"
        gyms = [pin for pin in requirements if pin.package == "gym"]
        own = {home_of(pin.file) for pin in gyms}
        homes = {home_of(pin.file) for pin in everywhere if pin.package == "gym"}
        reported = {each.path for each in self.report.findings if each.rule == "gym-import" and each.kind == "manual"}
        for importer, name, is_optional in self._importers("gym", *modules_that_need_gym()):
            home = next((folder for folder in importer.parents if folder in homes), None)
            # An import of something that gymnasium lacks has its finding, and is no reason to install gym.
            needs_gym = label_of(importer) not in reported if name == "gym" else not is_optional
            if needs_gym and (home is None or home in own):
                return f"{label_of(importer)} still imports {name}"
        for folder in map(Path, sorted(homes_of_both(self.names))):
            if any(folder.is_relative_to(home) for home in own):
                return f"{label_of(folder)} supports it beside gymnasium"
        is_old = any(is_below(pin.specifier, catalogue.releases("gym")[-1]) for pin in gyms)
        if any(pin.package == "gymnasium" for pin in requirements) and not is_old and not self.moves_to_gymnasium:
            return "it is required beside gymnasium, so another package may be what needs it"
        is_wrapped = self._mends_torchrl and self.names.project.has_any("GymEnv") and not any(self._open(TORCH_STACK))
        is_served = any(
            pin.package in LEFT_GYM and is_below(pin.specifier, Version(LEFT_GYM[pin.package])) for pin in requirements
        )
        if self.names.project.files and not is_wrapped and not is_served and not self.imports("gymnasium"):
            return "the project does not import it, so another package may be what needs it"
        return None

    @cached_property
    def moves_to_gymnasium(self) -> bool:
        """This run makes the code depend on it."""
        mended = {each.rule for each in self.report.findings if each.fixed}
        # Those edits are for the libraries' gymnasium releases.
        is_for_library = any(covers(group, rule) for group in ("pettingzoo", "sb3") for rule in mended)
        return is_for_library or ("gym-import" in mended and self.imports("gymnasium"))

    def imports(self, module: str) -> bool:
        return bool(self._importers(module))

    @cached_property
    def code(self) -> str:
        """All that may name an env after the rewrite, without comments."""
        project, rewritten = self.names.project, {change.file: change.after for change in self.report.changes}
        home = Path(os.path.commonpath(self.served)) if self.served[1:] else project.root
        is_alone = len(self.served) == 1 and project.files[1:]
        texts = [] if is_alone else [text for file, text in project.configurations() if file.is_relative_to(home)]
        for file in self.served:
            with suppress(UnreadableError):
                texts.append(open_document(file, rewritten.get(file) or project.read(file)).code.decode())
        return re.sub(r"(?m)(^|\s)#.*", "", "\n".join(texts))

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

        if self.report.failures or any(HELD_BACK in each.message for each in self.report.findings):
            yield "the run is incomplete"
        for rule in sorted(filter(is_own, self.turned_off)):
            yield f"the rule {rule} is turned off"
        own = [each for each in self.report.findings if is_own(each.rule)]
        # Once any code has moved the pins follow it, and todo comments keep the other findings open.
        has_moved = any(each.fixed for each in own) or self._is_ahead_of_pins
        is_under_way = any(each.fixed and covers(group, each.rule) for each in self.report.findings for group in GROUPS)
        for finding in own:
            if not has_moved and not is_under_way and not finding.from_todo:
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

    def _importers(self, *modules: str) -> list[tuple[Path, str, bool]]:
        """After the rewrite, each with whether it goes on when the import fails."""
        if modules not in self._imports:
            self._imports[modules] = list(self._find_importers(modules))
        return self._imports[modules]

    def _find_importers(self, modules: Sequence[str]) -> Iterator[tuple[Path, str, bool]]:
        project, rewritten = self.names.project, {change.file: change.after for change in self.report.changes}
        statement = rf"(?:from|import(?:(?:[\w. \t]|\\\r?\n)+,)*)[\s\\]*({'|'.join(modules)})\b"
        for file in project.files:
            after = rewritten.get(file)
            names = set(re.findall(statement.encode(), project.read(file) if after is None else after))
            # Parsing is the cost, and a project may itself be one of these packages.
            if any(project.find(file, name.decode()) is None for name in names):
                module = project.load(file) if after is None else Module(file, open_document(file, after))
                if isinstance(module, Module):
                    yield from ((file, *found) for found in self._imported(module, modules))

    def _imported(self, module: Module, modules: Sequence[str]) -> list[tuple[str, bool]]:
        paths = [(alias.name, node) for node in module.all(ast.Import) for alias in node.names]
        froms = [(node.module or "", node) for node in module.all(ast.ImportFrom) if not node.level]
        tops = [(top, node) for path, node in (*paths, *froms) if (top := path.partition(".")[0]) in modules]
        found = {(top, any(isinstance(each, ast.Try) for each in module.ancestors(node))) for top, node in tops}
        return sorted(each for each in found if isinstance(self.names.module_named(module, each[0]), External))
