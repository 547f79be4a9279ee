"""Runs a script from two trees, records both, and compares them. It exports nothing."""
