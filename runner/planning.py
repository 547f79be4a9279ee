"""Applies the codemods, in memory, to a program's project and to the packages named with it."""

from __future__ import annotations

import importlib.util
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.machinery import PathFinder
from pathlib import Path

from packaging.requirements import Requirement

from rl_migrate.codemods import migrate_source
from rl_migrate.codemods.dependencies.python import PYTHONS
from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options
from rl_migrate.codemods.project import roots
from rl_migrate.codemods.project.discovery import discover
from rl_migrate.codemods.project.settings import read_settings
from rl_migrate.codemods.report import Finding, Report
from rl_migrate.compat.installed import installed_version
from rl_migrate.compat.pins.folders import INSTALL_FOLDERS, is_common_ground
from rl_migrate.runner.examining import examine, source_specifiers
from rl_migrate.runner.launching import Program
from rl_migrate.runner.misfits import step_misfits
from rl_migrate.runner.plan import Plan, Rewrite
from rl_migrate.shims._core.installation import import_names
from rl_migrate.shims._core.legacy import Scope, declared_source
from rl_migrate.shims._core.notices import Notice
from rl_migrate.shims._core.source import PACKAGES, Source

# The last one only reports, and its shim restores the behaviour or warns by itself.
_NEEDLESS = ("ignore-comment", "pins", "typing-builtins", "typing-union", "unreadable", "torchrl-undeclared-state")


@dataclass(frozen=True)
class _Part:
    scope: Scope
    rewrites: dict[str, Rewrite]
    notes: tuple[str, ...]


def make_plan(
    program: Program, options: Options, packages: Sequence[str] = (), progress: engine.Progress | None = None
) -> Plan:
    """Of the options, `source` and `unsafe_fixes` matter most. The target is what is installed."""
    script = None if program.is_module else Path(program.name)
    root = roots.find_root(script or Path.cwd())
    try:
        names = import_names(packages)
    except ValueError as error:
        raise UsageError(f"--package: {error}") from None
    search = [str(script.resolve().parent if script else Path.cwd()), *sys.path]
    places = {name: _package_paths(name, search) for name in names}
    options = replace(options, target=tuple(_installed_targets()), ignore=(*options.ignore, *_NEEDLESS))
    options = replace(options, writes_todos=False, modernizes=False)
    scope = Scope(root, origin=str(script.absolute()) if script else None)
    project = _part(scope, _project_paths(root, script), options, progress)
    parts = [project]
    for name, paths in places.items():
        scope = Scope(None, (name,))
        inherited = _inherited(project.scope, scope)
        parts.append(_part(scope, paths, replace(options, source=(*inherited, *options.source)), progress))
    rewrites = {file: rewrite for part in parts for file, rewrite in part.rewrites.items()}
    notes = tuple(note for part in parts for note in part.notes)
    return Plan(tuple(part.scope for part in parts), rewrites, notes=notes)


def _project_paths(root: Path, script: Path | None) -> list[Path]:
    own = [script] if script and (script.suffix == ".py" or _has_shebang(script)) else []
    if is_common_ground(root) or root.name in INSTALL_FOLDERS:  # Its folders are unrelated.
        return [*own, *([] if root.name in INSTALL_FOLDERS else filter(Path.is_file, root.glob("*.py")))]
    return [root, *own]


def _has_shebang(script: Path) -> bool:
    return script.is_file() and re.match(rb"#!.*python", script.read_bytes()) is not None


def _package_paths(name: str, search: list[str]) -> list[Path]:
    """Without importing it, or the packages above it."""
    top, *below = name.split(".")
    spec = PathFinder.find_spec(top, search) or importlib.util.find_spec(top)
    places = [Path(each) for each in spec.submodule_search_locations or filter(None, [spec.origin])] if spec else []
    for part in below:
        places = [each for place in places for each in (place / part, place / f"{part}.py")]
    places = [each for each in places if each.is_dir() or (each.suffix == ".py" and each.is_file())]
    if not places:
        raise UsageError(f"--package: no Python package is imported as {name!r}; give the name that follows `import`")
    return places


def _installed_targets() -> Iterator[str]:
    yield "python=={}.{}".format(*min(sys.version_info[:2], PYTHONS[-1].release))
    for package in PACKAGES:
        if package != "gym" and (version := installed_version(package)):
            yield f"{package}=={Source.parse(package, version.public).releases[-1]}"


def _inherited(project: Scope, package: Scope) -> Iterator[str]:
    """The project's release stands in for a package's own, unless the package's metadata rules it out."""
    for library in PACKAGES:
        theirs, own = declared_source(library, [project]), declared_source(library, [package], package.packages[0])
        if len(theirs.releases) == 1 and len(own.releases) > 1 and theirs.releases[0] in own.releases:
            yield f"{library}=={theirs.exact or theirs.releases[0]}"


def _part(scope: Scope, paths: list[Path], options: Options, progress: engine.Progress | None) -> _Part:
    if not paths:
        migrate_source("", source=options.source)  # Refuses a wrong --from, as a run on files would.
        return _Part(replace(scope, releases=_stated(options)), {}, ())
    root = roots.find_root(paths[0])
    files = [each for each in discover(paths, root, read_settings(root).options.exclude).targets if _is_module(each)]
    report = examine(paths, files, options, progress)
    changes = {str(change.file): change for change in report.changes}
    findings: dict[str, list[Finding]] = {}
    for finding in report.findings:
        findings.setdefault(os.path.realpath(finding.path), []).append(finding)
    rewrites = {}
    for file in map(str, files):
        change, found = changes.get(file), findings.get(file, [])
        rewrites[file] = Rewrite(
            change.before if change else None,
            change.after if change else None,
            tuple(Notice(file, each.line, each.rule, each.message, True) for each in found if each.fixed),
            tuple(
                _open(file, each) for each in found if not each.fixed or (each.differs and each.rule != "torch-load")
            ),
        )
    # A file on which a rule failed is left to the shims alone.
    failed = {os.path.realpath(failure.partition(": ")[0]) for failure in report.failures} - changes.keys()
    rewrites = {file: rewrite for file, rewrite in rewrites.items() if file not in failed}
    notes = (*report.failures, *step_misfits(paths, files, options, report))
    return _Part(replace(scope, releases={**_chosen(scope, report), **_stated(options)}), rewrites, notes)


def _is_module(file: Path) -> bool:
    return file.suffix in (".py", ".pyw", "")


def _open(file: str, finding: Finding) -> Notice:
    held_back = finding.kind == "unsafe" and not finding.fixed
    hint = " `run --unsafe-fixes` makes this change." if held_back else ""
    return Notice(file, finding.line, finding.rule, finding.message + hint, False)


def _stated(options: Options) -> dict[str, str]:
    requirements = map(Requirement, options.source)
    return {each.name.lower(): str(each.specifier) for each in requirements if each.name.lower() in PACKAGES}


def _chosen(scope: Scope, report: Report) -> Mapping[str, str]:
    """The releases about which the codemods, which read all of the code, know more than the pins say."""
    module = next(iter(scope.packages), "")
    return {
        package: specifier
        for package, specifier in source_specifiers(report).items()
        if (source := Source.parse(package, specifier)).is_known
        and source.releases != declared_source(package, [scope], module).releases
    }
