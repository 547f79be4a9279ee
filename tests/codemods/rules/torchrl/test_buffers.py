"""The priorities of replay buffers, the data that they take, and the methods of specs."""

import pytest

HEAD = """\
import torch
from tensordict import tensorclass
from torchrl.data import (
    BoundedTensorSpec, DiscreteTensorSpec, LazyTensorStorage, ListStorage, PrioritizedSampler, ReplayBuffer,
    SliceSampler, TensorDictPrioritizedReplayBuffer, TensorDictReplayBuffer,
)
"""
RULES = ["torchrl-buffer-data", "torchrl-default", "torchrl-new-priority", "torchrl-spec-method"]
PLAIN = "ReplayBuffer(storage=LazyTensorStorage(9))"
OF_TENSORDICTS = "TensorDictReplayBuffer(storage=LazyTensorStorage(9))"
PRIORITIZED = "TensorDictPrioritizedReplayBuffer(alpha=0.5, beta=0.5)"
WITH_SAMPLER = "ReplayBuffer(storage=LazyTensorStorage(9), sampler=PrioritizedSampler(9, 0.5, 0.5))"
BOX = "spec = BoundedTensorSpec(0, 1, (2,))\n"
STEP = "@tensorclass\nclass Step:\n    x: int\n"
SUBCLASS = """\
class Own(TensorDictPrioritizedReplayBuffer):
    def __init__(self):
        super().__init__(alpha=1, beta=1)"""


@pytest.mark.parametrize(
    ("source", "code", "expected"),
    [
        ("0.1.1", f"buffer = {PRIORITIZED}", f"buffer = damp_new_priorities({PRIORITIZED})"),
        ("0.11", f"buffer = {WITH_SAMPLER}", f"buffer = damp_new_priorities({WITH_SAMPLER})"),
        ("0.5", SUBCLASS, "beta=1)\n        damp_new_priorities(self)"),
        ("0.5", "ReplayBuffer()", "ReplayBuffer(collate_fn=default_collate)"),
        ("0.5", "SliceSampler(slice_len=2)", 'traj_key="episode"'),
        ("0.8", f"{PRIORITIZED}.extend(data.set('td_error', error))", "error), update_priority=False)"),
        ("0.1.1", f"{OF_TENSORDICTS}.extend([one, two])", ".extend(torch.stack([one, two]))"),
        ("0.1.1", f"{PLAIN}.extend((one, two))", ".extend(list((one, two)))"),
        ("0.1.1", f"index = {PLAIN}.extend(data)\nindex.astype(int)", ".extend(data).cpu().numpy()"),
        ("0.3", f"{STEP}own = {OF_TENSORDICTS}\nown.add(Step(1)[0])", "\nReplayBuffer.add(own, Step(1)[0])"),
        ("0.5", f"{BOX}spec.project(data['action'])", "data['action'].copy_(spec.project(data['action']))"),
        ("0.3.0", f"{BOX}first = spec.encode(state)", "first = spec.encode(state).clone()"),
        ("0.3", "flags = DiscreteTensorSpec(3).to_one_hot(action)", ".to_one_hot(action).long()"),
    ],
)
def test_the_old_result_is_restored(project, source, code, expected):
    project.migrate(f"{HEAD}{code}\n", source=f"torchrl=={source}", select=RULES)
    assert expected in project.read()
    assert project.left == []


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("0.5", "class Own(PrioritizedSampler): ...\nTensorDictReplayBuffer(sampler=Own(9, 1, 1))"),
        ("0.5", "ReplayBuffer(storage=ListStorage(9) if small else LazyTensorStorage(9))"),
        ("0.1.1", f"{PLAIN}[-1]"),
        ("0.1.1", f"{PLAIN}.extend([])"),
        ("0.3", f"{BOX}spec.is_in(torch.zeros(2, dtype=torch.double))"),
        ("0.8", "BoundedTensorSpec(0, 3, (1,), dtype=torch.long).rand()"),
        ("0.1.1", f"{BOX}torch.stack([spec, BoundedTensorSpec(0, 2, (2,))])"),
    ],
)
def test_what_no_edit_restores_is_reported(project, source, code):
    project.migrate(f"{HEAD}{code}\n", source=f"torchrl=={source}", select=RULES)
    assert [kind for _, _, kind in project.left] == ["manual"]


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("0.1.1", WITH_SAMPLER),
        ("0.13.3", PRIORITIZED),
        ("0.5", f"{PLAIN}\nTensorDictReplayBuffer()\nReplayBuffer(collate_fn=list)"),
        ("0.6", "ReplayBuffer()"),
        ("0.8", f"{OF_TENSORDICTS}.extend(data)"),
        ("0.1.1", f"own = {PLAIN}\nindex = own.extend(data)\nown.update_priority(index, 1.0)\nown[:2]"),
        ("0.1.1", "items = []\nitems.extend((1, 2))\nitems[-1]"),
        ("0.3", f"{STEP}{PLAIN}.add(Step(1))"),
        ("0.1.1", f"{BOX}spec.is_in(spec.rand())\nspec.encode([0, 1])\ntorch.stack([spec, spec.clone()])"),
        ("0.5", f"{BOX}action = spec.project(action)\nspec.rand()"),
    ],
)
def test_unaffected_code_is_left(project, source, code):
    project.leaves(f"{HEAD}{code}\n", source=f"torchrl=={source}", select=RULES)


def test_unknown_data_may_be_a_tensorclass_where_the_project_has_one(project):
    code = f"from elsewhere import load\n{STEP}own = {OF_TENSORDICTS}\nown.extend(load())\n"
    project.migrate(HEAD + code, source="torchrl==0.3", select=RULES)
    assert [kind for _, _, kind in project.left] == ["unsafe"]


@pytest.mark.parametrize(("second", "count"), [("one", 1), ("two", 0)])
def test_late_keys_are_reported_only_for_a_buffer_with_several_sources(project, second, count):
    built = "".join(f"{name} = ReplayBuffer(storage=LazyMemmapStorage(9))\n" for name in ("one", "two"))
    code = f"from torchrl.data import LazyMemmapStorage\n{built}one.extend(early)\n{second}.extend(late)\n"
    assert len(project.migrate(HEAD + code, source="torchrl==0.1.1", select=RULES).left) == count


def test_code_that_may_be_current_is_left(project):
    code = """\
        import tensordict
        from torchrl.data import Bounded, ReplayBuffer

        Bounded(0, 1, (2,)).is_in(value)
        print(ReplayBuffer().extend((one, two)))
        """
    project.leaves(code, select=RULES)
