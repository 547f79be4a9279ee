"""The collectors under today's names."""

import functools
import importlib

import pytest

from rl_migrate.compat import UnsupportedVersionError

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from torchrl.envs.libs.gym import GymEnv  # noqa: E402

from rl_migrate.compat import envs  # noqa: E402
from rl_migrate.compat.envs import BaseCollector, Collector  # noqa: E402
from rl_migrate.compat.keys import nest_next  # noqa: E402
from tests.compat.torchrl_stack import INSTALLED, before, needs, pendulum  # noqa: E402


def batches(collector):
    try:
        return [nest_next(batch.clone(), INSTALLED) for batch in collector]
    finally:
        collector.shutdown()


def test_todays_keywords_and_defaults():
    options = {"storing_device": "cpu", "init_random_frames": None, "exploration_type": "deterministic"}
    collector = Collector(pendulum(), frames_per_batch=6, total_frames=12, max_frames_per_traj=4, **options)
    assert type(collector).__module__.startswith("torchrl.")
    assert isinstance(collector, Collector) and isinstance(collector, BaseCollector)
    assert [batch["next"]["reward"].shape for batch in batches(collector)] == [(6, 1)] * 2


def test_it_is_endless_by_default_and_uses_the_policy():
    class Push(torch.nn.Module):
        def forward(self, observation):
            return torch.full((1,), 0.5)

    home = "torchrl.modules" if before("0.0.4") else "tensordict.nn"
    module = importlib.import_module(home).TensorDictModule
    policy = module(Push(), in_keys=["observation"], out_keys=["action"])
    collector = Collector(pendulum, policy, frames_per_batch=2, set_truncated=False)
    actions = [batch["action"].flatten().tolist() for _, batch in zip(range(3), collector, strict=False)]
    collector.shutdown()
    assert actions == [[0.5, 0.5]] * 3


@pytest.mark.parametrize("name", ["MultiSyncCollector", "MultiAsyncCollector", "AsyncCollector"])
def test_worker_processes(name):
    workers = {"num_workers": 2} if name.startswith("Multi") else {}
    make_env = functools.partial(GymEnv, "Pendulum-v1")
    cls = getattr(envs, name)
    collector = cls(make_env, None, frames_per_batch=4, total_frames=8, device="cpu", storing_device="cpu", **workers)
    assert isinstance(collector, cls) and not isinstance(collector, Collector)
    shape = (2, 2) if name == "MultiSyncCollector" and not before("0.4") else (4,)
    assert [batch.batch_size for batch in batches(collector)] == [shape] * 2


def test_a_subclass_takes_todays_keywords():
    class Short(Collector):
        def __init__(self, env):
            super().__init__(env, frames_per_batch=3, total_frames=3, storing_device="cpu")

    assert [batch.batch_size for batch in batches(Short(pendulum()))] == [(3,)]


@pytest.mark.skipif(not before("0.11"), reason="TorchRL's own class answers here")
def test_a_later_keyword_names_its_release():
    with pytest.raises(UnsupportedVersionError, match=r"Collector\(trajs_per_batch=...\) needs torchrl>=0\.12"):
        Collector(pendulum(), frames_per_batch=2, trajs_per_batch=1)
    with pytest.raises(TypeError, match="unexpected keyword argument 'colour'"):
        Collector(pendulum(), frames_per_batch=2, colour=1)
    with pytest.raises(TypeError, match="frames_per_batch"):
        Collector(pendulum())
    with pytest.raises(ValueError, match="no exploration type"):
        Collector(pendulum(), frames_per_batch=2, exploration_type="bold")


@needs("0.11")
def test_later_releases_get_torchrls_own_classes():
    from torchrl import collectors

    assert all(getattr(envs, name) is getattr(collectors, name) for name in envs.__all__ if "Collector" in name)
