"""The requirements that `pip install` and `conda install` name, in a notebook, a Dockerfile or a CI file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.compat.pins import folders, syntax
from rl_migrate.compat.pins.formats import INTERPRETER, PYTHON, Dialect, Pin

_INSTALL = re.compile(
    r"(?:\bpip[\d.]*|\b(?P<conda>conda|mamba|micromamba))(?:[ \t]+-[\w-]+)*[ \t]+(?:install|create)\b"
    r"""(?P<arguments>(?:\\\r?\n|"[^"\n]*"|'[^'\n]*'|[^\n;&|#])*)"""
)
_WORD = re.compile(r"""(?P<quote>["'])(?P<quoted>[^\n]*?)(?P=quote)(?!\S)|[^\s\\]+""")
_TAKES_VALUE = re.compile(
    r"-[cefinprt]|--(?:channel|constraint|editable|(?:extra-)?index-url|file|find-links|name|no-binary|only-binary"
    r"|prefix|python|requirement|target|trusted-host)|\d?>>?"
)
_WRITTEN_FILE = re.compile(r"\s*%%(?:writefile|file) [^\n]*requirements[^\n]*\n")
_LINE = re.compile(r"^[^\s#;]+(?:[ \t]*[=<>~!,][ \t]*[^\s#;]*(?:(?<=[=<>,])[ \t]+[^\s#;]+)?)*", re.MULTILINE)
_BASE_IMAGE = re.compile(r"^FROM\s+(?:\S+/)?(python|pytorch):(\d+\.\d+)", re.IGNORECASE | re.MULTILINE)
_CHOSEN_PYTHON = re.compile(r"^(?:python[- ]+)?(\d+\.\d+)[\d.]*", re.MULTILINE)
_PYTHON_FILES = (".python-version", ".tool-versions", "runtime.txt")
_COMMAND_FILE = re.compile(
    r"(.*\.)?dockerfile([-_.].*)?|\.(gitlab-ci|travis)\.yml|azure-pipelines\.yml|(install|setup).*\.sh"
)
_CI_FOLDERS = (".circleci", ".github/workflows")


@dataclass(frozen=True)
class Argument:
    pin: Pin
    text: str
    """Without its quotes."""
    span: tuple[int, int]
    """With them."""
    quote: str | None
    """None where no shell reads it."""
    command: int
    """Where its command starts."""


def arguments_in(text: str, file: Path) -> Iterator[Argument]:
    """`text` is a script, or a notebook's cell. A cell that writes a requirements file counts as a command."""
    if written := _WRITTEN_FILE.match(text):
        for line in _LINE.finditer(text, written.end()):
            yield from _argument(line[0], line, file, None, 0)
        return
    for command in _INSTALL.finditer(text):
        is_value = False
        if "#" not in text[text.rfind("\n", 0, command.start()) + 1 : command.start()]:
            for word in _WORD.finditer(text, *command.span("arguments")):
                if not is_value and word["quote"] != word[0]:
                    dialect: Dialect = "conda" if command["conda"] else "pip"
                    yield from _argument(
                        word["quoted"] or word[0], word, file, word["quote"] or "", command.start(), dialect
                    )
                is_value = _TAKES_VALUE.fullmatch(word[0]) is not None


def base_images(text: str, file: Path) -> Iterator[Argument]:
    """The Python or torch of a Dockerfile's `FROM`."""
    for image in _BASE_IMAGE.finditer(text):
        yield from _argument(f"{image[1]}={image[2]}", image, file, None, image.start(), "conda")


def chosen_python(text: str, file: Path) -> Iterator[Argument]:
    """The one that a version manager or a host takes: the first, where several are listed."""
    if file.name in _PYTHON_FILES and (chosen := _CHOSEN_PYTHON.search(text)):
        yield from _argument(f"python={chosen[1]}", chosen, file, None, chosen.start(), "conda")


def command_files(folder: Path) -> Iterator[Path]:
    yield from (folder / name for name in folders.names_in(folder) if name in _PYTHON_FILES)
    for home in (folder, folder / "docker"):
        yield from (home / name for name in folders.names_in(home) if _COMMAND_FILE.fullmatch(name.lower()))
    for home in (folder / name for name in _CI_FOLDERS):
        yield from (home / name for name in folders.names_in(home) if name.endswith((".yml", ".yaml")))


def _argument(
    text: str, at: re.Match[str], file: Path, quote: str | None, command: int, dialect: Dialect = "pip"
) -> Iterator[Argument]:
    if parsed := (syntax.parse_conda if dialect == "conda" else syntax.parse_pip)(text):
        name, specifier = parsed
        extras = tuple(re.findall(r"[\w-]+", "".join(re.findall(r"\[(.*?)\]", text))))
        line = at.string.count("\n", 0, at.start()) + 1
        pin = Pin(INTERPRETER if name == PYTHON else name, specifier, file, line, dialect, extras=extras)
        yield Argument(pin, text, at.span(), quote, command)
