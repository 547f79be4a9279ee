"""One requirement, as pip, conda or Poetry spells it, as a package name and a specifier."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from urllib.parse import unquote

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

Constraint = tuple[str, SpecifierSet]

# packaging's own Requirement refuses much that older versions of pip took, and that old projects hold.
_NAME_AND_REST = re.compile(r"(\w[\w.-]*)\s*(?:\[[^\]]*\])?\s*(.*)", re.DOTALL)
_CLAUSE = re.compile(r"(===|[=!<>~]=|[<>=^~])?\s*v?(\d[\w.!+*-]*)")
_VERSION_TAG = re.compile(r"(?:@|/archive/|/tags/)v?(\d+(?:\.\d+)+(?:(?:a|b|rc)\d*)?)(?:\.zip|\.tar\.gz)?$")
_DISTRIBUTION_FILE = re.compile(r"([A-Za-z][\w.-]*?)-(\d+\.[\w.+]+?)(?:-.*\.whl|\.tar\.gz|\.zip)")
_LONGEST_VERSION = 100  # `int` refuses very long numbers.
CONDA_NAMES = {"pytorch": "torch", "pytorch-cpu": "torch", "pytorch-gpu": "torch"}


def parse_pip(requirement: str) -> Constraint | None:
    """The specifier is empty if it names no version. None if it is no requirement."""
    requirement = requirement.partition(";")[0].strip()
    if "/" in requirement or requirement.endswith(".whl"):
        return _parse_location(requirement)
    match = _NAME_AND_REST.fullmatch(requirement)
    if not match:
        return None
    name, versions = match[1], match[2].strip("() ")
    if re.match(r"=[^=]", versions):  # What `conda list --export` writes.
        return parse_conda(requirement)
    return constraint(name, pip_specifier(versions)) if not versions or versions[0] in "=!<>~" else None


def parse_conda(requirement: str) -> Constraint | None:
    match = _NAME_AND_REST.fullmatch(requirement.rpartition("::")[2].strip())
    if not match:
        return None
    without_build = re.sub(r"(?<=[\w*])(=|\s+)[\w*].*", "", match[2])
    name = CONDA_NAMES.get(match[1].lower(), match[1])
    return constraint(name, _any_of(without_build.split("|"), _conda_clause))


def pip_specifier(text: str) -> SpecifierSet:
    return _all_of(text, _pip_clause)


def poetry_specifier(text: str) -> SpecifierSet:
    return _any_of(re.split(r"\|+", text), _poetry_clause)


def tag_specifier(ref: str) -> SpecifierSet:
    """The release that a git ref such as `v0.21.0` names; no bound for a branch or a commit."""
    tag = _VERSION_TAG.fullmatch(f"@{ref}")
    return pip_specifier(tag[1] if tag else "")


def constraint(name: str, specifier: SpecifierSet) -> Constraint:
    return canonicalize_name(name), specifier


def is_below(specifier: SpecifierSet, release: Version) -> bool:
    """It allows neither that release nor a later one."""
    ceiling = _ceiling(specifier)
    return ceiling is not None and (ceiling[0] < release or ceiling == (release, "<"))


def starts_below(specifier: SpecifierSet, release: Version) -> bool:
    """It has a lower bound, and that is before the release."""
    return (floor := floor_of(specifier)) is not None and floor < release


def with_floor(specifier: SpecifierSet, release: Version) -> str:
    """The same range from that release on, or an open one if it ends before."""
    ceiling = None if is_below(specifier, release) else _ceiling(specifier)
    excluded = sorted(str(each) for each in specifier if each.operator == "!=")
    later = (each for each in excluded if Version(each[2:].removesuffix(".*")) >= release)
    return ",".join([f">={release}", *later, *([f"{ceiling[1]}{ceiling[0]}"] if ceiling else [])])


def without_ceiling(specifier: SpecifierSet, lowest: Version | None) -> str:
    """The same range with no end, and from `lowest` on if that is later."""
    floor = max(filter(None, (floor_of(specifier), lowest)), default=None)
    return (
        with_floor(SpecifierSet(",".join(str(one) for one in specifier if one.operator == "!=")), floor)
        if floor
        else ""
    )


def has_floor(specifier: SpecifierSet) -> bool:
    return floor_of(specifier) is not None


def has_ceiling(specifier: SpecifierSet) -> bool:
    return _ceiling(specifier) is not None


def _parse_location(requirement: str) -> Constraint | None:
    named = re.match(r"([\w.-]+)\s*(?:\[[^\]]*\])?\s*@\s*(?=[\w+]+:)", requirement)
    location, _, fragment = unquote(requirement[named.end() if named else 0 :]).partition("#")
    named = named or re.search(r"egg=([\w.-]+)", fragment)
    if tag := _VERSION_TAG.search(location):
        repository = location[: tag.start()].removesuffix("/archive/refs").removesuffix(".git").rpartition("/")[2]
        name = named[1] if named else "torchrl" if repository == "rl" else repository
        return constraint(name, pip_specifier(tag[1]))
    if file := _DISTRIBUTION_FILE.fullmatch(location.rpartition("/")[2]):
        return constraint(file[1], pip_specifier(file[2]))
    named = named or re.fullmatch(r"git\+.*/([\w-]+)(?:\.git)?(?:@[^/]*)?", location)
    return constraint(named[1], SpecifierSet()) if named else None


def _all_of(text: str, translate: Callable[[str, str], str]) -> SpecifierSet:
    # A local part such as +cu117 names a build, and the release is the same without it.
    clauses = [(operator, version.partition("+")[0]) for operator, version in _CLAUSE.findall(text)]
    if any(len(version) > _LONGEST_VERSION for _, version in clauses):
        return SpecifierSet()
    try:
        return SpecifierSet(",".join(translate(operator, version) for operator, version in clauses))
    except (InvalidSpecifier, InvalidVersion):
        return SpecifierSet()


def _any_of(alternatives: Sequence[str], translate: Callable[[str, str], str]) -> SpecifierSet:
    """A specifier cannot say "or", so this is the one range that spans all the alternatives."""
    specifiers = [_all_of(alternative, translate) for alternative in alternatives]
    if len(specifiers) == 1:
        return specifiers[0]
    floors = [floor_of(specifier) for specifier in specifiers]
    ceilings = [_ceiling(specifier) for specifier in specifiers]
    clauses = []
    if all(floors):
        clauses.append(f">={min(filter(None, floors))}")
    if all(ceilings):
        version, operator = max(filter(None, ceilings))
        clauses.append(f"{operator}{version}")
    return SpecifierSet(",".join(clauses))


def floor_of(specifier: SpecifierSet) -> Version | None:
    bounds = [clause.version.removesuffix(".*") for clause in specifier if clause.operator in ("==", ">=", ">", "~=")]
    return max(map(Version, bounds), default=None)


def _ceiling(specifier: SpecifierSet) -> tuple[Version, str] | None:
    bounds = []
    for clause in specifier:
        version = Version(clause.version.removesuffix(".*"))
        if clause.operator == "~=":
            bounds.append((_next(version.release[:-1]), "<"))
        elif clause.operator == "==":
            bounds.append((_next(version.release), "<") if clause.version.endswith("*") else (version, "<="))
        elif clause.operator in ("<", "<="):
            bounds.append((version, clause.operator))
    return min(bounds, default=None)


def _next(release: tuple[int, ...]) -> Version:
    return Version(".".join(map(str, (*release[:-1], release[-1] + 1))))


def _pip_clause(operator: str, version: str) -> str:
    operator = "==" if operator in ("", "=", "===") else operator
    stem = version.rstrip(".*")
    return f"{operator}{stem}.*" if version.endswith("*") and operator in ("==", "!=") else f"{operator}{stem}"


def _conda_clause(operator: str, version: str) -> str:
    # conda sorts any letter, as in openssl's 1.1.1w, before the bare number. pip knows only a few.
    version = re.sub(r"(?<=\d)[c-z]$", "a", version)
    is_prefix = operator in ("", "=") and re.fullmatch(r"\d+(\.\d+)?", version)
    return _pip_clause(operator, f"{version}.*" if is_prefix else version)


def _poetry_clause(operator: str, version: str) -> str:
    if operator not in ("^", "~"):
        return _pip_clause(operator, version)
    floor = Version(version.rstrip(".*"))
    first_nonzero = next((index for index, part in enumerate(floor.release) if part), len(floor.release))
    return f">={floor},<{_next(floor.release[: first_nonzero + 1 if operator == '^' else 2])}"
