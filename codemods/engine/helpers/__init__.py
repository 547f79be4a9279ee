"""Copies rl-migrate's helpers into the project, so that migrated code does not import them."""
