"""The rules for Python itself."""
