"""`compat.load_state_dict` for what a training run saves beside its weights."""

import copy
import warnings

import pytest
from packaging.version import Version

from rl_migrate.compat import StoredDataError, StoredDataWarning, load, load_state_dict

pytestmark = [pytest.mark.stack, pytest.mark.newest]
pytest.importorskip("torchrl", "0.15")

import torch  # noqa: E402
from tensordict import TensorDict  # noqa: E402
from tensordict.nn import TensorDictParams  # noqa: E402
from torch import nn  # noqa: E402
from torchrl import collectors, envs, objectives, trainers  # noqa: E402
from torchrl.envs.libs.gym import GymEnv  # noqa: E402

from tests.compat.stored import networks, training  # noqa: E402

RELEASES = sorted((each.stem for each in training.FOLDER.glob("*.zip")), key=Version)
CASES = [
    (release, name)
    for release in RELEASES
    for name in training.OPTIMIZED
    if name != "shared_team" or Version(release) >= Version("0.2")
]


@pytest.fixture(scope="module")
def saved():
    return {release: load(training.recorded(release)) for release in RELEASES}


def built(name):
    module, weights = {**training.OPTIMIZED, **training.OTHERS}[name]()
    return module, torch.optim.SGD(weights, lr=0.0, momentum=0.9)


def assert_each_has_its_own(optimizer):
    trained = [each for each in training.weights_of(optimizer) if each.requires_grad]
    assert len(optimizer.state) == len(trained)
    assert all(torch.equal(optimizer.state[each]["momentum_buffer"], each) for each in trained)


def stepped(kind, weights, **options):
    optimizer = kind(weights := list(weights), **options)
    for each in weights:
        each.grad = each.detach().clone() if each.requires_grad else None
    optimizer.step()
    return optimizer


@pytest.mark.parametrize(("release", "name"), CASES)
def test_each_moment_arrives_at_its_parameter(saved, release, name):
    module, optimizer = built(name)
    # The optimizer comes first, so that it learns nothing from the loss's state.
    with warnings.catch_warnings():
        warnings.simplefilter("error", StoredDataWarning)
        load_state_dict(optimizer, saved[release][name]["optimizer"])
    load_state_dict(module, saved[release][name]["module"], ignore="*.lmbda")
    assert_each_has_its_own(optimizer)


@pytest.mark.parametrize("name", training.OPTIMIZED)
def test_todays_own_optimizer_loads_too(name):
    (first, weights), (second, optimizer) = training.OPTIMIZED[name](), built(name)
    old = torch.optim.SGD(weights, lr=0.0, momentum=0.9)
    for each in training.weights_of(old):
        each.grad = each.detach().clone() if each.requires_grad else None
    old.step()
    load_state_dict(second, first.state_dict())
    load_state_dict(optimizer, old.state_dict())
    assert_each_has_its_own(optimizer)


def test_moments_whose_order_0_1_does_not_show_are_named(saved):
    _, optimizer = built("batch_norm")
    with pytest.warns(StoredDataWarning, match=r"module\.1\.weight and \S+module\.1\.bias"):
        load_state_dict(optimizer, saved["0.1.1"]["batch_norm"]["optimizer"])


@pytest.mark.filterwarnings("error::rl_migrate.compat.StoredDataWarning")
def test_a_later_state_of_the_loss_settles_that(saved):
    loss, optimizer = built("batch_norm")
    load_state_dict(loss, saved["0.3.1"]["batch_norm"]["module"])
    load_state_dict(optimizer, saved["0.3.1"]["batch_norm"]["optimizer"])
    assert_each_has_its_own(optimizer)


def test_a_moment_without_a_parameter_is_named_and_nothing_is_loaded(saved):
    loss = networks.LOSSES["dqn"]()
    optimizer = torch.optim.SGD(list(loss.parameters())[:-1], lr=0.5, momentum=0.9)
    with pytest.raises(StoredDataError, match="nothing takes the state of parameter 5"):
        load_state_dict(optimizer, saved["0.5.0"]["dqn"]["optimizer"])
    assert (optimizer.state, optimizer.param_groups[0]["lr"]) == ({}, 0.5)


def test_the_optimizer_of_another_loss_is_refused_by_name(saved):
    _loss, optimizer = built("ddpg")
    with pytest.raises(StoredDataError, match=r"but actor_network_params\.module\.0\.weight has \[3, 3\]"):
        load_state_dict(optimizer, saved["0.5.0"]["sac"]["optimizer"])


class Twins(objectives.LossModule):
    def __init__(self):
        super().__init__()
        self.plain = nn.Linear(2, 2, bias=False)
        self.convert_to_functional(nn.Linear(2, 2, bias=False), "network")


def test_two_orders_that_both_fit_are_refused_unless_the_release_is_given():
    loss = Twins()
    state = stepped(torch.optim.SGD, loss.parameters(), lr=0.0, momentum=0.9).state_dict()
    del state["param_groups"][0]["fused"]  # As an older torch saved it.
    optimizer = torch.optim.SGD(loss.parameters(), momentum=0.9)
    with pytest.raises(StoredDataError, match=r"could be that of plain\.weight or of network_params\.weight"):
        load_state_dict(optimizer, state)
    load_state_dict(optimizer, state, source="0.5")
    assert_each_has_its_own(optimizer)


def test_adagrad_had_an_entry_for_each_target_too():
    loss = networks.LOSSES["dqn"]()
    weights = list(loss.parameters())
    old = stepped(torch.optim.Adagrad, [*weights, *(nn.Parameter(each.clone(), False) for each in weights)])
    load_state_dict(new := torch.optim.Adagrad(weights), old.state_dict())
    assert all(torch.equal(new.state[each]["sum"], old.state[each]["sum"]) for each in weights)


@pytest.mark.parametrize("release", ["0.2.1", "0.3.1", "0.5.0"])
def test_each_agent_gets_its_weights(saved, release):
    network, _ = built("team")
    load_state_dict(network, saved[release]["team"]["module"])
    torch.testing.assert_close(network(torch.ones(2, 3)), saved[release]["team"]["outputs"])


def test_the_state_of_stacked_networks_shows_the_order_that_a_set_gave_them(saved):
    (network, optimizer), state = built("team"), saved["0.5.0"]["team"]
    assert [key for key in state["module"] if "__" not in key] != list(network.state_dict())
    with pytest.warns(StoredDataWarning, match=r"which of 0\.bias and 2\.bias .* load the state of the network first"):
        load_state_dict(optimizer, state["optimizer"])
    load_state_dict(network, state["module"])
    load_state_dict(optimizer, state["optimizer"])
    assert_each_has_its_own(optimizer)


def test_in_an_ensemble_of_critics_too(saved):
    (loss, _), state = built("team_of_critics"), saved["0.3.1"]["team_of_critics"]["module"]
    load_state_dict(loss, state)
    second_agent = state["qvalue_network_params.module.agent_networks.1.0.weight"]
    assert torch.equal(loss.qvalue_network_params["module", "params", "0", "weight"][:, 1], second_agent)


def test_without_strict_all_that_fits_arrives_and_the_rest_is_named(saved):
    loss, state = networks.LOSSES["ppo"](), dict(saved["0.1.1"]["ppo"]["module"], spare=torch.ones(1))
    bias = state["critic_sep_module_sep_0_sep_bias"]
    del state["critic_sep_module_sep_0_sep_weight"]
    with pytest.warns(StoredDataWarning, match="nothing takes spare and nothing fills critic"):
        missing, unexpected = load_state_dict(loss, state, strict=False)
    assert (missing, unexpected) == (["critic_network_params.module.0.weight"], ["spare"])
    assert torch.equal(loss.critic_network.module[0].bias, bias)
    with pytest.raises(RuntimeError):  # Which programs catch, as torch raises it.
        load_state_dict(loss, state)


def test_parameters_that_are_named_like_the_keys_of_a_transition():
    params = TensorDictParams(TensorDict({"reward": {"weight": torch.zeros(2)}, "next_head": torch.zeros(2)}))
    state = {"reward.weight": torch.ones(2), "next_head": torch.ones(2), "__batch_size": (), "__device": None}
    load_state_dict(params, state)
    assert (params == 1).all()


class Counting(objectives.DQNLoss):
    def state_dict(self, *arguments, **options):
        return super().state_dict(*arguments, **options)

    def load_state_dict(self, state):
        self.count = state["count"]
        return load_state_dict(super(), state["weights"])


class Noting(objectives.DQNLoss):
    def load_state_dict(self, state, strict=True):
        self.is_loaded = True
        return super().load_state_dict(state, strict)


def test_a_loader_of_ones_own_is_called(saved):
    state = saved["0.5.0"]["dqn"]["module"]
    load_state_dict(counting := Counting(networks.q_actor(), delay_value=True), {"count": 3, "weights": state})
    load_state_dict(noting := Noting(networks.q_actor(), delay_value=True), state)
    assert (counting.count, noting.is_loaded) == (3, True)
    assert all(torch.equal(next(each.parameters()), next(iter(state.values()))) for each in (counting, noting))


def test_any_other_object_gets_the_state_as_it_is():
    class Meter:
        def load_state_dict(self, state):
            return state

    assert load_state_dict(Meter(), state := [{"lock": 1, "td": 2}]) is state


def normalized():
    return envs.TransformedEnv(
        GymEnv("Pendulum-v1"), envs.ObservationNorm(0.0, 1.0, ["observation"], standard_normal=True)
    )


def test_the_workers_of_an_env_get_what_fits_or_nothing():
    env, state = envs.SerialEnv(2, normalized), {"loc": torch.tensor([2.0]), "scale": torch.tensor([3.0])}
    with pytest.raises(StoredDataError, match="nothing takes worker1/spare"):
        load_state_dict(env, {"worker0": state, "worker1": {**state, "spare": torch.ones(1)}})
    with pytest.raises(StoredDataError, match="of 1 workers, but there are 2"):
        load_state_dict(env, {"worker0": state})
    assert env.state_dict()["worker0"]["loc"] == 0
    load_state_dict(env, state)
    assert [each["loc"].item() for each in env.state_dict().values()] == [2, 2]


class Policy(nn.Linear):
    def forward(self, observation):
        return super().forward(observation)


def test_a_collector_with_workers():
    collector = collectors.MultiSyncCollector(
        [normalized], Policy(3, 1, bias=False), frames_per_batch=2, total_frames=4
    )
    of_env = {"loc": torch.tensor(2.0), "scale": torch.tensor(3.0)}
    try:
        load_state_dict(
            collector, {"worker0": {"policy_state_dict": {"module.weight": torch.ones(1, 3)}, "env_state_dict": of_env}}
        )
        state = copy.deepcopy(collector.state_dict())
        assert (state["worker0"]["policy_state_dict"]["weight"].sum(), state["worker0"]["env_state_dict"]["loc"]) == (
            3,
            2,
        )
        load_state_dict(collector, state)
        assert sum(each.numel() for each in collector) == 4
    finally:
        collector.shutdown()


def test_a_part_of_a_trainer_that_nothing_takes_is_named():
    loss = networks.LOSSES["dqn"]()
    collector = collectors.Collector(GymEnv("Pendulum-v1"), frames_per_batch=2, total_frames=4)
    options = {"total_frames": 4, "frame_skip": 1, "optim_steps_per_batch": 1, "progress_bar": False}
    trainer = trainers.Trainer(collector=collector, loss_module=loss, **options)
    with pytest.raises(StoredDataError, match="nothing takes reward_normalizer"):
        load_state_dict(trainer, {**trainer.state_dict(), "reward_normalizer": {"scale": 2.0}})
