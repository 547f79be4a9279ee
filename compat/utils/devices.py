"""Choosing a device."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, overload

if TYPE_CHECKING:
    import torch


@overload
def get_available_device(return_str: Literal[False] = False) -> torch.device: ...
@overload
def get_available_device(return_str: Literal[True]) -> str: ...
def get_available_device(return_str: bool = False) -> torch.device | str:
    """The first device of CUDA, NPU or MPS, in that order, or else the CPU."""
    import torch

    backends = {"cuda": torch.cuda, "npu": getattr(torch, "npu", None), "mps": getattr(torch.backends, "mps", None)}
    name = next((f"{kind}:0" for kind, backend in backends.items() if backend and backend.is_available()), "cpu")
    return name if return_str else torch.device(name)


@overload
def make_ordinal_device(device: None) -> None: ...
@overload
def make_ordinal_device(device: torch.device | str | int) -> torch.device: ...
def make_ordinal_device(device: torch.device | str | int | None) -> torch.device | None:
    """The device with the index that its tensors would report: "cuda" is not equal to "cuda:0"."""
    import torch

    if device is None:
        return None
    device = torch.device(device)
    if device.index is None and device.type in ("cuda", "mps"):
        return torch.device(device.type, torch.cuda.current_device() if device.type == "cuda" else 0)
    return device
