"""A reader for each kind of dependency file."""

from __future__ import annotations

import configparser
import json
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from packaging.specifiers import SpecifierSet

from rl_migrate.compat.pins import syntax
from rl_migrate.compat.pins.config_text import parse_toml
from rl_migrate.compat.pins.limits import yaml_fault
from rl_migrate.compat.pins.setup_script import SetupScript

PYTHON, INTERPRETER = "python", "python-interpreter"

# With `^` first, the search takes several times as long.
_SCRIPT_BLOCK = re.compile(r"# /// script(?<!.# /// script)\n((?:#(?: .*)?\n)*?)# ///$", re.MULTILINE)

Dialect = Literal["pip", "conda", "table", "name"]
"""A table is Poetry's or Pipenv's; a name alone refers to an entry of one."""


@dataclass(frozen=True)
class Pin:
    package: str
    specifier: SpecifierSet
    """Empty where the requirement names no version."""
    file: Path
    line: int | None
    dialect: Dialect = "pip"
    is_optional: bool = False
    """Only an extra asks for it."""
    # The readers leave these out. They are filled in where a requirement is found in the text, to be edited.
    extras: tuple[str, ...] = ()
    condition: str = ""
    """Its marker, or the other keys of its table."""
    is_local_build: bool = False
    """It names a build of one machine or channel, and no release."""


@dataclass(frozen=True)
class Include:
    """A requirements file that another file refers to."""

    file: Path
    certain: bool = True
    """False where a string only looks like the name of one."""
    is_optional: bool = False


Entries = Iterator[Pin | Include]


@dataclass(frozen=True)
class Document:
    file: Path
    text: str

    def pin(self, constraint: syntax.Constraint | None, line: int | None, dialect: Dialect = "pip") -> Entries:
        # Requirement lists name the interpreter that was used, which is not the oldest that is supported.
        if constraint:
            name, specifier = constraint
            yield Pin(INTERPRETER if name == PYTHON else name, specifier, self.file, line, dialect)

    def python(self, specifier: SpecifierSet, line: int | None) -> Entries:
        if specifier:
            yield Pin(PYTHON, specifier, self.file, line)

    def line_of(self, *fragments: str) -> int | None:
        """Where these first stand together outside a comment. TOML, JSON and INI parsers keep no positions."""
        position = self.text.find(fragments[0])
        while position >= 0:
            before = self.text[self.text.rfind("\n", 0, position) + 1 : position]
            line = before + self.text[position : position + 1000].partition("\n")[0]
            starts_word = not re.search(r"[\w-]$", before)
            if starts_word and "#" not in before and all(fragment in line for fragment in fragments[1:]):
                return self.text.count("\n", 0, position) + 1
            position = self.text.find(fragments[0], position + 1)
        return None


Reader = Callable[[Document], Entries]


def optional(entries: Entries, is_optional: bool = True) -> Entries:
    return (replace(each, is_optional=True) for each in entries) if is_optional else entries


def read_requirements(document: Document) -> Entries:
    pending, first, is_extra = "", 0, False
    for number, line in enumerate([*document.text.split("\n"), ""], 1):
        line = _without_comment(line)
        first = first if pending else number
        pending += line.removesuffix("\\")
        if not line.endswith("\\"):
            if pending.startswith("["):  # setuptools' requires.txt has sections `[extra:marker]`.
                is_extra = not pending.startswith("[:")
            yield from optional(_pip_line(document, pending, first), is_extra)
            pending = ""


def read_pyproject(document: Document) -> Entries:
    data = parse_toml(document.text)
    project, poetry = _table(data, "project"), _table(data, "tool", "poetry")
    if python := project.get("requires-python"):
        yield from document.python(syntax.pip_specifier(str(python)), document.line_of("requires-python"))
    yield from _listed(document, project.get("dependencies"))
    yield from optional(_listed(document, project.get("optional-dependencies")))
    yield from _listed(
        document,
        data.get("dependency-groups"),
        _table(data, "tool", "pdm").get("dev-dependencies"),
        *(_table(data, "tool", "uv").get(f"{kind}-dependencies") for kind in ("dev", "constraint", "override")),
    )
    for key in ("dependencies", "optional-dependencies"):
        for name in _strings(_table(data, "tool", "setuptools", "dynamic").get(key)):
            yield Include(document.file.parent / name, is_optional=key != "dependencies")
    dependencies = _table(poetry, "dependencies")
    if isinstance(python := dependencies.pop(PYTHON, None), str):
        yield from document.python(syntax.poetry_specifier(python), document.line_of(PYTHON, python))
    for table in (dependencies, _table(poetry, "dev-dependencies")):
        yield from _version_table(document, table)
    for group in _table(poetry, "group").values():
        yield from optional(_version_table(document, _table(group, "dependencies")), _is_optional(group))
    for name in _strings(poetry.get("extras")):
        yield from optional(document.pin(syntax.constraint(name, SpecifierSet()), document.line_of(name), "name"))


def script_block(text: str) -> str | None:
    """A script's `# /// script` block as a pyproject.toml in which each character keeps its place."""
    if not (block := _SCRIPT_BLOCK.search(text)):
        return None
    head = re.sub(r"[^\n]", " ", text[: block.start()]) + "[project]".ljust(block.start(1) - block.start() - 1)
    return head + "\n" + re.sub(r"(?m)^#", " ", block[1])


def read_pipfile(document: Document) -> Entries:
    data = parse_toml(document.text)
    for section in ("packages", "dev-packages"):
        yield from _version_table(document, _table(data, section))
    if isinstance(python := _table(data, "requires").get("python_version"), str):
        yield from document.pin(
            syntax.constraint(PYTHON, syntax.pip_specifier(python)), document.line_of("python_version")
        )


def read_pipfile_lock(document: Document) -> Entries:
    data = json.loads(document.text)
    for section in ("default", "develop"):
        yield from _version_table(document, _table(data, section))


def read_toml_lock(document: Document) -> Entries:
    """The lock files of uv, Poetry and PDM, and pylock.toml."""
    data = parse_toml(document.text)
    packages = data.get("package", data.get("packages"))
    for package in packages if isinstance(packages, list) else ():
        match package:
            case {"name": str() as name, "version": str() as version}:
                constraint = syntax.constraint(name, syntax.pip_specifier(version))
                line = document.line_of(f'name = "{name}"\nversion = "{version}"')
                entries = document.pin(constraint, line or document.line_of(f'name = "{name}"'))
                yield from optional(entries, _is_optional(package))


def read_setup_script(document: Document) -> Entries:
    script = SetupScript(document.text)
    for text, line in script.strings("python_requires"):
        yield from document.python(syntax.pip_specifier(text), line)
    for argument in ("install_requires", "tests_require", "extras_require"):
        for text, line in script.strings(argument):
            yield from optional(_setup_string(document, text, line), argument == "extras_require")


def _setup_string(document: Document, text: str, line: int) -> Entries:
    if re.fullmatch(r"[\w./-]+\.(txt|in|pip)", text):
        yield Include(document.file.parent / text, certain=False)
        return
    for offset, requirement in enumerate(text.split("\n")):
        yield from document.pin(syntax.parse_pip(_without_comment(requirement)), line + offset)


def read_setup_cfg(document: Document) -> Entries:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(document.text, document.file.name)
    sections = {name: {key.replace("-", "_"): value for key, value in parser[name].items()} for name in parser}
    options = sections.get("options", {})
    if python := _without_comment(options.get("python_requires", "")):
        yield from document.python(syntax.pip_specifier(python), document.line_of("python", python))
    for key in ("install_requires", "tests_require"):
        yield from _setup_option(document, options.get(key, ""))
    for value in sections.get("options.extras_require", {}).values():
        yield from optional(_setup_option(document, value))


def _setup_option(document: Document, value: str) -> Entries:
    if value.startswith("file:"):
        yield from (Include(document.file.parent / name.strip()) for name in value[5:].split(","))
        return
    # A list on one line is separated by semicolons, which otherwise begin a marker.
    for requirement in map(_without_comment, value.split("\n" if "\n" in value else ";")):
        if constraint := syntax.parse_pip(requirement):
            yield from document.pin(constraint, document.line_of(requirement))


def read_conda_environment(document: Document) -> Entries:
    import yaml  # Slow to import, and few projects have such a file.

    def under(node: yaml.Node | None, key: str) -> list[yaml.Node]:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        lists = [value for name, value in pairs if name.value == key and isinstance(value, yaml.SequenceNode)]
        return [item for sequence in lists for item in sequence.value]

    if fault := yaml_fault(document.text):
        raise ValueError(fault)
    try:
        top = yaml.compose(document.text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ValueError(str(error).replace('in "<unicode string>", ', "at ")) from error
    for dependency in under(top, "dependencies"):
        if isinstance(dependency, yaml.ScalarNode):
            yield from document.pin(syntax.parse_conda(dependency.value), dependency.start_mark.line + 1, "conda")
        for requirement in under(dependency, "pip"):
            if isinstance(requirement, yaml.ScalarNode):
                yield from _pip_line(document, requirement.value, requirement.start_mark.line + 1)


def read_core_metadata(document: Document) -> Entries:
    """METADATA and PKG-INFO."""
    headers = document.text.partition("\n\n")[0]
    for number, line in enumerate(headers.split("\n"), 1):
        field, _, value = line.partition(":")
        if field.lower() == "requires-python":
            yield from document.python(syntax.pip_specifier(value), number)
        elif field.lower() == "requires-dist":
            yield from optional(document.pin(syntax.parse_pip(value), number), bool(re.search(r";.*\bextra\b", value)))


def _listed(document: Document, *values: object) -> Entries:
    for requirement in _strings(*values):
        yield from document.pin(syntax.parse_pip(requirement), document.line_of(requirement.partition(";")[0]))


def _pip_line(document: Document, line: str, number: int) -> Entries:
    line = line.strip()
    if include := re.match(r"(?:--requirement|--constraint|-r|-c)[\s=]*(\S.*)", line):
        name = include[1].replace("\\", "/")
        name = shlex.split(name)[0] if name.startswith(("'", '"')) else name
        if "://" not in name:
            yield Include(document.file.parent / name.removeprefix("file:"))
    else:
        requirement = re.sub(r"^(?:--editable|-e)[\s=]*|\s--?[a-zA-Z].*", "", line)
        if not requirement.startswith("-"):
            yield from document.pin(syntax.parse_pip(requirement), number)


def _version_table(document: Document, table: dict[str, Any]) -> Entries:
    """`name = "version"` or `name = {version = ...}`, as Poetry and Pipenv write them."""
    for name, value in table.items():
        for entry in value if isinstance(value, list) else [value]:
            match entry:
                case (str() as written) | {"version": str() as written}:
                    specifier = syntax.poetry_specifier(written)
                case {"tag": str() as written} | {"rev": str() as written} | {"ref": str() as written}:
                    specifier = syntax.tag_specifier(written)
                case _:
                    written, specifier = "", SpecifierSet()
            line = document.line_of(name, written) or document.line_of(f'"{name}"') or document.line_of(name)
            yield from optional(document.pin(syntax.constraint(name, specifier), line, "table"), _is_optional(entry))


def _is_optional(entry: object) -> bool:
    """As Poetry marks a dependency, a group or a locked package."""
    return _table(entry).get("optional") is True


def _without_comment(line: str) -> str:
    return re.sub(r"(^|\s)#.*", "", line).strip()


def _table(data: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _strings(*values: object) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            yield from _strings(*value)
        elif isinstance(value, dict):
            yield from _strings(*value.values())
