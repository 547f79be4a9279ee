"""What TorchRL's recurrent modules did."""

import functools
from typing import Any

import torch
from torchrl import modules  # type: ignore[import-untyped]


def with_recurrent_mode(module: Any, mode: bool = True) -> Any:
    """The method `set_recurrent_mode`: a second module over the same weights, which stays in that mode."""
    settings = {"in_keys": module.in_keys, "out_keys": module.out_keys, "default_recurrent_mode": mode}
    if isinstance(module, modules.GRUModule):
        second = modules.GRUModule(gru=module.gru, **settings)
    else:
        second = modules.LSTMModule(lstm=module.lstm, **settings)
    second.forward = functools.partial(forward_in_mode, second, mode)
    return second


def forward_in_mode(module: Any, mode: bool, tensordict: Any) -> Any:
    """Takes a single step too, and starts each episode from zeros, whatever state is stored there."""
    inputs = tensordict.select(*module.in_keys, strict=False)
    starts = inputs["is_init"]
    for key in module.in_keys[1:-1]:
        state = inputs.get(key, None)
        if state is not None:
            inputs.set(key, state.masked_fill(starts.reshape(*starts.shape, *[1] * (state.ndim - starts.ndim)), 0))
    if mode:
        inputs.auto_batch_size_(inputs[module.in_keys[0]].ndim - 1)
    with modules.set_recurrent_mode(mode and inputs.ndim > 0):
        outputs = type(module).forward(module, inputs)
    if mode and inputs.ndim > 0:  # The state was kept only where the longest episodes end.
        steps = torch.arange(inputs.shape[-1], device=starts.device)
        ages = steps - (steps * starts.reshape(inputs.shape)).cummax(-1).values
        for key in module.out_keys[1:]:
            outputs.set(key, outputs[key].masked_fill((ages < ages.max())[..., None, None], 0))
    for key in module.out_keys:
        tensordict.set(key, outputs[key])
    return tensordict
