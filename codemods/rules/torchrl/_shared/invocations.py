"""The calls of a module that reach TorchRL or tensordict: directly, through a subclass, `partial` or `**kwargs`."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rl_migrate.codemods.analysis.functions import positional_parameters
from rl_migrate.codemods.analysis.kinds import NONE, Class, Function, Instance, Member, Partial, Super, Value
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names
from rl_migrate.codemods.analysis.solver import Solver
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_torchrl
from rl_migrate.codemods.rules.torchrl._shared.members import binds
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import lineage

OTHER_CALLEE = "This call may also reach something else."


@dataclass(frozen=True)
class Callee:
    path: str
    method: str | None = None
    """None for a function or a constructor."""
    skip: int | None = 0
    """How many leading arguments are not the callee's own; None if no positional one reaches it."""
    taken: frozenset[str] | None = None
    """For a call through the project's own function: the keywords that it keeps for itself, or passes itself."""

    def __str__(self) -> str:
        return ".".join(filter(None, [self.path.rpartition(".")[2], self.method]))


@dataclass(frozen=True)
class Invocation:
    node: ast.Call
    callees: tuple[Callee, ...]
    certain: bool
    """It can reach nothing else."""
    is_partial: bool = False

    @property
    def doubt(self) -> str:
        return "" if self.certain else OTHER_CALLEE


def invocations(context: Context) -> list[Invocation]:
    found, elsewhere = [], context.names.shared(_callees_elsewhere)
    partials = set(library_calls(context, "functools.partial"))
    for call in context.module.all(ast.Call):
        is_partial = call in partials and bool(call.args)
        function = call.args[0] if is_partial else call.func
        if isinstance(function, ast.Attribute) and not _may_matter(context, call, function):
            continue
        if isinstance(function, ast.Name) and context.names.bindings(context.module, function) == (None,):
            continue
        # Most calls share their callees with others, and reach nothing of the library.
        if (called := frozenset(_called(context, context.module, function))) in elsewhere:
            continue
        callees, certain = callees_of(context, function, call)
        if is_partial:
            callees = tuple(replace(each, skip=None if each.skip is None else each.skip + 1) for each in callees)
        if callees:
            found.append(Invocation(call, callees, certain, is_partial))
        else:
            elsewhere.add(called)
    return found


def _callees_elsewhere(_: Names) -> set[frozenset[Value]]:
    return set()


def callees_of(context: Context, function: ast.expr, call: ast.Call | None = None) -> tuple[tuple[Callee, ...], bool]:
    reached = list(_reached(context, context.module, function, call))
    return tuple(sorted({each for each in reached if each}, key=repr)), None not in reached


def members_at_stake(context: Context) -> frozenset[str]:
    """The names of the members with a caution that the project's objects may have."""
    return catalogue.cautioned_members("" if context.names.shared(imports_torchrl) else "tensordict")


def _may_matter(context: Context, call: ast.Call, function: ast.Attribute) -> bool:
    """Following a receiver is the costly part, and most method calls cannot be affected."""
    name = function.attr
    if name == "__init__" or name[:1].isupper():
        return True
    if call.keywords and any(each.arg is None or each.arg in catalogue.changed_keywords() for each in call.keywords):
        return True
    if name in catalogue.changed_methods():
        may_move = ast.Starred in map(type, call.args) or len(call.args) > catalogue.steady_positions(name)
        if may_move or name in members_at_stake(context):
            return True
    return is_catalogued(context.names.path(context.module, function) or "")


def _reached(context: Context, module: Module, function: ast.expr, call: ast.Call | None) -> Iterator[Callee | None]:
    """None stands for something else."""
    for value in _called(context, module, function):
        if isinstance(value, Class):
            if any(isinstance(each, Function) for each in context.values.attribute(value, "__new__")):
                yield None
            for constructor in context.values.attribute(value, "__init__"):
                yield from _callee(context, module, _as_bound(constructor, value), call)
        elif value != NONE:
            yield from _callee(context, module, value, call)
        if _may_be_overridden(context, function, value):
            yield None


def _may_be_overridden(context: Context, function: ast.expr, value: Value) -> bool:
    """A call through `self` or `super()` may reach a subclass's method, which has its own parameters."""
    cls = value.receiver.of if isinstance(value, Member) and is_catalogued(value.owner) and value.receiver else None
    if not isinstance(cls, Class) or not isinstance(function, ast.Attribute):
        return False
    classes, text, name = context.values.classes, ast.unparse(function.value), function.attr
    if text != "self" and not text.startswith("super("):
        return False
    own = classes.lineage(cls)
    for order in map(classes.lineage, classes.subclasses(cls)):
        reached = order[order.index(cls) :] if text != "self" and cls in order else order
        if any(each not in own and binds(each, name) for each in reached):
            return True
    return False


def _called(context: Context, module: Module, function: ast.expr) -> Iterable[Value]:
    """The value analysis takes `cls` and `super` for those of the class in which they stand."""
    values, owner = context.values, getattr(function, "value", None)
    held = values.of(module, function)
    if _is_receiver(context, module, function):
        return {one for each in held for one in (values.classes.subclasses(each) if type(each) is Class else [each])}
    if isinstance(function, ast.Attribute) and isinstance(owner, ast.Call) and last_name(owner.func) == "super":
        cls = values.classes.around(module, owner)
        return _through_super(context, cls, owner, function.attr) if cls else held
    return held


def _through_super(context: Context, cls: Class, call: ast.Call, name: str) -> Iterator[Value]:
    """`super(Base, self)` passes over `Base`. With several bases, which comes next is not known."""
    values = context.values
    for start in values.of(cls.module, call.args[0]) if call.args else [cls]:
        if isinstance(start, External) and is_catalogued(start.path):
            parents = lineage.ancestry(catalogue.canonical(start.path) or start.path)[1:]
            yield Member(parents[0], name, Instance(start)) if parents and len(cls.node.bases) == 1 else UNKNOWN
        else:
            yield from values.attribute(Super(start if isinstance(start, Class) else cls), name)


def _as_bound(constructor: Value, cls: Class) -> Value:
    if isinstance(constructor, Function):
        return constructor._replace(bound=True)
    return constructor._replace(receiver=Instance(cls)) if isinstance(constructor, Member) else constructor


def _callee(context: Context, module: Module, value: Value, call: ast.Call | None) -> Iterator[Callee | None]:
    if isinstance(value, External) and is_catalogued(value.path):
        owner, _, name = value.path.rpartition(".")
        value = Member(owner, name, None) if owner and catalogue.is_class(owner) else value
    if isinstance(value, External) and is_catalogued(value.path):
        yield Callee(value.path)
    elif isinstance(value, Member) and is_catalogued(value.owner):
        is_constructor = value.name == "__init__"
        # `Base.method(self, ...)`, as against a static or class method.
        first = call.args[0] if call and call.args else None
        passes_self = value.receiver is None and (is_constructor or _is_receiver(context, module, first))
        yield Callee(value.owner, None if is_constructor else value.name, int(passes_self))
    elif isinstance(value, Member) and value.receiver and isinstance(value.receiver.of, Class):
        if not any(map(is_catalogued, context.values.classes.library_bases(value.receiver.of))):
            yield None
    elif isinstance(value, Partial):
        yield from context.names.shared(_solver).ask(value, _of_partial, context, value)
    elif isinstance(value, Function):
        yield from context.names.shared(_solver).ask(value, _forwarded, context, value)
    else:
        yield None


def _is_receiver(context: Context, module: Module, node: ast.expr | None) -> bool:
    """It is the `self` or `cls` of a method."""
    if not isinstance(node, ast.Name):
        return False
    arguments = (each.node for each in context.names.bindings(module, node) if each and isinstance(each.node, ast.arg))
    return any(
        isinstance(module.parent(module.parent(module.parent(each))), ast.ClassDef)
        and vars(module.parent(each))["args"][:1] == [each]
        for each in arguments
    )


def _solver(_: Names) -> Solver[Callee | None]:
    return Solver(None)


def _of_partial(context: Context, partial: Partial) -> Iterator[Callee | None]:
    for each in _reached(context, partial.module, partial.node.args[0], None):
        skip = each.skip if each and len(partial.node.args) == 1 else None
        yield each and replace(each, skip=skip, taken=each.taken or frozenset())


def _forwarded(context: Context, function: Function) -> Iterator[Callee | None]:
    """Where a function's `**kwargs` go."""
    module, arguments = function.module, function.node.args
    uses = context.names.uses(module, module.index.binding_of[arguments.kwarg]) if arguments.kwarg else []
    taken = frozenset(each.arg for each in (*arguments.args, *arguments.kwonlyargs))
    if not uses or _looks_at_arguments(context, function):
        yield None
    for use in uses:
        holder = module.parent(use)
        is_merged = isinstance(holder, ast.Dict) and holder.keys[-1] is None and holder.values[-1] is use
        keyword = module.parent(holder) if is_merged else holder
        inner = module.parent(keyword)
        if not isinstance(keyword, ast.keyword) or keyword.arg or not isinstance(inner, ast.Call):
            yield None
            continue
        for each in _reached(context, module, inner.func, inner):
            if each is not None:
                passes_all = each.skip is not None and _is_only_vararg(function, inner.args[each.skip :])
                skip = len(positional_parameters(function.node)) - function.bound if passes_all else None
                passed = frozenset(filter(None, (given.arg for given in inner.keywords)))
                each = replace(each, skip=skip, taken=taken | passed | (each.taken or frozenset()))
            yield each


def _looks_at_arguments(context: Context, function: Function) -> bool:
    """It reads its `*args`, or a decorator of the project's gets the arguments first."""
    module, vararg = function.module, function.node.args.vararg
    uses = context.names.uses(module, module.index.binding_of[vararg]) if vararg else []
    wrappers = (getattr(each, "func", each) for each in getattr(function.node, "decorator_list", ()))
    return any(not isinstance(module.parent(each), ast.Starred) for each in uses) or any(
        isinstance(value, Function | Class) for each in wrappers for value in context.values.of(module, each)
    )


def _is_only_vararg(function: Function, arguments: Sequence[ast.expr]) -> bool:
    vararg = function.node.args.vararg
    return vararg is not None and [ast.unparse(each) for each in arguments] == [f"*{vararg.arg}"]
