"""Edits to slices of a source text, which leave every other byte as it is."""
