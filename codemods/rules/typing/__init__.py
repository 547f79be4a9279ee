"""Rules for annotations and the standard library's types."""
