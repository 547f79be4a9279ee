"""The `_target_` mappings of a YAML file, with the place of each key and value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.files.document import Document

if TYPE_CHECKING:
    import yaml


@dataclass(frozen=True)
class Scalar:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Target:
    """A call that Hydra makes."""

    path: Scalar
    keywords: tuple[tuple[Scalar, str | None], ...]
    """Each key, with its value if that is a plain scalar."""
    positional: int


@dataclass(frozen=True)
class HydraConfig:
    document: Document
    targets: tuple[Target, ...]
    references: tuple[Scalar, ...]
    """The dotted paths that Hydra imports: the targets, and what `get_class` and its kin are given."""


def read_hydra(document: Document) -> HydraConfig:
    import yaml  # slow to import, and few files need it

    text = document.code.decode()
    try:
        pending: list[yaml.Node] = list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"it is not valid YAML: {getattr(error, 'problem', None) or getattr(error, 'reason', '')}"
        raise UnreadableError(cause, *((mark.line + 1, mark.column + 1) if mark else ())) from None
    targets, references, seen = [], [], set()
    while pending:
        node = pending.pop()
        if id(node) in seen or isinstance(node, yaml.ScalarNode):
            continue
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
            continue
        pending += [value for _, value in node.value]
        entries = {key.value: (key, value) for key, value in node.value if isinstance(key, yaml.ScalarNode)}
        if "_target_" not in entries or not (path := _scalar(text, entries["_target_"][1])):
            continue
        references.append(path)
        if path.text.startswith("hydra.utils.get_") and "path" in entries:
            references += filter(None, [_scalar(text, entries["path"][1])])
        keywords = tuple(
            (key, value.value if isinstance(value, yaml.ScalarNode) else None)
            for name, (key_node, value) in entries.items()
            if not name.startswith("_") and (key := _scalar(text, key_node))
        )
        arguments = entries["_args_"][1].value if "_args_" in entries else []
        targets.append(Target(path, keywords, len(arguments) if isinstance(arguments, list) else 0))
    return HydraConfig(document, tuple(targets), tuple(dict.fromkeys(references)))


def _scalar(text: str, node: yaml.Node) -> Scalar | None:
    value = node.value.strip() if isinstance(node.value, str) else ""
    place = text.rfind(value, node.start_mark.index, node.end_mark.index) if value else -1
    if place < 0:
        return None
    start = len(text[:place].encode())
    return Scalar(value, start, start + len(value.encode()))
