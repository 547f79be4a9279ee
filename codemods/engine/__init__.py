"""Runs the rules over a project, and turns what they propose into a report."""
