"""Helpers for the rules of torch and numpy."""
