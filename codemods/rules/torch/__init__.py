"""The rules for torch."""
