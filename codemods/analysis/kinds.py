"""The kinds of value that the analysis tells apart. An expression holds a set of them."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Literal

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, OwnModule, Unknown
from rl_migrate.codemods.analysis.scopes import FunctionNode

Form = Literal["plain", "values", "items", "pair", "zip", "enumerate", "zipped", "numbered"]
"""A view of a node: `items` yields `pair`s, `zip` yields `zipped` rows, and `enumerate` yields `numbered` ones."""
Role = Literal["transition", "batch", "state", "output", "own"]
"""The part that a tensordict plays. A `batch` is a collector's transitions, and a `state` is one side of a transition.
An `output` is what an env's hooks return and a transform's get. `own` is what the project builds itself."""


@dataclass(frozen=True)
class Class:
    module: Module
    node: ast.ClassDef


@dataclass(frozen=True)
class Function:
    module: Module
    node: FunctionNode
    bound: bool = False
    """Its first parameter is already given."""


@dataclass(frozen=True)
class Site:
    module: Module
    call: ast.Call


@dataclass(frozen=True)
class Instance:
    """What a call of a class, or of a library's function, returns."""

    of: Class | External
    site: Site | None = None
    """The call that made it. Kept only for the objects of gym and TorchRL whose arguments or fate matter."""
    role: Role | None = None


@dataclass(frozen=True)
class Member:
    """A method or attribute that an object has from a library's class."""

    owner: str
    name: str
    receiver: Instance | None
    """None where it is read from the class."""


@dataclass(frozen=True)
class Super:
    of: Class


@dataclass(frozen=True)
class Container:
    """A list, tuple, set, dict or generator, by the node that makes it."""

    module: Module
    node: ast.expr | ast.arg | ast.FunctionDef
    form: Form = "plain"


@dataclass(frozen=True)
class ContainerMethod:
    of: Container
    name: str


@dataclass(frozen=True)
class Partial:
    module: Module
    node: ast.Call


@dataclass(frozen=True)
class Constant:
    value: object


@dataclass(frozen=True)
class Use:
    """A place that refers to a function. No expression holds one: it is the answer to "who calls this?"."""

    function: FunctionNode
    module: Module
    call: ast.Call | None
    bound: bool


Callable = Class | Function | Member | Partial
Value = External | OwnModule | Unknown | Callable | Instance | Super | Container | ContainerMethod | Constant | Use
NONE = Constant(None)
