"""The rules for numpy."""
