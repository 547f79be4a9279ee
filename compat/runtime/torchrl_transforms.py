"""TorchRL's transforms as they behaved in earlier releases."""

from typing import Any

import torch
import torchrl  # type: ignore[import-untyped]


class ListedToFloat(torchrl.envs.DoubleToFloat):  # type: ignore[misc]
    """A `DoubleToFloat` that also takes a listed observation which is no double."""

    def transform_observation_spec(self, observation_spec: Any) -> Any:
        for key, spec in list(observation_spec.items(True, True)):
            if key in self.in_keys and spec.dtype != torch.float64:
                observation_spec[key] = spec.clone()
                observation_spec[key].dtype = torch.float64
        return super().transform_observation_spec(observation_spec)
