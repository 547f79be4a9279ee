"""What a call passes by way of `*` and `**`, for the value analysis.

Only a position or a key that the code spells out counts. Anything less would put each argument in every parameter.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.calls import known_argument
from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.kinds import Container, Origin, Value
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

# A function that calls itself with `*args` and one more would ask for ever higher positions.
_MAX_POSITION = 12


class Spreads:
    def __init__(self, values: Values) -> None:
        self._values = values

    def given(self, module: Module, call: ast.Call, position: int | None, name: str | None) -> Iterator[Value]:
        """The argument at that position or of that name, with `UNKNOWN` unless the call itself shows it."""
        if (plain := known_argument(call, position, name or "")) is not None:
            yield from self._values.partial_answer(module, plain)
            return
        yield UNKNOWN
        yield from self._at(module, call.args, position) if position is not None else ()
        for keyword in call.keywords if name else ():
            if keyword.arg is None and name:
                yield from self.entries(module, keyword.value, name)

    def entries(self, module: Module, mapping: ast.expr, name: str) -> Iterator[Value]:
        for each in self._values.partial_answer(module, mapping):
            if type(each) is Container and is_dict(each):
                yield from self._values.solver.ask(("entry", each, name), self._entry, each, name)

    def _at(self, module: Module, items: list[ast.expr], position: int) -> Iterator[Value]:
        for index, item in enumerate(items[: position + 1] if position < _MAX_POSITION else ()):
            if isinstance(item, ast.Starred):
                for each in self._values.partial_answer(module, item.value):
                    if type(each) is Container and each.form == "plain":
                        key = position - index
                        yield from self._values.solver.ask(("position", each, key), self._element, each, key)
                    elif type(each) is Origin:
                        yield from self._values.item_of(each, position - index)
                return
            if index == position:
                yield from self._values.partial_answer(module, item)

    def _element(self, container: Container, position: int) -> Iterator[Value]:
        if isinstance(container.node, (ast.Tuple, ast.List)):
            yield from self._at(container.module, container.node.elts, position)
        elif isinstance(container.node, ast.arg) and not is_dict(container):
            yield from self._values.containers.item(container, position)

    def _entry(self, container: Container, name: str) -> Iterator[Value]:
        module, node, values = container.module, container.node, self._values
        pairs: list[tuple[str | None, ast.expr]] = []
        if isinstance(node, ast.arg):
            yield from values.functions.elements(module, node, name)
        elif isinstance(node, ast.Dict):
            pairs = [
                (string_of(key) or "" if key else None, each) for key, each in zip(node.keys, node.values, strict=True)
            ]
        elif isinstance(node, ast.Call):
            pairs = [*((None, each) for each in node.args[:1]), *((each.arg, each.value) for each in node.keywords)]
        for key, value in pairs:
            if key is None:
                yield from self.entries(module, value, name)
            elif key == name:
                yield from values.partial_answer(module, value)
        for store in values.containers.stores_at(container, name):
            yield from values.assigned(module, store)
