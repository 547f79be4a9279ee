"""Keeps what a script writes out of the two trees: behind overlay mounts, or else in copies."""
