"""Maintainers' scripts. They are not installed."""
