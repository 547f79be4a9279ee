"""`LogScalar` and `LogValidationReward`."""

import random

import pytest

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from torchrl.envs import TransformedEnv  # noqa: E402
from torchrl.trainers import Trainer  # noqa: E402

from rl_migrate.compat.envs import Collector, LogScalar, LogValidationReward  # noqa: E402
from rl_migrate.compat.envs.hooks import BackportedLogScalar  # noqa: E402
from rl_migrate.compat.keys import flatten_next, nest_next  # noqa: E402
from tests.compat.torchrl_stack import INSTALLED, make, pendulum  # noqa: E402


@pytest.mark.parametrize(("reduction", "expected"), [("mean", 3), ("sum", 9), ("min", 1), ("max", 5)])
def test_it_reads_todays_keys_in_either_layout(reduction, expected):
    values = torch.tensor([[1.0], [3.0], [5.0]])
    batch = make({"next.reward": values, "next.x": -values}, [3])
    for data in (batch, flatten_next(batch, INSTALLED)):
        name = "('next', 'reward')"
        assert LogScalar(reduction=reduction)(data) == {name: expected, f"{name}_std": 2, "log_pbar": False}
        assert LogScalar(("next", "x"), "x", True, False)(data) == {"x": -3, "log_pbar": True}


def test_padding_is_left_out():
    collector = Collector(pendulum(), frames_per_batch=5, total_frames=5, max_frames_per_traj=3, split_trajs=True)
    batch = next(iter(collector))
    rewards = nest_next(batch, INSTALLED)["next"]["reward"]
    assert rewards.numel() > 5
    assert LogScalar(logname="r")(batch)["r"] == pytest.approx(rewards.sum().item() / 5)


def test_in_a_trainer():
    logged = []

    class Logger:
        def log_scalar(self, name, value, step=None):
            logged.append(name)

    collector = Collector(pendulum(), frames_per_batch=4, total_frames=8)
    options = {"frame_skip": 1, "optim_steps_per_batch": 0, "progress_bar": False, "logger": Logger()}
    loss = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(loss.parameters(), lr=0.1)
    trainer = Trainer(collector=collector, total_frames=8, loss_module=loss, optimizer=optimizer, **options)
    trainer._log_interval = -1
    LogScalar(logname="r").register(trainer)
    trainer.train()
    assert [logged.count(name) + logged.count(f"train/{name}") for name in ("r", "r_std")] == [2, 2]


def test_a_wrong_reduction():
    with pytest.raises(ValueError, match="reduction must be one of"):
        LogScalar(reduction="median")


@pytest.mark.parametrize("names", [{}, {"log_keys": [("next", "reward")], "out_keys": {("next", "reward"): "r"}}])
def test_validation(names):
    def policy(td):
        return td.set("action", torch.zeros(1))

    env = TransformedEnv(pendulum())
    hook = LogValidationReward(record_interval=2, record_frames=3, policy_exploration=policy, environment=env, **names)
    assert isinstance(hook, LogValidationReward) and type(hook).__module__.startswith("torchrl.")
    expected = nest_next(pendulum().rollout(3, policy), INSTALLED)["next"]["reward"].sum().item()
    assert float(hook(None)["total_r" if names else "total_r_evaluation"]) == pytest.approx(expected)
    assert hook(None) is None


@pytest.mark.newest
@pytest.mark.parametrize("seed", range(30))
def test_the_backport_agrees_with_torchrl(seed):
    from torchrl.trainers import LogScalar as Theirs

    rng = random.Random(seed)
    torch.manual_seed(seed)
    shape = rng.choice([(1,), (5,), (2, 3)])
    entries = {"next.reward": torch.randn(*shape, 1), "count": torch.randint(9, shape)}
    if rng.random() < 0.5:
        entries["collector.mask"] = (torch.arange(entries["count"].numel()) % 3 == 0).reshape(shape)
    choices = [("next", "reward"), "count"], [None, "x"], [False, True], [False, True], ["mean", "sum", "min", "max"]
    arguments = [rng.choice(each) for each in choices]
    assert LogScalar is Theirs
    assert BackportedLogScalar(*arguments)(make(entries, shape)) == Theirs(*arguments)(make(entries, shape))
