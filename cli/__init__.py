"""The command line: arguments, progress and reports."""
