import pytest


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("from tensordict import SavedTensorDict", "td.memmap"),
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
    (finding,) = project.migrate("from torchrl.data import Composite\n", target="torchrl==0.5").report.findings
    assert "came in torchrl 0.6.0" in finding.message


def test_the_other_names_of_the_import_still_move(project):
    project.rewrites(
        "from torchrl.data import SavedTensorDict, TensorDict\n",
        "from tensordict import TensorDict\nfrom torchrl.data import SavedTensorDict\n",
    )
