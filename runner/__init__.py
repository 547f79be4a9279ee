"""Runs a user's program: under the shims, or twice and compared. It exports nothing."""
