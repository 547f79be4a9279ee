"""The shims warn of a transform only where its env or its data make it give another result."""

import pytest

from rl_migrate import shims
from rl_migrate.compat import has_version

pytestmark = [pytest.mark.stack, pytest.mark.newest]

pytest.importorskip("torchrl")
pytest.importorskip("gymnasium")
if not has_version("torchrl", "0.15"):
    pytest.skip("some of these changes came with torchrl 0.15", allow_module_level=True)

HEAD = """
import torch
from torchrl.data import BoundedTensorSpec
from torchrl.envs import Compose, FrameSkipTransform, GymEnv, ObservationNorm, RewardSum, StepCounter
from torchrl.envs import TensorDictPrimer, Transform, TransformedEnv
def scaling():
    return ObservationNorm(0.0, 2.0, in_keys=[], in_keys_inv=["action"])
def play(*transforms):
    return TransformedEnv(GymEnv("Pendulum-v1"), Compose(*transforms)).rollout(2)
class Mark(Transform):
    def __init__(self, side):
        super().__init__()
        self.side = side
    def _step(self, *sides):
        sides[self.side]["mark"] = torch.ones(1)
        return sides[1]
"""


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("play(scaling(), scaling())", "first to last"),
        ("play(scaling(), FrameSkipTransform(2))", "changed action"),
        ("play(Mark(0))", "is lost"),
        ("play(TensorDictPrimer(n=BoundedTensorSpec(0, 9, (1,), dtype=torch.int64)))", "dtype of their spec"),
        ("RewardSum([('next', 'reward')], ['total'])(play())", "sums along"),
        (
            "play(scaling(), RewardSum(), StepCounter(9), Mark(1), TensorDictPrimer(n=BoundedTensorSpec(0, 9, (1,))))",
            "",
        ),
    ],
)
def test_a_warning_needs_a_difference(old_code, code, words):
    got = old_code(f"{HEAD}{code}\n", torchrl="0.5.0")
    texts = [text for _, kind, text in got.warnings if kind is shims.MeaningWarning and "torchrl-transform" in text]
    assert [words in text for text in texts] == [True] * bool(words)


def test_a_reset_by_hand_does_its_old_work_or_warns(old_code):
    code = """
from torchrl.envs import CatFrames
norm, frames = ObservationNorm(5.0, 0.0, in_keys=["observation"]), CatFrames(2, -1, in_keys=["observation"])
env = TransformedEnv(GymEnv("Pendulum-v1"), Compose(StepCounter(), norm, frames))
data = env.rollout(3)[-1].set("observation", torch.zeros(6))
data = env.transform.reset(data)
"""
    got = old_code(HEAD + code, torchrl="0.1.1")
    assert got.data["step_count"].item() == 0
    assert got.data["observation"].tolist() == [0] * 6
    assert any("CatFrames keeps its frames" in text for _, _, text in got.warnings)
