"""Tells whether the device that something was saved on is here."""

from __future__ import annotations

import torch


def is_absent(device: torch.device | str) -> bool:
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError):  # Each backend has its own way to say so.
        return True
    return False
