"""Helpers for the rules of gym."""
