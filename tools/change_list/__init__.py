"""Writes docs/torchrl-changes.md from the catalogue's rows."""
