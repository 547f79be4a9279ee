import pytest

IMPORTS = "import queue, torch, other\nfrom typing import *\n"
LAZY = "from __future__ import annotations\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x: Optional[Union[int, str]]", "x: int | str | None"),
        ("x: Optional[Optional[int]]", "x: int | None"),
        ("x: Union[int]", "x: int"),
        ("x: Optional[torch.Tensor] = 1", "x: torch.Tensor | None = 1"),
        ("x: 'Optional[other.Thing]'", "x: 'other.Thing | None'"),
        ("x: Optional[List['Node']]", "x: list['Node'] | None"),
        ("isinstance(x, Union[int, queue.Queue])", "isinstance(x, int | queue.Queue)"),
        ("Number = Union[int, float]", "Number = int | float"),
        ("x: Optional[\n    int\n]", "x: int | None"),
        ("x: Union[\n    int,  # a\n    str,  # b\n]", "x: (\n    int  # a\n    | str  # b\n)"),
    ],
)
def test_unions_get_a_bar(project, before, after):
    assert project.rewrites(f"{IMPORTS}{before}\n", f"{IMPORTS}{after}\n").left == []


@pytest.mark.parametrize(
    "code",
    [
        "x: Union['Node', int]",
        "x: Optional[torch.tensor]",
        "x: Optional[callable]",
        "x: Optional[None]",
        "Name = 'int'\nx: Optional[Name]",
        "def make(): ...\nx: Optional[make]",
        "Union[int, str].__args__",
        "x: Union[(int, str)]",
    ],
)
def test_what_a_bar_would_break_is_left(project, code):
    project.leaves(f"{IMPORTS}{code}\n")


def test_an_unknown_operand_is_left_only_where_it_is_evaluated(project):
    code = f"{IMPORTS}x: Optional[other.Thing]\n"
    project.leaves(code)
    project.rewrites(LAZY + code, f"{LAZY}{IMPORTS}x: other.Thing | None\n")


def test_a_quoted_operand_loses_its_quotes_where_nothing_is_evaluated(project):
    project.rewrites(f"{LAZY}{IMPORTS}x: Optional['Node']\n", f"{LAZY}{IMPORTS}x: Node | None\n")


def test_python_3_9_keeps_optional(project):
    project.rewrites(f"{IMPORTS}x: Optional[List]\n", f"{IMPORTS}x: Optional[list]\n", target="python==3.9")


@pytest.mark.parametrize(
    "reader",
    [
        "import pyrallis",
        "import pydantic",
        "from omegaconf import OmegaConf\nOmegaConf.structured(Config)",
        "from hydra.core.config_store import ConfigStore",
    ],
)
def test_fields_keep_their_unions_for_a_library_that_may_not_take_a_bar(project, reader):
    code = f"{IMPORTS}class Config:\n    seed: Optional[int] = None\n{reader}\n"
    project.rewrites(f"{code}def f(x: Optional[int]): ...\n", f"{code}def f(x: int | None): ...\n")


@pytest.mark.parametrize("home", ["torch.jit", "torch.jit._script"])
def test_torchscript_keeps_all_unions(project, home):
    files = {"net.py": f"{IMPORTS}def f(x: 'Optional[int]'): ...\n", "main.py": f"{IMPORTS}{home}.script(x)\n"}
    assert project.migrate(files).read("net.py") == files["net.py"]
    assert project.left == []


def test_an_alias_keeps_its_union_for_a_field_in_another_module(project):
    config = "import pyrallis\nfrom kinds import Seed\nclass Config:\n    seed: Seed\n"
    project.leaves({"kinds.py": f"{IMPORTS}Seed = Optional[int]\n", "main.py": config})


def test_a_command_keeps_its_unions(project):
    project.leaves(f"{IMPORTS}import typer\ndef main(seed: Optional[int] = None): ...\ntyper.run(main)\n")


@pytest.mark.parametrize("python", ["3.7", "3.8"])
def test_the_oldest_pythons_keep_all_of_typing(project, python):
    code = "from typing import Callable, List, Optional\nx: Optional[List[Callable]]\n"
    project.leaves(code, target=f"python=={python}")
