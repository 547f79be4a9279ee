"""Reads PyPI wheels to keep the catalogue up to date: `python -m tools.catalogue --help`."""
