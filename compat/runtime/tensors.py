"""What tensors, layers and optimizers did in earlier releases of torch."""

from typing import Any

import torch


def as_mask(index: Any) -> Any:
    """A tensor of bytes as the bool mask that it stood for. Any other index stays as it is."""
    return index.bool() if isinstance(index, torch.Tensor) and index.dtype == torch.uint8 else index


def with_uniform_weight(layer: Any) -> Any:
    """A batch norm whose scale is drawn from [0, 1), as it was before torch 1.2."""
    if layer.weight is not None:
        torch.nn.init.uniform_(layer.weight)
    return layer


class OldEpsAdam(torch.optim.Adam):
    """Adam as it was before torch 1.3, which added `eps` ahead of the bias correction."""

    def step(self, closure: Any = None) -> Any:
        loss = None if closure is None else closure()
        groups, parts = self.param_groups, []
        for group in groups:
            # A parameter that has missed steps has a correction of its own.
            by_step: Any = {}
            for each in group["params"]:
                by_step.setdefault(float(self.state.get(each, {}).get("step", 0)) + 1, []).append(each)
            for step, members in by_step.items():
                parts.append({**group, "params": members, "eps": group["eps"] / (1 - group["betas"][1] ** step) ** 0.5})
        self.param_groups = parts
        try:
            super().step()
        finally:
            self.param_groups = groups
        return loss
