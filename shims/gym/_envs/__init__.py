"""The envs that came with gym."""
