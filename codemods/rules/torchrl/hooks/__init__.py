"""The methods by which TorchRL calls the envs and transforms of a project."""
