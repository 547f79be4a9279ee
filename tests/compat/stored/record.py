"""Writes `files/RELEASE.zip` with the installed TorchRL: `python -m tests.compat.stored.record [FOLDER]`.

Beside the files stands `expected.pt`, plain tensors that say what they hold and what the networks computed.
"""

import os
import pickle
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import torch

from tests.compat.stored import networks
from tests.compat.torchrl_stack import INSTALLED, LazyStackedTensorDict, TensorDict, before, contents, make, pendulum

PRIORITIES = [4.0, 1.0, 9.0, 16.0]


def plain(td):
    return {key: value.clone() for key, value in contents(td).items()}


def rollout():
    torch.manual_seed(0)
    td = pendulum().rollout(4).to_tensordict()
    (td if before("0.0.5") else td["next"])["done"][2] = True
    return td


def tensordicts(expected):
    td = rollout()
    expected["rollout"] = plain(td)
    torch.save(td, "tensordict.pt")
    Path("tensordict.pkl").write_bytes(pickle.dumps(td))
    torch.save(LazyStackedTensorDict(*(td[i].clone() for i in range(4)), stack_dim=0), "lazy_stack.pt")
    torch.save(
        {"unsqueeze": td.unsqueeze(0), "view": td.view(2, 2), "permute": td.view(2, 2).permute(1, 0)}, "views.pt"
    )
    if not before("0.0.3"):
        torch.save(td.state_dict(), "tensordict_state.pt")
    torch.save((td.get_sub_tensordict if before("0.3") else td._get_sub_tensordict)(slice(0, 4)), "part.pt")
    if not before("0.0.4"):
        mapped = rollout().memmap_("memmap")
        if before("0.2"):
            torch.save(mapped[1:], "memmap_tensors.pt")
        steps = LazyStackedTensorDict(*(rollout()[i].clone() for i in range(4)), stack_dim=0)
        steps.clone().memmap_("lazy_memmap")
        TensorDict({"steps": steps}, [4]).memmap_("held_lazy_memmap")
    if not before("0.5"):
        td.clone().consolidate(Path("consolidated.bin"))
        torch.save(td.clone().consolidate(metadata=True), "consolidated.pt")
        with_text = td.select("action").set_non_tensor("task", "swing")
        torch.save(with_text, "text.pt")
        with_text.memmap("text_memmap")


def specs(expected):
    spec = networks.spec
    made = {
        "bounded": networks.action_spec(),
        "unbounded": spec("Unbounded", "NdUnboundedContinuousTensorSpec", "UnboundedContinuousTensorSpec")(
            shape=torch.Size([3]), dtype=torch.float64
        ),
        "binary": spec("Binary", "BinaryDiscreteTensorSpec")(3),
        "one_hot": spec("OneHot", "OneHotDiscreteTensorSpec")(4),
        "multi_one_hot": spec("MultiOneHot", "MultiOneHotDiscreteTensorSpec", "MultOneHotDiscreteTensorSpec")([2, 3]),
        "observation": pendulum().observation_spec,
    }
    if not before("0.0.3"):
        made["categorical"] = spec("Categorical", "DiscreteTensorSpec")(5)
    if not before("0.0.4"):
        made["multi_categorical"] = spec("MultiCategorical", "MultiDiscreteTensorSpec")([2, 3])
    if not before("0.1.1"):
        made["stacked"] = torch.stack([made["one_hot"], type(made["one_hot"])(4, dtype=made["one_hot"].dtype)], 0)
    composite = spec("Composite", "CompositeSpec")
    made["nested"] = composite(arm=composite(joint=networks.action_spec()), on=made["binary"], unset=None)
    torch.save(made, "specs.pt")


def buffers(expected):
    if before("0.0.3"):  # Buffers had no state dict, and did not pickle.
        return
    for name in ("ListStorage", "LazyTensorStorage", "LazyMemmapStorage"):
        buffer = networks.buffer(name)
        buffer.extend(rollout())
        torch.save(buffer.state_dict(), f"buffer_{name}.pt")
    if not before("0.3"):
        buffer = networks.buffer("LazyTensorStorage")
        buffer.extend(rollout())
        buffer.dumps("dump")


def priorities(expected):
    if before("0.0.3") or not networks.has_segment_trees():
        return
    buffer = networks.buffer("LazyTensorStorage", prioritized=True)
    buffer.extend(rollout())
    if before("0.0.4"):
        buffer.update_priority(make({"index": torch.arange(4), "td_error": torch.tensor(PRIORITIES)}, [4]))
    else:
        buffer.update_priority(torch.arange(4), torch.tensor(PRIORITIES))
    torch.save(buffer.state_dict(), "buffer_prioritized.pt")
    if not before("0.3"):
        with suppress(TypeError):  # Several releases stop halfway. What they leave is kept.
            buffer.dumps("dump_prioritized")


def shaken(module):
    """With other weights in each place, the targets too, so that no mix-up goes unseen."""
    tensors = {each.data_ptr(): each for key, each in module.state_dict().items() if is_weight(key, each)}
    for tensor in tensors.values():
        tensor.data.add_(torch.rand_like(tensor) - 0.5)
    return module


def is_weight(key, value):
    return isinstance(value, torch.Tensor) and (value.ndim > 0 or key == "log_alpha") and value.is_floating_point()


def weights(expected):
    for name, build in (networks.LOSSES | networks.MODULES).items():
        torch.manual_seed(1)
        module = shaken(build())
        if name in ("greedy", "gaussian", "ou"):
            (module if hasattr(module, "step") else module[-1]).step(3)
        torch.save(module.state_dict(), f"{name}.pt")
        if name in networks.LOSSES:
            expected[name] = networks.loss_outputs(module)
        elif name in ("observation_norm", "transforms"):
            expected[name] = {key: each.clone() for key, each in module.named_buffers()}
        else:
            expected[name] = networks.outputs(networks.without_noise(module))


def statistics(expected):
    env = networks.normalized_env()
    env.rollout(4)
    state = env.state_dict()
    expected["vec_norm"] = plain(env.transform._td)
    for extra in state.values():
        if "lock" in extra:  # A lock does not pickle, so programs had to take it out.
            extra["lock"] = None
    torch.save(state, "vec_norm.pt")


def main(folder):
    os.environ["CKPT_BACKEND"] = "torch"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        expected = {}
        for record in (tensordicts, specs, buffers, priorities, weights, statistics):
            record(expected)
        torch.save(expected, "expected.pt")
        os.chdir(folder)
        shutil.make_archive(str(folder / INSTALLED.public), "zip", scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent / "files").resolve())
