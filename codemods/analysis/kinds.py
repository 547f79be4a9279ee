"""The kinds of value that the analysis tells apart. An expression holds a set of them.

They are tuples, which hash much faster than dataclasses. `tag` keeps two kinds from being equal.
"""

from __future__ import annotations

import ast
from typing import Literal, NamedTuple

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, OwnModule, Unknown
from rl_migrate.codemods.analysis.scopes import FunctionNode

Form = Literal["plain", "values", "items", "pair", "zip", "enumerate", "zipped", "numbered", "map", "chain", "lent"]
"""A view of a node: `items` yields `pair`s, `zip` yields `zipped` rows, and `enumerate` yields `numbered` ones.
`map` yields what its function returns, and `chain` the elements of each argument. `lent` is a generator that serves as
a context manager."""
Role = Literal["transition", "batch", "state", "output", "own"]
"""The part that a tensordict plays. A `batch` is a collector's transitions, and a `state` is one side of a transition.
An `output` is what an env's hooks return and a transform's get. `own` is what the project builds itself."""


class Class(NamedTuple):
    module: Module
    node: ast.ClassDef
    tag: str = "Class"


class Function(NamedTuple):
    module: Module
    node: FunctionNode
    bound: bool = False
    """Its first parameter is already given."""
    tag: str = "Function"


class Site(NamedTuple):
    module: Module
    call: ast.Call
    tag: str = "Site"


class Instance(NamedTuple):
    """What a call of a class, or of a library's function, returns."""

    of: Class | External
    site: Site | None = None
    """The call that made it. Kept only for the objects of gym and TorchRL whose arguments or fate matter."""
    role: Role | None = None
    tag: str = "Instance"


class Member(NamedTuple):
    """A method or attribute that an object has from a library's class."""

    owner: str
    name: str
    receiver: Instance | None
    """None where it is read from the class."""
    tag: str = "Member"


class Super(NamedTuple):
    of: Class
    tag: str = "Super"


class Container(NamedTuple):
    """A list, tuple, set, dict or generator, by the node that makes it."""

    module: Module
    node: ast.expr | ast.arg | ast.FunctionDef
    form: Form = "plain"
    tag: str = "Container"


class ContainerMethod(NamedTuple):
    of: Container
    name: str
    tag: str = "ContainerMethod"


class Partial(NamedTuple):
    module: Module
    node: ast.Call
    tag: str = "Partial"


class Constant(NamedTuple):
    value: object
    tag: str = "Constant"


class Use(NamedTuple):
    """A place that refers to a function. No expression holds one: it is the answer to "who calls this?"."""

    function: FunctionNode
    module: Module
    call: ast.Call | None
    bound: bool
    over: tuple[ast.expr | None, ...] = ()
    """Where it is mapped: whose elements each parameter gets."""
    is_kept: bool = False
    """The module may call it later, under another name."""
    tag: str = "Use"


class Origin(NamedTuple):
    """What made a value. Only the flow graph answers with these."""

    module: Module
    node: ast.AST
    """An expression, an augmented assignment, a definition or import, or the parameter or target that has a `*`."""
    items: tuple[object, ...] = ()
    """The value is not what the node gives, but is taken out of that: by these keys or positions in turn. None stands
    for any, as in a loop, and `"values()"` and `"items()"` for the views of a dict."""
    tag: str = "Origin"


Callable = Class | Function | Member | Partial
_Object = External | OwnModule | Unknown | Callable | Instance | Super | Container | ContainerMethod | Constant
Value = _Object | Use | Origin
NONE = Constant(None)
