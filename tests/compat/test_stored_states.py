"""`compat.load_state_dict`: each tensor arrives, or the call raises and names it."""

import copy
import re

import pytest

from rl_migrate.compat import StoredDataError, StoredDataWarning, load, load_state_dict
from tests.compat.stored.archives import RELEASES, unpack

pytestmark = [pytest.mark.stack, pytest.mark.newest]
pytest.importorskip("torchrl", "0.15")

import torch  # noqa: E402
from tensordict import TensorDict  # noqa: E402
from tensordict.nn import TensorDictModule, TensorDictSequential  # noqa: E402
from torch import nn  # noqa: E402
from torchrl import data, modules, objectives  # noqa: E402

from tests.compat.stored import networks  # noqa: E402


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folders = {release: unpack(release, tmp_path_factory.mktemp("old")) for release in RELEASES}
    return lambda release, name: load(folders[release] / f"{name}.pt")


def assert_same_state(one, other):
    torch.testing.assert_close(dict(one), dict(other), rtol=0, atol=0)


@pytest.mark.parametrize("release", RELEASES)
def test_every_tensor_of_a_loss_arrives_with_its_settings(saved, release):
    for name in ("sac", "ppo"):
        state, loss = saved(release, name), networks.LOSSES[name]()
        tensors = {key: each for key, each in state.items() if torch.is_tensor(each)}
        for number, tensor in enumerate(tensors.values(), 100):
            tensor.fill_(number)
        load_state_dict(loss, state)
        held = [*loss.state_dict().values(), *filter(torch.is_tensor, vars(loss).values())]
        assert {each.flatten()[0].item() for each in tensors.values()} <= {each.flatten()[0].item() for each in held}


@pytest.mark.parametrize("release", ["0.0.3", "0.1.1", "0.8.1"])
def test_a_weight_that_is_missing_or_misshapen_is_named_and_nothing_is_loaded(saved, release):
    state, loss = saved(release, "ppo"), networks.LOSSES["ppo"]()
    before = copy.deepcopy(loss.state_dict())
    for key in [key for key, each in state.items() if torch.is_tensor(each) and each.ndim]:
        with pytest.raises(StoredDataError, match=r"nothing fills \w+_network_params\.\S+$"):
            load_state_dict(loss, {name: each for name, each in state.items() if name != key})
        with pytest.raises(StoredDataError, match=re.escape(f"{key} has the shape [7]")):
            load_state_dict(loss, {**state, key: torch.zeros(7)})
    assert_same_state(loss.state_dict(), before)


def test_a_tensor_without_a_place_is_named_unless_ignored(saved):
    state, loss = saved("0.1.1", "dqn"), networks.LOSSES["dqn"]()
    with pytest.raises(StoredDataError, match=r"nothing takes spare\.weight$"):
        load_state_dict(loss, {**state, "spare.weight": torch.ones(1)})
    with pytest.warns(StoredDataWarning, match=r"nothing takes _value_estimator\.lmbda"):
        load_state_dict(loss, {**state, "spare.weight": torch.ones(1)}, ignore=["spare.*"])
    assert torch.equal(next(loss.parameters()), next(iter(state.values())))


def test_the_state_of_another_module_or_none_is_refused(saved):
    for state in (saved("0.0.3", "dqn"), {}):
        with pytest.raises(StoredDataError, match="nothing fills actor_network_params"):
            load_state_dict(networks.LOSSES["ppo"](), state)
    with pytest.raises(TypeError, match=r"compat\.load reads one"):
        load_state_dict(nn.Linear(1, 1), "weights.pt")


def test_a_loss_within_a_module_of_ones_own_and_the_state_is_kept(saved):
    state = {f"learner.{key}": each for key, each in saved("0.0.3", "shared_ppo").items()}
    before, agent = copy.deepcopy(state), nn.ModuleDict({"learner": networks.shared_ppo()})
    load_state_dict(agent, state)
    assert torch.equal(agent.learner.critic_network[1].module[0].weight, state["learner._critic_params.0"])
    assert_same_state(state, before)


def test_a_loss_that_is_not_functional(saved):
    loss = objectives.ClipPPOLoss(networks.actor(), networks.value(), functional=False)
    load_state_dict(loss, state := saved("0.0.3", "ppo"))
    assert torch.equal(loss.critic_network.module[2].weight, state["_critic_params.2"])


def test_weights_that_are_shared_only_now_cannot_both_arrive():
    layer = nn.Linear(1, 1, bias=False)
    with pytest.raises(StoredDataError, match=r"did not keep 0\.weight"):
        load_state_dict(nn.Sequential(layer, layer), {"0.weight": torch.ones(1, 1), "1.weight": torch.zeros(1, 1)})


def sac_with_a_shared_trunk():
    trunk = TensorDictModule(networks.mlp(3, 3), ["observation"], ["hidden"])
    head = modules.ValueOperator(networks.Critic(), ["hidden", "action"])
    both = modules.ActorCriticOperator(trunk, networks.actor("hidden"), head)
    return objectives.SACLoss(
        both.get_policy_operator(), TensorDictSequential(trunk, head), action_spec=networks.action_spec()
    )


@pytest.mark.parametrize("build", [*networks.LOSSES.values(), *networks.MODULES.values(), sac_with_a_shared_trunk])
def test_todays_own_state_loads_too(build):
    first, second = build(), build()
    load_state_dict(second, first.state_dict())
    assert_same_state(second.state_dict(), first.state_dict())


def test_lazy_layers_and_batch_norm():
    first = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3))
    first(torch.rand(4, 2))
    second = nn.Sequential(nn.Sequential(nn.LazyLinear(3), nn.BatchNorm1d(3)), modules.NormalParamExtractor())
    load_state_dict(second, first.state_dict(prefix="operator."))
    assert_same_state(second[0].state_dict(), first.state_dict())


def test_a_buffer_keeps_its_batch_size_and_sampler(saved):
    storage, sampler = data.LazyTensorStorage(networks.CAPACITY), data.SamplerWithoutReplacement()
    buffer = data.TensorDictReplayBuffer(storage=storage, sampler=sampler, batch_size=4)
    load_state_dict(buffer, saved("0.0.3", "buffer_LazyTensorStorage"))
    assert sorted(buffer.sample()["index"].tolist()) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("storage", "name", "message"),
    [
        (lambda: data.LazyTensorStorage(50), "buffer_LazyTensorStorage", "room for 6 items, but the buffer for 50"),
        (lambda: data.ListStorage(6), "buffer_LazyTensorStorage", "of a tensor storage"),
        (lambda: data.LazyTensorStorage(6), "buffer_ListStorage", "of a ListStorage"),
        (lambda: data.ListStorage(6), "actor", "not that of a replay buffer"),
    ],
)
def test_a_buffer_of_another_make_is_refused(saved, storage, name, message):
    with pytest.raises(StoredDataError, match=message):
        load_state_dict(data.TensorDictReplayBuffer(storage=storage()), saved("0.1.1", name))


def test_a_tensordict(saved):
    load_state_dict(td := TensorDict(), saved("0.0.3", "tensordict_state"))
    assert td["next", "reward"].shape == (4, 1)


def test_an_optimizer_whose_parameters_are_in_another_order_is_refused():
    weights = [nn.Parameter(torch.zeros(size)) for size in (1, 2)]
    first = torch.optim.Adam(weights)
    sum(each.sum() for each in weights).backward()
    first.step()
    with pytest.raises(StoredDataError, match="exp_avg of parameter 0"):
        load_state_dict(torch.optim.Adam(weights[::-1]), first.state_dict())
    load_state_dict(second := torch.optim.Adam(weights), first.state_dict())
    assert second.state[weights[1]]["step"] == 1


def test_statistics_that_vec_norm_passes_over_are_named(saved):
    env, state = networks.normalized_env(), saved("0.1.1", "vec_norm")
    env.rollout(2)
    state["_extra_state"]["speed_sum"] = torch.ones(1)
    with pytest.raises(StoredDataError, match="speed_sum"):
        load_state_dict(env, state)
