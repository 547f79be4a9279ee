"""Real releases from PyPI, fetched when the tests run."""
