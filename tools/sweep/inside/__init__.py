"""Scripts for the Python of a swept release. They import nothing of the repository but each other."""
