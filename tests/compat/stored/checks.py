"""How to tell that each kind of recorded file was loaded in full, be it by our loaders or by TorchRL's."""

import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pytest
import torch
from tensordict import LazyStackedTensorDict, TensorDict
from torchrl import data

from tests.compat.stored import networks
from tests.compat.stored.record import PRIORITIES
from tests.compat.torchrl_stack import contents, pendulum


@dataclass
class Recording:
    folder: Path
    load: Any
    load_state_dict: Any

    def __post_init__(self):
        self.expected = torch.load(self.folder / "expected.pt")

    def read(self, name):
        return self.load(self.folder / name)

    def assert_is_rollout(self, td):
        """Written without compat.keys, as a second opinion."""
        old, found = self.expected["rollout"], contents(td)
        wanted = {}
        for key, value in old.items():
            if key in ("reward", "done") and "next.reward" not in old:
                wanted[f"next.{key}"] = value
            elif key != "reward":
                wanted[key.replace("next_", "next.")] = value
        wanted.setdefault("next.terminated", wanted["next.done"])
        wanted.setdefault("done", torch.zeros(4, 1, dtype=torch.bool))
        wanted.setdefault("terminated", wanted["done"])
        found.pop("index", None)
        torch.testing.assert_close(found, wanted, rtol=0, atol=0)


def tensordict(recording, name):
    td = recording.read(name)
    td = td["steps"] if name.startswith("held") else td
    assert isinstance(td, LazyStackedTensorDict) == ("lazy" in name)
    assert td.batch_size == (4,)
    recording.assert_is_rollout(td)


def views(recording, name):
    found = recording.read(name)
    if name == "part.pt":
        recording.assert_is_rollout(found)
        return
    assert [tuple(each.batch_size) for each in found.values()] == [(1, 4), (2, 2), (2, 2)]
    for td in (found["unsqueeze"], found["view"], found["permute"].permute(1, 0)):
        recording.assert_is_rollout(td.reshape(4))


def tensordict_state(recording, name):
    td = TensorDict().load_state_dict(recording.read(name), strict=False)
    assert td["next"].batch_size == (4,)
    recording.assert_is_rollout(td)


def text(recording, name):
    td = recording.read(name)
    assert td[0]["task"] == "swing"
    assert torch.equal(td["action"], recording.expected["rollout"]["action"])


def specs(recording, name):
    found = recording.read(name)
    bounded = networks.action_spec()
    binary = data.Binary(3, dtype=found["binary"].dtype)
    wanted = {
        "bounded": bounded,
        "unbounded": data.Unbounded([3], dtype=torch.float64),
        "binary": binary,
        "one_hot": data.OneHot(4, dtype=found["one_hot"].dtype),
        "multi_one_hot": data.MultiOneHot([2, 3], dtype=found["one_hot"].dtype),
        "observation": pendulum().observation_spec,
        "categorical": data.Categorical(5, [1] if recording.folder.name == "0.0.3" else []),
        "multi_categorical": data.MultiCategorical([2, 3]),
        "stacked": data.OneHot(4, (2, 4), dtype=found["one_hot"].dtype),
        "nested": data.Composite(arm=data.Composite(joint=bounded), on=binary, unset=None),
    }
    for key, spec in found.items():
        assert spec.clone().to("cpu") == wanted[key].clone().to("cpu"), key
        assert key == "nested" or spec.is_in(spec.rand())


def assert_buffer_works(recording, buffer):
    assert len(buffer) == 4
    loaded = buffer[:4].to_tensordict()
    recording.assert_is_rollout(loaded)
    buffer.extend(pendulum().rollout(1))
    assert len(buffer) == 5
    recording.assert_is_rollout(buffer[:4].to_tensordict().select(*loaded.keys(True, True)))
    assert buffer.sample(8)["next", "reward"].shape == (8, 1)


def buffer_state(recording, name):
    buffer = networks.buffer(name.removeprefix("buffer_").removesuffix(".pt"))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Loading the storage on an uninitialized")
        buffer.load_state_dict(recording.read(name))
    assert_buffer_works(recording, buffer)


def dump(recording, name):
    buffer = networks.buffer("LazyTensorStorage")
    restore(recording, buffer, name)
    assert_buffer_works(recording, buffer)


def restore(recording, buffer, name):
    state = recording.read(name)
    buffer.loads(state) if isinstance(state, Path) else recording.load_state_dict(buffer, state)


def prioritized(recording, name):
    if not networks.has_segment_trees():
        pytest.skip("needs TorchRL's C++ extension")
    buffer = networks.buffer("LazyTensorStorage", prioritized=True)
    restore(recording, buffer, name)
    for kind in ("_sum_tree", "_min_tree"):
        leaves = buffer.sampler.state_dict()[kind][torch.arange(4)]
        torch.testing.assert_close(leaves, torch.tensor(PRIORITIES).sqrt())
    assert_buffer_works(recording, buffer)
    buffer.update_priority(torch.tensor([0]), torch.tensor([1e12]))
    assert buffer.sample(4)["index"].tolist() == [0] * 4


def loss(recording, name):
    key, state = name.removesuffix(".pt"), recording.read(name)
    module = networks.LOSSES[key]()
    if key == "dqn" and "_value_estimator.lmbda" in state:  # It was the default.
        module.make_value_estimator(networks.objectives.ValueEstimators.TDLambda)
    module.value_estimator.gamma.fill_(0.5)
    recording.load_state_dict(module, state)
    torch.testing.assert_close(networks.loss_outputs(module), recording.expected[key])
    assert module.value_estimator.gamma == pytest.approx(0.9)


def actor(recording, name):
    key = name.removesuffix(".pt")
    module, state = networks.MODULES[key](), recording.read(name)
    recording.load_state_dict(module, state)
    torch.testing.assert_close(networks.outputs(networks.without_noise(module)), recording.expected[key])
    if key in ("greedy", "gaussian", "ou"):
        noise = "sigma" if key == "gaussian" else "eps"
        (saved,) = (each for name, each in state.items() if name.split(".")[-1] == noise)
        assert getattr(module[-1], noise).item() == saved.item() != 1


def transform(recording, name):
    key = name.removesuffix(".pt")
    module = networks.MODULES[key]()
    recording.load_state_dict(module, recording.read(name))
    found, wanted = module.state_dict(), recording.expected[key]
    assert wanted and all(torch.equal(found[each], value) for each, value in wanted.items())


def vec_norm(recording, name):
    env = networks.normalized_env()
    env.rollout(2)
    recording.load_state_dict(env, recording.read(name))
    wanted = {key.removeprefix("next_"): each for key, each in recording.expected["vec_norm"].items()}
    torch.testing.assert_close(contents(env.transform._td), wanted, rtol=0, atol=0)


KINDS = {
    "Tensordict": (tensordict, ["tensordict.pt", "tensordict.pkl"]),
    "Lazy stack": (tensordict, ["lazy_stack.pt"]),
    "View of a tensordict": (views, ["views.pt", "part.pt"]),
    "State dict of a tensordict": (tensordict_state, ["tensordict_state.pt"]),
    "Memmap folder": (tensordict, ["memmap", "lazy_memmap", "held_lazy_memmap"]),
    "Consolidated tensordict": (tensordict, ["consolidated.bin", "consolidated.pt"]),
    "Tensordict with text": (text, ["text.pt", "text_memmap"]),
    "Specs": (specs, ["specs.pt"]),
    "State dict of a buffer": (
        buffer_state,
        [f"buffer_{each}Storage.pt" for each in ("List", "LazyTensor", "LazyMemmap")],
    ),
    "State dict of a prioritized buffer": (prioritized, ["buffer_prioritized.pt"]),
    "Dump of a buffer": (dump, ["dump"]),
    "Dump of a prioritized buffer": (prioritized, ["dump_prioritized"]),
    "Loss: DQN, SAC, PPO, DDPG": (loss, [f"{each}.pt" for each in networks.LOSSES]),
    "Actor": (actor, ["actor.pt", "q_actor.pt"]),
    "Actor with exploration": (actor, ["greedy.pt", "gaussian.pt", "ou.pt"]),
    "`ObservationNorm`, `RewardScaling`": (transform, ["observation_norm.pt", "transforms.pt"]),
    "`VecNorm`": (vec_norm, ["vec_norm.pt"]),
}
CHECKS = {name: partial(check, name=name) for check, names in KINDS.values() for name in names}
