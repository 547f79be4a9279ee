"""What the source of a function or class says about how it is called."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
_PROPERTY_DECORATORS = {"property", "cached_property", "classproperty", "setter", "getter", "deleter"}


@dataclass(frozen=True)
class Parameters:
    positional: tuple[str, ...] = ()
    keyword_only: tuple[str, ...] = ()
    required: frozenset[str] = frozenset()
    var_positional: bool = False
    var_keyword: bool = False
    defaults: dict[str, str] = field(default_factory=dict, compare=False)
    """As the source spells them."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.positional + self.keyword_only

    def __str__(self) -> str:
        """The spelling of the fact files: `a! b * c **`, with `!` on what is required and `*+` for `*args`."""

        def marked(names: tuple[str, ...]) -> list[str]:
            return [name + "!" * (name in self.required) for name in names]

        star = ["*+"] if self.var_positional else ["*"] if self.keyword_only else []
        return " ".join([*marked(self.positional), *star, *marked(self.keyword_only), *["**"] * self.var_keyword])


@dataclass(frozen=True)
class Forwarding:
    """A method's call of its base's method, to which it hands `*args` or `**kwargs`."""

    args: bool
    kwargs: bool
    given_positions: int
    given_keywords: frozenset[str]


@dataclass(frozen=True)
class Function:
    parameters: Parameters
    forwarding: Forwarding | None = None
    only_raises: bool = False

    def extended_by(self, base: Parameters) -> Parameters:
        """The parameters that a caller can use, given those of the method that this one forwards to."""
        own, forwarding = self.parameters, self.forwarding
        if forwarding is None:
            return own
        taken = {*own.names, *forwarding.given_keywords, *base.positional[: forwarding.given_positions]}
        positional = tuple(name for name in base.positional if name not in taken) if forwarding.args else ()
        by_keyword = tuple(name for name in base.names if name not in taken and name not in positional)
        keyword_only = by_keyword if forwarding.kwargs else ()
        return Parameters(
            own.positional + positional,
            own.keyword_only + keyword_only,
            own.required | base.required.intersection(positional),
            base.var_positional if forwarding.args else own.var_positional,
            base.var_keyword if forwarding.kwargs else own.var_keyword,
            {name: base.defaults[name] for name in positional + keyword_only if name in base.defaults} | own.defaults,
        )


@dataclass(frozen=True)
class Class:
    bases: tuple[str, ...]
    """As the source spells them."""
    methods: dict[str, Function | None]
    """None for an attribute that is no plain method."""
    fields: dict[str, bool] | None
    """For a dataclass, its own fields and whether each is required."""


def dotted(node: ast.expr) -> str | None:
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=value, attr=attribute):
            owner = dotted(value)
            return owner and f"{owner}.{attribute}"
    return None


def read_function(definitions: list[FunctionNode], *, is_method: bool = False) -> Function:
    """Read the last of the definitions of one name; the earlier ones may be its overloads."""
    node = definitions[-1]
    only_raises = isinstance(node.body[-1], ast.Raise) and len(node.body) == 1 + bool(ast.get_docstring(node))
    function = Function(_parameters(node, is_method), _forwarding(node) if is_method else None, only_raises)
    overloads = [_parameters(each, is_method) for each in definitions if "overload" in _decorators(each)]
    if overloads and node.args.vararg and node.args.vararg.arg == "args":
        # Behind `*args`, only the overloads say what the positions mean, if they agree.
        fullest = max(overloads, key=lambda each: len(each.positional))
        if all(not each.var_positional and set(each.positional) <= set(fullest.positional) for each in overloads):
            always_required = frozenset.intersection(*(each.required for each in overloads))
            extra = tuple(name for name in function.parameters.keyword_only if name not in fullest.names)
            return Function(
                replace(
                    fullest,
                    keyword_only=fullest.keyword_only + extra,
                    required=always_required,
                    var_keyword=function.parameters.var_keyword,
                )
            )
    return function


def read_class(node: ast.ClassDef) -> Class:
    definitions: dict[str, list[FunctionNode]] = {}
    methods: dict[str, Function | None] = {}
    fields: dict[str, bool] = {}
    for statement in node.body:
        match statement:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                definitions.setdefault(name, []).append(statement)
                is_property = _decorators(statement) & _PROPERTY_DECORATORS
                methods[name] = None if is_property else read_function(definitions[name], is_method=True)
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                methods[name] = methods.get((dotted(value) or "").rpartition(".")[2])
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=default):
                if "ClassVar" not in ast.unparse(annotation) and not (default and "init=False" in ast.unparse(default)):
                    fields[name] = default is None
    bases = (dotted(_base_expression(base)) for base in node.bases)
    return Class(tuple(filter(None, bases)), methods, fields if "dataclass" in _decorators(node) else None)


def _base_expression(base: ast.expr) -> ast.expr:
    return base.value if isinstance(base, ast.Subscript | ast.Starred) else base


def _decorators(node: FunctionNode | ast.ClassDef) -> set[str]:
    names = (dotted(each.func if isinstance(each, ast.Call) else each) for each in node.decorator_list)
    return {name.rpartition(".")[2] for name in names if name}


def _parameters(node: FunctionNode, is_method: bool) -> Parameters:
    arguments = node.args
    positional = [each.arg for each in arguments.posonlyargs + arguments.args]
    keyword_only = [each.arg for each in arguments.kwonlyargs]
    given = zip((positional + keyword_only)[::-1], [*arguments.defaults, *arguments.kw_defaults][::-1], strict=False)
    defaults = {name: ast.unparse(value) for name, value in given if value}
    if is_method and "staticmethod" not in _decorators(node):
        positional = positional[1:]
    return Parameters(
        tuple(positional),
        tuple(keyword_only),
        frozenset(positional + keyword_only).difference(defaults),
        arguments.vararg is not None,
        arguments.kwarg is not None,
        defaults,
    )


def _forwarding(node: FunctionNode) -> Forwarding | None:
    vararg, kwarg = node.args.vararg, node.args.kwarg
    if vararg is None and kwarg is None:
        return None
    for call in ast.walk(node):
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == node.name):
            continue
        if (dotted(call.func.value) or "").endswith("EzPickle"):  # It only stores the arguments.
            continue
        through_super = isinstance(call.func.value, ast.Call) and dotted(call.func.value.func) == "super"
        passes_self = bool(call.args) and dotted(call.args[0]) == "self"
        starred = [dotted(each.value) for each in call.args if isinstance(each, ast.Starred)]
        double_starred = [dotted(each.value) for each in call.keywords if each.arg is None]
        args = vararg is not None and vararg.arg in starred
        kwargs = kwarg is not None and kwarg.arg in double_starred
        if (through_super or passes_self) and (args or kwargs):
            positions = len(call.args) - len(starred) - (not through_super)
            return Forwarding(args, kwargs, positions, frozenset(each.arg for each in call.keywords if each.arg))
    return None
