import pytest

CODE = """\
from tensordict.nn import NormalParamExtractor, TensorDictModule
from torch import nn
from torchrl.modules import SafeModule
class Three(nn.Module):
    def forward(self, x):
        return x, x, x
net = {}
{}
"""
ONLY = {"source": "torchrl==0.5", "select": ["torchrl-extra-outputs"]}


@pytest.mark.parametrize(
    ("network", "before", "after"),
    [
        ("nn.Sequential(nn.Linear(3, 4), NormalParamExtractor())", '["a"]', '["a", "_"]'),
        ("Three()", '["a",]', '["a", "_", "_",]'),
        ("lambda x: (x, x, x)", '["a", ("b", "c")]', '["a", ("b", "c"), "_"]'),
    ],
)
def test_each_dropped_output_gets_a_key(project, network, before, after):
    code = CODE.format(network, 'TensorDictModule(net, ["x"], {})')
    project.rewrites(code.format(before), code.format(after), **ONLY)


@pytest.mark.parametrize(
    "network", ["nn.Linear(3, 4)", "nn.Sequential(nn.GRU(3, 4), first)", "load()", "Three() if wide else nn.Tanh()"]
)
def test_a_network_that_may_give_one_value_stays(project, network):
    project.leaves(CODE.format(network, 'TensorDictModule(net, ["x"], ["a"])'), **ONLY)


def test_a_module_with_a_spec_is_reported(project):
    project.migrate(CODE.format("Three()", 'SafeModule(net, ["x"], ["a"], spec=spec)'), **ONLY)
    assert project.left == [(8, "torchrl-extra-outputs", "manual")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('TensorDictModule(net, ["x"], out_keys="a")', 'TensorDictModule(net, ["x"], out_keys=["a", "_"])'),
        ('k = ["a"]; TensorDictModule(net, ["x"], k)', 'k = ["a"]; TensorDictModule(net, ["x"], [*k, "_"])'),
    ],
)
def test_keys_that_are_no_list_in_the_call(project, before, after):
    network = "nn.GRU(2, 3).to(device)"
    project.rewrites(CODE.format(network, before), CODE.format(network, after), **ONLY)


def test_more_keys_than_outputs_are_reported(project):
    project.migrate(CODE.format("nn.Linear(3, 4)", 'TensorDictModule(net, ["x"], ["a", "b"])'), **ONLY)
    assert project.left == [(8, "torchrl-extra-outputs", "manual")]


def test_a_sequence_may_get_more_layers(project):
    project.leaves(CODE.format("nn.Sequential(nn.Linear(3, 4))", 'TensorDictModule(net, ["x"], ["a", "b"])'), **ONLY)
