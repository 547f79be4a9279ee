import pytest


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("from tensordict import SavedTensorDict\nSavedTensorDict(td)", "td.memmap"),
        ("import tensordict.nn\ntensordict.nn.make_functional(net)", "TensorDict.from_module"),
        ("from torchrl.modules.functional_modules import *", "to_module"),
        ("import torchrl.data.tensordict.metatensor as meta", "Meta-tensors are gone"),
        ("mock.patch('torchrl.modules.LSTMNet')", "LSTMModule"),
        ("import torchrl.data\ntorchrl.data.CompositeSpec = Fake", "Assign to"),
    ],
)
def test_what_cannot_be_rewritten_gets_advice(project, code, advice):
    (finding,) = project.rewrites(f"{code}\n", f"{code}\n").report.findings
    assert (finding.rule, finding.kind) == ("torchrl-removed", "manual")
    assert advice in finding.message


def test_a_class_that_raises_is_reported_where_it_is_built(project):
    project.migrate("from torchrl.modules import EGreedyWrapper\n\nEGreedyWrapper(policy, **options)\n")
    assert project.left == [(1, "torchrl-removed", "manual"), (3, "torchrl-removed", "manual")]


def test_a_target_that_still_has_the_name_is_content(project):
    project.leaves("from torchrl.modules import NormalParamWrapper\n", target="torchrl==0.5")


def test_a_name_that_came_after_the_target_is_reported(project):
    (finding,) = project.migrate(
        "from torchrl.data import Composite\nComposite()\n", target="torchrl==0.5"
    ).report.findings
    assert "came in torchrl 0.6.0" in finding.message


def test_the_other_names_of_the_import_still_move(project):
    project.rewrites(
        "from torchrl.data import SavedTensorDict, TensorDict\nSavedTensorDict(td)\n",
        "from tensordict import TensorDict\nfrom torchrl.data import SavedTensorDict\nSavedTensorDict(td)\n",
    )


def test_an_import_that_nothing_uses_is_dropped(project):
    project.rewrites(
        "from torchrl.modules import MLP, LSTMNet\nMLP(depth=1)\n", "from torchrl.modules import MLP\nMLP(depth=1)\n"
    )
    assert project.left == []


@pytest.mark.parametrize(
    "code",
    [
        "from torchrl.modules import LSTMNet  # noqa: F401",
        "from torchrl.modules import LSTMNet\n__all__ = ['LSTMNet']",
        "from torchrl.modules import LSTMNet\nglobals()[name]()",
        "from torchrl.modules import LSTMNet\nclass Net(LSTMNet):\n    def copy(self):\n        return LSTMNet()",
        "from torchrl.modules import LSTMNet\ndef make(kind=LSTMNet):\n    return kind()",
        "from torchrl.modules import LSTMNet\nmake = lambda: LSTMNet()",
    ],
)
def test_an_import_that_the_module_itself_needs_stays(project, code):
    project.rewrites(f"{code}\n", f"{code}\n")
    assert project.left == [(1, "torchrl-removed", "manual")]


def test_an_import_moves_to_the_statements_that_need_it(project):
    project.rewrites(
        """\
from torchrl.modules import MLP, LSTMNet as Net


def make(kind):
    if kind == "mlp":
        return MLP(depth=1)
    first = Net(1)
    return first, Net(2)


def check(net):
    try:
        if net is None:
            return False
        elif isinstance(net, Net):
            return True
    except Exception:
        return False
""",
        """\
from torchrl.modules import MLP


def make(kind):
    if kind == "mlp":
        return MLP(depth=1)
    from torchrl.modules import LSTMNet as Net
    first = Net(1)
    return first, Net(2)


def check(net):
    from torchrl.modules import LSTMNet as Net
    try:
        if net is None:
            return False
        elif isinstance(net, Net):
            return True
    except Exception:
        return False
""",
    )
    assert [(rule, kind) for _, rule, kind in project.left] == [("torchrl-removed", "manual")] * 2


def test_a_line_that_is_added_behind_an_import_outlives_it(project):
    code = "import gym\nfrom torchrl.modules import LSTMNet\n\ngym.make('Pendulum-v0')\n"
    project.migrate(code, source="gym==0.19")
    assert project.left == []
