"""A project's files and settings: finding them, and reading each as one text."""
