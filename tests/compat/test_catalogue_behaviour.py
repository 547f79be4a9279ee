"""The claims of single rows, run on the newest stack: what a signature cannot show."""

import inspect

import pytest

from rl_migrate.compat import catalogue

pytestmark = [pytest.mark.stack, pytest.mark.newest, pytest.mark.filterwarnings("ignore")]


@pytest.fixture
def env():
    from torchrl.envs import PendulumEnv

    return PendulumEnv()


@pytest.fixture
def actor():
    from tensordict.nn import NormalParamExtractor, TensorDictModule
    from torch import nn
    from torchrl.modules import ProbabilisticActor, TanhNormal

    network = TensorDictModule(nn.Sequential(nn.Linear(3, 2), NormalParamExtractor()), ["x"], ["loc", "scale"])
    return ProbabilisticActor(
        network, ["loc", "scale"], distribution_class=TanhNormal, default_interaction_type="random"
    )


@pytest.fixture
def critic():
    from torch import nn
    from torchrl.modules import ValueOperator

    return ValueOperator(nn.Linear(3, 1), in_keys=["x"])


def test_reinforce_scores_the_action_in_the_data(actor, critic):
    import torch
    from tensordict import TensorDict
    from torchrl.objectives import ReinforceLoss

    ones = torch.ones(2, 1)
    data = TensorDict({"x": torch.ones(2, 3), "action": ones / 2, "advantage": ones, "value_target": ones}, [2])
    wanted = -actor.get_dist(data.clone()).log_prob(ones / 2).mean().item()
    assert ReinforceLoss(actor, critic)(data)["loss_actor"].item() == pytest.approx(wanted)
    assert any("scores the action" in row.message for row in catalogue.cautions("torchrl.objectives.ReinforceLoss"))


def test_the_old_mode_strings_work_as_types(env, actor):
    import torch
    from torchrl.collectors import Collector
    from torchrl.envs import ExplorationType, exploration_type, set_exploration_type

    with set_exploration_type("random"):
        assert exploration_type() is ExplorationType.RANDOM
        assert exploration_type() == "random"
    assert not torch.equal(actor(x=torch.ones(3))[-1], actor(x=torch.ones(3))[-1])
    assert len(next(iter(Collector(env, frames_per_batch=2, total_frames=2, exploration_type="random")))) == 2


def test_the_old_defaults_make_log_scalar_log_like_log_reward():
    import ast

    import torch
    from tensordict import TensorDict
    from torchrl.trainers import LogScalar

    rows = catalogue.default_changes("torchrl.trainers.LogReward")
    hook = LogScalar(**{each.keyword: ast.literal_eval(each.old_value) for each in rows})
    batch = TensorDict({("next", "reward"): torch.tensor([1.0, 3.0])}, [2])
    assert hook(batch) == {"r_training": 2.0, "log_pbar": False}
    assert "r_training" not in LogScalar()(batch)


@pytest.mark.parametrize("name", ["A2CLoss", "ClipPPOLoss", "KLPENPPOLoss", "PPOLoss", "ReinforceLoss"])
def test_loss_keywords_raise_or_are_renamed_as_their_rows_say(name, actor, critic):
    import torchrl.objectives

    loss = getattr(torchrl.objectives, name)
    rows = {each.old: each for each in catalogue.keyword_changes(f"torchrl.objectives.{name}")}
    for old, value in [("gamma", 0.9), ("advantage_key", "gain")]:
        assert rows[old].advice
        with pytest.raises((TypeError, RuntimeError)):
            loss(actor, critic, **{old: value})
        loss(actor, critic, **{old: None})
    loss(**{rows["actor"].new: actor, rows["critic"].new: critic})
    if rows["actor"].still_accepted:
        loss(actor=actor, critic=critic)
    for old in {"entropy_coef", "critic_coef"} & set(rows):
        with pytest.raises(TypeError):
            loss(actor, critic, **{old: 0.5})
        assert getattr(loss(actor, critic, **{rows[old].new: 0.5}), rows[old].new) == 0.5


def test_keywords_that_only_kwargs_see(env):
    from torchrl.data import Bounded
    from torchrl.envs import TransformedEnv
    from torchrl.modules import MultiAgentMLP

    with pytest.raises(TypeError):
        Bounded(minimum=0, maximum=1, shape=(1,))
    with pytest.raises(TypeError):
        TransformedEnv(env=env)
    with pytest.raises(TypeError):
        env.auto_specs_(lambda td: td, batch_size=[])
    assert TransformedEnv(base_env=env).base_env is env
    assert MultiAgentMLP(1, 1, 2, centralised=True, share_params=True).centralized


def test_the_projection_s_arguments_changed_places():
    import torch
    from tensordict import TensorDict
    from torchrl.envs import DiscreteActionProjection

    new = {each.old: each.new for each in catalogue.keyword_changes("torchrl.envs.DiscreteActionProjection")}
    projection = DiscreteActionProjection(**{new["max_n"]: 5, new["m"]: 3})
    assert projection.inv(TensorDict(action=torch.eye(5, dtype=torch.long)[1]))["action"].tolist() == [0, 1, 0]


def test_a_subclass_of_a_bounded_spec_loses_its_type():
    from torchrl.data import Bounded

    class Mine(Bounded):
        pass

    assert not isinstance(Mine(0, 1, (1,)), Mine)


def test_an_env_s_device_cannot_be_assigned_twice():
    from torchrl.envs import PendulumEnv

    with pytest.raises(RuntimeError):
        PendulumEnv(device="cpu").device = "cpu"


def test_renamed_attributes(env):
    from torchrl.modules import EGreedyModule

    assert not hasattr(env.action_spec.space, "minimum")
    assert env.action_spec.space.low < env.action_spec.space.high
    assert "action" in env.full_action_spec_unbatched
    assert EGreedyModule(env.action_spec).eps.shape == ()


def test_bases_are_real_ancestors():
    import pydoc

    for path in ["torchrl.envs.GymEnv", "torchrl.objectives.ClipPPOLoss", "tensordict.TensorDict"]:
        real = set(inspect.getmro(pydoc.locate(path))[1:])
        listed = {pydoc.locate(base) for base in catalogue.bases(path)}
        assert listed == {each for each in real if each.__module__.partition(".")[0] in catalogue.PACKAGES}
