"""Where the names of `typing`, `typing_extensions` and `collections` live, and since which Python 3."""

from __future__ import annotations

_ABSTRACT = """
AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container Coroutine Generator Hashable
ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping MutableSequence MutableSet Reversible Sequence
Sized ValuesView
"""
ABSTRACT_CLASSES = frozenset(_ABSTRACT.split())
LEFT_COLLECTIONS = ABSTRACT_CLASSES | {"Set"}

CLASSES = {
    **{name: f"builtins.{name.lower()}" for name in ("Dict", "FrozenSet", "List", "Set", "Tuple", "Type")},
    **{name: f"collections.{name.lower()}" for name in ("DefaultDict", "Deque")},
}
"""Aliases of a class that has another name. All from Python 3.9."""

MOVED = {
    **{name: (f"collections.abc.{name}", 10 if name == "Callable" else 9) for name in sorted(ABSTRACT_CLASSES)},
    **{name: (f"collections.{name}", 9) for name in ("ChainMap", "Counter", "OrderedDict")},
    **{name: (f"re.{name}", 9) for name in ("Match", "Pattern")},
}
"""Aliases of a class of the same name. `collections.abc.Callable` takes its arguments rightly only from 3.9.2."""

TRACKED = (*CLASSES, *MOVED, "Optional", "Union")

_IN_TYPING = {
    8: "AbstractSet AnyStr BinaryIO ClassVar Final ForwardRef Generic IO NoReturn TYPE_CHECKING Text TextIO cast "
    "no_type_check " + " ".join(name for name in TRACKED if "Generator" not in name),
    9: "Annotated",
    10: "Concatenate Literal NewType ParamSpecArgs ParamSpecKwargs TypeAlias TypeGuard get_args get_origin",
    11: "Any LiteralString Never NotRequired Required Self assert_never assert_type clear_overloads final "
    "get_overloads overload reveal_type",
    12: "NamedTuple Protocol SupportsAbs SupportsBytes SupportsComplex SupportsFloat SupportsIndex SupportsInt "
    "SupportsRound TypeAliasType Unpack dataclass_transform override",
    13: "AsyncContextManager AsyncGenerator ContextManager Generator NoDefault ParamSpec ReadOnly TypeIs TypeVar "
    "TypeVarTuple get_protocol_members get_type_hints is_protocol runtime_checkable",
}
BACKPORTS = {
    **{name: (f"typing.{name}", minor) for minor, names in _IN_TYPING.items() for name in names.split()},
    "Buffer": ("collections.abc.Buffer", 12),
    "get_original_bases": ("types.get_original_bases", 12),
    "CapsuleType": ("types.CapsuleType", 13),
    "deprecated": ("warnings.deprecated", 13),
}
"""Names of `typing_extensions`, from the Python whose own version does all that the backport does."""
