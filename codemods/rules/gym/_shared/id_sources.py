"""Where a project writes the ids that need something: retired ones, changed ones and Atari's."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from rl_migrate.codemods.analysis.caching import per_project
from rl_migrate.codemods.analysis.calls import argument, call_of, called_method
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules.gym._shared.syntax import searched_for
from rl_migrate.compat.catalogue import gym as rows

ID = re.compile(r"(?<![\w/-])(?:ALE/)?[A-Z][\w-]*?-v\d+(?![\w-]|\.\w)")
_KEYED = re.compile(rf"""(?:\b([a-z][\w-]{{0,40}})["']?[:= ]+["']?)?({ID.pattern})""")
VERSIONS = tuple(f"v{number}" for number in range(6))
_TEMPLATE = re.compile(r"(ALE/)?(\{\w*\}|%s)?(?P<after>(-ram)?(NoFrameskip|Deterministic)?-v\d)")
_NUMBERED = re.compile(r"([A-Z]\w+)-v(\{\w*\}|%[sd])?")


def is_atari(text: str) -> bool:
    """A whole id, or the end of one."""
    return rows.is_atari_id(text) or re.fullmatch(r"(\{\w*\}|%s)?(-ram)?NoFrameskip-v[04]", text) is not None


def written_ids(module: Module) -> Iterator[tuple[ast.Constant, str]]:
    """Each id in a string, which may hold more."""
    for node, text in module.strings:
        if "-v" in text and not isinstance(module.parent(node), ast.Expr):
            yield from ((node, each) for each in ([text] if is_atari(text) else ID.findall(text)))


def templates(module: Module) -> Iterator[tuple[ast.AST, str]]:
    """Expressions such as `f"{game}-v2"`, each with a format for the name."""
    for node, text in module.strings:
        if (match := _TEMPLATE.fullmatch(text)) and (whole := _formatting(module, node)):
            is_ale = any((string_of(each) or "").startswith("ALE/") for each in ast.walk(whole))
            yield whole, f"{'ALE/' * is_ale}{{}}{match['after']}"


def numbered(module: Module) -> Iterator[tuple[ast.AST, str]]:
    """Expressions such as `f"Hopper-v{version}"`, with each id that they may give."""
    for node, text in module.strings:
        if (match := _NUMBERED.fullmatch(text)) and (whole := _formatting(module, node)):
            yield from ((whole, f"{match[1]}-{each}") for each in VERSIONS)


def _formatting(module: Module, node: ast.Constant) -> ast.AST | None:
    parent = module.parent(node)
    if isinstance(parent, ast.Attribute) and parent.attr == "format":
        return call_of(module, parent)
    return parent if isinstance(parent, ast.JoinedStr | ast.BinOp) else None


def filled(template: str, modules: Iterable[Module]) -> set[str]:
    """The ids that it gives with the strings of a program. Atari's may need no string."""
    words = {text for module in modules for _, text in module.strings if text.isalnum() and text[0].isupper()}
    if is_atari(unnamed := template.format("Pong")) and (template.startswith("ALE/") or "NoFrameskip" in template):
        return {unnamed}
    return set(map(template.format, words))


def reads_version(module: Module, node: ast.Attribute) -> bool:
    """It is a `spec.id` of which the version can matter."""
    search = called_method(module, node) if last_name(module.parent(node)) in ("startswith", "find") else None
    part = string_of(argument(search, 0) if search else searched_for(module, node))
    owner = node.value.func if isinstance(node.value, ast.Call) else node.value
    return "spec" in (last_name(owner) or "") and (part is None or re.search(r"v\d", part) is not None)


def scripts_in(text: str) -> tuple[str, ...]:
    """The stems of the Python programs that commands start."""
    return tuple(sorted({file or module for file, module in re.findall(r"\b(\w+)\.py\b|\s-m\s+[\w.]*?(\w+)\s", text)}))


@per_project
def configured_ids(names: Names) -> list[tuple[str, str, str, tuple[str, ...]]]:
    """The ids in configurations and shell scripts: each with its file, its key or option, and the scripts it is for."""
    found: set[tuple[str, str, str, tuple[str, ...]]] = set()
    for path, written in (each for each in names.project.configurations() if "-v" in each[1]):
        text = re.sub(r"(?m)(^|\s)#.*", "", written).replace("\\\n", " ")
        file, all_scripts = path.relative_to(names.project.root).as_posix(), scripts_in(text)
        for line in text.splitlines():
            for key, env_id in _KEYED.findall(line):
                found.add((env_id, file, key.replace("-", "_"), scripts_in(line) or all_scripts))
    return sorted(found)
