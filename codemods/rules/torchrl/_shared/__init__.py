"""Helpers for the rules of TorchRL."""
