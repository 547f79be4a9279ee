"""The elements of lists, tuples, sets and dicts, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis import library
from rl_migrate.codemods.analysis.kinds import NONE, Container, Instance, Value
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import UNKNOWN, External

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values


def is_dict(container: Container) -> bool:
    node = container.node
    return isinstance(node, ast.Dict | ast.DictComp) or (isinstance(node, ast.Call) and last_name(node.func) == "dict")


class Containers:
    def __init__(self, values: Values) -> None:
        self._values = values

    def iterated(self, value: Value) -> Iterable[Value]:
        return [UNKNOWN] if isinstance(value, Container) and is_dict(value) else self.item(value, None)

    def item(self, value: Value, key: object) -> Iterable[Value]:
        """What stands at a constant index or key; with None, at any."""
        if isinstance(value, Instance) and isinstance(value.of, External):
            return [library.item(value.of.path)]
        if not isinstance(value, Container):
            return [] if value == NONE else [UNKNOWN]
        return self._values.solver.ask((value, key), lambda: [*self._initial(value, key), *self._added(value, key)])

    def _initial(self, container: Container, key: object) -> Iterator[Value]:
        node, direct, spread = container.node, [], []
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            spread = [each.value for each in node.elts if isinstance(each, ast.Starred)]
            direct = [each for each in node.elts if not isinstance(each, ast.Starred)]
            if isinstance(key, int) and not spread and not isinstance(node, ast.Set):
                direct = direct[key : key + 1]
        elif isinstance(node, ast.Dict):
            pairs = list(zip(node.keys, node.values, strict=True))
            spread = [value for name, value in pairs if name is None]
            direct = [value for name, value in pairs if name is not None and _may_be(name, key)]
        elif isinstance(node, ast.Call):
            spread = [*node.args[:1], *(each.value for each in node.keywords if each.arg is None)]
            direct = [
                each.value for each in node.keywords if is_dict(container) and each.arg and key in (None, each.arg)
            ]
        elif isinstance(node, ast.Subscript):
            spread = [node.value]
        elif isinstance(node, ast.DictComp):
            direct = [node.value]
        elif isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):
            direct = [node.elt]
        for each in direct:
            yield from self._values.partial_answer(container.module, each)
        for each in spread:
            for source in self._values.partial_answer(container.module, each):
                yield from self.item(source, key) if is_dict(container) else self.iterated(source)

    def _added(self, container: Container, key: object) -> Iterator[Value]:
        """What the module that made the container puts into it later."""
        if isinstance(container.node, ast.Tuple | ast.GeneratorExp):
            return
        module, values = container.module, self._values
        for name in ("append", "insert", "add", "setdefault", "extend", "update"):
            for method in module.attributes.get(name, ()):
                call = module.parent(method)
                if (
                    isinstance(call, ast.Call)
                    and call.args
                    and container in values.partial_answer(module, method.value)
                ):
                    for value in values.partial_answer(module, call.args[-1]):
                        yield from self.item(value, None) if name in ("extend", "update") else [value]
        for target in module.all(ast.Subscript):
            is_candidate = isinstance(target.ctx, ast.Store) and _may_be(target.slice, key)
            if is_candidate and container in values.partial_answer(module, target.value):
                yield from values.assigned(module, target)


def _may_be(node: ast.expr, key: object) -> bool:
    return key is None or not isinstance(node, ast.Constant) or node.value == key
