"""The utilities of `torchrl._utils`, by job. Their public names are those in `rl_migrate.compat`."""
