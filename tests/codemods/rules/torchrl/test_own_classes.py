"""No keyword is written, renamed or named for a callee that would not take it."""

import pytest

HEAD = """\
from dataclasses import dataclass
from functools import partial
from torchrl.envs import ToTensorImage
from torchrl.modules import MLP, NoisyLinear, TanhNormal
from torchrl.objectives import ClipPPOLoss, DDPGLoss
"""
RULES = ["torchrl-default", "torchrl-keyword", "torchrl-positional"]
INIT = "class Own({}):\n    def __init__(self, {}):\n        {}\n"
SQUARE = "class Base(NoisyLinear):\n    @classmethod\n    def square(cls, n):\n        return cls(n, n{})\n"


@pytest.fixture
def run(project):
    def run(code, source="0.1.1"):
        project.migrate(f"{HEAD}{code}\n", source=f"torchrl=={source}", select=RULES)
        return project.read().removeprefix(HEAD).removesuffix("\n"), sorted({kind for _, _, kind in project.left})

    return run


@pytest.mark.parametrize(
    "code",
    [
        "@dataclass\nclass Own(MLP):\n    width: int\nOwn(3)",
        "@dataclass(eq=False)\nclass Own(TanhNormal):\n    min: float\nclass Below(Own): ...\nBelow(min=1)",
        "@dataclass\nclass Own(ToTensorImage):\n    factor: float\nOwn(2)",
        INIT.format("DDPGLoss", "net", "super(DDPGLoss, self).__init__()"),
    ],
)
def test_another_constructor_is_left(run, code):
    assert run(code) == (code, [])


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("@dataclass(init=False)\nclass Own(MLP): ...\nOwn(3, 1{})", "", ", depth=3"),
        (INIT.format("ClipPPOLoss", "a", "super(ClipPPOLoss, self).__init__({}=0)"), "entropy_coef", "entropy_coeff"),
        (INIT.format("MLP", "n", "super(Own, self).__init__(n, 1{})"), "", ", depth=3"),
        (SQUARE + "class Below(Base): ...", "", ", std_init=0.1, use_exploration_type=False"),
        ("def make(**given):\n    TanhNormal(**{{'{0}': 1, 'tanh_loc': False, **given}})\nmake({0}=2)", "max", "high"),
        ("MLP(3, 1, num_cells=None{})", "", ", depth=3"),
    ],
)
def test_the_librarys_constructor_is_still_reached(run, code, before, after):
    assert run(code.format(before)) == (code.format(after), [])


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (SQUARE.format("") + "class Below(Base):\n    def __init__(self, a, b): ...", "unsafe"),
        ("class Own(MLP):\n    def __new__(cls, a, b): ...\nOwn(3, 1)", "unsafe"),
        (
            "def log(f): ...\n@log\ndef make(**k):\n    ClipPPOLoss(normalize_advantage=1, **k)\nmake(critic_coef=1)",
            "unsafe",
        ),
        (
            INIT.format("ToTensorImage", "*a, **k", "super().__init__(*a, from_int=True, **k); print(a[0])")
            + "Own(True)",
            "unsafe",
        ),
        (
            INIT.format("ToTensorImage", "*a, unsqueeze=0, **k", "super().__init__(*a, from_int=True, **k)")
            + "Own(True)",
            "manual",
        ),
        (
            INIT.format("MLP", "n", "super().__init__(n, 1)")
            + "class Wide(MLP):\n    def __init__(self, a, b): ...\nclass Both(Own, Wide): ...",
            "unsafe",
        ),
        ("make = partial(ToTensorImage, True, from_int=True)\nmake(dtype)", "manual"),
        ("MLP(3, 1, **read_config())", "manual"),
        ("def make(cells=None):\n    MLP(3, 1, num_cells=cells)\nmake(), make([4])", "manual"),
    ],
)
def test_where_the_arguments_may_go_elsewhere_there_is_no_default_fix(run, code, kind):
    assert run(code) == (code, [kind])


@pytest.mark.parametrize(("source", "kinds"), [("0.3", ["manual"]), ("0.15", [])])
def test_a_keyword_that_the_source_release_refused_is_for_something_else(run, source, kinds):
    code = "from tensordict import TensorDict\n(TensorDict() if nested else tensor).norm(dim=-1)"
    assert run(code, source) == (code, kinds)
