"""Finds the old releases in a project's dependency files, or in the metadata of an installed package.

This is a quick reading by pattern. `rl-migrate run` passes on what the codemods' full readers find.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

INSTALL_FOLDERS = frozenset({"site-packages", "dist-packages"})

_FILES = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|pipfile|(uv|poetry|pdm)\.lock"
    r"|(.*[-_.])?requirements.*\.(txt|in)|(conda|environment)([-_.].*)?\.ya?ml",
    re.IGNORECASE,
)
_NAME = r"(?<![\w./-])(gym|gymnasium|numpy|tensordict|torchrl|(?:py)?torch)"
_CLAUSE = r"(?:[=~!]=|[<>]=?|=)[ \t]*\d[\w.*+]*"
_REQUIREMENT = re.compile(rf"{_NAME}(?:\[[^\]\n]*\])?[ \t]*\(?({_CLAUSE}(?:[ \t]*,[ \t]*{_CLAUSE})*)", re.IGNORECASE)
_TABLE_ENTRY = re.compile(rf"""^{_NAME}\s*=\s*(?:\{{[^}}\n]*version\s*=\s*)?["']([\d^~<>=][^"'|]*)["']""", re.MULTILINE)
_LOCKED = re.compile(rf'^name = "{_NAME}"\nversion = "([^"]+)"', re.MULTILINE)
_STATED = re.compile(r"^\[tool\.rl-migrate\]\n(?:(?!\[).*\n)*?from\s*=\s*(\[[^\]]*\]|.*)", re.MULTILINE)
_COMMENT = re.compile(r"(^|\s)#.*")


def project_root(start: Path) -> Path:
    """The nearest folder that declares dependencies or is a repository, above the package that `start` is in."""
    while (start / "__init__.py").exists() and start != start.parent and not (start / ".git").exists():
        start = start.parent
    for folder in (start, *start.parents):
        if _is_common_ground(folder):
            break
        if (folder / ".git").exists() or _dependency_files(folder):
            return folder
    return start


@cache
def project_pins(root: Path) -> dict[str, list[str]]:
    """The specifiers for each package, the most telling first."""
    texts = [_text(file) for file in _dependency_files(root)]
    stated = [pin for text in texts for match in _STATED.finditer(text) for pin in _pins_in(match[1])]
    declared = [pin for text in texts for pin in _pins_in(text.partition("[tool.rl-migrate]")[0])]
    declared += [pin for text in texts for pin in _pins_in(text.partition("[tool.rl-migrate]")[2].partition("\n[")[2])]
    return _by_package([*stated, *sorted(declared, key=lambda pin: not pin[1].startswith("=="))])


@cache
def package_pins(name: str) -> dict[str, list[str]]:
    from importlib import metadata  # Slow to import.

    top = name.partition(".")[0]
    found = list(metadata.distributions(name=top))
    found = found or [metadata.distribution(each) for each in metadata.packages_distributions().get(top, ())]
    lines = sorted((line for each in found for line in each.requires or ()), key=lambda line: "extra" in line)
    return _by_package([pin for line in lines for pin in _pins_in(line.partition(";")[0])])


def _pins_in(text: str) -> Iterator[tuple[str, str]]:
    for pattern in (_LOCKED, _TABLE_ENTRY, _REQUIREMENT):
        for name, specifier in pattern.findall(text):
            yield name.lower().removeprefix("py"), _as_specifier(specifier.replace(" ", ""))


def _as_specifier(text: str) -> str:
    if match := re.fullmatch(r"([\^~])(\d+)\.(\d+)[\d.]*", text):  # Poetry's
        major, minor = int(match[2]), int(match[3])
        return f">={text[1:]},<" + (f"{major + 1}" if match[1] == "^" and major else f"{major}.{minor + 1}")
    return re.sub(r"^=?(?=\d)", "==", text)


def _by_package(pins: list[tuple[str, str]]) -> dict[str, list[str]]:
    return {name: [specifier for each, specifier in pins if each == name] for name, _ in pins}


def _dependency_files(folder: Path) -> list[Path]:
    try:
        files = [each for each in folder.iterdir() if _FILES.fullmatch(each.name)]
        return sorted([*files, *folder.glob("requirements/*.txt")], key=lambda each: (len(each.stem), each.name))
    except OSError:
        return []


def _text(file: Path) -> str:
    try:
        data = file.read_bytes()
    except OSError:
        return ""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    return _COMMENT.sub(r"\1", text.replace("\r\n", "\n"))


def _is_common_ground(folder: Path) -> bool:
    """What lies together in a home folder, above one, or in /tmp is unrelated."""
    try:
        is_shared = folder.stat().st_mode & 0o1000
        return bool(is_shared) or folder == folder.parent or Path(os.path.realpath(Path.home())).is_relative_to(folder)
    except (OSError, RuntimeError):
        return False
