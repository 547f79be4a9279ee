"""What a file's own text shows about the TorchRL or tensordict that it was written for."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED
from rl_migrate.shims._core.source import Source


@dataclass(frozen=True)
class Evidence:
    imports: tuple[str, ...] = ()
    """The paths that it imports whatever happens."""
    keys: frozenset[tuple[str, ...]] = frozenset()
    """The literal keys with which it indexes something, or calls `get`."""

    @property
    def nests_outcome(self) -> bool:
        return any((OUTCOME.group, key) in self.keys for key in OUTCOME.keys)

    def narrow(self, source: Source) -> Source:
        for path in self.imports:
            if path.partition(".")[0] == source.package and (lifetime := catalogue.lifetime(path)):
                change = catalogue.name_change(path)
                # TorchRL was installed from git before the keys were nested, with the names of that release.
                is_early = source.package == "torchrl" and lifetime.since <= PREFIXED.changed
                since = catalogue.releases("torchrl")[0] if is_early else lifetime.since
                works = catalogue.Lifetime(since, change.dropped if change else lifetime.until)
                source = source.narrowed(works.__contains__)
        if source.package == "torchrl" and self.nests_outcome:
            source = source.narrowed(lambda release: release >= OUTCOME.changed)
        elif source.package == "torchrl" and source.before(OUTCOME.changed) == "yes":
            # Only here: in later code, "next_x" is more likely the key of a plain dict.
            firsts = {key[0] for key in self.keys}
            if PREFIXED.group in firsts:
                source = source.narrowed(lambda release: release >= PREFIXED.changed)
            elif any(key.startswith(PREFIXED.prefix) for key in firsts):
                source = source.narrowed(lambda release: release < PREFIXED.changed)
        return source


@cache
def evidence_in(file: str) -> Evidence:
    try:
        tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return Evidence()
    imports = [
        f"{node.module}.{each.name}" if isinstance(node, ast.ImportFrom) else each.name
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for each in node.names
    ]
    return Evidence(tuple(imports), frozenset(filter(None, map(_key, ast.walk(tree)))))


def _key(node: ast.AST) -> tuple[str, ...]:
    match node:
        case ast.Subscript(value=owner, slice=key) | ast.Call(ast.Attribute(value=owner, attr="get"), [key, *_]):
            parts = key.elts if isinstance(key, ast.Tuple) else [key]
            own = tuple(each.value for each in parts if isinstance(each, ast.Constant) and isinstance(each.value, str))
            return (*_key(owner), *own)
    return ()
