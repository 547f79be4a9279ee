"""What the names and expressions of a project stand for."""
