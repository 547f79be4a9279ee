"""Rules for TorchRL and tensordict, driven by the catalogue."""
