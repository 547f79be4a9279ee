"""Hooks that make TorchRL's losses take, return and write what they did in earlier releases."""

from typing import Any

import tensordict
import torch


def average_reports(loss: Any, arguments: Any, output: Any) -> None:
    """A forward hook. These outputs of a loss were single numbers, and now have one for each sample."""
    keys = ["ESS", "kl", "td_error", "pred_value", "target_value", "next_state_value", "next.state_value"]
    for key in [*keys, "state_action_value_actor", "action_log_prob_actor"]:
        if isinstance(output, tensordict.TensorDictBase) and key in output:
            output.set(key, output.get(key).detach().mean())


def priority_as_column(loss: Any, arguments: Any, output: Any) -> None:
    """A forward hook. The priority that the loss writes into the batch had a last dimension of 1."""
    if arguments and isinstance(arguments[0], tensordict.TensorDictBase):
        key = loss.tensor_keys.priority
        if arguments[0].get(key).shape == arguments[0].shape:
            arguments[0].set(key, arguments[0].get(key).unsqueeze(-1))


def absolute_priority(loss: Any, arguments: Any, output: Any) -> None:
    """A forward hook. The priority that the loss writes into the batch was the absolute error, not its square."""
    if arguments and isinstance(arguments[0], tensordict.TensorDictBase):
        key = loss.tensor_keys.priority
        arguments[0].set(key, arguments[0].get(key).sqrt())


def flatten_batch(loss: Any, arguments: Any) -> Any:
    """A forward pre-hook. The loss started an imagined trajectory from each step of the batch, in one dimension."""
    return (arguments[0].reshape(-1), *arguments[1:]) if arguments else None


def start_copying(loss: Any, arguments: Any) -> None:
    torch.autograd.graph.saved_tensors_hooks(torch.clone, torch.detach).__enter__()


def stop_copying(loss: Any, arguments: Any, output: Any) -> None:
    torch.autograd.graph.saved_tensors_hooks(torch.clone, torch.detach).__exit__()


def copy_for_backward(loss: Any) -> None:
    """The loss computed with copies of its weights, so an optimizer could step between two backward passes."""
    loss.register_forward_pre_hook(start_copying, prepend=True)
    loss.register_forward_hook(stop_copying, always_call=True)
