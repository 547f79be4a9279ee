"""Rules for the parts of TorchRL that are built or used in another way today."""
