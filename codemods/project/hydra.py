"""The `_target_` mappings of a YAML file, with the place of each key and value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document
from rl_migrate.compat.pins.limits import yaml_fault

if TYPE_CHECKING:
    import yaml

    _Entries = dict[str, tuple[yaml.Node, yaml.Node]]

_DOTTED = re.compile(r"\w+(?:\.\w+)+")
_RESOLVED = re.compile(rf"\$\{{[\w.]+:\s*({_DOTTED.pattern})\s*\}}")
_INTERPOLATION = re.compile(r"\$\{([^{}]*)")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_ENV_ID = re.compile(r"[\w/.-]+-v\d+|atari")
_LINE_END = re.compile(r"[ \t]*(?:\r\n|\r|\n|\Z)")


@dataclass(frozen=True)
class Scalar:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Keyword:
    key: Scalar
    value: str | None
    """None unless it is a scalar."""
    line: Scalar | None
    """Its whole line, if nothing else stands there."""
    is_shared: bool
    """It comes from an anchor, which may serve other mappings too."""
    written: Scalar | None
    """The place of a scalar value."""
    keys: tuple[str, ...] = ()
    """Those of a value that is a mapping."""


@dataclass(frozen=True)
class Target:
    """A call that Hydra makes, or that TorchRL makes of a distribution class."""

    path: Scalar
    keywords: tuple[Keyword, ...]
    positional: int = 0
    opening: Scalar | None = None
    """A place for a further key, and the text that must precede it."""

    @property
    def names(self) -> set[str]:
        return {each.key.text for each in self.keywords}


@dataclass(frozen=True)
class HydraConfig:
    document: Document
    targets: tuple[Target, ...]
    references: tuple[Scalar, ...]
    """The dotted paths that Hydra imports: the targets, and what `get_class` and its kin are given."""
    mentions: tuple[Scalar, ...]
    """Other dotted paths, which the project's own code may import."""
    interpolated: frozenset[str]
    """The keys that a `${...}` of this file names."""
    sections: tuple[Target, ...] = ()
    """The mappings under a key that is spelled as an env's id, with that key for their path."""


def read_hydra(document: Document) -> HydraConfig:
    if fault := yaml_fault(document.code.decode()):
        raise UnreadableError(fault)
    return _Reader(document).config()


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._text = document.code.decode()

    def config(self) -> HydraConfig:
        targets: list[Target] = []
        references: list[Scalar | None] = []
        mentions: list[Scalar | None] = []
        interpolated: set[str] = set()
        sections: list[Target] = []
        for node in self._nodes():
            for name, (key, value) in _entries(node).items():
                if _DOTTED.fullmatch(name):  # A wrapper with its arguments.
                    mentions.append(self._scalar(key))
                elif _ENV_ID.fullmatch(name) and (section := self._scalar(key)):
                    sections.append(Target(section, self._keywords(value)))
            if isinstance(node.value, str):
                interpolated.update(re.findall(r"\w+", " ".join(_INTERPOLATION.findall(node.value))))
                if _DOTTED.fullmatch(node.value) or _RESOLVED.fullmatch(node.value):
                    mentions.append(self._named_class(node))
            elif path := self._scalar(_value(node, "_target_")):
                references += [path, self._named_class(node)]
                targets += [self._target(node, path), *self._distribution(node)]
        certain = dict.fromkeys(filter(None, references))
        others = (each for each in dict.fromkeys(mentions) if each and each not in certain)
        return HydraConfig(
            self._document, tuple(targets), tuple(certain), tuple(others), frozenset(interpolated), tuple(sections)
        )

    def _nodes(self) -> Iterator[yaml.Node]:
        """Every value, once."""
        import yaml  # slow to import, and few files need it

        try:
            pending: list[yaml.Node] = list(yaml.compose_all(self._text, yaml.SafeLoader))
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause = f"it is not valid YAML: {getattr(error, 'problem', None) or getattr(error, 'reason', '')}"
            raise UnreadableError(cause, *((mark.line + 1, mark.column + 1) if mark else ())) from None
        except RecursionError:
            raise UnreadableError("its YAML is nested too deeply") from None
        seen = set()
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                yield node
                if isinstance(node, yaml.CollectionNode):
                    pending += node.value if isinstance(node, yaml.SequenceNode) else [each for _, each in node.value]

    def _target(self, node: yaml.Node, path: Scalar) -> Target:
        key, value = _entries(node)["_target_"]
        arguments = getattr(_value(node, "_args_"), "value", None)
        end, opening = value.end_mark.index, None
        # An alias has the marks of its anchor.
        is_own = (key, value) in node.value and key.start_mark.line == value.end_mark.line
        if is_own and getattr(node, "flow_style", False):
            opening = Scalar(", ", self._offset(end), self._offset(end))
        elif is_own and (rest := _REST_OF_LINE.match(self._text, end)):
            place = self._offset(rest.end())
            opening = Scalar(self._document.newline_at(place) + " " * key.start_mark.column, place, place)
        return Target(path, self._keywords(node), len(arguments) if isinstance(arguments, list) else 0, opening)

    def _distribution(self, node: yaml.Node) -> Iterator[Target]:
        if path := self._named_class(_value(node, "distribution_class")):
            yield Target(path, self._keywords(_value(node, "distribution_kwargs")))

    def _named_class(self, node: yaml.Node | None) -> Scalar | None:
        """The path in `a.B`, `${resolver:a.B}`, or a mapping that is a call of `a.B` or of `get_class` on it."""
        if node is not None and isinstance(node.value, str):
            resolved = _RESOLVED.fullmatch(node.value)
            return self._scalar(node, resolved[1] if resolved else None)
        path = self._scalar(_value(node, "_target_"))
        return self._scalar(_value(node, "path")) if path and path.text.startswith("hydra.utils.get_") else path

    def _keywords(self, node: yaml.Node | None) -> tuple[Keyword, ...]:
        found = []
        for name, (key, value) in _entries(node).items():
            if node and not (name.startswith("_") and name.endswith("_")) and (scalar := self._scalar(key)):
                text = value.value if isinstance(value.value, str) else None
                is_shared = (key, value) not in node.value
                line, keys = self._line(key, value), tuple(_entries(value))
                found.append(Keyword(scalar, text, line, is_shared, self._scalar(value), keys))
        return tuple(found)

    def _line(self, key: yaml.Node, value: yaml.Node) -> Scalar | None:
        start, end = key.start_mark.index - key.start_mark.column, _LINE_END.match(self._text, value.end_mark.index)
        is_alone = key.start_mark.line == value.end_mark.line and not self._text[start : key.start_mark.index].strip()
        if end is None or not is_alone:
            return None
        return Scalar(self._text[start : end.end()], self._offset(start), self._offset(end.end()))

    def _scalar(self, node: yaml.Node | None, part: str | None = None) -> Scalar | None:
        if node is None or not isinstance(node.value, str) or not (text := part or node.value.strip()):
            return None
        place = self._text.rfind(text, node.start_mark.index, node.end_mark.index)
        return Scalar(text, self._offset(place), self._offset(place + len(text))) if place >= 0 else None

    def _offset(self, index: int) -> int:
        return index if self._text.isascii() else len(self._text[:index].encode())


def _entries(node: yaml.Node | None) -> _Entries:
    """A mapping's keys and values, with those that `<<` merges into it."""
    found: _Entries = {}
    pending = [node]
    for each in pending:
        for key, value in each.value if each is not None and getattr(each, "id", "") == "mapping" else ():
            if key.value == "<<":
                merged = value.value if value.id == "sequence" else [value]
                pending += [other for other in merged if other not in pending]
            elif isinstance(key.value, str):
                found.setdefault(key.value, (key, value))
    return found


def _value(node: yaml.Node | None, key: str) -> yaml.Node | None:
    entry = _entries(node).get(key)
    return entry[1] if entry else None
