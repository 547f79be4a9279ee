"""Writes the changes of a run, all or none, and takes them back."""
