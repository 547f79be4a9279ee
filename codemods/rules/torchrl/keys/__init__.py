"""The keys of a transition that moved: where each is written, where it is used, and what it becomes."""
