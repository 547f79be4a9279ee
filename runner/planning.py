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
from packaging.version import Version

from rl_migrate.codemods import migrate_source
from rl_migrate.codemods.dependencies.python import PYTHONS
from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options
from rl_migrate.codemods.project import roots
from rl_migrate.codemods.project.discovery import discover
from rl_migrate.codemods.project.reading import is_notebook
from rl_migrate.codemods.project.settings import read_settings
from rl_migrate.codemods.report import Change, Finding, Report
from rl_migrate.compat.catalogue import module_of
from rl_migrate.compat.installed import installed_version
from rl_migrate.compat.pins.folders import INSTALL_FOLDERS, is_common_ground
from rl_migrate.compat.pins.releases import is_note_on_later_release, notes_on_later_installs
from rl_migrate.runner.bridging import packages_to_bridge, with_former_gym, without_served
from rl_migrate.runner.examining import examine, known_release, source_specifiers
from rl_migrate.runner.launching import Program
from rl_migrate.runner.misfits import step_misfits
from rl_migrate.runner.notebook_script import notebook_script, read_notebook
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
    notebook = read_notebook(Path(program.name)) if program.is_notebook else None
    try:
        names = import_names(packages)
    except ValueError as error:
        raise UsageError(f"--package: {error}") from None
    search = [str(script.resolve().parent if script else Path.cwd()), *sys.path]
    places = {name: _package_paths(name, search) for name in names}
    found = ((name, installed_version(module_of(name))) for name in PACKAGES if name != "gym")
    installed = {name: version for name, version in found if version}
    options = replace(options, target=tuple(_as_targets(installed)), ignore=(*options.ignore, *_NEEDLESS))
    options = replace(options, writes_todos=False, modernizes=False)
    scope = Scope(root, origin=str(script.absolute()) if script else None)
    project = _part(scope, _project_paths(root, script), options, progress, script if notebook else None)
    bridged = packages_to_bridge(places, list(project.rewrites))
    if bridged and "gym" not in _stated(options):
        project = replace(project, scope=with_former_gym(project.scope, list(project.rewrites)))
    parts = [project]
    for name, paths in places.items():
        scope = Scope(None, (name,))
        inherited = _inherited(project.scope, scope, installed)
        parts.append(_part(scope, paths, replace(options, source=(*inherited, *options.source)), progress))
    rewrites = {file: without_served(each, names) for part in parts for file, each in part.rewrites.items()}
    notes = (*notes_on_later_installs(installed), *dict.fromkeys(note for part in parts for note in part.notes))
    cells = notebook.cells if notebook else None
    return Plan(tuple(part.scope for part in parts), rewrites, notes, cells, program.runs_shell, bridged)


def _project_paths(root: Path, script: Path | None) -> list[Path]:
    own = [script] if script and (script.suffix == ".py" or is_notebook(script) or _has_shebang(script)) else []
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


def _as_targets(installed: Mapping[str, Version]) -> Iterator[str]:
    yield "python=={}.{}".format(*min(sys.version_info[:2], PYTHONS[-1].release))
    for package, version in installed.items():
        yield f"{package}=={Source.parse(package, version.public).releases[-1]}"


def _inherited(project: Scope, package: Scope, installed: Mapping[str, Version]) -> Iterator[str]:
    """The project's release stands in for a package's own, unless the package's metadata rules it out."""
    for library in PACKAGES:
        theirs, own = declared_source(library, [project]), declared_source(library, [package], package.packages[0])
        is_ahead = library in installed and theirs.releases[0].release > installed[library].release
        if len(theirs.releases) == 1 and len(own.releases) > 1 and theirs.releases[0] in own.releases and not is_ahead:
            yield f"{library}=={known_release(library, theirs.exact or theirs.releases[0])}"


def _part(
    scope: Scope, paths: list[Path], options: Options, progress: engine.Progress | None, notebook: Path | None = None
) -> _Part:
    if not paths:
        migrate_source("", source=options.source)  # Refuses a wrong --from, as a run on files would.
        return _Part(replace(scope, releases=_stated(options)), {}, ())
    root = roots.find_root(paths[0])
    targets = discover(paths, root, read_settings(root).options.exclude).targets
    files = [file for file in targets if _is_module(file) or (notebook and file == notebook.resolve())]
    report = examine(paths, files, options, progress)
    changes = {str(change.file): change for change in report.changes}
    findings: dict[str, list[Finding]] = {}
    for finding in report.findings:
        findings.setdefault(os.path.realpath(finding.path), []).append(finding)
    rewrites: dict[str, Rewrite] = {}
    for file in map(str, sorted(files, key=is_notebook)):  # What a cell writes replaces the module on disk.
        change, found = changes.get(file), findings.get(file, [])
        if is_notebook(Path(file)):
            rewrites |= _notebook_rewrites(Path(file), change, found)
        else:
            rewrites[file] = _rewrite(file, change.before if change else None, change.after if change else None, found)
    # A file on which a rule failed is left to the shims alone.
    failed = {os.path.realpath(failure.partition(": ")[0]) for failure in report.failures} - changes.keys()
    rewrites = {file: rewrite for file, rewrite in rewrites.items() if file not in failed}
    notes = (
        *report.failures,
        *filter(is_note_on_later_release, report.notes),
        *step_misfits(paths, files, options, report),
    )
    releases, uses_gym = {**_chosen(scope, report), **_stated(options)}, "gym" in source_specifiers(report)
    return _Part(replace(scope, releases=releases, steps_as_gym=uses_gym), rewrites, notes)


def _rewrite(file: str, before: bytes | None, after: bytes | None, findings: Sequence[Finding]) -> Rewrite:
    fixed = tuple(Notice(file, found.line, found.rule, found.message, True) for found in findings if found.fixed)
    left = (found for found in findings if not found.fixed or (found.differs and found.rule != "torch-load"))
    return Rewrite(before, after, fixed, tuple(_open(file, found) for found in left))


def _notebook_rewrites(file: Path, change: Change | None, findings: Sequence[Finding]) -> dict[str, Rewrite]:
    """Of the notebook's script, and of the modules that its cells write."""
    before = read_notebook(file)
    after = notebook_script(change.after) if change else before
    starts = {number: start for start, number in before.cells.starts}
    findings = [
        replace(found, line=starts[found.cell] + (found.cell_line or 1)) for found in findings if found.cell in starts
    ]
    texts = {str(file): (before.cells.text, after.cells.text)}
    for name in before.written.keys() & after.written.keys():
        texts[os.path.realpath(file.parent / name)] = before.written[name].text, after.written[name].text
    return {
        path: _rewrite(path, old.encode(), None if new == old else new.encode(), findings if path == str(file) else ())
        for path, (old, new) in texts.items()
    }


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
