"""Programs that other tools' typing rewrites break. Each is run before and after."""

import subprocess
import sys

import pytest

# A package of spaces that lies outside the project, as gymnasium does.
SPACES = "class Dict:\n    def __init__(self, *parts): ...\n\nclass Tuple(Dict): ...\n\ndef Factory(): ...\n"

TRAPS = {
    "isinstance": ("from typing import Dict\nprint(isinstance({}, Dict))", "isinstance({}, dict)"),
    "parameter named dict": (
        "from typing import Dict\ndef f(dict): return isinstance(dict, Dict)\nprint(f({}))",
        "builtins.dict",
    ),
    "earlier method named list": (
        "from typing import List\nclass A:\n    def list(self): ...\n    def f(self) -> List[int]: ...\nprint(A)",
        "builtins.list[int]",
    ),
    "dictionary key": ("from typing import Dict\nprint(len({Dict: 1, dict: 2}))", None),
    "a space alone": ("from spaces import Dict\nprint(type(Dict()))", None),
    "rebound by a space": (
        "from typing import Dict\nx: Dict[str, int]\nfrom spaces import Dict\n"
        "print(type(Dict()), isinstance({}, Dict))",
        "x: dict[str, int]",
    ),
    "function-local space": (
        "from typing import Tuple\ndef f() -> Tuple[int]:\n    from spaces import Tuple\n"
        "    return isinstance((), Tuple)\nprint(f())",
        "-> tuple[int]",
    ),
    "star import of spaces": ("from typing import Dict\nfrom spaces import *\nprint(isinstance({}, Dict))", None),
    "typing as the fallback": (
        "try:\n    from spaces import Dict\nexcept ImportError:\n    from typing import Dict\n"
        "print(isinstance({}, Dict))",
        None,
    ),
    "a factory as an operand": (
        "import multiprocessing\nfrom typing import Optional\ndef f(q: Optional[multiprocessing.Queue]): ...\nprint(1)",
        None,
    ),
    "get_args": ("from typing import Dict, get_args\nprint(get_args(Dict[str, None]))", None),
    "OrderedDict from both": (
        "from collections import OrderedDict\nfrom typing import OrderedDict\n"
        "x: OrderedDict[str, int] = OrderedDict(a=1)\nprint(x)",
        "from collections import OrderedDict\nx:",
    ),
    "OrderedDict beside collections": (
        "import typing\nfrom collections import OrderedDict\nx: typing.OrderedDict[str, int] = OrderedDict()\nprint(x)",
        "x: OrderedDict[str, int]",
    ),
    "aliases and quotes": (
        "import typing as t\nfrom typing import Dict as D, List\ndef f(a: t.Set[int], b: D, c: 'List[int]'): ...\n"
        "print(len(t.get_type_hints(f)))",
        "f(a: set[int], b: dict, c: 'list[int]')",
    ),
    "star import of typing": ("from typing import *\nx: Optional[List[int]] = 1\nprint(x)", "list[int] | None"),
    "type comment": ("from typing import List\nx = []  # type: List[int]\nprint(x)", "# type: list[int]"),
    "field named as its type": (
        "from datetime import date\nfrom typing import Optional\nclass A:\n    date: Optional[date] = None\nprint(A)",
        None,
    ),
    "evaluated forward reference": (
        "from typing import Optional\nclass Node:\n    parent: Optional['Node']\nprint(Node)",
        None,
    ),
    "annotations compared with Union": (
        "from typing import Optional, Union, get_origin\ndef f(x: Optional[int]): ...\n"
        "print(get_origin(f.__annotations__['x']) is Union)",
        None,
    ),
    "a postponed field that is evaluated": (
        "from __future__ import annotations\nimport spaces\nfrom typing import Optional, get_type_hints\n"
        "class A:\n    make: Optional[spaces.Factory] = None\nprint(len(get_type_hints(A)))",
        None,
    ),
    "a postponed signature that is evaluated": (
        "from __future__ import annotations\nimport functools, spaces\nfrom typing import Optional\n"
        "@functools.singledispatch\ndef f(x): ...\n@f.register\ndef _(x: int, make: Optional[spaces.Factory]): ...",
        None,
    ),
    "a forward reference in a generic": (
        "from typing import List, get_type_hints\nclass Node:\n    children: List['Node']\nprint(get_type_hints(Node))",
        None,
    ),
    "fields told apart by their text": (
        "import dataclasses\nfrom typing import List\n@dataclasses.dataclass\nclass A:\n    x: List[int]\n"
        "print([str(each.type).startswith('typing.List') for each in dataclasses.fields(A)])",
        None,
    ),
    "fields told apart by typing's classes": (
        "import typing\nclass A:\n    x: typing.Optional[int]\n"
        "print(isinstance(A.__annotations__['x'], typing._GenericAlias))",
        None,
    ),
    "fields that are classes": (
        "import dataclasses\nfrom typing import List\n@dataclasses.dataclass\nclass A:\n    x: List[int]\n"
        "print([isinstance(each.type, type) for each in dataclasses.fields(A)])",
        None,
    ),
}


@pytest.mark.parametrize(("code", "rewritten"), TRAPS.values(), ids=TRAPS)
def test_the_program_prints_the_same(project, tmp_path_factory, code, rewritten):
    def output(text):
        command = [sys.executable, "-S", "-c", text]
        return subprocess.run(command, cwd=library, capture_output=True, check=True).stdout

    library = tmp_path_factory.mktemp("library")
    (library / "spaces.py").write_text(SPACES)
    after = project.migrate(code, select="typing").read()
    assert output(after) == output(code)
    assert rewritten in after if rewritten else after == code
