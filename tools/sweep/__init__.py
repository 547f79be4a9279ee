"""Runs the same calls on old releases of TorchRL and on the newest, and compares them. See docs/sweep.md."""
