"""The shims for modules, distributions and exploration serve old code alone."""

import pytest

from rl_migrate import shims
from rl_migrate.compat import has_version

pytestmark = pytest.mark.stack

pytest.importorskip("torchrl")
if not has_version("torchrl", "0.9"):
    pytest.skip("these forms worked until torchrl 0.9", allow_module_level=True)

CODE = """
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.data import OneHotDiscreteTensorSpec
from torchrl.modules import EGreedyModule, GRUModule, QValueModule, TanhNormal
def fresh():
    return TensorDict({"x": torch.ones(4, 2)}, [4])
"""


def test_surplus_outputs_are_dropped(old_code):
    got = old_code(
        CODE + "module = TensorDictModule(torch.nn.GRU(2, 3), 'x', 'y')\ndata = module(fresh())", torchrl="0.5"
    )
    assert got.data["y"].shape == (4, 3)
    with pytest.raises(RuntimeError, match="more tensors"):
        got.TensorDictModule(got.module.module, "x", "y")(got.fresh())


def test_the_output_of_a_sequence_gets_every_entry(old_code):
    code = "chain = TensorDictSequential(TensorDictModule(abs, 'x', 'y'))\n"
    got = old_code(CODE + code + "data = chain(fresh(), tensordict_out=fresh().empty())", torchrl="0.5")
    assert set(got.data.keys()) == {"x", "y"}
    assert set(got.chain(got.fresh(), tensordict_out=got.fresh().empty()).keys()) == {"y"}


def test_epsilon_is_a_vector_that_can_be_written(old_code):
    got = old_code(CODE + "greedy = EGreedyModule(OneHotDiscreteTensorSpec(3))\ngreedy.eps[0] = 0.25", torchrl="0.5")
    assert got.greedy.eps.tolist() == 0.25


def test_a_recurrent_module_gives_a_second_one(old_code):
    got = old_code(
        CODE + "cell = GRUModule(2, 3, in_key='x', out_key='y')\nother = cell.set_recurrent_mode()", torchrl="0.5"
    )
    assert (other := got.other).gru is got.cell.gru
    assert other.recurrent_mode
    with pytest.raises(RuntimeError):
        got.cell.set_recurrent_mode()


def test_a_spec_serves_as_the_action_space(old_code):
    got = old_code(CODE + "head = QValueModule(OneHotDiscreteTensorSpec(3))", torchrl="0.1.1")
    assert (got.head.action_space, got.head.spec["action"].shape) == ("one_hot", (3,))


@pytest.mark.parametrize(("release", "count"), [("0.1.1", 1), ("0.2", 0)])
def test_the_margin_of_a_tanh_normal_warns(old_code, release, count):
    got = old_code(CODE + "TanhNormal(torch.zeros(2), torch.ones(2)).log_prob(torch.ones(2))", torchrl=release)
    assert sum(kind is shims.MeaningWarning and "bounds" in text for _, kind, text in got.warnings) == count


def test_a_policy_draws_through_the_method_of_an_old_subclass(old_code):
    code = """
from torchrl.envs import ExplorationType
from torchrl.modules import ProbabilisticActor
class Still(TanhNormal):
    def rsample(self, sample_shape=()):
        return super().rsample(sample_shape) * 0
head = TensorDictModule(lambda x: (x, x), "x", ["loc", "scale"])
settings = dict(distribution_class=Still, return_log_prob=True, default_interaction_type=ExplorationType.RANDOM)
data = ProbabilisticActor(head, ["loc", "scale"], **settings)(fresh())
"""
    assert not old_code(CODE + code, torchrl="0.5").data["action"].any()


def test_an_old_attribute_is_no_default_for_a_dataclass_field_of_its_name(old_code):
    code = """
import dataclasses
from torchrl.data.tensor_specs import Box
@dataclasses.dataclass
class Steps(Box):
    minimum: int
    count: int
low = Steps(1, 2).minimum
"""
    assert old_code(code, torchrl="0.3").low == 1
