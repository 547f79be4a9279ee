"""Code that supports two releases on purpose, and the side of it that the rules leave alone."""
