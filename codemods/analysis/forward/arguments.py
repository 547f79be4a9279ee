"""From an argument to the parameter, the field or the result that gets it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.forward.holders import (
    ANY,
    AS_KEY,
    ENTERED,
    ESCAPES,
    RESULT,
    End,
    Holder,
    Next,
    Step,
    is_entry,
)
from rl_migrate.codemods.analysis.forward.stores import Steps, Stores
from rl_migrate.codemods.analysis.functions import positional_parameters
from rl_migrate.codemods.analysis.indirect import mapped_over
from rl_migrate.codemods.analysis.kinds import NONE, Class, Container, Function, Instance, Member, Partial, Value
from rl_migrate.codemods.analysis.models import containers, library
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.analysis.values import Values

# A function that calls itself with `*args` and one more would reach ever higher positions.
_MAX_POSITION = 30
_FLAGS = Instance(External("argparse.Namespace"))


class _Slot(NamedTuple):
    """The position or keyword at which a call passes a holder. `ANY` is for a `*` or `**` that does not say."""

    place: Step
    steps: Steps

    def shifted(self, by: int) -> _Slot:
        return self._replace(place=self.place + by) if isinstance(self.place, int) else self


class Arguments:
    def __init__(self, values: Values, stores: Stores) -> None:
        self._values = values
        self._stores = stores

    def passed(self, holder: Holder, call: ast.Call) -> Next:
        module, slot = holder.module, _slot(holder, call)
        if flag := flag_name(holder):
            return self._stores.attribute([_FLAGS], flag, holder.steps)
        path = self._values.names.path(module, call.func)
        found = self._library(holder, call, path, slot) if path else self._method(holder, call, slot)
        if found is None:
            found = self._called_later(holder, call, slot)
        return self._received(module, call, call.func, slot) if found is None else found

    def _library(self, holder: Holder, call: ast.Call, path: str, slot: _Slot) -> Next | None:
        module, place, steps = holder.module, slot.place, holder.steps
        if path in library.NAMESPACES and is_entry(place):
            return self._stores.attribute(self._values.of(module, call), str(place), slot.steps)
        if path == "builtins.setattr" and place == 2 and (name := string_of(call.args[1])):
            return self._stores.attribute(self._values.of(module, call.args[0]), name, steps)
        if path in library.DECLARES_A_FIELD or (path == "collections.defaultdict" and place == 0):
            if steps[-1:] == (RESULT,) and place != "default":
                return [holder.opened(call, *[ANY] * (path in library.MAKES_A_DICT))]
            return [holder.at(call)] if place in ("default", 0) else None
        if path in library.MAKES_A_DICT:
            return _into_dict(holder, call)
        if library.RETURNS_ITS_ARGUMENT.get(path) == place or (path, place) == ("builtins.getattr", 2):
            return [holder.at(call)]
        if path in library.LENDS:
            return [holder.at(call, ENTERED)]
        if steps[-1:] == (RESULT,) and place == 0 and path in ("functools.partial", "builtins.map"):
            return [holder.at(call) if path == "functools.partial" else holder.opened(call, ANY)]
        if path == "pytest.mark.parametrize" and steps:
            return self._parametrized(holder, call)
        if not steps or not isinstance(place, int) or holder.parent is not call or steps[-1] == RESULT:
            return None
        if path in library.ZIPS or path == "builtins.enumerate":
            found = holder.opened(call, place + (path == "builtins.enumerate"), ANY)
        elif path in library.KEEPS_ELEMENTS or path in library.CHAINS or path in library.HOLDS_MODULES:
            found = holder.at(call) if path in library.HOLDS_MODULES else holder.opened(call, ANY)
        elif path in containers.PICKS_AN_ELEMENT and place == 0:
            found = holder.opened(call)
        else:
            return None
        is_met = not is_entry(steps[-1]) or path in library.HOLDS_MODULES
        return [found, *(self._called_later(holder, call, slot) or ())] if is_met else []

    def _method(self, holder: Holder, call: ast.Call, slot: _Slot) -> Next | None:
        """A method of a list, a set or a dict."""
        module, method, steps = holder.module, call.func, holder.steps
        if not isinstance(method, ast.Attribute) or method.attr not in containers.TAKES_A_VALUE:
            return None
        held = self._values.of(module, method.value)
        is_for_lists = method.attr in containers.OF_SEQUENCES
        if not any(isinstance(each, Container) or (each is UNKNOWN and is_for_lists) for each in held):
            return None
        found: list[Holder | End] = []
        is_default = method.attr in containers.GIVES_AN_ELEMENT and slot.place == 1
        if is_default or (method.attr in containers.KEEPS_ELEMENTS and steps):
            found.append(holder.at(call) if is_default else holder.opened(call, ANY))
        if method.attr in containers.ADDS_AN_ELEMENT and call.args[-1:] == [holder.node]:
            key = string_of(call.args[0]) if is_default else None
            found += self._stores.container(module, method.value, (*steps, key or ANY))
        elif method.attr in containers.ADDS_ELEMENTS and (steps or is_entry(slot.place)):
            added = (*steps, slot.place) if getattr(holder.parent, "arg", None) else steps
            found += self._stores.container(module, method.value, (*added[:-1], _unordered(added[-1])))
        return found or ["used"]

    def _called_later(self, holder: Holder, call: ast.Call, slot: _Slot) -> Next | None:
        """`partial(f, x)`, `pool.submit(f, x)`, `Process(target=f, args=(x,))` and `map(f, xs)` give it to `f`."""
        module, steps = holder.module, slot.steps
        if module.imported_name(call.func) in ("partial", "submit") and call.args and slot.place != 0:
            return self._received(module, call, call.args[0], slot.shifted(-1))
        if slot.place in ("args", "kwargs") and steps and (target := keyword_of(call, "target")):
            return self._received(module, call, target.value, _Slot(steps[-1], steps[:-1]))
        for function in (*call.args[:1], *(each.value for each in call.keywords)) if steps else ():
            if holder.node in (mapped := mapped_over(module, function)):
                return self._received(module, call, function, _Slot(mapped.index(holder.node), steps[:-1]))
        return None

    def _received(self, module: Module, call: ast.Call, callee: ast.expr, slot: _Slot) -> Iterator[Holder | End]:
        for each in self._values.of(module, callee) - {NONE}:
            yield from self._arrivals(module, call, each, slot)

    def _arrivals(self, module: Module, call: ast.Call, callee: Value, slot: _Slot) -> Iterator[Holder | End]:
        values = self._values
        if isinstance(callee, Partial):
            later = slot.shifted(len(callee.node.args) - 1)
            for inner in values.of(callee.module, callee.node.args[0]):
                yield from ESCAPES if isinstance(inner, Partial) else self._arrivals(module, call, inner, later)
        elif functions := self._functions(callee):
            for function in functions:
                arrival = _parameter(function, slot)
                yield from self._stores.target(function.module, *arrival) if arrival else ESCAPES
        elif fields := values.records.fields(callee):
            name = dict(enumerate(fields)).get(slot.place) if isinstance(slot.place, int) else slot.place
            if name is None or name not in fields:
                yield "unknown"
                return
            made = [Instance(callee)] if isinstance(callee, Class) else list(values.of(module, call))
            yield from self._stores.attribute(made, name, slot.steps)
            if any(map(values.records.is_row, made)) and callee in values.of(module, call.func):
                yield Holder(module, call, (*slot.steps, fields.index(name)))
        else:
            owner = callee.of if isinstance(callee, Instance) else callee
            is_inherited = isinstance(owner, Class) and values.classes.library_bases(owner)
            yield "library" if isinstance(owner, External | Member) or is_inherited else "unknown"

    def _functions(self, callee: Value) -> list[Function]:
        if not isinstance(callee, Class):
            return self._values.indirect.runs(callee)
        constructors = self._values.attribute(callee, "__init__")
        return [each._replace(bound=True) for each in constructors if isinstance(each, Function)]

    def _parametrized(self, holder: Holder, call: ast.Call) -> Next:
        names, steps = (string_of(call.args[0]) or "").replace(",", " ").split(), holder.steps[:-1]
        if len(names) > 1 and steps and isinstance(steps[-1], int):
            names, steps = names[steps[-1] : steps[-1] + 1], steps[:-1]
        test = holder.module.parent(call)
        named = [each for each in test.args.args if [each.arg] == names] if isinstance(test, ast.FunctionDef) else []
        return self._stores.target(holder.module, named[0], steps) if named else ESCAPES


def flag_name(holder: Holder) -> str | None:
    """For the `default` of argparse's `add_argument`: the attribute that gets it."""
    call = holder.call if getattr(holder.parent, "arg", None) == "default" else None
    return destination(call) if call and last_name(call.func) == "add_argument" else None


def destination(option: ast.Call) -> str:
    """The attribute that an option of a command line is stored in."""
    flags = sorted(filter(None, map(string_of, option.args)), key=lambda flag: not flag.startswith("--"))
    given = keyword_of(option, "dest")
    return (string_of(given.value) if given else None) or "".join(flags[:1]).lstrip("-").replace("-", "_")


def _into_dict(holder: Holder, call: ast.Call) -> Next:
    steps = holder.steps
    if name := getattr(holder.parent, "arg", None):
        return [holder.at(call, name)]
    if len(steps) > 1 and steps[-2] in (0, 1) and not is_entry(steps[-1]):  # It is in one of the pairs.
        return [Holder(holder.module, call, (*steps[:-2], ANY if steps[-2] else AS_KEY))]
    return [holder.at(call)] if steps else ["used"]


def _unordered(step: Step) -> Step:
    return ANY if isinstance(step, int) else step


def _slot(holder: Holder, call: ast.Call) -> _Slot:
    parent, steps = holder.parent, holder.steps
    if isinstance(parent, ast.keyword):
        if parent.arg:
            return _Slot(parent.arg, steps)
        return _Slot(steps[-1] if steps and is_entry(steps[-1]) else ANY, steps[:-1])
    position = call.args.index(parent if isinstance(parent, ast.Starred) else holder.node)
    is_counted = not any(isinstance(each, ast.Starred) for each in call.args[:position])
    if not isinstance(parent, ast.Starred):
        return _Slot(position if is_counted else ANY, steps)
    return _Slot(position + steps[-1] if is_counted and steps and isinstance(steps[-1], int) else ANY, steps[:-1])


def _parameter(function: Function, slot: _Slot) -> tuple[ast.arg, Steps] | None:
    arguments, place = function.node.args, slot.place
    if isinstance(place, int):
        named = positional_parameters(function.node)[function.bound :]
        if 0 <= place < len(named):
            return named[place], slot.steps
        is_extra = len(named) <= place < _MAX_POSITION
        return (arguments.vararg, (*slot.steps, place - len(named))) if is_extra and arguments.vararg else None
    if own := next((each for each in (*arguments.args, *arguments.kwonlyargs) if each.arg == place), None):
        return own, slot.steps
    return (arguments.kwarg, (*slot.steps, place)) if arguments.kwarg and place != ANY else None
