"""Scripts for a swept release's Python. They import nothing of the repository but each other, and run on 3.7."""
