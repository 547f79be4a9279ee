"""A project's dependency files: the releases that they imply, and raising them."""
